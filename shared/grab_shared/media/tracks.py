"""What a player or an editor's program needs to know of a file, beyond its pictures' times."""

from dataclasses import dataclass

from av.audio.stream import AudioStream
from av.container import InputContainer
from av.video.stream import VideoStream

from grab_shared.files import Source
from grab_shared.media.container import open_container
from grab_shared.vocabulary import MediaInfo

# What browsers play, with each codec as a MIME type names it. The browser has the last word.
BROWSER_FORMATS = {
    "mov,mp4,m4a,3gp,3g2,mj2": ("video/mp4", {"h264": "avc1.640028", "aac": "mp4a.40.2", "mp3": "mp3"}),
    "matroska,webm": ("video/webm", {"vp8": "vp8", "vp9": "vp9", "opus": "opus", "vorbis": "vorbis"}),
}
PROGRESSIVE = (0, 1)  # field orders: unknown, and progressive


@dataclass(frozen=True)
class Tracks:
    channels: tuple[int, ...]  # of each sound track
    reel: str | None  # the tape or card that the file says it came from
    browser_type: str | None  # set if a browser can play the file itself, with its clock reading as ours does


def read_tracks(source: Source, info: MediaInfo) -> Tracks:
    with open_container(source) as container:
        tags = [container.metadata, *(stream.metadata for stream in container.streams)]
        return Tracks(
            channels=tuple(stream.codec_context.channels for stream in sound_tracks(container)),
            reel=next((tag["reel_name"] for tag in tags if tag.get("reel_name", "").strip()), None),
            browser_type=_browser_type(container, info),
        )


def sound_tracks(container: InputContainer) -> list[AudioStream]:
    return [stream for stream in container.streams.audio if stream.codec_context and stream.codec_context.channels]


def _browser_type(container: InputContainer, info: MediaInfo) -> str | None:
    video = container.streams[info.stream_index]
    assert isinstance(video, VideoStream)
    media_type, names = BROWSER_FORMATS.get(container.format.name, ("", {}))
    contexts = [video.codec_context, *(stream.codec_context for stream in sound_tracks(container))]
    codecs = [names.get(context.codec.canonical_name, "") for context in contexts]
    no_choice = len(container.streams.video) == 1 and len(container.streams.audio) <= 1
    plain = video.codec_context.pix_fmt in ("yuv420p", "yuvj420p") and video.codec_context.field_order in PROGRESSIVE
    whole = container.duration and info.declared_duration - info.duration < 1
    our_clock = info.seekable and info.first_timestamp == 0
    if all(codecs) and no_choice and plain and whole and our_clock:
        return f'{media_type}; codecs="{", ".join(codecs)}"'
    return None
