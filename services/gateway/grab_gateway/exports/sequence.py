"""Lays moments end to end, in frames. The writers only spell this out."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from pathlib import PurePosixPath

from grab_shared.edit_contract import ExportRequest, NotedMark
from grab_shared.errors import InvalidRequestError
from grab_shared.timebase import NTSC, Timebase, can_drop_frames, countable_rate
from grab_shared.vocabulary import MediaInfo, Span

SMPTE_RATES = [*map(Fraction, (24, 25, 30, 48, 50, 60)), *(whole * NTSC for whole in (24, 30, 60))]
STARTS_AT = "01:00:00{}00"  # as editors' sequences do


@dataclass(frozen=True)
class Footage:
    """A source file, as the editor's machine will see it."""

    video_id: str
    name: str
    url: str
    media: MediaInfo
    channels: tuple[int, ...]  # of each sound track
    stated_reel: str | None

    @property
    def base(self) -> Timebase:
        return Timebase.of(self.media)

    @property
    def reel(self) -> str:
        return one_line(self.stated_reel or PurePosixPath(self.name).stem)


@dataclass(frozen=True)
class Event:
    footage: Footage
    mark: NotedMark
    span: Span  # with its handles
    source: range  # the footage's frames
    conformed: range  # the same, counted at the sequence's rate
    record: range  # the sequence's frames

    @property
    def comment(self) -> str:
        parts = {"": self.mark.note, "Q: ": self.mark.question, "A: ": self.mark.answer}
        return one_line(" ".join(label + text for label, text in parts.items() if text.strip()))


@dataclass(frozen=True)
class Sequence:
    name: str
    base: Timebase
    events: list[Event]


def lay_out(name: str, moments: list[tuple[Footage, NotedMark]], request: ExportRequest) -> Sequence:
    base, events, position = _timebase(moments[0][0].base, request), [], 0
    for footage, mark in moments:
        span = Span(max(mark.start - request.handles, 0), min(mark.end + request.handles, footage.media.duration))
        source = footage.base.frames(span)
        # Inwards, because a frame too many at a cut is a flash of another shot.
        first = math.ceil(source.start * base.rate / footage.base.rate)
        conformed = range(first, max(math.floor(source.stop * base.rate / footage.base.rate), first + 1))
        events.append(Event(footage, mark, span, source, conformed, range(position, position + len(conformed))))
        position += len(conformed)
    return Sequence(one_line(name), base, events)


def _timebase(first: Timebase, request: ExportRequest) -> Timebase:
    rate = countable_rate(Fraction(request.rate)) if request.rate else _nearest_standard(first.rate)
    if request.drop_frame and not can_drop_frames(rate):
        raise InvalidRequestError("Drop-frame counting is only for a rate of 29.97 or 59.94.")
    drop_frame = first.drop_frame if request.drop_frame is None else request.drop_frame
    return Timebase.starting_at(rate, STARTS_AT.format(";" if drop_frame else ":"))


def _nearest_standard(rate: Fraction) -> Fraction:
    """Best is one whose frames line up with these, as 30 does with 15."""
    return min(SMPTE_RATES, key=lambda each: (1 not in (each / rate).as_integer_ratio(), abs(each - rate)))


def one_line(text: str) -> str:
    """A new line would be a new statement in an EDL, and XML has no way to hold a control character."""
    return "".join(filter(_is_text, " ".join(text.split())))


def _is_text(character: str) -> bool:
    return not ("\0" <= character < " " or "\x7f" <= character < "\xa0" or character in "\ufffe\uffff")


def distinct(footage: Iterable[Footage]) -> list[Footage]:
    return list({each.video_id: each for each in footage}.values())
