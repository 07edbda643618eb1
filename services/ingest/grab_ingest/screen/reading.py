"""Reads the text in a stretch of video. It runs in a sandbox's child."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import takewhile
from typing import TYPE_CHECKING

import numpy as np
from more_itertools import peekable

from grab_shared.files import Source
from grab_shared.media.frames import Frame, read_frames
from grab_shared.media.render import Renderer
from grab_shared.vocabulary import MediaInfo, Passage

if TYPE_CHECKING:
    from grab_ingest.screen.ocr import Ocr

MODEL = "PP-OCRv6-small"
GLIMPSES_PER_SECOND = 5
READ_PIXELS = 1920 * 1080  # at most
# The detector sees a picture at 0.6 of its width, within these limits. Small ones are not enlarged.
FIND_PIXELS = (640 * 360, 960 * 540)


def read_screen(
    source: Source, info: MediaInfo, start: float, end: float, threads: int
) -> Iterator[tuple[float, list[Passage]]]:
    """The time reached and the lines that have left the screen, about once for each second."""
    # These take a while to import, and only the child needs them.
    import cv2

    from grab_ingest.screen.tracking import Glimpse, Line, Tracker, passages

    cv2.setNumThreads(1)
    shrink = min(math.sqrt(READ_PIXELS / (info.width * info.height)), 1)
    width, height = (max(round(side * shrink), 16) for side in (info.width, info.height))
    render = Renderer(width, height)
    pixels = width * height
    tracker = Tracker(_ocr(threads), min(math.sqrt(np.clip(pixels * 0.6**2, *FIND_PIXELS) / pixels), 1))

    glimpses: list[Glimpse] = []
    left: list[Line] = []
    looked, reached = -math.inf, start
    chosen = peekable(_chosen(read_frames(source, info, start, threads), start, end))
    for since, frame in chosen:
        picture = np.asarray(render(frame.pixels))
        glimpses.append(Glimpse(since, np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY))))
        reached = chosen.peek()[0] if chosen else max(min(end, info.duration), since)
        if not chosen or frame.time >= looked + 1 or reached - since > 0.5:
            left += tracker.look(picture, glimpses)
            glimpses, looked = [], math.floor(max(frame.time, start))
            # Lines that leave at nearly the same time go out together, or their order would be lost.
            ends = [line.end for line in left]
            if ends and max(ends) > since - 0.3 and min(ends) > since - 10:
                yield reached, []
            else:
                yield reached, passages(left)
                left = []
    for line in tracker.lines:
        line.end = reached
    yield reached, passages(left + tracker.lines)


@cache
def _ocr(threads: int) -> "Ocr":
    from grab_ingest.screen.ocr import Ocr

    return Ocr(threads)


def _chosen(frames: Iterator[Frame], start: float, end: float) -> Iterator[tuple[float, Frame]]:
    """A few frames a second. With each comes the likeliest time of a change that it is first to show."""
    coming = peekable(takewhile(lambda frame: frame.time < end, frames))
    slot, unseen = -1, math.inf
    for frame in coming:
        # A frame stays until the next, whatever its own duration says.
        until = coming.peek().time if coming else math.inf
        if until <= start:
            continue
        unseen = min(unseen, frame.time)
        if int(frame.time * GLIMPSES_PER_SECOND) > slot or until - frame.time > 1 / GLIMPSES_PER_SECOND:
            yield (start if slot < 0 else (unseen + frame.time) / 2), frame
            slot, unseen = int(frame.time * GLIMPSES_PER_SECOND), math.inf
