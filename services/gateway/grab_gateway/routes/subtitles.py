"""The subtitle file of an uploaded video."""

from typing import Annotated

from fastapi import APIRouter, File, Form, UploadFile

from grab_gateway.access.rules import EDITOR, CallerScope
from grab_gateway.backend import TheBackend, VideoId
from grab_shared.contract import Id, Video
from grab_shared.web.problems import problems

router = APIRouter(prefix="/v1", tags=["Videos"])


@router.put("/videos/{video_id}/subtitles", responses=problems(400, 404, 409, 413), openapi_extra=EDITOR)
def put_subtitles(
    video_id: VideoId,
    backend: TheBackend,
    scope: CallerScope,
    file: Annotated[
        UploadFile, File(description="SRT, WebVTT or ASS, of up to 10 MB.", json_schema_extra={"format": "binary"})
    ],
    version: Annotated[Id | None, Form(description="Kept for you, as the last word of `subtitles`.")] = None,
) -> Video:
    """Its speech is then taken from this file. For a video that is indexed in place, put the file beside it."""
    backend.intake.put_subtitles(video_id, file.filename or "", file.file, version, scope)
    return backend.catalog.video(video_id, scope)


@router.delete("/videos/{video_id}/subtitles", status_code=204, responses=problems(404, 409), openapi_extra=EDITOR)
def delete_subtitles(video_id: VideoId, backend: TheBackend, scope: CallerScope) -> None:
    """Its speech is then taken from the video itself."""
    backend.intake.delete_subtitles(video_id, scope)
