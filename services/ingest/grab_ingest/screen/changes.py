"""Finds the rows of a picture that the detector needs to see again. Whole rows, so that no line is cut short."""

import cv2
import numpy as np
from numpy.typing import NDArray

from grab_shared.vectors import Pictures

NOISE_LEVELS = 20
MARGIN = 24  # around a change, in the detector's pixels


class Changes:
    def __init__(self, scale: float) -> None:
        self.scale = scale
        self.seen: Pictures | None = None  # each row as it was when it last counted as changed

    def rows(self, grey: Pictures) -> NDArray[np.bool_]:
        # Shrinking averages the noise away.
        width, height = (max(round(side * self.scale / 2), 1) for side in grey.shape[::-1])
        small = np.asarray(cv2.resize(grey, (width, height), interpolation=cv2.INTER_AREA), np.uint8)
        if self.seen is None:
            self.seen = small
            return np.ones(len(grey), np.bool_)
        changed = np.any(cv2.absdiff(small, self.seen) > NOISE_LEVELS, axis=1)
        self.seen[changed] = small[changed]
        return np.asarray(changed[np.arange(len(grey)) * height // len(grey)])

    def forget(self) -> None:
        self.seen = None

    def bands(self, rows: NDArray[np.bool_]) -> list[range]:
        reach = np.ones((2 * round(MARGIN / self.scale) + 1, 1), np.uint8)
        wanted = cv2.dilate(rows.astype(np.uint8).reshape(-1, 1), reach).ravel() > 0
        edges = np.flatnonzero(np.diff(wanted, prepend=False, append=False))
        return [range(top, bottom) for top, bottom in edges.reshape(-1, 2)]
