"""Polls sources, since a network share tells nobody of its changes. A scan deletes nothing and revives nothing."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from more_itertools import batched
from sqlmodel import Session, col, select, update

from grab_shared.database import Database
from grab_shared.errors import GrabError
from grab_shared.files import FileStore
from grab_shared.intake import BATCH, flag_missing, register
from grab_shared.originals import SourceFile
from grab_shared.settings import Settings
from grab_shared.sources.moves import move, reunite
from grab_shared.sources.places import Folder, open_place
from grab_shared.sources.survey import survey
from grab_shared.tables import SourceRow, VideoRow, now
from grab_shared.visibility import LIVE

LEASE = timedelta(minutes=10)  # a scan that takes longer may be done twice, which does no harm
IDLE_SECONDS = 1

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Scanner:
    database: Database
    files: FileStore
    settings: Settings
    is_stopping: Callable[[], bool] = bool

    def scan_next(self) -> float:
        """A background task."""
        due = select(SourceRow).where(~col(SourceRow.paused), SourceRow.due_at <= now()).order_by(col(SourceRow.due_at))
        with self.database.read() as session:
            if not session.exec(due).first():
                return IDLE_SECONDS
        with self.database.write() as session:
            if not (source := session.exec(due).first()):
                return IDLE_SECONDS
            source.due_at = now() + LEASE
        try:
            faults, unfinished = self.scan(source)
        except GrabError as error:
            faults, unfinished = [str(error)], False
        except Exception:
            log.exception("A scan failed.")
            faults, unfinished = ["The scan failed unexpectedly. The log has the cause."], False
        with self.database.write() as session:
            if row := session.get(SourceRow, source.id):
                row.scanned_at, row.error = now(), " ".join(faults[:3]) or None
                if row.due_at == source.due_at:  # or another scan was asked for meanwhile
                    row.due_at = now() + timedelta(seconds=0 if unfinished else row.poll_seconds)
        return 0

    def scan(self, source: SourceRow) -> tuple[list[str], bool]:
        """What could not be read, and whether it was cut short."""
        place = open_place(source.location, self.settings)
        found = survey(self.database, place, source.library_id, source.id)
        for moves in batched(found.moved.items(), BATCH):
            with self.database.write() as session:
                move(session, source.library_id, dict(moves))
        for ids in batched(found.gone, BATCH):
            with self.database.write() as session:
                flag_missing(session, source.library_id, ids)

        written = found.new + found.changed
        # By looking twice, because copying tools set a file's time as they please.
        settled_at = time.monotonic() + self.settings.settle_seconds * bool(written and isinstance(place, Folder))
        while time.monotonic() < settled_at and not self.is_stopping():
            time.sleep(0.1)
        new = {file.origin for file in found.new}
        for batch in batched([*found.to_claim, *written], BATCH):
            settled = list(filter(place.is_as_seen, batch))
            with self.database.write() as session:
                row = session.get(SourceRow, source.id)
                if self.is_stopping() or row is None or row.paused:
                    return found.faults, True
                _claim(session, source, settled, new)

        if found.gone:
            with self.database.write() as session:
                folders = reunite(session, source.library_id)
            for folder in folders:
                self.files.delete(folder)
        return found.faults, False


def _claim(session: Session, source: SourceRow, files: list[SourceFile], new: set[str]) -> None:
    taken = (
        col(VideoRow.library_id) == source.library_id,
        col(VideoRow.origin).in_(new.intersection(file.origin for file in files)),
        ~LIVE,
    )
    session.exec(update(VideoRow).where(*taken).values(origin=None, missing=True))
    for video in register(session, source.library_id, files, revive=False):
        video.newcomer |= video.origin in new and video.source_id is None
    # Deleted ones too, so that they are known again if they move.
    theirs = (col(VideoRow.library_id) == source.library_id, col(VideoRow.origin).in_([file.origin for file in files]))
    session.exec(update(VideoRow).where(*theirs).values(source_id=source.id, missing=False))
