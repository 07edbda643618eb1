"""Finds where a query's words are said or shown in an excerpt, and how surely."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from more_itertools import map_reduce
from rapidfuzz.distance import Levenshtein

from grab_shared.fulltext import Excerpt
from grab_shared.spelling import Token, forms, may_slip, outline, tokenize
from grab_shared.vocabulary import Layer, Passage, Span

# An opening quote follows no letter or digit, so that inches are not taken for one.
_QUOTED = re.compile(r'(?<![A-Za-z\d])["“„«]([^"“”„«»]*)["”“»]|[「『]([^」』]+)[」』]')
LONG_WORD = 8  # long words are rare ones, so a token weighs as its bytes do, up to this many
NAME_WEIGHT = 2.5  # one name that is said or shown is worth finding, whatever the rest of the query describes
TELLING_BYTES = 6  # a match has about two thirds of its force at this length, since short ones happen by chance
SLIP_COST = {Layer.TEXT: 1, Layer.SPEECH: 2}  # in letters. Whisper's wrong letter is more often another word.
LOOKALIKE = 0.95
VERBATIM = 0.8  # the least likeness at which a phrase in quotes is there
PAUSE_SECONDS, SECONDS_PER_TOKEN = 2, 0.6  # how far apart the words of one match may be
QUOTED_PAUSE_SECONDS = 5  # more, since no other word may come between


class Match(NamedTuple):
    run_id: int
    duration: float  # of its video
    layer: Layer
    span: Span
    text: str
    matched: list[str]
    sureness: float  # from 0 to 1: that this is what the query says
    force: float  # the same, less for words that might be there by chance
    verbatim: bool  # every word, in order


class _Hit(NamedTuple):
    asked: range  # tokens of the query
    found: range  # and of the excerpt
    likeness: float
    span: Span


def quoted_phrases(query: str) -> tuple[list[str], bool]:
    """Those that hold a word, and whether the query has any other."""
    phrases = [found[1] or found[2] or "" for found in _QUOTED.finditer(query)]
    return [phrase for phrase in phrases if tokenize(phrase)], bool(tokenize(_QUOTED.sub(" ", query)))


class Wording:
    def __init__(self, text: str, quoted: bool = False) -> None:
        self.tokens, self.quoted = tokenize(text), quoted
        self.pause = QUOTED_PAUSE_SECONDS if quoted else PAUSE_SECONDS
        self.forms = list(forms(self.tokens))
        self.weights = [min(len(token.spelling.encode()), LONG_WORD) for token in self.tokens]
        is_name = [text[token.start].isupper() and len(token.spelling) > 3 for token in self.tokens]
        self.name_weights = [weight * NAME_WEIGHT**name for weight, name in zip(self.weights, is_name, strict=True)]
        self.reach = 2 * self.pause + SECONDS_PER_TOKEN * len(self.tokens)
        self._by_outline = map_reduce(self.forms, lambda form: outline(form.spelling))
        self._by_length = map_reduce(
            (form for form in self.forms if len(form.tokens) == 1 and may_slip(form.spelling)),
            lambda form: len(form.spelling),
        )
        self._alike = cache(self._find_alike)

    def share(self, likeness: dict[int, float]) -> float:
        """How much of the query these of its tokens are."""
        return max(
            sum(weights[token] * each for token, each in likeness.items()) / sum(weights)
            for weights in (self.weights, self.name_weights)
        )

    def matches(self, excerpt: Excerpt) -> Iterator[Match]:
        """One around each place that has the weightiest of the words that are there. They may overlap."""
        tokens = [(passage, token) for passage in excerpt.passages for token in tokenize(passage.text)]
        hits = [
            _Hit(asked, form.tokens, likeness, hull([_time_of(*tokens[at]) for at in form.tokens]))
            for form in forms([token for _, token in tokens])
            for asked, likeness in self._alike(form.spelling, len(form.tokens) > 1, excerpt.layer)
        ]
        weightiest = {hit.asked.start: self.name_weights[hit.asked.start] for hit in hits}
        anchors = sorted(weightiest, key=weightiest.__getitem__)[-2:]
        for chosen in dict.fromkeys(self._around(hit, hits) for hit in hits if hit.asked.start in anchors):
            yield self._match(excerpt, chosen, tokens)

    def _find_alike(self, spelling: str, joined: bool, layer: Layer) -> list[tuple[range, float]]:
        alike = [
            (form.tokens, 1 if form.spelling == spelling else LOOKALIKE)
            for form in self._by_outline.get(outline(spelling), ())
            if not (joined and len(form.tokens) > 1)  # their tokens match one by one
            and (form.spelling == spelling or layer == Layer.TEXT)
        ]
        near = () if joined else range(len(spelling) - 1, len(spelling) + 2)
        return alike + [
            (form.tokens, 1 - SLIP_COST[layer] / len(form.spelling))
            for length in near
            for form in self._by_length.get(length, ())
            if Levenshtein.distance(form.spelling, spelling, score_cutoff=1) == 1
        ]

    def _around(self, anchor: _Hit, hits: list[_Hit]) -> tuple[_Hit, ...]:
        """For each token of the query, the hit that is nearest to where it would be if the query were verbatim."""
        offset = anchor.found.start - anchor.asked.start
        near = (hit for hit in hits if hit.span.gap_to(anchor.span) <= self.reach)
        chosen: list[_Hit] = []
        asked: set[int] = set()
        found: set[int] = set()
        for hit in sorted(near, key=lambda hit: (abs(hit.found.start - hit.asked.start - offset), -hit.likeness)):
            if asked.isdisjoint(hit.asked) and found.isdisjoint(hit.found):
                chosen.append(hit)
                asked.update(hit.asked)
                found.update(hit.found)
        # Words that a pause parts from the anchor belong to something else.
        span = anchor.span
        for hit in sorted(chosen, key=lambda hit: hit.span.gap_to(anchor.span)):
            if hit.span.gap_to(span) > self.pause:
                chosen.remove(hit)
            else:
                span = hull([span, hit.span])
        return tuple(sorted(chosen, key=lambda hit: hit.asked.start))

    def _match(self, excerpt: Excerpt, hits: tuple[_Hit, ...], tokens: list[tuple[Passage, Token]]) -> Match:
        likeness = {token: hit.likeness for hit in hits for token in hit.asked}
        in_order = [a.found.stop == b.found.start for a, b in pairwise(hits)]
        order = sum(in_order) / len(in_order) if in_order else 1
        share = self.share(likeness)
        sureness = share**2 * (0.7 + 0.3 * order)
        force = sureness * (1 - math.exp(-sum(self.weights[token] for token in likeness) / TELLING_BYTES))
        verbatim = len(likeness) == len(self.tokens) and order == 1 and share >= VERBATIM
        found = sorted(at for hit in hits for at in hit.found)
        text = " ".join(passage.text for passage in dict.fromkeys(tokens[at][0] for at in found))
        span = _while_together([hit.span for hit in hits])
        return Match(*excerpt[:3], span, text, _as_spelt(found, tokens), sureness, force, verbatim)


def _time_of(passage: Passage, token: Token) -> Span:
    if not passage.words:
        return Span(passage.start, passage.end)
    word = passage.words[max(bisect_right(passage.words, token.start, key=lambda word: word.offset) - 1, 0)]
    return Span(word.start, word.end)


def hull(spans: list[Span]) -> Span:
    return Span(min(span.start for span in spans), max(span.end for span in spans))


def _while_together(spans: list[Span]) -> Span:
    """While all are there, so that a logo doesn't lengthen a caption. If they take turns, from first to last."""
    shared = Span(max(span.start for span in spans), min(span.end for span in spans))
    return shared if shared.seconds > min(span.seconds for span in spans) / 2 else hull(spans)


def _as_spelt(found: list[int], tokens: list[tuple[Passage, Token]]) -> list[str]:
    """Neighbours in one passage are given as one piece."""
    pieces: list[str] = []
    start = 0
    for number, at in enumerate(found):
        passage, token = tokens[at]
        if number and found[number - 1] == at - 1 and tokens[at - 1][0] is passage:
            pieces.pop()
        else:
            start = token.start
        pieces.append(passage.text[start : token.stop])
    return pieces
