"""Writes part of a video again as H.264 and AAC, at a constant rate: a clip to keep, or a segment of a proxy.

Both are generators that yield as they go, so that a sandbox can tell slow work from a hang.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av.audio.stream import AudioStream
from av.container import OutputContainer
from av.video.reformatter import ColorPrimaries, ColorRange, ColorTrc
from more_itertools import peekable

from grab_shared.files import Source
from grab_shared.media.frames import frames_at
from grab_shared.media.render import BT709_MATRIX, Renderer
from grab_shared.media.sound import RATE, read_sound
from grab_shared.timebase import Timebase
from grab_shared.vectors import Floats
from grab_shared.vocabulary import MediaInfo, Span

CLIP_OPTIONS = {"preset": "veryfast", "crf": "17"}
PROXY_OPTIONS = {"preset": "ultrafast", "crf": "24", "g": "12"}  # short groups, so that stepping back is quick
SOUND_OPTIONS = {"b": "192k"}
PROXY_PIXELS = 960 * 540
SEGMENT_SECONDS = 4
AAC_BLOCK = 1024


def write_clip(source: Source, info: MediaInfo, span: Span, path: Path) -> Iterator[None]:
    base = Timebase.of(info)
    frames = base.frames(span)
    # The ends go by the span itself and not by the grid, which a video of varying rate doesn't keep to.
    first = span.start + base.slack
    last = max(span.end - base.slack, first)
    times = [first, *(_middle(frame, base) for frame in frames[1:-1]), last][: len(frames)]
    rows = read_sound(
        source, info, range(round(frames.start / base.rate * RATE), round(frames.stop / base.rate * RATE))
    )
    sound = None if rows is None else _Sound(rows)
    with av.open(path, "w", format="mp4", options={"movflags": "+faststart"}) as output:
        if info.timecode:
            output.metadata["timecode"] = base.timecode(frames.start)
        pictures = _pictures(source, info, times, scale=1)
        yield from _encode(output, base.rate, CLIP_OPTIONS, enumerate(pictures), sound)


def segments(info: MediaInfo) -> list[range]:
    """The frames in each segment of a video's proxy."""
    base = Timebase.of(info)
    count, step = len(base.frames(Span(0, info.duration))), SEGMENT_SECONDS * base.nominal
    return [range(first, min(first + step, count)) for first in range(0, count, step)]


def write_segment(source: Source, info: MediaInfo, frames: range, path: Path) -> Iterator[None]:
    """Each is made alone, and they join without a gap, so a player can begin anywhere."""
    base = Timebase.of(info)
    # AAC's blocks overlap. So they lie on one grid, and two more are encoded at each end and thrown away.
    first, stop = (math.ceil(frame / base.rate * RATE / AAC_BLOCK) * AAC_BLOCK for frame in (frames.start, frames.stop))
    kept = range(first, max(stop, first + AAC_BLOCK))
    samples = range(kept.start - 2 * AAC_BLOCK, kept.stop + 2 * AAC_BLOCK)
    rows = read_sound(source, info, samples)
    sound = None if rows is None else _Sound(rows, samples.start, kept)
    scale = min(math.sqrt(PROXY_PIXELS / (info.width * info.height)), 1)
    pictures = _pictures(source, info, [_middle(frame, base) for frame in frames], scale)
    with av.open(path, "w", format="mpegts") as output:
        yield from _encode(output, base.rate, PROXY_OPTIONS, enumerate(pictures, frames.start), sound)


def _middle(frame: int, base: Timebase) -> float:
    return float((frame + 0.5) / base.rate)


def _pictures(source: Source, info: MediaInfo, times: list[float], scale: float) -> Iterator[av.VideoFrame]:
    width, height = (max(round(side * scale) // 2 * 2, 2) for side in (info.width, info.height))  # H.264 needs even
    renderer = Renderer(width, height)
    return (renderer.for_video(frame.pixels) for frame in frames_at(source, info, times, deinterlace=True))


def _encode(
    output: OutputContainer,
    rate: Fraction,
    options: dict[str, str],
    pictures: Iterable[tuple[int, av.VideoFrame]],
    sound: "_Sound | None",
) -> Iterator[None]:
    video = output.add_stream("libx264", rate, options=options)
    codec = video.codec_context
    codec.thread_type, codec.colorspace, codec.color_range = "AUTO", BT709_MATRIX, ColorRange.MPEG
    codec.color_primaries, codec.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
    sound_packets = peekable(sound.encoded(output.add_stream("aac", RATE, options=SOUND_OPTIONS)) if sound else ())
    for count, (number, picture) in enumerate(pictures):
        if not count:
            codec.width, codec.height = picture.width, picture.height
        picture.pts, picture.time_base, picture.duration = number, 1 / rate, 1
        picture.pict_type = av.video.frame.PictureType.NONE  # or the source's keyframes are forced on the encoder
        output.mux(video.encode(picture))
        while sound_packets and (sound_packets.peek().pts or 0) < number / rate * RATE:
            output.mux(next(sound_packets))
        yield
    output.mux([*video.encode(), *sound_packets])


@dataclass(frozen=True)
class _Sound:
    rows: Floats
    first_sample: int = 0
    kept: range | None = None  # the samples at which the blocks to keep begin, if not all

    def encoded(self, stream: AudioStream) -> Iterator["av.Packet[AudioStream]"]:
        for block in chain(map(self._second_from, range(0, len(self.rows), RATE)), [None]):
            yield from (packet for packet in stream.encode(block) if self.kept is None or packet.pts in self.kept)

    def _second_from(self, row: int) -> av.AudioFrame:
        sides = np.ascontiguousarray(np.clip(self.rows[row : row + RATE], -1, 1).T)
        block = av.AudioFrame.from_ndarray(sides, "fltp", "stereo")
        block.sample_rate, block.time_base, block.pts = RATE, Fraction(1, RATE), self.first_sample + row
        return block
