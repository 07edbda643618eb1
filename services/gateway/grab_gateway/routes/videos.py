"""Adding, listing and removing videos."""

from typing import Annotated, Literal

from fastapi import APIRouter, File, Form, Query, UploadFile

from grab_gateway.backend import CallerScope, Cursor, Limit, TheBackend, VideoId
from grab_shared.contract import MAX_PAGE, Id, Job, Page, Video
from grab_shared.edit_contract import Writing
from grab_shared.errors import InvalidRequestError, NotFoundError
from grab_shared.vocabulary import DEFAULT_LIBRARY, Readiness
from grab_shared.web.problems import problems

router = APIRouter(prefix="/v1/videos", tags=["Videos"])


@router.post("", status_code=202, responses=problems(400, 404, 413))
def upload_video(
    backend: TheBackend,
    scope: CallerScope,
    file: Annotated[UploadFile, File(description="A video in any common format.")],
    library_id: Annotated[Id, Form(description="The library to add it to.")] = DEFAULT_LIBRARY,
    origin: Annotated[
        str | None,
        Form(max_length=4096, description="Your own URI for it. An upload with the same one replaces it."),
    ] = None,
    version: Annotated[str | None, Form(max_length=256, description="Kept for you, to compare with later.")] = None,
) -> Video:
    """Stores the file and queues it. Poll the video until its `status` is `ready`, `partial` or `failed`."""
    if library_id not in scope.library_ids:
        raise NotFoundError(f"There is no library {library_id}. Leave library_id out to use the default one.")
    name = (file.filename or "").replace("\\", "/").rpartition("/")[2].replace("%22", '"')  # as forms escape it
    if not 0 < len(name) <= 255:
        raise InvalidRequestError("The file needs a filename, of 255 characters at most.")
    if "\0" in f"{name}{origin}{version}":  # Postgres can't store one
        raise InvalidRequestError("The filename, origin and version can't hold a NUL character.")
    return backend.catalog.video(backend.intake.upload(library_id, name, file.file, origin, version), scope)


@router.get("")
def list_videos(
    backend: TheBackend,
    scope: CallerScope,
    limit: Limit = 100,
    cursor: Cursor = None,
    ids: Annotated[list[Id] | None, Query(alias="id", max_length=MAX_PAGE, description="Only these.")] = None,
    name: Annotated[Writing | None, Query(description="Only those whose name holds this.")] = None,
    state: Readiness | None = None,
    order: Literal["oldest", "newest"] = "oldest",
) -> Page[Video]:
    """In the order that they were added, or its reverse."""
    return backend.catalog.videos(scope, limit, cursor, ids, name, state, newest_first=order == "newest")


@router.get("/{video_id}", responses=problems(404))
def get_video(video_id: VideoId, backend: TheBackend, scope: CallerScope) -> Video:
    """The video, with how far its indexing has come."""
    return backend.catalog.video(video_id, scope)


@router.get("/{video_id}/jobs", responses=problems(404))
def list_jobs(video_id: VideoId, backend: TheBackend, scope: CallerScope) -> Page[Job]:
    """What is left of its indexing, with each piece's attempts and last error."""
    return backend.catalog.jobs(video_id, scope)


@router.post("/{video_id}/retry", status_code=202, responses=problems(404))
def retry_video(video_id: VideoId, backend: TheBackend, scope: CallerScope) -> Video:
    """Indexes it again if it failed, or if PySceneDetect found its shots and TransNetV2 now can."""
    backend.intake.reindex([backend.catalog.video(video_id, scope).id], urgent=False)
    return backend.catalog.video(video_id, scope)


@router.delete("/{video_id}", status_code=204, responses=problems(404))
def delete_video(video_id: VideoId, backend: TheBackend, scope: CallerScope) -> None:
    """Removes it from results at once, with its index and its upload. A file indexed in place is not touched."""
    backend.intake.remove(video_id, scope)
