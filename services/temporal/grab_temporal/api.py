"""The temporal service over HTTP, for the search service alone."""

from functools import partial

from fastapi import FastAPI

from grab_shared.messages import Located, LocateMessage
from grab_shared.ports import Temporal
from grab_shared.web.door import check_key
from grab_shared.web.server import guard


def create_app(temporal: Temporal, internal_key: str) -> FastAPI:
    app = FastAPI(openapi_url=None)

    @app.post("/v1/locate")
    def locate(message: LocateMessage) -> list[Located]:
        return temporal.locate(message.sought, message.pivots, message.taken, message.limit)

    return guard(app, partial(check_key, internal_key.encode()))
