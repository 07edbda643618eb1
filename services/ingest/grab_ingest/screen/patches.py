"""Recognises a line of text in other frames by its pixels, with no model."""

from typing import NamedTuple, Self

import cv2
import numpy as np

from grab_shared.vectors import Floats, Pictures

HEIGHT = 20  # lines are compared at about this size
CELL = 8  # about a character's width, at that size
STILL = 0.8  # a line that is this alike where it was has not moved


class Box(NamedTuple):
    left: int
    top: int
    width: int
    height: int

    @classmethod
    def around(cls, corners: Floats) -> Self:
        return cls(*cv2.boundingRect(corners))

    @property
    def right(self) -> int:
        return self.left + self.width

    @property
    def bottom(self) -> int:
        return self.top + self.height

    @property
    def rows(self) -> slice:
        return slice(max(self.top, 0), max(self.bottom, 0))

    def share_in(self, other: "Box") -> tuple[float, float]:
        """How much of its width, and of its height, the other spans."""
        across = min(self.right, other.right) - max(self.left, other.left)
        down = min(self.bottom, other.bottom) - max(self.top, other.top)
        return max(across, 0) / self.width, max(down, 0) / self.height

    def is_level_with(self, other: "Box") -> bool:
        return min(self.share_in(other)[1], other.share_in(self)[1]) > 0.5

    def meets(self, other: "Box") -> bool:
        across, down = np.maximum(self.share_in(other), other.share_in(self))
        return bool(across > 0.3 and down > 0.5)


class Match(NamedTuple):
    box: Box
    likeness: float  # 1 is the same
    worst: float  # the likeness of the character that has changed most


class Patch:
    """A line's strongest edges. Those are its letters', and they keep their direction whatever moves behind them."""

    def __init__(self, grey: Pictures, box: Box) -> None:
        self.step = max(round(min(box.width, box.height) / HEIGHT), 1)
        self.edges = self._edges(grey, box)
        self.strength = np.square(self.edges).sum(axis=2)
        self.least = max(np.percentile(self.strength, 95) / 5, 1)
        self.strong = self.strength >= self.least
        self.outline = self.edges * self.strong[..., None]

    def at(self, grey: Pictures, box: Box) -> Match:
        edges = self._edges(grey, box)
        strength = np.square(edges).sum(axis=2)
        products = np.stack([(edges * self.outline).sum(axis=2), self.strength * self.strong, strength * self.strong])
        columns = products.sum(axis=1)
        shared, ours, theirs = columns.sum(axis=1)
        likeness = shared / max(np.sqrt(ours * theirs), 1)
        # What is left of each character's edges, and what is new among them, after allowing for a fade.
        gain = max(shared / max(ours, 1), 0.05)
        errors = np.square(edges / gain - self.edges).sum(axis=2) * (self.strong | (strength >= self.least * gain**2))
        cell = np.ones(min(CELL, errors.shape[1]))
        error = np.convolve(errors.sum(axis=0), cell, "valid")
        usual = max(ours * len(cell) / errors.shape[1], 1)
        return Match(box, float(likeness), float(1 - error.max() / usual))

    def near(self, grey: Pictures, box: Box) -> Match:
        here = self.at(grey, box)
        if here.likeness >= STILL:
            return here
        across, down = 2 * HEIGHT * self.step, HEIGHT * self.step
        around = Box(box.left - across, box.top - down, box.width + 2 * across, box.height + 2 * down)
        scores = cv2.matchTemplate(self._edges(grey, around), self.outline, cv2.TM_CCORR)
        x, y = cv2.minMaxLoc(scores)[3]
        there = self.at(grey, box._replace(left=around.left + x * self.step, top=around.top + y * self.step))
        return max(here, there, key=lambda match: match.likeness)

    def _edges(self, grey: Pictures, box: Box) -> Floats:
        width, height = box.width // self.step, box.height // self.step
        size = (width * self.step, height * self.step)
        centre = (box.left + (size[0] - 1) / 2, box.top + (size[1] - 1) / 2)
        small = cv2.resize(cv2.getRectSubPix(grey, size, centre), (width, height), interpolation=cv2.INTER_AREA)
        return np.asarray(cv2.merge([cv2.Sobel(small, cv2.CV_32F, 1, 0), cv2.Sobel(small, cv2.CV_32F, 0, 1)]))
