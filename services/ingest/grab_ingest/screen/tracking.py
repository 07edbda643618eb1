"""Follows lines of text through time.

About once a second there is a look, at which the models read what has changed. In the glimpses between two looks,
each line is followed by its pixels alone: forwards to where it leaves, and backwards to where it came.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from grab_ingest.screen import wording
from grab_ingest.screen.changes import Changes
from grab_ingest.screen.ocr import LEGIBLE, SURE, Corners, Ocr, Reading, shape
from grab_ingest.screen.patches import Box, Match, Patch
from grab_shared.vectors import Pictures
from grab_shared.vocabulary import Passage

PRESENT = 0.6  # the least likeness of a line that is still there
PLAIN = 0.8  # and of one that the detector misses. What was behind a line can keep some likeness to it.
UNCHANGED = 0.8  # and of its worst character, if it needn't be read again
TRIES = 3  # looks, at a line that is hard to read or that the detector no longer finds
# Pages of changing text would cost many times their duration. Lines are paid for by length, in their own heights.
ALLOWANCE_PER_LOOK, MOST_SAVED = 100, 2000


class Glimpse(NamedTuple):
    since: float  # when it took over from the glimpse before
    grey: Pictures


@dataclass(eq=False)
class Line:
    """Illegible ones are followed too, so that they aren't read over and over."""

    best: Reading
    latest: str
    patch: Patch
    box: Box
    start: float = 0
    end: float = math.inf
    trail: list[Match] = field(default_factory=list)  # where it was in each glimpse since the last look, until lost
    present: bool = False  # its trail reaches this look
    crawling: bool = False  # as a ticker does
    settled: bool = False  # it needs no reading at this look
    readings: int = 1
    misses: int = 0  # looks since it was last settled or read
    age: int = 0  # looks since its words last changed
    ticks: int = 0  # how many brief lines came before it, that differed only in their numbers

    @property
    def brief(self) -> bool:
        return self.age <= 1


class Tracker:
    def __init__(self, ocr: Ocr, scale: float) -> None:
        """The detector sees pictures at this scale."""
        self.ocr, self.scale = ocr, scale
        self.changes = Changes(scale)
        self.lines: list[Line] = []
        self.allowance: float = MOST_SAVED

    def look(self, picture: Pictures, glimpses: list[Glimpse]) -> list[Line]:
        """The lines that have left. `glimpses` are those since the last look, and the last of them is `picture`."""
        grey = glimpses[-1].grey
        changed = self.changes.rows(grey)
        for line in self.lines:
            _follow(line, glimpses, bool(changed[line.box.rows].any()))
        for line in self.lines:
            changed[line.box.rows] |= not line.settled

        arrived, half_seen = [], set()
        for box, reading in self._read(picture, self.changes.bands(changed)):
            known = [line for line in self.lines if _is_read_again(line, reading, box)]
            if known:
                _update(min(known, key=lambda line: math.dist(line.box[:2], box[:2])), reading, box, grey)
            elif obscured := [line for line in self.lines if _is_poor_view(line, reading, box)]:
                half_seen.update(obscured)
            else:
                arrived.append(Line(reading, reading.text, Patch(grey, box), box))

        for new in arrived:
            rivals = [line for line in self.lines if (line.misses or line.settled) and line.box.meets(new.box)]
            _take_over(new, rivals, glimpses)
        for line in self.lines:
            if line.misses and line.end == math.inf:
                line.end = _departure(line, glimpses, line in half_seen)
        left = [line for line in self.lines if line.end < math.inf]
        self.lines = [line for line in self.lines if line.end == math.inf] + arrived
        return left

    def _read(self, picture: Pictures, bands: list[range]) -> Iterator[tuple[Box, Reading]]:
        found: list[Corners] = []
        for band in bands:
            offset = np.array([0, band.start], np.float32)
            found += [corners + offset for corners in self.ocr.find(picture[band.start : band.stop], self.scale)]
        wanted = [corners for corners in found if not _is_settled(Box.around(corners), self.lines)]
        self.allowance = min(self.allowance + ALLOWANCE_PER_LOOK, MOST_SAVED)
        for corners in sorted(wanted, key=lambda corners: -shape(corners)[0]):  # the largest letters first
            if self.allowance <= 0:
                self.changes.forget()
                return
            height, length = shape(corners)
            self.allowance -= length / height
            for part, reading in self.ocr.read(picture, corners):
                yield Box.around(part), reading


def _trail(line: Line, glimpses: list[Glimpse]) -> list[Match]:
    trail: list[Match] = []
    for glimpse in glimpses:
        match = line.patch.near(glimpse.grey, trail[-1].box if trail else line.box)
        if match.likeness < PRESENT:
            break
        trail.append(match)
    return trail


def _follow(line: Line, glimpses: list[Glimpse], changed: bool) -> None:
    before = line.box
    line.trail = _trail(line, glimpses) if changed or line.misses else [Match(before, 1, 1)] * len(glimpses)
    line.present = len(line.trail) == len(glimpses)
    line.box = line.trail[-1].box if line.present else before
    # A ticker is read again only when so much of it has gone that it is lost.
    line.crawling = (
        line.present
        and before.width > 15 * before.height
        and abs(line.box.left - before.left) > before.height > 4 * abs(line.box.top - before.top)
    )
    doubtful = changed and line.best.doubtful and line.readings < TRIES and not line.misses
    line.settled = line.crawling or (line.present and line.trail[-1].worst >= UNCHANGED and not doubtful)
    line.misses = 0 if line.settled else line.misses + 1
    line.age += 1


def _is_settled(box: Box, lines: list[Line]) -> bool:
    unexplained = float(box.width)
    for line in lines:
        across, down = box.share_in(line.box)
        if line.settled and down > 0.6:
            unexplained -= box.width * (1 if line.crawling else across)
    return unexplained < min(box.height, box.width) / 2


def _is_read_again(line: Line, reading: Reading, box: Box) -> bool:
    old, new = line.latest, reading.text
    if not line.box.meets(box):
        near = math.dist(line.box[:2], box[:2]) < 4 * min(box.width, box.height)
        return near and not line.present and wording.same_words(old, new)
    # A clock that runs is one line, and so is one that is being typed.
    typed = line.present and line.best.is_text and wording.is_part(old, new)
    if line.brief and (typed or wording.same_but_for_clock(old, new)):
        return True
    # Small signs in the scene are read differently every time.
    confidence = min(line.best.confidence, reading.confidence)
    if confidence < (SURE if wording.numbers(old) == wording.numbers(new) else LEGIBLE) and wording.resembles(old, new):
        return True
    if line.best.doubtful or reading.doubtful:
        return wording.same_words(line.best.text, new) or wording.same_words(old, new)
    return wording.letters(line.best.text) == wording.letters(new)


def _is_poor_view(line: Line, reading: Reading, box: Box) -> bool:
    partial = not reading.is_text or wording.is_part(reading.text, line.best.text)
    return partial and line.present and line.best.is_text and line.box.meets(box)


def _update(line: Line, reading: Reading, box: Box, grey: Pictures) -> None:
    if not wording.same_words(line.latest, reading.text):
        line.age = 0
    line.patch, line.box, line.latest = Patch(grey, box), box, reading.text
    line.best = max(line.best, reading, key=lambda reading: (reading.is_text, reading.worth))
    line.readings += 1
    line.misses, line.settled = 0, False


def _take_over(new: Line, rivals: list[Line], glimpses: list[Glimpse]) -> None:
    """Find a new line's start, and end the lines that were in its place."""
    backwards = _trail(new, glimpses[-2::-1])
    first = len(glimpses) - 1 - len(backwards)
    for old in rivals:
        if old.best.is_text and new.best.is_text:
            # Lines that differ in one digit both seem present. A glimpse goes to the one that it is more like.
            contested = zip(old.trail[first:], backwards[: len(glimpses) - 1 - first][::-1], strict=False)
            first += sum(theirs.worst > ours.worst for theirs, ours in contested)
            if old.brief and wording.same_but_for_numbers(old.latest, new.latest):
                new.ticks = old.ticks + 1
        if new.best.is_text or not old.best.is_text:
            old.end = glimpses[min(first, len(old.trail))].since
    new.start = glimpses[first].since


def _departure(line: Line, glimpses: list[Glimpse], half_seen: bool) -> float:
    """When a line that could not be read at this look left, if it did."""
    if not line.present:
        return glimpses[len(line.trail)].since
    if line.trail[-1].likeness < PLAIN and not half_seen:
        return next(
            glimpse.since for glimpse, match in zip(glimpses, line.trail, strict=True) if match.likeness < PLAIN
        )
    return glimpses[-1].since if line.misses > TRIES else math.inf


def passages(lines: list[Line]) -> list[Passage]:
    """In reading order, without what is illegible or the passing values of a counter."""
    kept = [line for line in lines if line.best.is_text and not (line.brief and line.ticks >= 2)]
    rows: list[list[Line]] = []
    for line in sorted(kept, key=lambda line: line.box.top + line.box.bottom):
        if rows and line.box.is_level_with(rows[-1][0].box):
            rows[-1].append(line)
        else:
            rows.append([line])
    ordered = (line for row in rows for line in sorted(row, key=lambda line: line.box.left))
    return [Passage(line.start, line.end, line.best.text) for line in ordered if line.start < line.end]
