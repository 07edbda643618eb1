"""What is said and written in one video."""

from pathlib import PurePosixPath
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from grab_gateway.access.rules import VIEWER
from grab_gateway.backend import CURSOR, IndexedVideo, Limit, TheBackend
from grab_gateway.downloads import attachment, binary
from grab_shared.catalog import page_of
from grab_shared.contract import MAX_PAGE, Line, Page
from grab_shared.subtitles import to_webvtt
from grab_shared.vocabulary import Layer
from grab_shared.web.problems import problems

router = APIRouter(prefix="/v1/videos/{video_id}", tags=["Words"], responses=problems(404, 409))

WordLayer = Annotated[Literal["speech", "text"], Query(description="What is said, or what is written on screen.")]


@router.get("/transcript", openapi_extra=VIEWER)
def list_transcript(
    video: IndexedVideo,
    backend: TheBackend,
    layer: WordLayer = "speech",
    limit: Limit = MAX_PAGE,
    cursor: Annotated[int, Query(ge=0, lt=2**53, description=CURSOR)] = 0,
) -> Page[Line]:
    """In order of time. It is a 409 until the layer is indexed, so an empty list means that there are no words."""
    page = page_of(backend.catalog.passages(video, Layer(layer), limit + 1, cursor), limit, lambda row: row.id)
    return Page(items=[Line(**row.model_dump()) for row in page.items], next_cursor=page.next_cursor)


@router.get("/transcript.vtt", response_class=Response, responses=binary("text/vtt"), openapi_extra=VIEWER)
def download_transcript(video: IndexedVideo, backend: TheBackend, layer: WordLayer = "speech") -> Response:
    """All of it, as WebVTT."""
    cues = to_webvtt(row.passage for row in backend.catalog.passages(video, Layer(layer)))
    name = f"{PurePosixPath(video.video.name).stem}{'.text' * (layer == 'text')}.vtt"
    return Response("".join(cues), media_type="text/vtt", headers=attachment(name))
