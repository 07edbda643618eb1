"""Clears the file store of what crashes and outages have left in it.

What is derived goes when no row needs it. An original goes only if the database says that it was deleted, or its
folder says that it was never acknowledged: any other may be one that a restored database is too old to know.
"""

import logging
import re
from collections.abc import Callable, Iterator
from datetime import timedelta
from itertools import groupby, takewhile
from typing import NamedTuple

from more_itertools import all_unique, batched
from sqlmodel import col, delete, select, update

from grab_shared.database import Database
from grab_shared.files import RUNS, SNAPSHOTS, UPLOADS, FileStore, Stored
from grab_shared.files.parts import pieces_of
from grab_shared.models import MODELS
from grab_shared.originals import manifest_key, unconfirmed_key, upload_folder, upload_key
from grab_shared.ownership import claim_store
from grab_shared.tables import DiscardRow, InstallationRow, RunRow, UploadRow, VideoRow, installation, now
from grab_shared.vocabulary import SEARCHABLE, Status

BATCH = 500
# Only what GRAB could have written is judged.
OURS = re.compile(
    rf"{RUNS}[1-9][0-9]{{0,15}}/.*[^/]"
    rf"|{UPLOADS}[0-9a-f]{{20}}/(original|parts\.json|unconfirmed|[0-9]{{15}}-\w+|\.\w+|subtitles/[^/]+)"
    rf"|{SNAPSHOTS}({'|'.join(map(re.escape, MODELS))})/[^/]+"
)

log = logging.getLogger(__name__)


class Leftover(NamedTuple):
    key: str
    is_folder: bool = False


class Stranger(NamedTuple):
    """A whole upload that the database doesn't know."""

    upload_id: str


class Sweeper:
    def __init__(self, database: Database, files: FileStore, seconds: float) -> None:
        """It sweeps this often, and takes what has been unfinished for this long to be abandoned."""
        self.database, self.files, self.period = database, files, timedelta(seconds=seconds)

    def finish_discards(self) -> None:
        with self.database.read() as session:
            ids = session.exec(select(DiscardRow.upload_id).limit(BATCH)).all()
        for upload_id in ids:
            self.files.delete(upload_folder(upload_id))
        if gone := [each for each in ids if not next(self.files.walk(f"{upload_folder(each)}/"), None)]:
            with self.database.write() as session:
                session.exec(delete(DiscardRow).where(col(DiscardRow.upload_id).in_(gone)))

    def sweep_if_due(self, stopping: Callable[[], bool]) -> None:
        """Of all the workers, the first to ask does it."""
        swept_at = col(InstallationRow.swept_at)
        is_due = swept_at.is_(None) | (swept_at < now() - self.period)
        with self.database.read() as session:
            if not session.exec(select(InstallationRow.id).where(is_due)).first():
                return
        with self.database.write() as session:
            if not session.exec(update(InstallationRow).where(is_due).values(swept_at=now())).rowcount:
                return
        for found in self.survey(stopping):
            if isinstance(found, Leftover):
                self.clear(found)
            else:
                log.warning("The database doesn't know the upload %s. `grab doctor` says more.", found.upload_id)

    def clear(self, leftover: Leftover) -> None:
        (self.files.delete if leftover.is_folder else self.files.remove)(leftover.key)

    def survey(self, stopping: Callable[[], bool] = lambda: False) -> Iterator[Leftover | Stranger]:
        claim_store(self.database, self.files)
        for prefix, judge in ((RUNS, self._in_runs), (UPLOADS, self._in_uploads), (SNAPSHOTS, self._in_snapshots)):
            listed = takewhile(lambda _: not stopping(), self.files.walk(prefix))
            files = (file for file in listed if OURS.fullmatch(file.key))
            folders = ((name, list(its)) for name, its in groupby(files, lambda file: file.key.split("/")[1]))
            # Each batch is listed before the database is asked, so that a row is never newer than its files.
            for batch in batched(folders, BATCH):
                if stopping():  # the last folder may be half listed
                    return
                yield from judge(dict(batch))
                yield from (Leftover(file.key) for _, its in batch for file in its if self._is_old_draft(file))

    def _in_runs(self, folders: dict[str, list[Stored]]) -> Iterator[Leftover]:
        ids = list(map(int, folders))
        with self.database.read() as session:
            statuses = dict(session.exec(select(RunRow.id, RunRow.status).where(col(RunRow.id).in_(ids))).all())
        for run_id in ids:
            if statuses.get(run_id, Status.FAILED) == Status.FAILED:
                yield Leftover(f"{RUNS}{run_id}", is_folder=True)
            elif statuses[run_id] in SEARCHABLE and any("/parts/" in file.key for file in folders[str(run_id)]):
                yield Leftover(f"{RUNS}{run_id}/parts", is_folder=True)

    def _in_uploads(self, folders: dict[str, list[Stored]]) -> Iterator[Leftover | Stranger]:
        with self.database.read() as session:
            kept = set(session.exec(select(VideoRow.upload_id).where(col(VideoRow.upload_id).in_(folders))))
            coming = set(session.exec(select(UploadRow.id).where(col(UploadRow.id).in_(folders))))
            coming |= set(session.exec(select(DiscardRow.upload_id).where(col(DiscardRow.upload_id).in_(folders))))
        for upload_id, files in folders.items():
            keys, is_old = {file.key for file in files}, all(map(self._is_old, files))
            is_whole = upload_key(upload_id) in keys or manifest_key(upload_id) in keys
            if upload_id in kept:
                yield from map(Leftover, self._beside_an_original(upload_id, keys) if is_old else ())
            elif upload_id in coming:
                continue
            elif is_whole and unconfirmed_key(upload_id) not in keys:
                yield Stranger(upload_id)
            elif is_old:
                yield Leftover(upload_folder(upload_id), is_folder=True)

    def _beside_an_original(self, upload_id: str, keys: set[str]) -> set[str]:
        """Its mark, and pieces that were sent twice. A piece's name begins with its place."""
        pieces = {key for key in keys if key.removeprefix(f"{upload_folder(upload_id)}/")[0].isdecimal()}
        twice = not all_unique(key.rpartition("-")[0] for key in pieces)
        spare = pieces.difference(pieces_of(self.files, manifest_key(upload_id))) if twice else set()
        return spare | (keys & {unconfirmed_key(upload_id)})

    def _in_snapshots(self, folders: dict[str, list[Stored]]) -> Iterator[Leftover]:
        with self.database.read() as session:
            models = installation(session).models
        return (Leftover(f"{SNAPSHOTS}{name}", is_folder=True) for name in folders if name not in models)

    def _is_old(self, file: Stored) -> bool:
        return file.modified_at < now() - self.period

    def _is_old_draft(self, file: Stored) -> bool:
        return file.key.rpartition("/")[2].startswith(".") and self._is_old(file)
