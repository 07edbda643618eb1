"""Resumable uploads, by tus 1.0.0 with its creation, expiration and termination extensions."""

from base64 import b64decode
from contextlib import suppress
from email.utils import format_datetime
from tempfile import TemporaryFile
from typing import IO, Annotated

from fastapi import APIRouter, Depends, Header, HTTPException, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from grab_gateway.access.admission import upload_limit
from grab_gateway.access.rules import EDITOR, VIEWER, Who
from grab_gateway.arrivals import read_arrival, receipt_for
from grab_gateway.backend import IdempotencyKey, TheBackend
from grab_shared.contract import Id
from grab_shared.errors import InvalidRequestError, TooLargeError
from grab_shared.exchange_contract import Upload
from grab_shared.tables import UploadRow
from grab_shared.uploads import check_offset
from grab_shared.web.problems import problems

TUS = {"Tus-Resumable": "1.0.0"}
PIECE_TYPE = "application/offset+octet-stream"
PIECE_BYTES = 64 * 2**20  # the most that waits on the gateway's disk, and that its crash can cost
PIECE_BODY = {"requestBody": {"content": {PIECE_TYPE: {"schema": {"type": "string", "format": "binary"}}}}}

router = APIRouter(prefix="/v1/uploads", tags=["Resumable uploads"], responses=problems(404, 409, 412, 413))


async def _check_version(tus_resumable: Annotated[str | None, Header(examples=["1.0.0"])] = None) -> None:
    if tus_resumable != "1.0.0":
        raise HTTPException(412, "Send Tus-Resumable: 1.0.0.", {"Tus-Version": "1.0.0"})


SPEAKS_TUS = [Depends(_check_version)]


@router.options("", status_code=204, openapi_extra=VIEWER, include_in_schema=False)
def describe_uploads(backend: TheBackend) -> Response:
    limits = {
        "Tus-Extension": "creation,expiration,termination",
        "Tus-Max-Size": str(int(backend.settings.max_upload_size)),
    }
    return Response(None, 204, TUS | {"Tus-Version": "1.0.0"} | limits)


@router.post("", status_code=201, response_class=Response, dependencies=SPEAKS_TUS, openapi_extra=EDITOR)
def begin_upload(
    backend: TheBackend,
    who: Who,
    upload_length: Annotated[int, Header(ge=1)],
    upload_metadata: Annotated[str, Header(examples=["filename aGFyYm91ci5teGY="])] = "",
    idempotency_key: IdempotencyKey = None,
) -> Response:
    """`Location` is where to send it. Its metadata has `filename`, and any other field of `POST /v1/videos`."""
    if upload_length > (limit := upload_limit(backend, who)):
        raise TooLargeError(f"The upload is larger than the limit of {limit:,} bytes.")
    try:
        pairs = (pair.strip().partition(" ") for pair in upload_metadata.split(","))
        fields = {name: b64decode(value, validate=True).decode() for name, _, value in pairs}
    except ValueError:
        raise InvalidRequestError("Upload-Metadata must be pairs of a name and UTF-8 text in base 64.") from None
    arrival = read_arrival(fields.get("filename") or fields.get("name"), fields, who)
    upload = backend.uploads.begin(
        arrival, upload_length, who, receipt_for(idempotency_key, "tus", arrival, upload_length, who)
    )
    return Response(None, 201, _headers(upload) | {"Location": f"{router.prefix}/{upload.id}"})


@router.head("/{upload_id}", response_class=Response, dependencies=SPEAKS_TUS, openapi_extra=EDITOR)
def get_upload_offset(upload_id: Id, backend: TheBackend, who: Who) -> Response:
    """`Upload-Offset` is where to carry on."""
    return Response(None, 200, _headers(backend.uploads.get(upload_id, who)) | {"Cache-Control": "no-store"})


@router.get("/{upload_id}", openapi_extra=EDITOR)
def get_upload(upload_id: Id, backend: TheBackend, who: Who) -> Upload:
    """The same as JSON, with the video's id once it is whole. Only its sender sees an upload."""
    return Upload(**backend.uploads.get(upload_id, who).model_dump())


@router.patch(
    "/{upload_id}", status_code=204, dependencies=SPEAKS_TUS, responses=problems(415), openapi_extra=EDITOR | PIECE_BODY
)
async def continue_upload(
    upload_id: Id, upload_offset: Annotated[int, Header(ge=0)], request: Request, backend: TheBackend, who: Who
) -> Response:
    """Send as much as you like. All that arrives is kept, even if the connection breaks.

    The reply to the last piece has `Grab-Video-Id`.
    """
    upload = await run_in_threadpool(backend.uploads.get, upload_id, who)
    if request.headers.get("content-type") != PIECE_TYPE:
        raise HTTPException(415, f"Send Content-Type: {PIECE_TYPE}.")
    check_offset(upload, upload_offset)

    def store(piece: IO[bytes]) -> UploadRow:
        stored = backend.uploads.append(upload, piece, who) if piece.tell() else upload
        piece.truncate(piece.seek(0))
        return stored

    with TemporaryFile() as piece:
        with suppress(ClientDisconnect):
            async for chunk in request.stream():
                if upload.received + piece.tell() + len(chunk) > upload.size:
                    raise TooLargeError(f"That is more than the {upload.size:,} bytes that the upload was begun with.")
                piece.write(chunk)
                if piece.tell() >= PIECE_BYTES:
                    upload = await run_in_threadpool(store, piece)
        return Response(None, 204, _headers(await run_in_threadpool(store, piece)))


@router.delete("/{upload_id}", status_code=204, dependencies=SPEAKS_TUS, openapi_extra=EDITOR)
def abandon_upload(upload_id: Id, backend: TheBackend, who: Who) -> Response:
    """Throws away what has arrived."""
    backend.uploads.abandon(upload_id, who)
    return Response(None, 204, TUS)


def _headers(upload: UploadRow) -> dict[str, str]:
    sizes = {"Upload-Offset": str(upload.received), "Upload-Length": str(upload.size)}
    ending = (
        {"Grab-Video-Id": upload.video_id}
        if upload.video_id
        else {"Upload-Expires": format_datetime(upload.expires_at, True)}
    )
    return TUS | sizes | ending
