"""The search service, when it is another process."""

from pydantic import TypeAdapter

from grab_shared.messages import Scoped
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
from grab_shared.vectors import Pictures
from grab_shared.vocabulary import Scope
from grab_shared.web.caller import Caller

DEADLINE_SECONDS = 18  # more than search's own two calls together, so that the one that hangs is the one named
MOMENT, MOMENTS, HITS = TypeAdapter(Moment), TypeAdapter(Moments), TypeAdapter(Results[KeyframeHit])
RELEVANCE = TypeAdapter(Relevance)


class RemoteSearch:
    def __init__(self, url: str, internal_key: str) -> None:
        self.caller = Caller("search", url, internal_key, DEADLINE_SECONDS)

    def moments(self, request: SearchRequest, scope: Scope, picture: Pictures | None = None) -> Moments:
        return self.caller.call("/v1/search", Scoped(request=request, scope=scope, picture=picture), MOMENTS)

    def keyframes(self, request: KeyframeRequest, scope: Scope) -> Results[KeyframeHit]:
        return self.caller.call("/v1/search/keyframes", Scoped(request=request, scope=scope), HITS)

    def localize(self, request: LocalizeRequest, scope: Scope) -> Moment:
        return self.caller.call("/v1/localize", Scoped(request=request, scope=scope), MOMENT)

    def relevance(self, request: RelevanceRequest, scope: Scope) -> Relevance:
        return self.caller.call("/v1/relevance", Scoped(request=request, scope=scope), RELEVANCE)
