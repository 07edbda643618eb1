"""The file store, addressed by keys such as `runs/7/timeline.npz`."""

from collections.abc import Iterator
from datetime import datetime
from typing import IO, Literal, NamedTuple, Protocol

RUNS, UPLOADS, SNAPSHOTS = "runs/", "uploads/", "snapshots/"
OWNER_KEY = "owner"


class Stored(NamedTuple):
    key: str
    size: int
    etag: str
    modified_at: datetime


class Source(Protocol):
    """A file that a sandbox's child can open and seek in. A `Path` is one."""

    def open(self, mode: Literal["rb"], /) -> IO[bytes]: ...


class FileStore(Protocol):
    """A key that doesn't exist raises FileNotFoundError."""

    def write(self, key: str, file: IO[bytes]) -> int:
        """Store all of a file, and return its size. It appears whole, or not at all."""

    def read(self, key: str, offset: int = 0, length: int | None = None) -> bytes: ...

    def source(self, key: str) -> Source: ...

    def keys(self, folder: str) -> list[str]:
        """The keys directly in a folder, sorted."""

    def walk(self, prefix: str) -> Iterator[Stored]:
        """Everything in a folder, given with its last slash, with each subfolder's files together."""

    def delete(self, folder: str) -> None:
        """Everything in a folder. It doesn't raise: the records are gone by then, and a sweep takes what is left."""

    def remove(self, key: str) -> None:
        """One file, if it is there."""


def chunks_of(file: IO[bytes], most: int = 2**63) -> Iterator[bytes]:
    """From where it stands. It is closed afterwards."""
    with file:
        while chunk := file.read(min(2**18, most)):
            most -= len(chunk)
            yield chunk


def run_folder(run_id: int) -> str:
    return f"{RUNS}{run_id}"


def timeline_key(run_id: int) -> str:
    return f"{run_folder(run_id)}/timeline.npz"


def thumbnails_key(run_id: int) -> str:
    """One file of JPEGs end to end, because millions of small files are slow in any store."""
    return f"{run_folder(run_id)}/thumbnails"


def snapshot_folder(model_name: str) -> str:
    return f"{SNAPSHOTS}{model_name}"


def snapshot_key(model_name: str) -> str:
    return f"{snapshot_folder(model_name)}/flat-1"
