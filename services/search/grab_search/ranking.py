"""One search's results, best first, worked out only as far as they are read.

They come in tiers of fixed sizes, each from more candidates than the last. So their order doesn't depend on how
many are asked for, and the first page costs no more in a library with a thousand matches.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from more_itertools import map_reduce

from grab_search.context import score_in_context, score_in_story
from grab_search.fusion import Ranked, fuse
from grab_search.library_index import LibraryIndex
from grab_search.query import Query
from grab_search.superglobal import superglobal
from grab_search.words import Words
from grab_shared.catalog import Listing
from grab_shared.messages import Located, Sought, Taken
from grab_shared.ports import Temporal
from grab_shared.settings import Settings
from grab_shared.vectors import normalise
from grab_shared.vocabulary import Pivot, Rerank


class Tier(NamedTuple):
    candidates: int  # as a multiple of M
    moments: int


TIERS = (Tier(1, 24), Tier(3, 100), Tier(10, 900))


@dataclass(frozen=True)
class Ranking:
    query: Query
    index: LibraryIndex
    videos: dict[int, Listing]  # by run: those in scope
    left_out: list[Taken]
    rerank: Rerank
    settings: Settings
    words: Words | None = None
    looks: bool = True  # at the pictures

    def keyframes(self) -> Iterator[tuple[Pivot, float]]:
        seen: set[Pivot] = set()
        ceiling = math.inf
        for tier in TIERS:
            scores, is_all = self._score_keyframes(tier, set(self.videos))
            for pivot, score in scores.items():
                if pivot not in seen and not any(_holds(taken, pivot) for taken in self.left_out):
                    ceiling = min(ceiling, score)  # a later tier is scored among other candidates
                    yield pivot, ceiling
            seen.update(scores)
            if is_all:
                return

    def moments(self, temporal: Temporal, sought: Sought, min_confidence: float, grouped: bool) -> Iterator[Ranked]:
        run_ids, taken, ceiling = set(self.videos), list(self.left_out), math.inf
        for tier in TIERS:
            found, is_all = self._tier(tier, temporal, sought, run_ids, taken)
            kept = sorted(
                (each for each in found if (each.confidence or 0) >= min_confidence), key=lambda each: -each.score
            )
            for each in kept:
                each.score = min(each.score, ceiling)
            if grouped:
                by_run = map_reduce(kept, lambda each: each.run_id)
                kept = [replace(best, more=more) for best, *more in by_run.values()]
                run_ids -= by_run.keys()
            yield from kept
            if is_all or (found and not kept):
                return
            taken += (Taken(each.run_id, each.span) for each in found)
            ceiling = kept[-1].score if kept else ceiling

    def _tier(
        self, tier: Tier, temporal: Temporal, sought: Sought, run_ids: set[int], taken: list[Taken]
    ) -> tuple[list[Ranked], bool]:
        """Its moments in no order, and whether there are no others."""
        places, all_words = self.words.matches(tier.moments) if self.words else ([], True)
        places = [place for place in places if place[0].run_id in run_ids]
        quoted = bool(self.words and self.words.phrases)
        seen, all_seen = [], True
        if self.looks and quoted:  # the pictures only choose among the places that have the words
            pivots = [Pivot(first.run_id, (first.span.start + first.span.end) / 2) for first, *_ in places]
            around = sought._replace(keep_pivots=True)
            found = temporal.locate(around, pivots, taken, len(pivots)) if pivots else []
            seen = [rank(self.query, located) for located in found]
        elif self.looks:
            scores, is_all = self._score_keyframes(tier, run_ids)
            found = temporal.locate(sought, list(scores), taken, tier.moments)
            own = {} if self.rerank == Rerank.AUTO else scores
            seen = [rank(self.query, located, own.get(located.pivot)) for located in found]
            all_seen = is_all and len(found) < tier.moments
        fused = fuse(seen, places, taken, sought.lengths, is_story=quoted and len(sought.steps) > 1)
        return [each for each in fused if each.words or not quoted], all_words and all_seen

    def _score_keyframes(self, tier: Tier, run_ids: set[int]) -> tuple[dict[Pivot, float], bool]:
        """Best first, and whether there are no others."""
        settings, whole = self.settings, self.query.whole
        is_story = self.rerank == Rerank.AUTO and len(self.query.steps) > 1
        queries = self.query.steps + self.query.leaning if is_story else whole[None]
        count = math.ceil(tier.candidates * settings.superglobal_candidates / len(queries))
        candidates = self.index.search(queries, count, run_ids)
        if not len(candidates.vectors):
            return {}, True
        match self.rerank:
            case Rerank.AUTO:
                scores = score_in_story(queries, candidates) if is_story else score_in_context(whole, candidates)
            case Rerank.SUPERGLOBAL:
                vectors = normalise(candidates.vectors)
                scores = superglobal(whole, vectors, settings.superglobal_neighbours, settings.superglobal_expansion)
            case Rerank.NONE:
                scores = candidates.vectors @ whole
        order = np.argsort(-scores, kind="stable")
        pivots = map(Pivot, candidates.run_ids[order].tolist(), candidates.times[order].tolist())
        return dict(zip(pivots, scores[order].tolist(), strict=True)), len(order) < count


def rank(query: Query, located: Located, score: float | None = None) -> Ranked:
    """Without a score of its own, a moment is scored as a whole."""
    if score is None:
        score = query.strength(located) + float(located.look @ query.leaning)
    return Ranked(located.pivot.run_id, located.span, located.time, score, query.confidence(located), located.steps)


def _holds(taken: Taken, pivot: Pivot) -> bool:
    return taken.run_id == pivot.run_id and taken.span.start <= pivot.time < taken.span.end
