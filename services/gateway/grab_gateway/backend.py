"""What the routes work with, and the dependencies that hand it to them."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Path, Query, Request

from grab_gateway.collections import Collections
from grab_gateway.darkroom import Darkroom
from grab_gateway.exports.exporter import Exporter
from grab_gateway.sessions import Sessions
from grab_shared.catalog import Catalog, Indexed
from grab_shared.contract import MAX_PAGE, Id, Seconds
from grab_shared.intake import Intake
from grab_shared.ports import Search
from grab_shared.settings import Settings
from grab_shared.switchover import Switchover
from grab_shared.vocabulary import Scope, Span


@dataclass(frozen=True)
class Backend:
    settings: Settings
    catalog: Catalog
    intake: Intake
    switchover: Switchover
    search: Search
    darkroom: Darkroom
    collections: Collections
    exporter: Exporter
    sessions: Sessions


async def _backend(request: Request) -> Backend:
    backend: Backend = request.app.state.backend
    return backend


TheBackend = Annotated[Backend, Depends(_backend)]
VideoId = Annotated[Id, Path(description="A video's `id`.")]
Limit = Annotated[int, Query(ge=1, le=MAX_PAGE, description="The most items to return.")]
CURSOR = "The `next_cursor` of the page before."
Cursor = Annotated[Id | None, Query(description=CURSOR)]


def _scope(backend: TheBackend) -> Scope:
    """Only the admin gets past the door, and the admin sees every library."""
    return backend.catalog.all_libraries()


CallerScope = Annotated[Scope, Depends(_scope)]


def _indexed(video_id: VideoId, backend: TheBackend, scope: CallerScope) -> Indexed:
    return backend.catalog.indexed(video_id, scope)


IndexedVideo = Annotated[Indexed, Depends(_indexed)]


async def _span(video: IndexedVideo, start: Seconds, end: Seconds) -> Span:
    return video.within(Span(start, end))


TheSpan = Annotated[Span, Depends(_span)]
