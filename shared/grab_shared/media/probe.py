"""Learns what a file holds from its packets, because headers are often wrong."""

import hashlib
from collections import deque
from fractions import Fraction
from io import BufferedReader
from itertools import pairwise
from typing import cast

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from grab_shared.errors import UnreadableVideoError
from grab_shared.files import Source
from grab_shared.media.container import (
    LONGEST_GAP_SECONDS,
    MAX_PIXELS,
    Losses,
    Pieces,
    clock_may_jump,
    open_container,
    packets,
    timestamp,
)
from grab_shared.media.frames import decode
from grab_shared.media.render import displayed_size
from grab_shared.vocabulary import MediaInfo

MAX_SIDE = 16384
MAX_DAYS = 7
MAX_RATE = 1000
SIZE_LIMIT = f"The limit is the area of 8192×8192, and {MAX_SIDE} a side."
LONGEST_HOLD_SECONDS = 1  # by which the last picture may outlast what the file says of it


def digest(source: Source) -> str:
    with source.open("rb") as file:
        return hashlib.file_digest(cast(BufferedReader, file), "sha256").hexdigest()


def probe(source: Source) -> MediaInfo:
    with open_container(source) as container:
        stream = _main_stream(container)
        codec = stream.codec_context
        _check_size(codec.width, codec.height)
        first, _ = next(decode(container, stream), (None, False))
        if first is None:
            _check_size(codec.width, codec.height)  # the decoder may know better than the header
            if not codec.width:  # FFmpeg forgets a size that it has refused
                raise UnreadableVideoError(f"Its {codec.name} pictures are damaged or too large. {SIZE_LIMIT}")
            raise UnreadableVideoError(f"None of its {codec.name} pictures can be decoded.")
        width, height = displayed_size(first, float(stream.sample_aspect_ratio or 1))
        _check_size(width, height)
        first_timestamp = timestamp(first, container) or 0
        rate = stream.guessed_rate or stream.average_rate or 25
        tags = [stream.metadata, container.metadata, *(other.metadata for other in container.streams)]
        timecode = next((tag["timecode"] for tag in tags if "timecode" in tag and tag["timecode"].isprintable()), None)
        index = stream.index

    with open_container(source) as container:
        duration, seekable, missing = _measure(container, index, first_timestamp)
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


def _check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise UnreadableVideoError(f"Its pictures are {width}×{height}. {SIZE_LIMIT}")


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


def _measure(container: InputContainer, index: int, origin: int) -> tuple[float, bool, float]:
    """The video's duration, whether its timestamps can be sought by, and the seconds that it is short by."""
    stream = container.streams[index]
    assert isinstance(stream, VideoStream)
    pieces, losses, last_packets = Pieces(stream, origin), Losses(stream), {}
    stamps: deque[int] = deque(maxlen=32)  # enough to hold the last few, in any order of decoding
    count, checked_seconds, closed_up = 0, 0.0, 0.0
    for packet in packets(container):
        if (lost := losses.seconds_before(packet)) > LONGEST_GAP_SECONDS and clock_may_jump(container):
            closed_up += lost
        if packet.pts is not None:
            last_packets[packet.stream_index] = packet
        if packet.stream_index == index and not packet.is_discard:
            pieces.add(packet)
            if (stamp := timestamp(packet, container)) is not None:
                stamps.append(stamp)
            # Counted, because a header's rate is often its clock's, and can hide a burst.
            if (count := count + 1) % (2 * MAX_RATE) == 0:
                if pieces.seconds - checked_seconds < 1.9:
                    raise UnreadableVideoError(f"It has more pictures a second than the limit of {MAX_RATE}.")
                checked_seconds = pieces.seconds

    duration, seekable = pieces.seconds, pieces.stamped and len(pieces.spans) == 1
    if seekable:
        duration += _hold(sorted(stamps), pieces)
    if not seekable or clock_may_jump(container):  # then the header's duration is a guess
        return duration, seekable, closed_up
    reached = [
        float(((packet.pts or 0) + (packet.duration or 0)) * (packet.time_base or 0))
        for number, packet in last_packets.items()
        if container.streams[number].type != "data"  # a timecode track spans the whole video with its one packet
    ]
    return duration, seekable, max((container.duration or 0) / av.time_base - max([duration, *reached]), 0)


def _hold(stamps: list[int], pieces: Pieces) -> float:
    """The seconds that the last picture needs, to keep up a steady pace that is slower than the nominal rate.

    A writer times each picture by the next. The last has none, so it gets a nominal frame, or less.
    """
    steps = [later - earlier for earlier, later in pairwise(stamps[-4:])]
    if len(steps) < 3 or max(steps) - min(steps) > 1 or steps[-1] * pieces.tick > LONGEST_HOLD_SECONDS:
        return 0
    stated = pieces.spans[0][1] - stamps[-1]
    return (steps[-1] - stated) * pieces.tick if stated <= pieces.usual < steps[-1] / 1.5 else 0
