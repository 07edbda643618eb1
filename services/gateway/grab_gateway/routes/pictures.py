"""What is inside one indexed video."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse

from grab_gateway.access.rules import VIEWER
from grab_gateway.backend import CURSOR, IndexedVideo, Limit, TheBackend, TheSpan
from grab_gateway.downloads import binary, in_ranges, send_file
from grab_shared.contract import MAX_PAGE, Keyframe, Page, Seconds, Shot
from grab_shared.web.problems import problems

router = APIRouter(prefix="/v1/videos/{video_id}", tags=["Pictures"], responses=problems(404, 409))

After = Annotated[Seconds | None, Query(description=CURSOR)]
Time = Annotated[Seconds, Query(description="Seconds from the video's first picture.")]


class Jpeg(Response):
    media_type = "image/jpeg"


@router.get("/shots", openapi_extra=VIEWER)
def list_shots(video: IndexedVideo, backend: TheBackend, limit: Limit = MAX_PAGE, cursor: After = None) -> Page[Shot]:
    """In order. They cover the video with no gap or overlap."""
    return backend.catalog.shots(video, limit, cursor)


@router.get("/keyframes", openapi_extra=VIEWER)
def list_keyframes(
    video: IndexedVideo, backend: TheBackend, limit: Limit = MAX_PAGE, cursor: After = None
) -> Page[Keyframe]:
    """The pictures that searches look at, in order. Every shot has at least one."""
    return backend.catalog.keyframes(video, limit, cursor)


@router.get("/thumbnail", response_class=Response, responses=binary(Jpeg.media_type), openapi_extra=VIEWER)
def get_thumbnail(video: IndexedVideo, backend: TheBackend, time: Time) -> Jpeg:
    """A small picture of the nearest keyframe in the same shot. It is stored, so it works without the file."""
    video.check_time(time)
    return Jpeg(backend.catalog.thumbnail(video, time))


@router.get("/frame", response_class=Response, responses=binary(Jpeg.media_type), openapi_extra=VIEWER)
def get_frame(video: IndexedVideo, backend: TheBackend, time: Time) -> Jpeg:
    """The exact picture on screen at a time, at full size. It is decoded from the video's file."""
    video.check_time(time)
    return Jpeg(backend.darkroom.frame(video, time))


@router.get("/filmstrip", response_class=Response, responses=in_ranges(Jpeg.media_type), openapi_extra=VIEWER)
def get_filmstrip(
    video: IndexedVideo,
    span: TheSpan,
    backend: TheBackend,
    request: Request,
    count: Annotated[int, Query(ge=1, le=50)] = 12,
) -> StreamingResponse:
    """`count` small pictures side by side, each from the middle of its share of the span."""
    return send_file(request, backend.darkroom.filmstrip(video, span, count), Jpeg.media_type)
