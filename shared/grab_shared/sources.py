"""Where a video's bytes lie: in the file store if it was uploaded, and otherwise where it was found."""

import os
import socket
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import unquote_to_bytes

from grab_shared.errors import ConflictError
from grab_shared.files import FileStore, Source
from grab_shared.tables import VideoRow


@dataclass(frozen=True)
class SourceFile:
    """A user's file, as it was when we looked."""

    path: Path
    size: int
    version: str

    @classmethod
    def at(cls, path: Path) -> Self:
        stat = path.stat()
        return cls(_absolute(path), stat.st_size, f"{stat.st_size}-{stat.st_mtime_ns}")

    @property
    def name(self) -> str:
        return os.fsencode(self.path.name).decode(errors="replace")


def upload_folder(upload_id: str) -> str:
    return f"uploads/{upload_id}"


def upload_key(upload_id: str) -> str:
    return f"{upload_folder(upload_id)}/original"


def _absolute(path: Path) -> Path:
    """A file that is itself a symlink keeps its own name."""
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def local_origin(path: Path) -> str:
    return _absolute(path).as_uri()


def remote_origin(path: Path) -> str:
    """For a file that is uploaded. It names the host, because two people's machines can have the same path."""
    return local_origin(path).replace("file://", f"file://{socket.gethostname()}", 1)


def path_of_uri(uri: str) -> Path:
    return Path(os.fsdecode(unquote_to_bytes(uri.removeprefix("file://"))))


def is_gone(video: VideoRow) -> bool:
    return not video.upload_id and not os.path.exists(path_of_uri(video.origin or ""))  # noqa: PTH110 (it never raises)


def is_unchanged(video: VideoRow) -> bool:
    try:
        return bool(video.upload_id) or SourceFile.at(path_of_uri(video.origin or "")).version == video.version
    except OSError:
        return False


def source_of(video: VideoRow, files: FileStore) -> Source:
    """The file that holds the bytes which the video was registered with."""
    if video.upload_id:
        source = files.source(upload_key(video.upload_id))
        if isinstance(source, Path) and not source.exists():
            raise ConflictError("Its file is not in the data folder any more. Upload it again.")
        return source
    assert video.origin
    path = path_of_uri(video.origin)
    try:
        unchanged = SourceFile.at(path).version == video.version
    except OSError as error:
        raise ConflictError(f"Its file can't be reached ({error.strerror}). Put it back where it was.") from None
    if not unchanged:
        raise ConflictError("Its file has changed since it was added. Index it again.")
    return path
