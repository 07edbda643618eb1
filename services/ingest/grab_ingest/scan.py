"""Decodes a stretch of video once, into cuts and samples. It runs in a sandbox's child.

Work is done in blocks that lie on a fixed grid of time, each from its own frames and a fixed margin.
So a video has the same shots and samples however it is divided into stretches.
"""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from grab_ingest.keyframes import Fingerprint, fingerprint
from grab_ingest.shots import MINIATURE_SIZE, CutFinder, scenedetect_cuts, transnet_cuts
from grab_shared.files import Source
from grab_shared.media.frames import read_frames
from grab_shared.media.render import Miniaturist, Renderer, to_jpeg
from grab_shared.models import Model, squash
from grab_shared.vectors import Pictures
from grab_shared.vocabulary import MediaInfo

BLOCK_SECONDS = 10
MARGIN_SECONDS = 1
# Cuts are known only after their frames have gone by, so some frames are kept to choose samples from.
STILLS_PER_SECOND = 5
JUMP = 20  # so is one whose miniature differs this much from the last, on average: it may be a very brief shot
JUMPS_PER_SECOND = 100  # at most, which bounds the memory that high-speed flicker takes
# A picture is unchanged if, in a grid of 56×56, no cell's colour has moved further than noise would.
UNCHANGED_GRID, UNCHANGED_LEVELS = (56, 56), 8


@dataclass(frozen=True)
class ScanOptions:
    model: Model
    transnet_weights: Path | None
    cut_threshold: float
    threads: int


class Sample(NamedTuple):
    time: float
    end: float
    fingerprint: Fingerprint
    thumbnail: bytes
    picture: Pictures | None  # for the encoder, unless it is the same as the sample before


class Block(NamedTuple):
    cuts: list[float]
    samples: list[Sample]
    end: float  # of its last frame
    after_damage: bool


class _Glimpse(NamedTuple):
    """What is kept of a frame until its block is done."""

    time: float
    end: float
    miniature: Pictures
    still: Image.Image | None
    after_damage: bool


def scan(source: Source, info: MediaInfo, start: float, end: float, options: ScanOptions) -> Iterator[Block]:
    """`start` and `end` lie on the grid of blocks."""
    find_cuts = _cut_finder(options)
    describe = _Describer(options.model)
    for glimpses, own in _blocks(_glimpses(source, info, start, options), start, end):
        cuts = find_cuts(np.stack([glimpse.miniature for glimpse in glimpses]), own)
        edges = sorted({own.start, *cuts, own.stop})
        chosen = (sample for first, stop in pairwise(edges) for sample in _spread(glimpses[first:stop]))
        last = glimpses[own[-1]]
        yield Block([glimpses[cut].time for cut in cuts], list(map(describe, chosen)), last.end, last.after_damage)


@cache
def _cut_finder(options: ScanOptions) -> CutFinder:
    if options.transnet_weights is None:
        return scenedetect_cuts
    from grab_ingest.transnet import TransNet

    return partial(transnet_cuts, TransNet(options.transnet_weights, options.threads), options.cut_threshold)


def _glimpses(source: Source, info: MediaInfo, start: float, options: ScanOptions) -> Iterator[_Glimpse]:
    # A still serves as the thumbnail too. Its short side is the encoder's, unless it is a long strip.
    scale = min(options.model.picture_size / min(info.width, info.height), 1024 / max(info.width, info.height))
    render = Renderer(math.ceil(info.width * scale), math.ceil(info.height * scale))
    shrink = Miniaturist(*MINIATURE_SIZE)
    last: _Glimpse | None = None
    for frame in read_frames(source, info, max(start - MARGIN_SECONDS, 0), options.threads):
        if frame.time >= start - MARGIN_SECONDS:
            miniature = shrink(frame.pixels)
            keep = (
                last is None
                or int(frame.time * STILLS_PER_SECOND) > int(last.time * STILLS_PER_SECOND)
                or (
                    int(frame.time * JUMPS_PER_SECOND) > int(last.time * JUMPS_PER_SECOND)
                    and np.abs(miniature.astype(np.int16) - last.miniature).mean() > JUMP
                )
            )
            still = render(frame.pixels) if keep else None
            yield (last := _Glimpse(frame.time, frame.end, miniature, still, frame.after_damage))


def _blocks(glimpses: Iterator[_Glimpse], start: float, end: float) -> Iterator[tuple[list[_Glimpse], range]]:
    """Each block's frames with their margins, and the range of them that is the block's own."""
    held: deque[_Glimpse] = deque()
    while start < end:
        stop = start + BLOCK_SECONDS
        while (not held or held[-1].time < stop + MARGIN_SECONDS) and (glimpse := next(glimpses, None)):
            held.append(glimpse)
        while held and held[0].time < start - MARGIN_SECONDS:
            held.popleft()
        if not held or held[-1].time < start:
            return
        window = [glimpse for glimpse in held if glimpse.time < stop + MARGIN_SECONDS]
        if own := range(*np.searchsorted([glimpse.time for glimpse in window], [start, stop])):
            yield window, own
        start = stop


def _spread(glimpses: list[_Glimpse]) -> list[_Glimpse]:
    """About a still a second from one shot's frames, each from the middle of its second."""
    stills = [glimpse for glimpse in glimpses if glimpse.still]
    if not stills:
        return []
    start, length = glimpses[0].time, glimpses[-1].end - glimpses[0].time
    count = min(max(round(length), 1), BLOCK_SECONDS)
    middles = start + (np.arange(count) + 0.5) * length / count
    times = np.array([still.time for still in stills])
    return [stills[index] for index in np.unique(np.abs(times - middles[:, None]).argmin(axis=1))]


class _Describer:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.last_embedded: np.ndarray | None = None

    def __call__(self, glimpse: _Glimpse) -> Sample:
        still = glimpse.still
        assert still
        grid = np.asarray(still.resize(UNCHANGED_GRID, Image.Resampling.BOX), np.int16)
        picture = None
        if self.last_embedded is None or np.abs(grid - self.last_embedded).max() > UNCHANGED_LEVELS:
            self.last_embedded = grid
            picture = squash(still, self.model)
        return Sample(glimpse.time, glimpse.end, fingerprint(still), to_jpeg(still, quality=80), picture)
