"""Where a video's bytes lie: in the file store if it was uploaded, and otherwise where it was found."""

import os
import posixpath
import socket
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Self
from urllib.parse import quote, unquote, unquote_to_bytes

from grab_shared.errors import ConflictError, InvalidRequestError
from grab_shared.files import UPLOADS, FileStore, Source, Stored
from grab_shared.files.parts import InParts
from grab_shared.settings import Settings
from grab_shared.tables import VideoRow
from grab_shared.vocabulary import Passage

if TYPE_CHECKING:
    from grab_shared.files.bucket import BucketStore

CHANGED = "Its file has changed since it was added. Index it again."


@dataclass(frozen=True)
class SourceFile:
    """A user's file, as it was when we looked."""

    origin: str
    size: int
    version: str
    modified_at: datetime
    sidecar: "SourceFile | None" = None  # its subtitles

    @classmethod
    def at(cls, path: Path) -> Self:
        """The path is absolute, and its folder's real one."""
        stat = path.stat()
        modified_at = datetime.fromtimestamp(min(max(stat.st_mtime, 0), 2**33), UTC)
        return cls(path.as_uri(), stat.st_size, f"{stat.st_size}-{stat.st_mtime_ns}", modified_at)

    @classmethod
    def in_bucket(cls, bucket: str, stored: Stored) -> Self:
        return cls(f"s3://{bucket}/{quote(stored.key)}", stored.size, stored.etag, stored.modified_at)

    @property
    def path(self) -> Path:
        return path_of_uri(self.origin)

    @property
    def name(self) -> str:
        return unquote(self.origin.rpartition("/")[2], errors="replace")

    def with_sidecar(self, sidecar: "SourceFile | None") -> Self:
        return replace(self, sidecar=sidecar) if sidecar else self

    @property
    def subtitles(self) -> str | None:
        """The stamp for its row: the way to its sidecar, which stays the same if both move, and that file's version."""
        if self.sidecar is None:
            return None
        way = posixpath.relpath(f"/{self.sidecar.origin}", f"/{posixpath.dirname(self.origin)}")
        return f"{way} {self.sidecar.version}"


def upload_folder(upload_id: str) -> str:
    return f"{UPLOADS}{upload_id}"


def upload_key(upload_id: str) -> str:
    return f"{upload_folder(upload_id)}/original"


def manifest_key(upload_id: str) -> str:
    return f"{upload_folder(upload_id)}/parts.json"


def unconfirmed_key(upload_id: str) -> str:
    """It is there from before the original is written until the database has it."""
    return f"{upload_folder(upload_id)}/unconfirmed"


def subtitles_folder(upload_id: str) -> str:
    return f"{upload_folder(upload_id)}/subtitles"


def subtitles_key(upload_id: str) -> str:
    return f"{subtitles_folder(upload_id)}/file"


def absolute(path: Path) -> Path:
    """A file that is itself a symlink keeps its own name."""
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def local_origin(path: Path) -> str:
    return absolute(path).as_uri()


def remote_origin(path: Path) -> str:
    """For a file that is uploaded. It names the host, because two people's machines can have the same path."""
    return local_origin(path).replace("file://", f"file://{socket.gethostname()}", 1)


def path_of_uri(uri: str) -> Path:
    return Path(os.fsdecode(unquote_to_bytes(uri.removeprefix("file://"))))


def source_bucket(name: str, settings: Settings) -> "BucketStore":
    from grab_shared.files.bucket import BucketStore

    own = "source_s3" if settings.source_s3_url else "s3"
    if not getattr(settings, f"{own}_url"):
        raise InvalidRequestError("A source in a bucket needs GRAB_SOURCE_S3_URL, and its keys.")
    url, region, *keys = (settings.require(f"{own}_{part}") for part in ("url", "region", "access_key", "secret_key"))
    return BucketStore(url, name, region, *keys)


def _local_path(video: VideoRow) -> Path | None:
    origin = video.origin or ""
    return path_of_uri(origin) if not video.upload_id and origin.startswith("file://") else None


def is_gone(video: VideoRow) -> bool:
    """A bucket is not asked: its last scan's word is taken."""
    path = _local_path(video)
    return not os.path.exists(path) if path else video.missing  # noqa: PTH110 (it never raises)


def is_unchanged(video: VideoRow) -> bool:
    try:
        return SourceFile.at(path).version == video.version if (path := _local_path(video)) else not video.missing
    except OSError:
        return False


@dataclass(frozen=True)
class Originals:
    files: FileStore
    settings: Settings

    def open(self, video: VideoRow) -> Source:
        """The file that holds the bytes which the video was registered with."""
        try:
            return self._upload(video.upload_id, video.in_parts) if video.upload_id else self._in_place(video)
        except OSError as error:
            raise ConflictError(f"Its file can't be reached ({error.strerror}). Put it back where it was.") from None

    def subtitles(self, video: VideoRow) -> list[Passage]:
        """From the file that lies beside it, or that was uploaded for it."""
        from grab_shared.subtitles import MAX_SUBTITLES_SIZE, parse_subtitles  # not every image has what it imports

        if not video.subtitles:
            return []
        way = video.subtitles.partition(" ")[0]
        try:
            source = self.files.source(subtitles_key(video.upload_id)) if video.upload_id else self._sidecar(video, way)
            with source.open("rb") as file:
                return parse_subtitles(file.read(MAX_SUBTITLES_SIZE + 1))
        except OSError as error:
            cause = f"{error.strerror}."
        except (ConflictError, InvalidRequestError) as error:
            cause = str(error)
        raise ConflictError(f"The subtitles in {unquote(posixpath.basename(way))} can't be read. {cause}")

    def _sidecar(self, video: VideoRow, way: str) -> Source:
        """As it is now. If it has changed since it was stamped, the next look at its folder has it read again."""
        origin = f"{(video.origin or '').rpartition('/')[0]}/{way}"
        if not _local_path(video):
            bucket, _, key = unquote(origin.removeprefix("s3://")).partition("/")
            return source_bucket(bucket, self.settings).source(key)
        path = Path(os.path.normpath(path_of_uri(origin)))
        # It was stamped by its real path, which a scan checked, so it must not have become a link since.
        if Path(os.path.realpath(path, strict=True)) != path or not path.is_file():
            raise ConflictError("It is no longer a regular file. Index it again.")
        return path

    def _upload(self, upload_id: str, in_parts: bool) -> Source:
        source = self.files.source(manifest_key(upload_id) if in_parts else upload_key(upload_id))
        if isinstance(source, Path):
            source.stat()
        return InParts(self.files, manifest_key(upload_id)) if in_parts else source

    def _in_place(self, video: VideoRow) -> Source:
        if path := _local_path(video):
            # A scan checked where this path led, so it must not have become a link since.
            if SourceFile.at(path).version != video.version or (video.source_id and path.resolve() != path):
                raise ConflictError(CHANGED)
            return path
        bucket, _, key = unquote((video.origin or "").removeprefix("s3://")).partition("/")
        store = source_bucket(bucket, self.settings)
        if store.stat(key).etag != video.version:
            raise ConflictError(CHANGED)
        return store.source(key)
