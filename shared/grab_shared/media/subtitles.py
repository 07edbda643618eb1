"""Reads the text subtitles inside a video's file."""

import codecs
import re

from av.container import InputContainer
from av.stream import Discard, Disposition, Stream

from grab_shared.files import Source
from grab_shared.media.container import open_container, packets
from grab_shared.subtitles import Cue, check_size, encoding_of, passages_of, without_overrides
from grab_shared.vocabulary import MediaInfo, Passage

TEXT_CODECS = ("ass", "mov_text", "subrip", "text", "webvtt")
# Tracks that hold only a part of what is said, or something else. Many say so only in their titles.
NOT_THE_SPEECH = Disposition.forced | Disposition.comment | Disposition.descriptions | Disposition.metadata
TITLED_SO = re.compile(r"(?<!non.)(?<!not )\bforced\b|^signs\b|\bcommentary\b", re.IGNORECASE)


def read_subtitles(source: Source, info: MediaInfo) -> list[Passage]:
    """From the best track that has any words."""
    with open_container(source) as container:
        tracks = _tracks(container)
    for index in tracks:
        with open_container(source) as container:
            if passages := passages_of(_cues(container, index, info)):
                return passages
    return []


def _codec(stream: Stream) -> str:
    return stream.codec_context.codec.canonical_name if stream.codec_context else ""


def _tracks(container: InputContainer) -> list[int]:
    """Best first. FFmpeg counts a track of chapters as data, so it is not among them."""
    sound = min(container.streams.audio, key=_is_not_default, default=None)
    spoken = sound.language if sound and sound.language != "und" else None
    usable = [
        stream
        for stream in container.streams.subtitles
        if _codec(stream) in TEXT_CODECS
        and not stream.disposition & NOT_THE_SPEECH
        and not any(TITLED_SO.search(stream.metadata.get(tag, "")) for tag in ("title", "name", "handler_name"))
    ]
    usable.sort(key=lambda stream: (not spoken or stream.language != spoken, _is_not_default(stream)))
    return [stream.index for stream in usable]


def _is_not_default(stream: Stream) -> bool:
    return not stream.disposition & Disposition.default


def _cues(container: InputContainer, index: int, info: MediaInfo) -> list[Cue]:
    """From the packets themselves: FFmpeg's decoders refuse legacy encodings, and treat markup each in its own way."""
    stream, pictures = container.streams[index], container.streams[info.stream_index]
    assert stream.time_base
    assert pictures.time_base
    for other in container.streams:
        if other.index != index:
            other.discard = Discard.all  # so that the pictures are skipped where the container allows it
    origin, codec, size, found = info.first_timestamp * pictures.time_base, _codec(stream), 0, []
    for packet in packets(container, stream):
        check_size(size := size + packet.size)
        if packet.pts is not None:
            start = packet.pts * stream.time_base - origin
            end = start + (packet.duration or 0) * stream.time_base
            found.append((float(start), float(end), _words(bytes(packet), codec)))
    encoding = encoding_of(b"\n".join(words for *_, words in found))
    cues = [Cue(start, end, words.decode(encoding, "replace")) for start, end, words in found]
    return [cue._replace(text=without_overrides(cue.text)) for cue in cues] if codec == "ass" else cues


def _words(packet: bytes, codec: str) -> bytes:
    if codec == "ass":  # after its order, layer, style, speaker, three margins and effect
        return packet.split(b",", 8)[-1]
    if codec == "mov_text":  # after their length, and before their styles
        words = packet[2 : 2 + int.from_bytes(packet[:2])]
        return words.decode("utf-16", "replace").encode() if words.startswith(codecs.BOM_UTF16_BE) else words
    return packet
