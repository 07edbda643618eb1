"""What the routes work with, and the dependencies that hand it to them."""

from threading import Lock
from typing import Annotated

from cachetools import TTLCache
from fastapi import Depends, Header, Path, Query, Request

from grab_gateway.access.directory import Directory
from grab_gateway.access.keys import Keys
from grab_gateway.access.libraries import Libraries
from grab_gateway.access.oidc import Provider, User
from grab_gateway.access.rate import RateLimiter
from grab_gateway.access.rules import CallerScope
from grab_gateway.access.sessions import Sessions
from grab_gateway.access.signing import Signer
from grab_gateway.answers.answerer import Answerer
from grab_gateway.collections import Collections
from grab_gateway.darkroom import Darkroom
from grab_gateway.exports.exporter import Exporter
from grab_gateway.sources import Sources
from grab_gateway.webhooks.registry import Webhooks
from grab_shared.access_contract import Action
from grab_shared.audit import record
from grab_shared.catalog import Catalog, Indexed
from grab_shared.contract import MAX_PAGE, VIDEO_ID, Id, Seconds
from grab_shared.intake import Intake
from grab_shared.ports import Search
from grab_shared.principal import Principal
from grab_shared.settings import Settings
from grab_shared.switchover import Switchover
from grab_shared.trash import Trash
from grab_shared.uploads import Uploads
from grab_shared.vocabulary import Span


class Backend:
    def __init__(self, settings: Settings, catalog: Catalog, search: Search, admin_key: str) -> None:
        database, files = catalog.database, catalog.files
        self.settings, self.database, self.catalog, self.search = settings, database, catalog, search

        self.directory = Directory(settings, admin_key)
        self.sessions = Sessions(database, self.directory, admin_key)
        self.signer = Signer(self.directory, admin_key)
        self.provider = Provider(settings) if settings.oidc_issuer else None
        self.rate_limiter = RateLimiter(database)
        self.keys = Keys(database)
        self.libraries = Libraries(database)

        self.intake = Intake(database, files)
        self.uploads = Uploads(database, files)
        self.sources = Sources(self.intake, settings)
        self.trash = Trash(database, files, settings.restore_days)
        self.switchover = Switchover(database, files)
        self.webhooks = Webhooks(database, settings.webhook_networks)

        self.darkroom = Darkroom(catalog, settings)
        self.collections = Collections(catalog)
        self.exporter = Exporter(catalog, self.collections, self.darkroom)
        self.answerer = Answerer(catalog, search, self.darkroom, settings)
        self.recent_plays: TTLCache[object, bool] = TTLCache(10_000, 600)
        self.lock = Lock()

    def holder_of(self, key: str) -> Principal:
        with self.database.read() as session:
            return self.directory.by_key(session, key)

    def user(self, user: User) -> Principal:
        with self.database.read() as session:
            return self.directory.by_id(session, *user)

    def audit(self, who: Principal, action: Action, video: Indexed, detail: str = "") -> None:
        """A player asks for a video in many pieces, which count as one playing."""
        deed = (who.id, action, video.video.id, detail)
        with self.lock:
            if deed in self.recent_plays:
                return
        with self.database.write() as session:
            record(session, who, action, f"{video.video.id} {detail}".strip(), [video.video.library_id])
        if action == Action.VIDEO_PLAYED:
            with self.lock:
                self.recent_plays[deed] = True


async def _backend(request: Request) -> Backend:
    backend: Backend = request.app.state.backend
    return backend


TheBackend = Annotated[Backend, Depends(_backend)]
VideoId = Annotated[Id, Path(description="A video's `id`.", examples=[VIDEO_ID])]
Limit = Annotated[int, Query(ge=1, le=MAX_PAGE, description="The most items to return.")]
CURSOR = "The `next_cursor` of the page before."
Cursor = Annotated[Id | None, Query(description=CURSOR)]
IdempotencyKey = Annotated[
    str | None, Header(max_length=255, description="A request that is sent again with the same one makes nothing more.")
]


def _indexed(video_id: VideoId, backend: TheBackend, scope: CallerScope) -> Indexed:
    return backend.catalog.indexed(video_id, scope)


IndexedVideo = Annotated[Indexed, Depends(_indexed)]


async def _span(video: IndexedVideo, start: Seconds, end: Seconds) -> Span:
    return video.within(Span(start, end))


TheSpan = Annotated[Span, Depends(_span)]
