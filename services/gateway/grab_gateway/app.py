"""Puts the routes together, behind the door."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from functools import partial
from importlib.metadata import version

from fastapi import Depends, FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline

from grab_gateway.access.admission import admit
from grab_gateway.access.rules import enforce
from grab_gateway.backend import Backend
from grab_gateway.routes import (
    access,
    answers,
    collections,
    exports,
    health,
    installation,
    pictures,
    playback,
    search,
    session,
    sources,
    subtitles,
    uploads,
    videos,
    webhooks,
    words,
)
from grab_gateway.webapp import serve_web_app
from grab_gateway.webhooks.sender import Sender
from grab_shared.background import repeating
from grab_shared.web.problems import problems
from grab_shared.web.server import guard
from grab_shared.web.shedding import at_most

DESCRIPTION = """
Describe a moment, and GRAB finds it in your videos, with its start and end.

1. **Authorize.** Every `/v1` request needs `Authorization: Bearer KEY`. The key is `GRAB_ADMIN_KEY`,
   or else is in `admin.key` in the server's data folder. Make others with `POST /v1/keys`. A route's `x-role`
   is the least role that may call it.
2. **Add a video** with `POST /v1/videos`, and poll `GET /v1/videos/{video_id}` until it is `ready`.
3. **Search** with `POST /v1/search`.

Times are seconds from a video's first picture. A span includes its `start` and not its `end`.
A list is `{"items": [...], "next_cursor": ...}`. Errors are RFC 9457 problems, whose `detail` says what to do.
"""


def create_app(backend: Backend, public_metrics: bool = False) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        sender = Sender(backend.database, backend.settings.webhook_networks)
        with closing(backend.darkroom), repeating(backend.darkroom.sweep, sender.send_due):
            yield

    app = FastAPIOffline(
        title="GRAB",
        version=version("grab-video"),
        description=DESCRIPTION,
        lifespan=lifespan,
        webhooks=webhooks.events,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        swagger_ui_parameters={"validatorUrl": None},  # or the page sends this server's address to a validator
    )
    app.state.backend = backend

    key = Depends(HTTPBearer(scheme_name="Key", auto_error=False))  # documents what the door enforces
    a_place = Depends(at_most(backend.settings.max_searches))
    tags = (search, videos, uploads, sources, pictures, words, playback, collections, exports, access, webhooks)
    for router in (*(each.router for each in (*tags, answers, installation, subtitles)), session.link_router):
        checks = [key, Depends(enforce), *[a_place] * (router is search.router or router is answers.router)]
        app.include_router(router, dependencies=checks, responses=problems(401, 403, 422, 429, 503))
    app.include_router(session.router)
    app.include_router(health.router)
    if public_metrics:  # in a cluster they have a port of their own, which no ingress reaches
        app.include_router(health.metrics_router)
    serve_web_app(app)
    guard(app, partial(admit, backend))
    if origins := [origin.rstrip("/") for origin in backend.settings.cors_origins]:
        # Outside the door, since a preflight has no key. Cookies are never allowed across sites.
        app.add_middleware(
            CORSMiddleware, allow_origins=origins, allow_methods=["*"], allow_headers=["*"], expose_headers=["*"]
        )
    return app
