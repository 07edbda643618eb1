"""Finds the records whose files or jobs are lost, and mends those that can be made again."""

import io
from typing import NamedTuple

from sqlmodel import Session, col, delete, select

from grab_shared.changes import note_change
from grab_shared.database import Database
from grab_shared.exchange_contract import Arrival
from grab_shared.files import RUNS, UPLOADS, FileStore, thumbnails_key, timeline_key
from grab_shared.files.parts import InParts, pieces_of
from grab_shared.intake import accept_upload
from grab_shared.jobs import BACKLOG, inspection
from grab_shared.originals import manifest_key, upload_folder, upload_key
from grab_shared.tables import JobRow, RunRow, VideoRow
from grab_shared.visibility import LIVE
from grab_shared.vocabulary import SEARCHABLE, UNFINISHED, Layer


class Losses(NamedTuple):
    runs: set[int]  # published without their files, or unfinished without a job
    unqueued: set[str]  # videos that are waiting for no job
    originals: set[str]  # videos whose upload is not all there


def find_losses(database: Database, files: FileStore) -> Losses:
    """GRAB may be running, so a record counts only if it is there both before the files are listed and after."""
    with database.read() as session:
        runs, uploads = _with_files(session)
    keys = {file.key for prefix in (RUNS, UPLOADS) for file in files.walk(prefix)}

    def is_whole(upload_id: str) -> bool:
        manifest = manifest_key(upload_id)
        return upload_key(upload_id) in keys or (manifest in keys and keys.issuperset(pieces_of(files, manifest)))

    with database.read() as session:
        runs_after, uploads_after = _with_files(session)
        idle = ~select(JobRow.id).where(JobRow.run_id == RunRow.id).exists()
        stuck = set(session.exec(select(RunRow.id).where(col(RunRow.status).in_(UNFINISHED), idle)))
        unqueued = ~select(JobRow.id).where(JobRow.video_id == VideoRow.id).exists()
        waiting = set(session.exec(select(VideoRow.id).where(LIVE, ~col(VideoRow.inspected), unqueued)))
    lost = {run_id for run_id in runs & runs_after if not keys >= {timeline_key(run_id), thumbnails_key(run_id)}}
    return Losses(lost | stuck, waiting, {video for video, upload in uploads & uploads_after if not is_whole(upload)})


def _with_files(session: Session) -> tuple[set[int], set[tuple[str, str]]]:
    runs = select(RunRow.id).where(RunRow.layer == Layer.VISUAL, col(RunRow.status).in_(SEARCHABLE))
    uploads = select(VideoRow.id, VideoRow.upload_id).where(col(VideoRow.upload_id).is_not(None))
    return set(session.exec(runs)), {(video_id, str(upload_id)) for video_id, upload_id in session.exec(uploads)}


def index_again(database: Database, losses: Losses) -> None:
    for run_id in losses.runs:
        with database.write() as session:
            dropped = delete(RunRow).where(col(RunRow.id) == run_id).returning(col(RunRow.content_id))
            for content_id in session.scalars(dropped).all():
                for video in session.exec(select(VideoRow).where(VideoRow.content_id == content_id, LIVE)).all():
                    session.add(inspection(video, BACKLOG))
                    note_change(session, video.library_id, VideoRow.id == video.id)
    for video_id in losses.unqueued:
        with database.write() as session:
            session.add(inspection(session.get_one(VideoRow, video_id), BACKLOG))


def recover(database: Database, files: FileStore, upload_id: str, library_id: str) -> None:
    """Make a video of an upload that the database doesn't know. Its name was known only to the database."""
    in_parts = manifest_key(upload_id) in files.keys(upload_folder(upload_id))
    with (InParts(files, manifest_key(upload_id)) if in_parts else files.source(upload_key(upload_id))).open(
        "rb"
    ) as file:
        size = file.seek(0, io.SEEK_END)
    with database.write() as session:
        if not session.exec(select(VideoRow.id).where(VideoRow.upload_id == upload_id)).first():
            accept_upload(
                session, Arrival(library_id=library_id, name=f"recovered-{upload_id}"), upload_id, size, in_parts
            )
