"""Puts the routes together, behind the door."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from functools import partial
from importlib.metadata import version

from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline

from grab_gateway.admission import admit
from grab_gateway.backend import Backend
from grab_gateway.routes import collections, exports, health, installation, pictures, playback, search, session, videos
from grab_gateway.webapp import serve_web_app
from grab_shared.background import repeating
from grab_shared.web.problems import problems
from grab_shared.web.server import guard

DESCRIPTION = """
Describe a moment, and GRAB finds it in your videos, with its start and end.

1. **Authorize.** Every `/v1` request needs `Authorization: Bearer KEY`. The key is `GRAB_ADMIN_KEY`,
   or else is in `admin.key` in the server's data folder.
2. **Add a video** with `POST /v1/videos`, and poll `GET /v1/videos/{video_id}` until it is `ready`.
3. **Search** with `POST /v1/search`.

Times are seconds from a video's first picture. A span includes its `start` and not its `end`.
A list is `{"items": [...], "next_cursor": ...}`. Errors are RFC 9457 problems, whose `detail` says what to do.
"""


def create_app(backend: Backend, public_metrics: bool) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with closing(backend.darkroom), repeating(backend.darkroom.sweep):
            yield

    app = FastAPIOffline(
        title="GRAB",
        version=version("grab-video"),
        description=DESCRIPTION,
        lifespan=lifespan,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        swagger_ui_parameters={"validatorUrl": None},  # or the page sends this server's address to a validator
    )
    app.state.backend = backend

    key = Depends(HTTPBearer(scheme_name="Key", auto_error=False))  # documents what the door enforces
    tags = (search, videos, pictures, playback, collections, exports, installation)
    for router in (*(tag.router for tag in tags), session.link_router):
        app.include_router(router, dependencies=[key], responses=problems(401, 422, 503))
    app.include_router(session.router)
    app.include_router(health.router)
    if public_metrics:  # in a cluster they have a port of their own, which no ingress reaches
        app.include_router(health.metrics_router)
    serve_web_app(app)
    size_limits = {"/v1/videos": backend.settings.max_upload_size, "/v1/search/picture": search.MAX_PICTURE_SIZE}
    return guard(app, partial(admit, backend.sessions), size_limits)
