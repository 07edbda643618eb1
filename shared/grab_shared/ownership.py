"""Ties a file store to its database, so that neither is ever used with another installation's."""

import secrets
from io import BytesIO

from sqlmodel import Session, col, func, select

from grab_shared.database import Database
from grab_shared.errors import GrabError
from grab_shared.files import OWNER_KEY, RUNS, UPLOADS, FileStore, run_folder
from grab_shared.originals import upload_folder
from grab_shared.tables import LibraryRow, RunRow, VideoRow, installation
from grab_shared.vocabulary import SEARCHABLE, Layer, Status

SAMPLE = 100
FOREIGN = (
    "The file store holds the files of another GRAB database, so it is left as it is. Check that both are those "
    "you mean, and restore the database if it was lost. To start afresh, use an empty data folder or bucket."
)


def claim_store(database: Database, files: FileStore) -> None:
    """Mark the store as this database's, or refuse it."""
    try:
        marked = files.read(OWNER_KEY).decode()
    except FileNotFoundError:
        marked = None
    with database.read() as session:
        if marked and marked == installation(session).store_mark:
            return
        # A database from before stores were marked, or a copy of a store without its mark, is known by its files.
        folders = _some_folders(session)
        if not any(_holds(files, f"{folder}/") for folder in folders):
            # An unmarked store may have leftovers in it, if its database has been used and then emptied.
            is_emptied = not folders and session.exec(select(func.sum(LibraryRow.revision))).one()
            if marked or ((_holds(files, RUNS) or _holds(files, UPLOADS)) and not is_emptied):
                raise GrabError(FOREIGN)
    with database.write() as session:
        ours = installation(session).store_mark = marked or installation(session).store_mark or secrets.token_hex(16)
    if marked is None:
        files.write(OWNER_KEY, BytesIO(ours.encode()))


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
