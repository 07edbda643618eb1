"""Answers the API's searches: from a request to a ranking, and from a ranking to a page."""

import math
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from grab_search.follower import Follower
from grab_search.fusion import Ranked
from grab_search.paging import Pager
from grab_search.query import Query, embed_query
from grab_search.ranking import Ranking, rank
from grab_search.steps import split_steps
from grab_search.words import Words
from grab_shared.catalog import Catalog, Listing
from grab_shared.errors import InvalidRequestError, NotFoundError, UnavailableError
from grab_shared.fulltext import FullText
from grab_shared.messages import Sought, Taken
from grab_shared.ports import Encoders, Temporal
from grab_shared.search_contract import (
    Curve,
    Description,
    KeyframeHit,
    KeyframeRequest,
    LocalizeRequest,
    Mark,
    Moment,
    Moments,
    Reason,
    Relevance,
    RelevanceRequest,
    Results,
    SearchRequest,
    Step,
)
from grab_shared.settings import Settings
from grab_shared.timeline import Timelines
from grab_shared.vectors import Floats, Pictures
from grab_shared.visibility import among, visible
from grab_shared.vocabulary import WORD_LAYERS, Layer, Pivot, Scope, Span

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
        ranking, needed = self._with_words(
            ranking, request, scope, has_example=bool(request.like) or picture is not None
        )

        def place(ranked: Ranked) -> tuple[int, Span]:
            return ranked.run_id, Span(0, math.inf) if request.group_by_video else ranked.span

        sought = Sought(query.steps, request.method or self.settings.default_method, request.lengths)
        ranked = ranking.moments(self.temporal, sought, request.min_confidence, request.group_by_video)
        page, cursor = Pager(request, model, picture).page(ranked, place)
        items = [_moment(each, ranking.videos[each.run_id], query) for each in page]
        return Moments(
            items=items,
            next_cursor=cursor,
            found=any(each.confident for best in items for each in (best, *best.more)) if query.calibration else None,
            coverage=self.catalog.coverage(model, scope, request.video_ids, request.filter, needed),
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
        video = indexed.video
        listing = Listing(indexed.run_id, video.library_id, video.id, video.name, video.external_id, video.details)
        return _moment(rank(query, found[0]), listing, query)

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

    def _with_words(
        self, ranking: Ranking, request: SearchRequest, scope: Scope, has_example: bool
    ) -> tuple[Ranking, list[Layer]]:
        """And the layers of words without which a video can't be searched, if there are any."""
        text, looks = request.query or " ".join(request.steps or ()), Layer.VISUAL in request.layers
        if has_example and not looks:
            raise InvalidRequestError("A picture or a moment is sought in the pictures, so `layers` must have visual.")
        layers = [layer for layer in WORD_LAYERS if layer in request.layers]
        if not (text and layers):
            return ranking, []
        fulltext = FullText(self.catalog.database, layers, visible(scope), *among(request.video_ids, request.filter))
        words = Words(text, fulltext, ranking.index.model.name)
        if looks and words.phrases and fulltext.is_off():  # a library of pictures alone takes quotes as description
            return ranking, []
        looks = looks and (has_example or words.says_more or not words.phrases)
        return replace(ranking, words=words, looks=looks), layers if words.phrases or not looks else []


def _texts(request: Description) -> list[str]:
    return split_steps(request.query) if request.query else request.steps or []


def _moment(ranked: Ranked, video: Listing, query: Query) -> Moment:
    why = [
        Reason(layer=match.layer, **match.span._asdict(), text=match.text, matched=match.matched)
        for match in sorted(ranked.words, key=lambda match: -match.force)
    ]
    if ranked.seen:
        why.append(Reason(layer=Layer.VISUAL, **ranked.span._asdict(), text=None, matched=[]))
    return Moment(
        **video._asdict(),
        **ranked.span._asdict(),
        pivot=ranked.pivot,
        score=ranked.score,
        confidence=ranked.confidence if query.calibration else None,
        confident=ranked.confident if query.calibration else None,
        steps=[Step(text=text, **span._asdict()) for text, span in zip(query.texts, ranked.steps, strict=False)],
        why=why,
        more=[_moment(other, video, query) for other in ranked.more],
    )
