"""Searches what is said and written: the database finds excerpts, and `wording` looks closely at the best."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from more_itertools import map_reduce

from grab_search.wording import Match, Wording, quoted_phrases
from grab_shared.fulltext import FullText, Probe
from grab_shared.spelling import loose_terms
from grab_shared.vocabulary import Span

EXCERPTS_PER_PROBE = 10  # for each that is looked at
MOST_PROBES = 16  # for single words
LEAST_SHARE, LEAST_FORCE = 0.3, 0.08  # less of a query than this is anywhere by chance
PHRASES_APART = 30  # seconds within which several phrases in quotes must lie


class Words:
    """Those of one query."""

    def __init__(self, query: str, fulltext: FullText, model_name: str) -> None:
        self.query, self.fulltext, self.model_name = query, fulltext, model_name
        self.phrases, self.says_more = quoted_phrases(query)

    def matches(self, count: int) -> tuple[list[list[Match]], bool]:
        """Places, from about so many excerpts, and whether there are no others. A place has a match for each phrase."""
        if not self.phrases:
            matches, is_all = self._search(self.fulltext, Wording(self.query), count)
            return [[match] for match in matches if match.force >= LEAST_FORCE], is_all
        wordings = [Wording(phrase, quoted=True) for phrase in self.phrases]
        found = [self._search(self.fulltext, wording, count) for wording in wordings]
        if rare := [{match.run_id for match in matches} for matches, is_all in found if is_all]:
            # A common phrase's best few are seldom where a rare one is, so look for it there.
            there = self.fulltext.within(set.intersection(*rare))
            found = [
                each if each[1] else self._search(there, wording, count)
                for wording, each in zip(wordings, found, strict=True)
            ]
        others = [map_reduce(matches, lambda match: match.run_id) for matches, _ in found[1:]]
        places = []
        for first in found[0][0]:
            near = [_nearest(other.get(first.run_id, ()), first.span) for other in others]
            if None not in near:
                places.append([first, *filter(None, near)])
        return places, all(is_all for _, is_all in found)

    def _search(self, fulltext: FullText, wording: Wording, count: int) -> tuple[list[Match], bool]:
        if not wording.tokens:
            return [], True
        ids, is_all = _candidates(fulltext, wording, count)
        excerpts = fulltext.read(ids, self.model_name) if ids else []
        matches = (match for excerpt in excerpts for match in wording.matches(excerpt))
        return [match for match in matches if match.verbatim or not wording.quoted], is_all


def _candidates(fulltext: FullText, wording: Wording, count: int) -> tuple[list[int], bool]:
    """Excerpts that have the very phrase, then those with all its words or their like, then those with some."""
    everything = range(len(wording.tokens))
    pairs = [loose_terms(form.spelling, slips=False) for form in wording.forms if len(form.tokens) == 2]
    alike: list[set[str]] = [set() for _ in everything]
    for form in wording.forms:
        for token in form.tokens:
            alike[token] |= loose_terms(form.spelling, slips=len(form.tokens) == 1)
    probes: list[Probe] = [[*([token.spelling] for token in wording.tokens), *pairs], alike]
    places = map_reduce(everything, lambda at: wording.tokens[at].spelling)
    weightiest = sorted(places, key=lambda spelling: -wording.name_weights[places[spelling][0]])
    singles = [] if wording.quoted or len(places) == 1 else weightiest[:MOST_PROBES]
    limit = count * EXCERPTS_PER_PROBE
    exact, loose, *partial = fulltext.find([*probes, *([[spelling]] for spelling in singles)], limit)

    held: dict[int, dict[int, float]] = defaultdict(dict)
    runs = loose | exact
    for spelling, found in zip(singles, partial, strict=True):
        runs |= found
        for excerpt in found:
            held[excerpt] |= dict.fromkeys(places[spelling], 1)
    shares = {each: wording.share(held[each]) + (each in loose) + (each in exact) for each in runs}
    # Among equals, videos take turns, or one with the words in its logo would be all that is looked at.
    turns: Counter[tuple[int, float]] = Counter()
    order = {}
    for each, share in shares.items():
        turns[runs[each], share] += 1
        order[each] = (-share, turns[runs[each], share], each)
    likely = sorted((each for each in shares if shares[each] >= LEAST_SHARE), key=order.__getitem__)
    return likely[:count], len(likely) <= count


def _nearest(matches: Iterable[Match], span: Span) -> Match | None:
    near = (match for match in matches if match.span.gap_to(span) <= PHRASES_APART)
    return min(near, key=lambda match: match.span.gap_to(span), default=None)
