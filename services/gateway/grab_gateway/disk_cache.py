"""A folder of files that can be made again, kept under a size by dropping those that were used longest ago."""

import os
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import IO
from weakref import WeakValueDictionary

DRAFT = "draft-"
ABANDONED_SECONDS = 3600  # a draft that has not grown for this long was left by a process that died


class DiskCache:
    """Several processes may share the folder. Files are handed out open, so dropping one harms no reader."""

    def __init__(self, folder: Path, most_bytes: int) -> None:
        self.folder, self.most_bytes = folder, most_bytes
        self.known_bytes = most_bytes  # until it has looked
        self.lock = Lock()
        self.making: WeakValueDictionary[str, Lock] = WeakValueDictionary()

    def open(self, name: str, make: Callable[[Path], None]) -> IO[bytes]:
        """Callers who want the same file at once wait for one of them to make it."""
        with self.lock:
            turn = self.making.setdefault(name, Lock())
        with turn:
            with suppress(FileNotFoundError):
                os.utime(self.folder / name)
                return (self.folder / name).open("rb")
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft = self.folder / f"{DRAFT}{secrets.token_hex(8)}"
            try:
                make(draft)
                file, size = draft.open("rb"), draft.stat().st_size
                if size <= self.most_bytes / 2:  # a larger one would push out all the rest
                    draft.replace(self.folder / name)
                    self.known_bytes += size
            finally:
                draft.unlink(missing_ok=True)
        if self.known_bytes > self.most_bytes:
            self.trim()
        return file

    def names(self) -> list[str]:
        return [path.name for path in self.folder.glob("*") if not path.name.startswith(DRAFT)]

    def drop(self, name: str) -> None:
        (self.folder / name).unlink(missing_ok=True)

    def trim(self) -> None:
        """If it is full, to a little under the limit, so that the next file doesn't fill it again."""
        files = []
        for path in self.folder.glob("*"):
            with suppress(FileNotFoundError):
                stat = path.stat()
                if not path.name.startswith(DRAFT):
                    files.append((stat.st_mtime, stat.st_size, path.name))
                elif stat.st_mtime < time.time() - ABANDONED_SECONDS:
                    path.unlink()
        total = sum(size for _, size, _ in files)
        for _, size, name in sorted(files) if total > self.most_bytes else ():
            if total > 0.9 * self.most_bytes:
                self.drop(name)
                total -= size
        self.known_bytes = total
