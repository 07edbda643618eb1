"""The file store as a folder."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from grab_shared.files import Stored


class FolderStore:
    def __init__(self, root: Path) -> None:
        self.root = root

    def write(self, key: str, file: IO[bytes]) -> int:
        target = self.root / key
        target.parent.mkdir(parents=True, exist_ok=True)
        file.seek(0)
        with NamedTemporaryFile(dir=target.parent, prefix=".", delete=False) as draft:
            try:
                shutil.copyfileobj(file, draft, 2**20)
                draft.flush()
                os.fsync(draft)
                Path(draft.name).replace(target)
                return draft.tell()
            finally:
                Path(draft.name).unlink(missing_ok=True)

    def read(self, key: str, offset: int = 0, length: int | None = None) -> bytes:
        with (self.root / key).open("rb") as file:
            file.seek(offset)
            return file.read(length)

    def source(self, key: str) -> Path:
        return self.root / key

    def keys(self, folder: str) -> list[str]:
        return sorted(f"{folder}/{path.name}" for path in (self.root / folder).glob("[!.]*") if path.is_file())

    def walk(self, prefix: str) -> Iterator[Stored]:
        for folder, _, names in os.walk(self.root / prefix, onerror=_unless_gone):
            for path in (Path(folder, name) for name in names):
                with suppress(FileNotFoundError):
                    stat = path.stat()
                    modified_at = datetime.fromtimestamp(stat.st_mtime, UTC)
                    yield Stored(path.relative_to(self.root).as_posix(), stat.st_size, "", modified_at)

    def remove(self, key: str) -> None:
        (self.root / key).unlink(missing_ok=True)

    def delete(self, folder: str) -> None:
        shutil.rmtree(self.root / folder, ignore_errors=True)


def _unless_gone(error: OSError) -> None:
    """A folder that can't be read must not pass for an empty one."""
    if not isinstance(error, FileNotFoundError):
        raise error
