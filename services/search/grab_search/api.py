"""The search service over HTTP, for the gateway alone."""

from functools import partial

from fastapi import Depends, FastAPI

from grab_shared.messages import Scoped
from grab_shared.ports import Search
from grab_shared.search_contract import (
    KeyframeHit,
    KeyframeRequest,
    LocalizeRequest,
    Moment,
    Moments,
    Relevance,
    RelevanceRequest,
    Results,
    SearchRequest,
)
from grab_shared.web.door import check_key
from grab_shared.web.server import guard
from grab_shared.web.shedding import at_most


def create_app(search: Search, internal_key: str, max_searches: int) -> FastAPI:
    app = FastAPI(openapi_url=None, dependencies=[Depends(at_most(max_searches))])

    @app.post("/v1/search")
    def moments(message: Scoped[SearchRequest]) -> Moments:
        return search.moments(message.request, message.scope, message.picture)

    @app.post("/v1/search/keyframes")
    def keyframes(message: Scoped[KeyframeRequest]) -> Results[KeyframeHit]:
        return search.keyframes(message.request, message.scope)

    @app.post("/v1/localize")
    def localize(message: Scoped[LocalizeRequest]) -> Moment:
        return search.localize(message.request, message.scope)

    @app.post("/v1/relevance")
    def relevance(message: Scoped[RelevanceRequest]) -> Relevance:
        return search.relevance(message.request, message.scope)

    return guard(app, partial(check_key, internal_key.encode()))
