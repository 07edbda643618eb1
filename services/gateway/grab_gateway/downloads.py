"""Sends files: in the ranges that players ask for, and under names that stay names."""

import io
import re
from typing import IO, Any
from urllib.parse import quote

from fastapi import HTTPException, Request
from fastapi.responses import StreamingResponse

from grab_shared.files import chunks_of
from grab_shared.web.problems import problems


def binary(*media_types: str) -> dict[int | str, dict[str, Any]]:
    """The OpenAPI entry of a reply that is a file."""
    return {200: {"content": {each: {"schema": {"type": "string", "format": "binary"}} for each in media_types}}}


def in_ranges(*media_types: str) -> dict[int | str, dict[str, Any]]:
    """The OpenAPI entry of a reply from `send_file`."""
    whole = binary(*media_types)
    return whole | {206: whole[200] | {"description": "The part that `Range` asked for."}} | problems(416)


def attachment(name: str) -> dict[str, str]:
    plain = re.sub(r"[^\w .-]", "_", name, flags=re.ASCII)
    return {"Content-Disposition": f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name, safe='')}"}


def send_file(request: Request, file: IO[bytes], media_type: str, name: str | None = None) -> StreamingResponse:
    """Starlette's FileResponse needs a path, and ours may be in a bucket or already dropped from the cache."""
    size = file.seek(0, io.SEEK_END)
    headers = {"Accept-Ranges": "bytes"} | (attachment(name) if name else {})
    wanted = range(size)
    # Any other kind of Range may be answered with the whole file.
    if asked := re.fullmatch(r"bytes=(\d{0,18})-(\d{0,18})(?<!=-)", request.headers.get("range", ""), re.ASCII):
        first, last = asked.groups()
        wanted = wanted[int(first) : int(last or size) + 1] if first else wanted[max(size - int(last), 0) :]
        if not wanted:
            file.close()
            raise HTTPException(416, f"The file has {size} bytes.", {"Content-Range": f"bytes */{size}"})
        headers["Content-Range"] = f"bytes {wanted[0]}-{wanted[-1]}/{size}"
    headers["Content-Length"] = str(len(wanted))
    file.seek(wanted.start)
    return StreamingResponse(chunks_of(file, len(wanted)), 206 if asked else 200, headers, media_type)
