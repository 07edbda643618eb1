"""Answers the API's searches: from a request to a ranking, and from a ranking to a page."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from grab_search.follower import Follower
from grab_search.paging import Pager
from grab_search.query import embed_query
from grab_search.ranking import Ranked, Ranking
from grab_search.steps import split_steps
from grab_shared.catalog import Catalog, Listing
from grab_shared.errors import InvalidRequestError, NotFoundError, UnavailableError
from grab_shared.messages import Sought, Taken
from grab_shared.ports import Encoders, Temporal
from grab_shared.search_contract import (
    CONFIDENT,
    Curve,
    Description,
    KeyframeHit,
    KeyframeRequest,
    LocalizeRequest,
    Mark,
    Moment,
    Moments,
    Relevance,
    RelevanceRequest,
    Results,
    SearchRequest,
    Step,
)
from grab_shared.settings import Settings
from grab_shared.timeline import Timelines
from grab_shared.vectors import Floats, Pictures
from grab_shared.vocabulary import Pivot, Scope, Span

MOST_POINTS = 2000
ENCODER_CHANGED = "The encoder has just changed. Try again."


@dataclass(frozen=True)
class SearchService:
    catalog: Catalog
    follower: Follower
    encoders: Encoders
    timelines: Timelines
    temporal: Temporal
    settings: Settings

    def moments(self, request: SearchRequest, scope: Scope, picture: Pictures | None = None) -> Moments:
        ranking = self._ranking(request, scope, picture)
        query, model = ranking.query, ranking.index.model
        if request.min_confidence and not query.calibration:
            raise InvalidRequestError(f"{model.name} is not calibrated, so min_confidence can't be used with it.")

        def place(ranked: Ranked) -> tuple[int, Span]:
            return ranked.located.pivot.run_id, Span(0, math.inf) if request.group_by_video else ranked.located.span

        sought = Sought(query.steps, request.method or self.settings.default_method, request.lengths)
        ranked = ranking.moments(self.temporal, sought, request.min_confidence, request.group_by_video)
        page, cursor = Pager(request, model, picture).page(ranked, place)
        items = [_moment(each, ranking.videos[each.located.pivot.run_id], query.texts) for each in page]
        return Moments(
            items=items,
            next_cursor=cursor,
            found=any(each.confident for best in items for each in (best, *best.more)) if query.calibration else None,
            coverage=self.catalog.coverage(model, scope, request.video_ids, request.filter),
        )

    def keyframes(self, request: KeyframeRequest, scope: Scope) -> Results[KeyframeHit]:
        ranking = self._ranking(request, scope, None)
        model, videos = ranking.index.model, ranking.videos

        def place(scored: tuple[Pivot, float]) -> tuple[int, Span]:
            (run_id, time), _ = scored
            return run_id, Span(time, math.nextafter(time, math.inf))

        page, cursor = Pager(request, model).page(ranking.keyframes(), place)
        items = [KeyframeHit(**videos[run_id]._asdict(), time=time, score=score) for (run_id, time), score in page]
        coverage = self.catalog.coverage(model, scope, request.video_ids, request.filter)
        return Results[KeyframeHit](items=items, next_cursor=cursor, coverage=coverage)

    def localize(self, request: LocalizeRequest, scope: Scope) -> Moment:
        indexed = self.catalog.indexed(request.video_id, scope)
        indexed.check_time(request.pivot)
        texts = _texts(request) or [request.start_query or "", request.end_query or ""]
        query = embed_query(self.encoders(indexed.model), texts)
        if request.min_seconds > indexed.media.duration:
            raise InvalidRequestError(f"min_seconds is more than the video's {indexed.media.duration} s.")
        sought = Sought(query.steps, request.method or self.settings.default_method, request.lengths, keep_pivots=True)
        found = self.temporal.locate(sought, [Pivot(indexed.run_id, request.pivot)], taken=[], limit=1)
        if not found:
            raise NotFoundError("This video has just been deleted or replaced.")
        ranked = Ranked(found[0], query.strength(found[0]), query.confidence(found[0]), [])
        video = indexed.video
        return _moment(
            ranked,
            Listing(indexed.run_id, video.library_id, video.id, video.name, video.external_id, video.details),
            texts,
        )

    def relevance(self, request: RelevanceRequest, scope: Scope) -> Relevance:
        indexed = self.catalog.indexed(request.video_id, scope)
        span = indexed.within(Span(request.start, math.inf if request.end is None else request.end))
        query, timeline = embed_query(self.encoders(indexed.model), _texts(request)), self.timelines.get(indexed.run_id)
        first, stop = timeline.samples_in(span)
        groups = np.arange(0, stop - first, math.ceil((stop - first) / MOST_POINTS))
        scores = np.maximum.reduceat(query.steps @ timeline.vectors[first:stop].astype(np.float32).T, groups, axis=1)
        curves = [Curve(text=text, scores=row) for text, row in zip(query.texts, scores.tolist(), strict=True)]
        return Relevance(times=timeline.times[first + groups].tolist(), curves=curves)

    def _ranking(self, request: KeyframeRequest, scope: Scope, picture: Pictures | None) -> Ranking:
        if request.video_ids:
            self.catalog.check_exist(request.video_ids, scope)
        ids = self.catalog.matching(scope, request.video_ids, request.filter) if request.filter else request.video_ids
        index = self.follower.serving()
        encoder = self.encoders(index.model)
        video_of = cache(partial(self.catalog.indexed, scope=scope))

        def look(mark: Mark) -> Floats:
            video = video_of(mark.video_id)
            video.check_time(mark.start)
            if video.model != index.model:
                raise UnavailableError(ENCODER_CHANGED)
            return self.timelines.get(video.run_id).look(mark.span)

        liked = [request.like] if request.like else []
        examples, right, wrong = (list(map(look, marks)) for marks in (liked, request.right, request.wrong))
        if picture is not None:
            if len(picture) != index.model.picture_size:
                raise UnavailableError(ENCODER_CHANGED)
            examples.append(encoder.embed_example(picture)[0])
        return Ranking(
            query=embed_query(encoder, _texts(request), examples, right, wrong),
            index=index,
            videos=index.videos(scope, ids),
            left_out=[Taken(video_of(mark.video_id).run_id, mark.span, margin=0) for mark in (*liked, *request.wrong)],
            rerank=request.rerank or self.settings.default_rerank,
            settings=self.settings,
        )


def _texts(request: Description) -> list[str]:
    return split_steps(request.query) if request.query else request.steps or []


def _moment(ranked: Ranked, video: Listing, texts: Sequence[str]) -> Moment:
    located, score, confidence, more = ranked
    return Moment(
        **video._asdict(),
        start=located.span.start,
        end=located.span.end,
        pivot=located.time,
        score=score,
        confidence=confidence,
        confident=None if confidence is None else confidence >= CONFIDENT,
        steps=[Step(text=text, start=start, end=end) for text, (start, end) in zip(texts, located.steps, strict=False)],
        why=[],
        more=[_moment(other, video, texts) for other in more],
    )
