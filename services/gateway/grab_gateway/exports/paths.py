"""Where a video's file lies on the editor's machine, so that their program relinks it."""

import os
import re
from collections import Counter
from collections.abc import Collection
from unicodedata import normalize
from urllib.parse import quote, unquote, unquote_to_bytes

from grab_shared.edit_contract import ExportRequest
from grab_shared.errors import InvalidRequestError
from grab_shared.tables import VideoRow

_ABSOLUTE = re.compile(r"/|[A-Za-z]:(/|$)")


def media_urls(videos: Collection[VideoRow], request: ExportRequest) -> dict[str, str]:
    """By video id. No two are the same, or an editor's program would take two files for one."""
    for folder in filter(None, (*request.path_map.values(), request.uploads_folder)):
        if not _ABSOLUTE.match(_slashes(folder)):
            raise InvalidRequestError(f"{folder} is not a whole path, such as /Volumes/Media or Z:\\Media.")
    for folder in request.path_map:
        if not (folder.startswith("/") or "://" in folder):
            raise InvalidRequestError(f"{folder} is not a whole path, as GRAB knows a video's.")
    paths = {video.id: _path(video, request) for video in videos}
    uses = Counter(paths.values())
    for video_id, path in paths.items():
        if uses[path] > 1:
            folder, slash, name = path.rpartition("/")
            paths[video_id] = f"{folder}{slash}{video_id}/{name}"
    return {video_id: _url(path) for video_id, path in paths.items()}


def _path(video: VideoRow, request: ExportRequest) -> str:
    place = video.origin or ""
    if local := re.match(r"file://[^/]*(/.*)", place, re.DOTALL):  # an upload's host is the machine that it came from
        place = os.fsdecode(unquote_to_bytes(local[1]))
    elif place.startswith("s3://"):
        place = unquote(place)
    for ours in sorted(request.path_map, key=len, reverse=True):
        folder = normalize("NFC", ours).rstrip("/").split("/")
        parts = place.split("/")
        if place and [normalize("NFC", part) for part in parts[: len(folder)]] == folder:
            return "/".join([_slashes(request.path_map[ours]).rstrip("/"), *parts[len(folder) :]])
    if local:
        return place
    return f"{_slashes(request.uploads_folder).rstrip('/')}/{video.name}" if request.uploads_folder else video.name


def _slashes(path: str) -> str:
    return path.replace("\\", "/")


def _url(path: str) -> str:
    if not _ABSOLUTE.match(path):
        return quote(os.fsencode(path))
    quoted = quote(os.fsencode(path), safe="/:")
    return f"file:{quoted}" if path.startswith("//") else f"file:///{quoted.removeprefix('/')}"
