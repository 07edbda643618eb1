"""Adding, listing and removing videos."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, File, Form, Query, UploadFile
from more_itertools import map_reduce

from grab_gateway.access.rules import EDITOR, VIEWER, CallerScope, Who
from grab_gateway.arrivals import read_arrival, receipt_for
from grab_gateway.backend import CURSOR, Cursor, IdempotencyKey, Limit, TheBackend, VideoId
from grab_shared.contract import MAX_PAGE, Id, Instant, Job, Name, Page, Seconds, Video, VideoFilter, Writing
from grab_shared.errors import InvalidRequestError
from grab_shared.exchange_contract import Change, VideoChange
from grab_shared.search_contract import Coverage
from grab_shared.vocabulary import Readiness, Role
from grab_shared.web.problems import problems

router = APIRouter(prefix="/v1", tags=["Videos"])


async def _filter(
    library_id: Annotated[list[Id] | None, Query(max_length=MAX_PAGE)] = None,
    folder: Annotated[Writing | None, Query(description="A whole path, or the start of an `origin`.")] = None,
    after: Annotated[Instant | None, Query(description="Its `date` is this or later.")] = None,
    before: Annotated[Instant | None, Query()] = None,
    min_duration: Annotated[Seconds | None, Query()] = None,
    max_duration: Annotated[Seconds | None, Query()] = None,
    external_id: Annotated[Name | None, Query()] = None,
    metadata: Annotated[list[Writing] | None, Query(max_length=20, description="`name=value`. Repeatable.")] = None,
) -> VideoFilter:
    pairs = [pair.partition("=") for pair in metadata or ()]
    if not all(name.strip() and equals and len(name) <= 200 for name, equals, _ in pairs):
        raise InvalidRequestError("Each metadata must be name=value.")
    return VideoFilter.model_construct(
        library_ids=library_id,
        folder=folder,
        after=after,
        before=before,
        min_duration=min_duration,
        max_duration=max_duration,
        external_id=external_id,
        metadata=dict(map_reduce(pairs, lambda pair: pair[0].strip(), lambda pair: pair[2])),
    )


Wanted = Annotated[VideoFilter, Depends(_filter)]


@router.post("/videos", status_code=202, responses=problems(400, 404, 409, 413), openapi_extra=EDITOR)
def upload_video(
    backend: TheBackend,
    who: Who,
    scope: CallerScope,
    file: Annotated[
        UploadFile, File(description="A video in any common format.", json_schema_extra={"format": "binary"})
    ],
    library_id: Annotated[Id | None, Form(description="Needed if you can add to several.")] = None,
    origin: Annotated[
        str | None, Form(description="Your own URI for it. An upload with the same one replaces it.")
    ] = None,
    version: Annotated[str | None, Form(description="Kept for you, to compare with later.")] = None,
    external_id: Annotated[str | None, Form(description="Your own id for it.")] = None,
    metadata: Annotated[str | None, Form(description="A JSON object.")] = None,
    date: Annotated[str | None, Form(description="When it was recorded or published.")] = None,
    idempotency_key: IdempotencyKey = None,
) -> Video:
    """Stores the file and queues it. Poll the video until its `status` is `ready`, `partial` or `failed`."""
    fields = {"origin": origin, "version": version, "external_id": external_id, "metadata": metadata, "date": date}
    name = (file.filename or "").replace("%22", '"')  # as forms escape it
    arrival = read_arrival(name, fields | {"library_id": library_id}, who)
    receipt = receipt_for(idempotency_key, "form", arrival, file.size, who)
    return backend.catalog.video(backend.intake.upload(arrival, file.file, receipt), scope)


@router.get("/videos", openapi_extra=VIEWER)
def list_videos(
    backend: TheBackend,
    who: Who,
    scope: CallerScope,
    wanted: Wanted,
    limit: Limit = 100,
    cursor: Cursor = None,
    ids: Annotated[list[Id] | None, Query(alias="id", max_length=MAX_PAGE, description="Only these.")] = None,
    name: Annotated[Writing | None, Query(description="Only those whose name holds this.")] = None,
    state: Annotated[Readiness | Literal["deleted"] | None, Query(description="`deleted` is for editors.")] = None,
    order: Literal["oldest", "newest"] = "oldest",
) -> Page[Video]:
    """In the order that they were added, or its reverse."""
    scope = who.scope(Role.EDITOR) if state == "deleted" else scope
    return backend.catalog.videos(
        scope, limit, cursor, ids, wanted=wanted, name=name, state=state, newest_first=order == "newest"
    )


@router.get("/coverage", openapi_extra=VIEWER)
def get_coverage(backend: TheBackend, scope: CallerScope, wanted: Wanted) -> Coverage:
    """How many videos there are, and how many of them can't be searched."""
    return backend.catalog.coverage(backend.catalog.serving_model(), scope, None, wanted)


@router.get("/changes", openapi_extra=VIEWER)
def list_changes(
    backend: TheBackend,
    scope: CallerScope,
    since: Annotated[Instant | None, Query(description="By default, the beginning.")] = None,
    limit: Limit = 100,
    cursor: Annotated[str | None, Query(pattern=r"^[0-9T.]{22}Z_[0-9a-f]{1,64}$", description=CURSOR)] = None,
) -> Page[Change]:
    """The videos that have been added, indexed, edited, moved or deleted after a time, oldest change first."""
    time, _, after_id = (cursor or "").partition("_")
    try:
        since = datetime.fromisoformat(time) if cursor else since or datetime.fromtimestamp(0, UTC)
    except ValueError:
        raise InvalidRequestError("That cursor is not from this listing.") from None
    return backend.catalog.changes(scope, since, after_id, limit)


@router.get("/videos/{video_id}", responses=problems(404), openapi_extra=VIEWER)
def get_video(video_id: VideoId, backend: TheBackend, scope: CallerScope) -> Video:
    """The video, with how far its indexing has come."""
    return backend.catalog.video(video_id, scope)


@router.patch("/videos/{video_id}", responses=problems(400, 404, 413), openapi_extra=EDITOR)
def change_video(video_id: VideoId, change: VideoChange, backend: TheBackend, scope: CallerScope) -> Video:
    """Your own id, metadata and date for it. Searches filter by them, and return them with each moment."""
    backend.intake.change(video_id, change, scope)
    return backend.catalog.video(video_id, scope)


@router.get("/videos/{video_id}/jobs", responses=problems(404), openapi_extra=VIEWER)
def list_jobs(video_id: VideoId, backend: TheBackend, scope: CallerScope) -> Page[Job]:
    """What is left of its indexing, with each piece's attempts and last error."""
    return backend.catalog.jobs(video_id, scope)


@router.post("/videos/{video_id}/retry", status_code=202, responses=problems(404), openapi_extra=EDITOR)
def retry_video(video_id: VideoId, backend: TheBackend, scope: CallerScope) -> Video:
    """Indexes again each layer that failed, and shots that PySceneDetect found if TransNetV2 now can."""
    backend.intake.reindex([backend.catalog.video(video_id, scope).id], urgent=False)
    return backend.catalog.video(video_id, scope)


@router.delete("/videos/{video_id}", status_code=204, responses=problems(404), openapi_extra=EDITOR)
def delete_video(
    video_id: VideoId,
    backend: TheBackend,
    who: Who,
    purge: Annotated[bool, Query(description="Don't keep it for restoring.")] = False,
) -> None:
    """Removes it from results at once, and from every store at its `purge_at`. A user's own file is never touched."""
    backend.trash.delete(video_id, who, at_once=purge)


@router.post("/videos/{video_id}/restore", responses=problems(404), openapi_extra=EDITOR)
def restore_video(video_id: VideoId, backend: TheBackend, who: Who, scope: CallerScope) -> Video:
    """Brings a deleted video back, with its index, metadata and saved moments."""
    backend.trash.restore(video_id, who)
    return backend.catalog.video(video_id, scope)
