"""Follows lines of text through time.

About once a second there is a look, at which the models read what has changed. In the glimpses between two looks,
each line is followed by its pixels alone: forwards to where it leaves, and backwards to where it came.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from grab_ingest.screen.ocr import Corners, Ocr, Reading
from grab_ingest.screen.patches import Box, Match, Patch
from grab_ingest.screen.wording import letters, same_but_for_clock, same_but_for_numbers, same_words
from grab_shared.vectors import Pictures
from grab_shared.vocabulary import Passage

PRESENT, UNCHANGED = 0.6, 0.75  # the least likeness of a whole line, and of its worst character
SURE, LEGIBLE = 0.95, 0.85  # confidences
CHANGE_LEVELS = 24


class Glimpse(NamedTuple):
    since: float  # when it took over from the glimpse before
    grey: Pictures


@dataclass(eq=False)
class Line:
    best: Reading
    patch: Patch
    box: Box
    start: float
    end: float = math.inf
    readings: int = 1
    looks: int = 1  # for which its latest reading has stood
    ticks: int = 0  # how many brief lines it follows that differed only in their numbers
    latest: str = ""
    misses: int = 0


class Tracker:
    def __init__(self, ocr: Ocr, scale: float) -> None:
        self.ocr, self.scale = ocr, scale
        self.lines: list[Line] = []
        self.searched: Pictures | None = None  # each row as it was when the detector last saw it

    def look(self, picture: Pictures, glimpses: list[Glimpse]) -> list[Line]:
        """The lines that have left. `glimpses` are those since the last look, and the last of them is `picture`."""
        grey = glimpses[-1].grey
        trails = {line: _trail(line, glimpses) for line in self.lines}
        present = {line: trail[-1] for line, trail in trails.items() if len(trail) == len(glimpses)}
        crawling = [line for line, match in present.items() if _crawls(line.box, match.box)]
        for line, trail in trails.items():
            line.box = trail[-1].box if trail else line.box
            line.looks += 1
        settled = [line for line, match in present.items() if match.worst >= UNCHANGED and not _doubtful(line)]

        arrived: list[Line] = []
        confirmed = {*settled, *crawling}
        bands = self._changed_bands(grey)
        for corners in [corners for band in bands for corners in self._find(picture, band)]:
            box = Box.around(corners)
            if any(box.share_in(line.box)[1] > 0.5 for line in crawling) or _explained(box, settled):
                continue
            reading = self.ocr.read(picture, corners)
            patch = Patch(grey, box)
            known = (line for line in self.lines if _is_read_again(line, reading, box, line in present))
            if same := min(known, key=lambda line: math.dist(line.box[:2], box[:2]), default=None):
                _update(same, reading, patch, box)
                confirmed.add(same)
            else:
                arrived.append(Line(reading, patch, box, glimpses[-1].since, latest=reading.text))

        for new in arrived:
            rivals = [line for line in self.lines if new.box.meets(line.box) and _is_text(new.best)]
            rivals = [line for line in rivals if line not in confirmed or line in settled]
            trail = _trail(new, glimpses[-2::-1])
            first = len(glimpses) - 1 - len(trail)
            for old in rivals:
                both = range(first, min(len(trails[old]), len(glimpses) - 1))
                first += sum(trails[old][index].worst > trail[len(glimpses) - 2 - index].worst for index in both)
                old.end = glimpses[min(first, len(trails[old]))].since
                if old.looks <= 2 and same_but_for_numbers(old.latest, new.latest):
                    new.ticks = old.ticks + 1
            new.start = glimpses[first].since
        for line in self.lines:
            searched = any(band.start < line.box.bottom and line.box.top < band.stop for band in bands)
            line.misses = line.misses + 1 if searched and line not in confirmed else 0
            if line not in confirmed and line not in present:
                line.end = min(line.end, glimpses[len(trails[line])].since)
            elif line.misses > 2:
                line.end = min(line.end, glimpses[0].since)

        left = [line for line in self.lines if line.end < math.inf]
        self.lines = [line for line in self.lines if line.end == math.inf] + arrived
        return left

    def _changed_bands(self, grey: Pictures) -> list[range]:
        """Whole rows, so that no line is cut short."""
        small = np.asarray(cv2.resize(grey, None, fx=self.scale / 2, fy=self.scale / 2, interpolation=cv2.INTER_AREA))
        if self.searched is None:
            self.searched = small
            return [range(len(grey))]
        changed = (cv2.absdiff(small, self.searched) > CHANGE_LEVELS).any(axis=1)
        wanted = cv2.dilate(changed.astype(np.uint8), np.ones((25, 1))).ravel() > 0
        self.searched[wanted] = small[wanted]
        edges = np.flatnonzero(np.diff(wanted, prepend=False, append=False)) * len(grey) // len(small)
        return [range(top, bottom) for top, bottom in edges.reshape(-1, 2)]

    def _find(self, picture: Pictures, band: range) -> list[Corners]:
        found = self.ocr.find(picture[band.start : band.stop], self.scale)
        return [corners + np.array([0, band.start], np.float32) for corners in found if _may_be_words(corners)]


def _trail(line: Line, glimpses: list[Glimpse]) -> list[Match]:
    """Where it is in each glimpse, until it is lost."""
    trail: list[Match] = []
    for glimpse in glimpses:
        match = line.patch.near(glimpse.grey, trail[-1].box if trail else line.box)
        if match.likeness < PRESENT:
            break
        trail.append(match)
    return trail


def _crawls(before: Box, after: Box) -> bool:
    """A ticker is read again only when much of it has gone."""
    level = abs(after.top - before.top) < before.height / 4
    return level and before.width > 15 * before.height and abs(after.left - before.left) > before.height


def _doubtful(line: Line) -> bool:
    return line.best.confidence < SURE and line.readings < 3


def _explained(box: Box, lines: list[Line]) -> bool:
    shares = [box.share_in(line.box) for line in lines]
    return (1 - sum(across for across, down in shares if down > 0.6)) * box.width < min(box.height, box.width) / 2


def _may_be_words(corners: Corners) -> bool:
    short, long = sorted(np.linalg.norm(corners[[1, 3]] - corners[0], axis=1))
    return bool(short >= 7 and long >= 1.2 * short)


def _is_read_again(line: Line, reading: Reading, box: Box, present: bool) -> bool:
    if line.box.meets(box):
        if line.looks <= 2 and same_but_for_clock(line.latest, reading.text):
            return True
        if present and min(line.best.confidence, reading.confidence) < LEGIBLE:
            return True
    near = math.dist(line.box[:2], box[:2]) < 4 * min(box.width, box.height) or line.box.meets(box)
    return near and (same_words(line.best.text, reading.text) or same_words(line.latest, reading.text))


def _update(line: Line, reading: Reading, patch: Patch, box: Box) -> None:
    if reading.text != line.latest:
        line.looks = 1
    line.patch, line.box, line.latest = patch, box, reading.text
    line.best = max(line.best, reading, key=lambda reading: len(reading.text) * (reading.confidence - 0.8))
    line.readings += 1


def _is_text(reading: Reading) -> bool:
    count = len(letters(reading.text))
    return count >= 2 and reading.confidence >= (LEGIBLE if count > 3 else SURE)


def passages(lines: list[Line]) -> list[Passage]:
    """In reading order, without the junk."""
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.box.top + line.box.bottom):
        if _is_text(line.best) and not (line.ticks >= 2 and line.looks <= 2):
            if rows and line.box.share_in(rows[-1][0].box)[1] > 0.6:
                rows[-1].append(line)
            else:
                rows.append([line])
    ordered = (line for row in rows for line in sorted(row, key=lambda line: line.box.left))
    return [Passage(line.start, line.end, line.best.text) for line in ordered]
