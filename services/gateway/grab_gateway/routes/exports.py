"""Delivering moments to an editor's program."""

from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse

from grab_gateway.access.rules import VIEWER, Who
from grab_gateway.backend import TheBackend
from grab_gateway.downloads import attachment, binary
from grab_gateway.exports.exporter import MEDIA_TYPES
from grab_shared.edit_contract import ExportRequest
from grab_shared.web.problems import problems

router = APIRouter(prefix="/v1", tags=["Exports"], responses=problems(400, 404, 409, 413))

# A generated client reads every reply as the first type that it knows, and would parse an EDL as OTIO's JSON.
FILES = binary("application/octet-stream", *MEDIA_TYPES.values())


@router.post("/exports", response_class=Response, responses=FILES, openapi_extra=VIEWER)
def export_moments(request: ExportRequest, backend: TheBackend, who: Who) -> StreamingResponse:
    """The moments end to end, as a sequence that points at their source files, a table, or a ZIP of clips.

    A collection is refused while any of its moments is `unchecked`, `replaced` or `deleted`.
    """
    name, chunks = backend.exporter.export(request, who)
    return StreamingResponse(chunks, headers=attachment(name), media_type=MEDIA_TYPES[request.format])
