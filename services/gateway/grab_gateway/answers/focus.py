"""Where in a video a question looks: at the moment, unless it names another time. The cues are English."""

import math
import re
from typing import NamedTuple

from grab_shared.vocabulary import Span

ALWAYS = Span(0, math.inf)
EXACTLY, SOON, SURROUNDINGS = 3, 5, 15  # reaches, in seconds

_WHOLE = r"(?:video|clip|film|movie|footage|recording|programme|program|show|episode|broadcast|report|interview|file)"
_PART = r"(?:moment|scene|shot|action|segment|sequence)"
_THE = r"(?:th(?:e|is|at)\ )?(?:same\ |whole\ )?"
_ITEM = r"""(?:things?|words?|lines?|sentences?|captions?|subtitles?|titles?|texts?|quot\w+|cards?|slides?|credits
    |shots?|frames?|scenes?|screen|image|picture|speaker|person|message|seconds|minutes?|moments)"""
_NUMBERS = {"a": 1, "one": 1, "two": 2, "three": 3, "few": 5, "five": 5, "ten": 10, "twenty": 20, "thirty": 30}
_LENGTH = rf"(\d{{1,6}}(?:\.\d+)?|{'|'.join(_NUMBERS)})[ -]?(s|secs?|seconds?|mins?|minutes?|hours?)\b"


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})(?!\w)", re.VERBOSE | re.IGNORECASE)


def _edge(nouns: str, verbs: str, adjectives: str, others: str) -> re.Pattern[str]:
    """ "The end of the path" is a place, so the end must be that of the video, of the moment, or of nothing named."""
    return _cue(
        rf"""(?:the|very|its|at|{_WHOLE}.s)\ (?:{nouns}) (?:\ of\ (?:it|{_THE}(?:{_WHOLE}|{_PART}))|(?!\ of\b))
        | (?:{_WHOLE}|{_PART})\ (?:first\ )?(?:{verbs}) | (?:{verbs})\ {_THE}{_WHOLE}
        | (?:{adjectives})\ {_ITEM} | {others}"""
    )


_START = _edge(
    "start|beginning|outset|opening|intro|introduction",
    "starts?|begins?|opens?",
    "opening|introductory|intro|initial",
    r"epigraph|title\ (?:card|screen)|early\ (?:on|in)",
)
_END = _edge(
    "end|ending|close|finish|outro|conclusion",
    "ends?|closes?|finish(?:es)?|concludes?",
    "closing|final|end|ending",
    r"the\ credits",
)
_FIRST, _LAST = (
    _cue(rf"{word}\ {_ITEM} | (?<!at\ ){word}(?=\W*$|\ in\ {_THE}(?:{_WHOLE}|{_PART}))") for word in ("first", "last")
)
_OF_MOMENT = _cue(rf"(?:of|in)\ {_THE}{_PART} | {_PART}\ (?:start|begin|open|end|close|finish)\w*")
_OF_VIDEO, _PERSON = _cue(_WHOLE), _cue("he|she|they")
_BEFORE = _cue(r"before(?:hand)?|earlier|previously|prior\ to")
_AFTER = _cue(r"after(?:wards?)?|later|next(?!\ to)")
_CLOCK = _cue(
    r"(?:at|around|about|near|from|between|and|to|before|after)\ (?:the\ )?(\d{1,2}(?::[0-5]\d){1,2})(?!\ ?[ap]\.?m\b)"
)
_ELAPSED = _cue(rf"(?:at|around)\ (?:about\ |the\ )?{_LENGTH}(?!\ (?:before|after)) | {_LENGTH}\ in(?:to)?")
_STRETCH = _cue(rf"(first|opening|last|final)\ {_LENGTH}")
_APART = _cue(rf"{_LENGTH}\ (?:before|earlier|after|later)")
_CUES = (_STRETCH, _APART, _ELAPSED, _CLOCK, _START, _END, _FIRST, _LAST, _BEFORE, _AFTER)


class Focus(NamedTuple):
    span: Span
    reach: float  # seconds from it at which evidence counts half
    within: Span = ALWAYS  # what is outside this counts less, however near
    named: bool = True  # by the question
    ordinal: bool = False  # "the first thing said" is the nearest that there is, however far off

    def nearness(self, span: Span, nearest: float = 0) -> float:
        """From 0 to 1. `nearest` is the least gap of anything in the same layer."""
        gap = max(span.gap_to(self.span) - (max(nearest, 0) if self.ordinal else 0), 0)
        inside = max(-span.gap_to(self.within), 0) / max(min(span.seconds, self.within.seconds), 1e-6)
        return (0.4 + 0.6 * inside) / (1 + (gap / self.reach) ** 2)

    def in_view(self, duration: float) -> Span:
        """Where to take frames from."""
        seconds = max(self.span.seconds, min(self.reach, EXACTLY) if self.named else 0, 0.1)
        room = Span(self.within.start, min(self.within.end, duration))
        return (room if room.seconds >= 0.1 else Span(0, duration)).part_around(sum(self.span) / 2, seconds)


def focus_of(question: str, moment: Span, duration: float) -> Focus:
    video = Span(0, duration)
    whole = moment if _OF_MOMENT.search(question) else video
    if stretch := _STRETCH.search(question):
        early = stretch[1].lower() in ("first", "opening")
        span = whole.part_around(whole.start if early else whole.end, _seconds(stretch[2], stretch[3]))
        return Focus(span, EXACTLY, span)
    before, after = _BEFORE.search(question), _AFTER.search(question)
    if times := [time for time in _times(question) if time <= duration]:  # a later one is a time of day
        moment = Span(min(times), max(times))
        if not (before or after):
            return Focus(moment, EXACTLY)
    elif (start := _START.search(question)) or _END.search(question):
        edge = whole.start if start else whole.end
        return Focus(whole.part_around(edge, 1), min(max(whole.seconds / 10, 4), 2 * SURROUNDINGS), whole)
    if before or after:
        apart = _APART.search(question)
        seconds = _seconds(apart[1], apart[2]) if apart else 0.5
        side = Span(0, moment.start) if before else Span(moment.end, duration)
        time = moment.start - seconds if before else moment.end + seconds
        return Focus(video.part_around(time, 1), EXACTLY if apart else SOON, side)
    if (first := _FIRST.search(question)) or _LAST.search(question):
        whole = moment if _PERSON.search(question) and not _OF_VIDEO.search(question) else whole
        return Focus(whole.part_around(whole.start if first else whole.end, 0.1), 1, whole, ordinal=True)
    return Focus(moment, SURROUNDINGS, moment, named=False)


def without_time_cues(question: str) -> str:
    for cue in _CUES:
        question = cue.sub(" ", question)
    return question


def _times(question: str) -> list[float]:
    clocks = (reversed(clock.split(":")) for clock in _CLOCK.findall(question))
    elapsed = [_seconds(*filter(None, groups)) for groups in _ELAPSED.findall(question)]
    return elapsed + [sum(int(part) * 60.0**place for place, part in enumerate(parts)) for parts in clocks]


def _seconds(number: str, unit: str) -> float:
    count = float(number) if number[0].isdigit() else _NUMBERS.get(number.lower(), 1)
    return count * {"m": 60, "h": 3600}.get(unit[0].lower(), 1)
