"""The folders and prefixes that a source can be, held inside the operator's roots and outside GRAB's own store."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol
from urllib.parse import unquote

from more_itertools import map_reduce

from grab_shared.errors import ConflictError, InvalidRequestError, UnavailableError
from grab_shared.files import Stored
from grab_shared.files.bucket import BucketStore
from grab_shared.originals import SourceFile, path_of_uri, source_bucket
from grab_shared.settings import Settings
from grab_shared.sources.sidecars import Listing, Sidecars, is_subtitles_name, stem_of
from grab_shared.sources.walk import is_passed_over, is_video_name, walk


class Place(Protocol):
    @property
    def location(self) -> str:
        """Spelled one way, and ending in a slash."""

    def videos(self, on_fault: Callable[[str], None]) -> Iterator[SourceFile]:
        """It raises if the place itself can't be read."""

    def check_readable(self) -> None: ...

    def file(self, path: str) -> SourceFile: ...

    def is_as_seen(self, file: SourceFile) -> bool:
        """Whether it has not been written to since."""

    def lacks(self, origin: str) -> bool:
        """Whether a file that was not listed is truly gone."""


def open_place(location: str, settings: Settings) -> Place:
    """Checked at every use, since the roots can change and so can what a path leads to."""
    if not settings.source_roots:
        raise InvalidRequestError("Sources are off. The operator lists where they may be in GRAB_SOURCE_ROOTS.")
    if location.startswith("s3://"):
        return _open_prefix(location, settings)
    roots = [Path(root).resolve() for root in settings.source_roots if not root.startswith("s3://")]
    folder = Folder(Path(os.path.realpath(location)), [settings.data, settings.cache])
    if not Path(location).is_absolute() or not (
        folder.is_allowed(folder.path) and any(map(folder.path.is_relative_to, roots))
    ):
        raise _outside(location)
    return folder


def _open_prefix(location: str, settings: Settings) -> "Prefix":
    location = f"{location.rstrip('/')}/"
    bucket, _, prefix = location.removeprefix("s3://").partition("/")
    is_ours = settings.s3_url and bucket == settings.s3_bucket
    if (
        is_ours
        or _climbs(prefix)
        or not any(location.startswith(f"{root.rstrip('/')}/") for root in settings.source_roots)
    ):
        raise _outside(location)
    return Prefix(source_bucket(bucket, settings), prefix)


def _climbs(key: str) -> bool:
    return ".." in key.replace("\\", "/").split("/")  # S3 reads it as a name, but a server or a proxy may not


def _outside(location: str) -> InvalidRequestError:
    return InvalidRequestError(f"{location} is not a whole path under GRAB_SOURCE_ROOTS, or is in GRAB's own store.")


def _refuse_subtitles(path: str) -> None:
    if is_subtitles_name(path):
        raise InvalidRequestError(f"{path} is a subtitle file. Register its video, and it is read too.")


def _with_sidecar(path: Path, real: Path, sidecars: Sidecars) -> SourceFile:
    """A link's subtitles lie beside the file that it leads to, or else beside the link."""
    return SourceFile.at(real).with_sidecar(sidecars.of(real) or (sidecars.of(path) if path != real else None))


@dataclass(frozen=True)
class Folder:
    """A file is known by its real path, so a link that is later pointed elsewhere leads to nothing new."""

    path: Path
    forbidden: list[Path]

    @property
    def location(self) -> str:
        return f"{str(self.path).rstrip('/')}/"

    def is_allowed(self, real: Path) -> bool:
        """Not even another folder under the same root, which may be another library's."""
        return real.is_relative_to(self.path) and not any(map(real.is_relative_to, self.forbidden))

    def check_readable(self) -> None:
        try:
            os.scandir(self.path).close()
        except OSError as error:
            raise ConflictError(f"{self.path} can't be read ({error.strerror}). Is it mounted?") from None

    def videos(self, on_fault: Callable[[str], None]) -> Iterator[SourceFile]:
        self.check_readable()

        def note(error: OSError) -> None:
            on_fault(f"{error.filename}: {error.strerror}.")

        def may_read(sidecar: Path) -> bool:
            if not (allowed := self.is_allowed(sidecar)):
                on_fault(f"Subtitles for {path} lead outside the source, and were left alone.")
            return allowed

        sidecars = Sidecars(may_read)
        for path in walk(self.path, note, self.is_allowed):
            try:
                is_link = path.is_symlink()
                real = Path(os.path.realpath(path)) if is_link else path
                if is_link and not self.is_allowed(real):
                    on_fault(f"{path} leads outside the source, and was left alone.")
                elif real.is_file():
                    yield _with_sidecar(path, real, sidecars)
            except OSError as error:
                note(error)

    def file(self, path: str) -> SourceFile:
        real = Path(os.path.realpath(self.path / path))
        if not self.is_allowed(real):
            raise InvalidRequestError(f"{path} is not inside this source.")
        _refuse_subtitles(path)
        with suppress(OSError):
            if real.is_file():
                return _with_sidecar(self.path / path, real, Sidecars(self.is_allowed))
        raise InvalidRequestError(f"There is no file {path} in this source.")

    def is_as_seen(self, file: SourceFile) -> bool:
        with suppress(OSError):
            return SourceFile.at(file.path).version == file.version
        return False

    def lacks(self, origin: str) -> bool:
        try:
            path_of_uri(origin).stat()
        except OSError as error:
            return isinstance(error, FileNotFoundError | NotADirectoryError)
        return False


@dataclass(frozen=True)
class Prefix:
    store: BucketStore
    prefix: str

    @property
    def location(self) -> str:
        return f"s3://{self.store.bucket}/{self.prefix}"

    def check_readable(self) -> None:
        next(self._objects(), None)

    def videos(self, on_fault: Callable[[str], None]) -> Iterator[SourceFile]:
        return self._paired(self._objects(), self._is_listed)

    def _paired(self, objects: Iterable[Stored], is_wanted: Callable[[str], bool]) -> Iterator[SourceFile]:
        """The wanted ones, each with its sidecar."""
        useful = (each for each in objects if is_wanted(each.key) or is_subtitles_name(each.key))
        for folder in map_reduce(useful, lambda each: each.key.rpartition("/")[0]).values():
            by_name = {each.key.rpartition("/")[2]: each for each in folder}
            listing = Listing(by_name)
            for name, stored in by_name.items():
                if is_wanted(stored.key):
                    sidecars = (SourceFile.in_bucket(self.store.bucket, by_name[each]) for each in listing.beside(name))
                    yield SourceFile.in_bucket(self.store.bucket, stored).with_sidecar(next(sidecars, None))

    def _objects(self) -> Iterator[Stored]:
        try:
            yield from self.store.walk(self.prefix)
        except (UnavailableError, ValueError) as error:
            cause = getattr(error.__cause__, "code", "no answer")
            raise ConflictError(f"{self.location} can't be listed ({cause}). Check its name and the keys.") from error

    def file(self, path: str) -> SourceFile:
        if _climbs(path) or path.startswith("/"):
            raise InvalidRequestError(f"{path} is not inside this source.")
        _refuse_subtitles(path)
        try:
            stored = self.store.stat(key := self.prefix + path)
        except (FileNotFoundError, ValueError):
            raise InvalidRequestError(f"There is no file {path} in this source.") from None
        # Only its namesakes, since a folder may take minutes to list. A scan finds one that differs in case.
        folder, slash, name = key.rpartition("/")
        namesakes = [*self.store.walk(folder + slash + stem_of(name)), stored]
        files = self._paired(namesakes, lambda other: other == key or self._is_listed(other))
        return next(file for file in files if file.origin == SourceFile.in_bucket(self.store.bucket, stored).origin)

    def is_as_seen(self, file: SourceFile) -> bool:
        return True  # an object appears only once it is whole

    def lacks(self, origin: str) -> bool:
        key = unquote(origin).removeprefix(f"s3://{self.store.bucket}/")
        if self._is_listed(key):  # and a listing is whole, or fails
            return True
        with suppress(FileNotFoundError):
            return not self.store.stat(key)
        return True

    def _is_listed(self, key: str) -> bool:
        *folders, name = key.removeprefix(self.prefix).split("/")
        return is_video_name(name) and not any(map(is_passed_over, folders)) and not _climbs(key)
