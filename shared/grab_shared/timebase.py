"""Frames and timecode, as an editor counts them."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

from grab_shared.vocabulary import MediaInfo, Span

NTSC = Fraction(1000, 1001)
# People copy times to the hundredth of a second, and still mean the frame that starts there.
SLACK_SECONDS = 0.005


@dataclass(frozen=True)
class Timebase:
    """Frame 0 is the first picture. Video whose rate varies is counted at a constant one, as editors' programs do."""

    rate: Fraction  # whole, or 1000/1001 of that
    drop_frame: bool = False
    first: int = 0  # the timecode of frame 0, in frames since midnight

    @classmethod
    def of(cls, media: MediaInfo) -> Self:
        return cls.starting_at(countable_rate(Fraction(media.frame_rate)), media.timecode or "")

    @classmethod
    def starting_at(cls, rate: Fraction, timecode: str) -> Self:
        parts = re.fullmatch(r"(\d+):(\d+):(\d+)([:;.])(\d+)", timecode)
        if not parts:
            return cls(rate)
        counter = cls(rate, drop_frame=parts[4] != ":" and can_drop_frames(rate))
        minutes = 60 * int(parts[1]) + int(parts[2])
        label = (60 * minutes + int(parts[3])) * counter.nominal + int(parts[5])
        return cls(rate, counter.drop_frame, max(label - counter._dropped * (minutes - minutes // 10), 0))

    @property
    def nominal(self) -> int:
        """The frames in a second of timecode."""
        return math.ceil(self.rate)

    @property
    def slack(self) -> float:
        """A time this close to the edge of a frame counts as that edge."""
        return min(SLACK_SECONDS, float(0.4 / self.rate))

    @property
    def _dropped(self) -> int:
        """The labels that are skipped as each minute begins, except every tenth."""
        return self.nominal // 15 * self.drop_frame

    def frames(self, span: Span) -> range:
        """From the one on screen at the start, to the last that appears before the end. There is at least one."""
        first = math.floor((span.start + self.slack) * self.rate)
        return range(first, max(math.ceil((span.end - self.slack) * self.rate), first + 1))

    def frame_at(self, timecode: str) -> int:
        """The first from frame 0 on, since a recording can run through midnight."""
        day = 24 * (3600 * self.nominal - 54 * self._dropped)
        return (self.starting_at(self.rate, timecode).first - self.first) % day

    def seconds(self, frames: int) -> float:
        return float(frames / self.rate)

    def timecode(self, frame: int) -> str:
        label = self.first + frame
        short_minute = 60 * self.nominal - self._dropped
        tens, rest = divmod(label, 10 * short_minute + self._dropped)
        label += self._dropped * (9 * tens + max(rest - self._dropped, 0) // short_minute)
        seconds, frames = divmod(label, self.nominal)
        clock = f"{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        return f"{clock}{';' if self.drop_frame else ':'}{frames:02}"


def can_drop_frames(rate: Fraction) -> bool:
    return rate / NTSC in (30, 60)


def countable_rate(rate: Fraction) -> Fraction:
    """Files round 30000/1001 to 2997/100, and one whose rate varies may claim anything from 1/10 to 1000."""
    whole = round(rate)
    if not 1 <= whole <= 240:
        return Fraction(30)
    near = [each for each in (Fraction(whole), whole * NTSC) if abs(each / rate - 1) < 3e-4]
    return near[0] if near else Fraction(max(math.ceil(rate), 25))
