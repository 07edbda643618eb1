"""Makes one ranking of the moments that were seen and the words that were said or shown."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from more_itertools import map_reduce

from grab_search.wording import Match, hull
from grab_shared.messages import Taken
from grab_shared.search_contract import CONFIDENT
from grab_shared.vocabulary import Lengths, Span

# What the fullest match of words adds to a score: this much, or more than all that the pictures' scores span.
LEAST_LIFT, LIFT_OVER_SPREAD = 0.15, 1.3
SAYS_IT = 0.45  # the sureness from which a query is taken for the words themselves, and they set the moment's ends
BRIEF = 0.7  # "a cat" has less force than this, and where one is also seen, the pictures set the ends
SHORTEST_SECONDS = 0.5


@dataclass
class Ranked:
    run_id: int
    span: Span
    pivot: float
    score: float
    confidence: float | None  # the pictures', until words add to it
    steps: list[Span] = field(default_factory=list)
    seen: bool = True  # the pictures are a reason for it
    words: list[Match] = field(default_factory=list)
    more: list["Ranked"] = field(default_factory=list)  # of the same video, if they are grouped

    @property
    def confident(self) -> bool:
        return (self.confidence or 0) >= CONFIDENT


def fuse(
    seen: list[Ranked], places: list[list[Match]], taken: Sequence[Taken], lengths: Lengths, is_story: bool
) -> list[Ranked]:
    """In no order, and with no overlap. With `is_story`, the pictures set the ends wherever they have any."""
    scores = [each.score for each in seen] or [0]
    floor, lift = min(scores), max(LEAST_LIFT, LIFT_OVER_SPREAD * (max(scores) - min(scores)))
    seen_in, taken_in = map_reduce(seen, lambda each: each.run_id), map_reduce(taken, lambda each: each.run_id)
    moments = {run_id: list(its) for run_id, its in seen_in.items()}
    set_by_words: set[int] = set()

    for place in sorted(places, key=lambda place: -_force(place)):
        run_id, span = place[0].run_id, _span(place, lengths)
        if span is None or any(span.overlaps(each.span) for each in taken_in.get(run_id, ())):
            continue
        there = [each for each in moments.setdefault(run_id, []) if each.span.overlaps(span)]
        behind = [each for each in seen_in.get(run_id, ()) if each.span.overlaps(span)]
        is_seen = any(each.confident for each in behind)
        says_it = min(match.sureness for match in place) >= SAYS_IT and not (is_seen and _force(place) < BRIEF)
        if there and (is_story or not says_it or any(id(each) in set_by_words for each in there)):
            for each in there:
                layers = {match.layer for match in each.words}
                each.words += [match for match in place if match.layer not in layers]
        else:
            score = max((each.score for each in behind), default=floor)
            moment = Ranked(run_id, span, (span.start + span.end) / 2, score, 0, seen=is_seen, words=list(place))
            set_by_words.add(id(moment))
            moments[run_id] = [*(each for each in moments[run_id] if not each.span.overlaps(span)), moment]

    fused = [each for its in moments.values() for each in its]
    for each in fused:
        if each.words:
            each.score += lift * _force(each.words)
            each.confidence = max(each.confidence or 0, *(round(match.sureness, 4) for match in each.words))
    return fused


def _force(matches: list[Match]) -> float:
    """What is both said and shown counts for more than either."""
    return 1 - math.prod(1 - match.force for match in matches)


def _span(place: list[Match], lengths: Lengths) -> Span | None:
    """None if the video has no room for it."""
    video = Span(0, place[0].duration)
    start, end = hull([match.span for match in place])
    seconds = min(max(end - start, lengths.least, SHORTEST_SECONDS), lengths.most)
    if lengths.least > video.seconds:
        return None
    if seconds == end - start:
        return Span(start, end)
    return video.part_around(start + min(seconds, end - start) / 2, seconds)
