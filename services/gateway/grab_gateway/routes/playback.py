"""Playing a video, and cutting a clip from it."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import NonNegativeInt

from grab_gateway.access.rules import VIEWER, Who
from grab_gateway.backend import IndexedVideo, TheBackend, TheSpan
from grab_gateway.downloads import binary, in_ranges, send_file
from grab_gateway.file_names import clip_name
from grab_shared.access_contract import Action
from grab_shared.edit_contract import Playback
from grab_shared.errors import ConflictError
from grab_shared.media.transcode import SEGMENT_SECONDS, segments
from grab_shared.timebase import Timebase
from grab_shared.web.problems import problems

router = APIRouter(prefix="/v1/videos/{video_id}", tags=["Playback"], responses=problems(404, 409))

PLAYLIST, SEGMENT, ANY_FILE = "application/vnd.apple.mpegurl", "video/mp2t", "application/octet-stream"


@router.get("/playback", openapi_extra=VIEWER)
def get_playback(video: IndexedVideo, backend: TheBackend) -> Playback:
    """How to play it, and how to count its timecode. The player's clock reads the same as the API's times."""
    base, file_type, error = Timebase.of(video.media), None, None
    try:
        file_type = backend.darkroom.tracks(video).browser_type
    except ConflictError as refusal:
        error = str(refusal)
    return Playback(
        rate=str(base.rate),
        first_frame=base.first,
        drop_frame=base.drop_frame,
        file_type=file_type,
        file_url=f"/v1/videos/{video.video.id}/file",
        proxy_url=f"/v1/videos/{video.video.id}/proxy.m3u8",
        error=error,
    )


@router.get(
    "/file", response_class=Response, responses=in_ranges("video/mp4", "video/webm", ANY_FILE), openapi_extra=VIEWER
)
def get_file(video: IndexedVideo, backend: TheBackend, who: Who, request: Request) -> StreamingResponse:
    """The original, whole or by `Range`."""
    media_type = (backend.darkroom.tracks(video).browser_type or ANY_FILE).partition(";")[0]
    is_a_player = request.headers.get("sec-fetch-dest") == "video" and "authorization" not in request.headers
    backend.audit(who, Action.VIDEO_PLAYED if is_a_player else Action.VIDEO_DOWNLOADED, video)
    return send_file(request, backend.catalog.source(video).open("rb"), media_type)


@router.get("/proxy.m3u8", response_class=Response, responses=binary(PLAYLIST), openapi_extra=VIEWER)
def get_proxy_playlist(video: IndexedVideo) -> Response:
    """An HLS playlist of H.264 and stereo AAC, at up to 960×540."""
    base = Timebase.of(video.media)
    lines = ["#EXTM3U", "#EXT-X-VERSION:3", f"#EXT-X-TARGETDURATION:{SEGMENT_SECONDS}", "#EXT-X-PLAYLIST-TYPE:VOD"]
    for number, frames in enumerate(segments(video.media)):
        lines += [f"#EXTINF:{base.seconds(len(frames)):.6f},", f"proxy/{number}.ts"]
    return Response("\n".join([*lines, "#EXT-X-ENDLIST\n"]), media_type=PLAYLIST)


@router.get("/proxy/{number}.ts", response_class=Response, responses=in_ranges(SEGMENT), openapi_extra=VIEWER)
def get_proxy_segment(
    video: IndexedVideo, number: NonNegativeInt, backend: TheBackend, who: Who, request: Request
) -> StreamingResponse:
    """Four seconds of the proxy."""
    backend.audit(who, Action.VIDEO_PLAYED, video)
    return send_file(request, backend.darkroom.segment(video, number), SEGMENT)


@router.get("/clip", response_class=Response, responses=in_ranges("video/mp4"), openapi_extra=VIEWER)
def get_clip(video: IndexedVideo, span: TheSpan, backend: TheBackend, who: Who, request: Request) -> StreamingResponse:
    """An MP4 at full size with stereo sound, of up to an hour.

    It runs from the picture on screen at `start` to the last one that appears before `end`.
    """
    name = clip_name(video.video.name, video.media, span)
    clip = backend.darkroom.clip(video, span)
    backend.audit(who, Action.VIDEO_DOWNLOADED, video, f"{span.start:g}-{span.end:g}")
    return send_file(request, clip, "video/mp4", name)
