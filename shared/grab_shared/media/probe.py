"""Learns what a file holds from its packets, because headers are often wrong."""

import hashlib
from fractions import Fraction
from io import BufferedReader
from typing import cast

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from grab_shared.errors import UnreadableVideoError
from grab_shared.files import Source
from grab_shared.media.container import Pieces, clock_may_jump, open_container, packets, timestamp
from grab_shared.media.frames import decode
from grab_shared.media.render import displayed_size
from grab_shared.vocabulary import MediaInfo

MAX_PIXELS = 8192 * 8192
MAX_DAYS = 7


def digest(source: Source) -> str:
    with source.open("rb") as file:
        return hashlib.file_digest(cast(BufferedReader, file), "sha256").hexdigest()


def probe(source: Source) -> MediaInfo:
    with open_container(source) as container:
        stream = _main_stream(container)
        codec = stream.codec_context
        if codec.width * codec.height > MAX_PIXELS:
            raise UnreadableVideoError(f"Its pictures are {codec.width}×{codec.height}. The limit is 8192×8192.")
        first, _ = next(decode(container, stream), (None, False))
        if first is None:
            raise UnreadableVideoError(f"None of its {codec.name} pictures can be decoded.")
        width, height = displayed_size(first, float(stream.sample_aspect_ratio or 1))
        first_timestamp = timestamp(first, container) or 0
        rate = stream.guessed_rate or stream.average_rate or 25
        tags = [stream.metadata, container.metadata, *(other.metadata for other in container.streams)]
        timecode = next((tag["timecode"] for tag in tags if "timecode" in tag and tag["timecode"].isprintable()), None)
        index = stream.index

    with open_container(source) as container:
        duration, seekable, missing = _measure(container, index)
    if duration > MAX_DAYS * 86400:
        raise UnreadableVideoError(f"It lasts {duration / 86400:.0f} days. The limit is {MAX_DAYS}.")
    return MediaInfo(
        duration=duration,
        width=width,
        height=height,
        frame_rate=str(Fraction(rate.numerator, rate.denominator)),
        timecode=timecode,
        stream_index=index,
        first_timestamp=first_timestamp,
        seekable=seekable,
        declared_duration=duration + missing,
    )


def _main_stream(container: InputContainer) -> VideoStream:
    moving = [stream for stream in container.streams.video if not stream.disposition & Disposition.attached_pic]
    if not moving or container.format.name == "tty":  # FFmpeg offers to draw any text file as a video
        raise UnreadableVideoError("It has no video stream.")
    decodable = [stream for stream in moving if stream.codec_context]
    if not decodable:
        raise UnreadableVideoError("There is no decoder for its video codec.")
    # The first, as players choose, unless that is a cover which its container doesn't mark as one.
    best = container.streams.best("video")
    is_cover = decodable[0].codec_context.name in ("mjpeg", "png")
    return best if is_cover and isinstance(best, VideoStream) and best in decodable else decodable[0]


def _measure(container: InputContainer, index: int) -> tuple[float, bool, float]:
    """The video's duration, whether its timestamps can be sought by, and the seconds missing from its end."""
    stream = container.streams[index]
    assert isinstance(stream, VideoStream)
    pieces, last_packets = Pieces(stream), {}
    for packet in packets(container):
        if packet.pts is not None:
            last_packets[packet.stream_index] = packet
        if packet.stream_index == index and not packet.is_discard:
            pieces.add(packet)

    duration, seekable = pieces.seconds, pieces.stamped and len(pieces.spans) == 1
    if not seekable or clock_may_jump(container):  # then the header's duration is a guess
        return duration, seekable, 0
    reached = [
        float(((packet.pts or 0) + (packet.duration or 0)) * (packet.time_base or 0))
        for number, packet in last_packets.items()
        if container.streams[number].type != "data"  # a timecode track spans the whole video with its one packet
    ]
    return duration, seekable, max((container.duration or 0) / av.time_base - max([duration, *reached]), 0)
