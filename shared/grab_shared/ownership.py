"""Ties a file store to its database, so that neither is ever used with another installation's."""

import secrets
from io import BytesIO

from sqlmodel import Session, col, select

from grab_shared.database import Database
from grab_shared.errors import GrabError
from grab_shared.files import OWNER_KEY, RUNS, UPLOADS, FileStore, run_folder
from grab_shared.originals import upload_folder
from grab_shared.tables import RunRow, VideoRow, installation
from grab_shared.vocabulary import SEARCHABLE, Layer, Status

SAMPLE = 100
FOREIGN = (
    "The file store holds the files of another GRAB database, so it is left as it is. Check that both are those you "
    "mean, and restore the database if it was lost. If they do belong together, run `grab doctor --adopt`."
)


def claim_store(database: Database, files: FileStore, by_force: bool = False) -> None:
    """Mark the store as this database's, or refuse it."""
    try:
        marked = files.read(OWNER_KEY).decode()
    except FileNotFoundError:
        marked = None
    with database.read() as session:
        ours = installation(session).store_mark
        if marked and marked == ours:
            return
        if not (by_force or _belong_together(session, files, ours, marked)):
            raise GrabError(FOREIGN)
    with database.write() as session:
        ours = installation(session).store_mark = marked or installation(session).store_mark or secrets.token_hex(16)
    if not marked:
        files.write(OWNER_KEY, BytesIO(ours.encode()))


def _belong_together(session: Session, files: FileStore, ours: str | None, marked: str | None) -> bool:
    """A database from before stores were marked, or a copy of a store without its mark, is known by its files."""
    if ours and marked:
        return False
    is_unused = not (marked or _holds(files, RUNS) or _holds(files, UPLOADS))
    return is_unused or any(_holds(files, f"{folder}/") for folder in _some_folders(session))


def _some_folders(session: Session) -> list[str]:
    """Their ids are random, so finding one in a store is proof."""
    runs = select(RunRow.id).where(RunRow.layer == Layer.VISUAL, col(RunRow.status).in_([*SEARCHABLE, Status.INDEXING]))
    uploads = select(VideoRow.upload_id).where(col(VideoRow.upload_id).is_not(None))
    return [
        *map(run_folder, session.exec(runs.limit(SAMPLE))),
        *(upload_folder(str(each)) for each in session.exec(uploads.limit(SAMPLE))),
    ]


def _holds(files: FileStore, prefix: str) -> bool:
    return next(files.walk(prefix), None) is not None
