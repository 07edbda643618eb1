"""Deleting videos: out of sight at once, and out of every store when the time to restore them is over."""

from datetime import timedelta

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, delete, select

from grab_shared.access_contract import Action
from grab_shared.audit import record
from grab_shared.catalog import no_such_video
from grab_shared.changes import note_change
from grab_shared.database import Database
from grab_shared.errors import ConflictError
from grab_shared.files import FileStore, run_folder
from grab_shared.jobs import AWAITED, BACKLOG, inspection
from grab_shared.originals import upload_folder
from grab_shared.principal import Principal
from grab_shared.tables import (
    ContentRow,
    DeliveryRow,
    DiscardRow,
    JobRow,
    RunRow,
    SavedMomentRow,
    TagRow,
    VideoRow,
    now,
)
from grab_shared.visibility import LIVE, RESTORABLE, in_scope
from grab_shared.vocabulary import UNFINISHED, Role

GRAB_ITSELF = Principal("grab", "GRAB")


class Trash:
    def __init__(self, database: Database, files: FileStore, days: float) -> None:
        self.database, self.files, self.time_to_restore = database, files, timedelta(days=days)

    def delete(self, video_id: str, who: Principal, at_once: bool = False) -> None:
        """A user's own file is never touched."""
        with self.database.write() as session:
            video = _find(session, video_id, who, LIVE | RESTORABLE if at_once else LIVE)
            folders = []
            if video.deleted_at is None:
                video.deleted_at, video.purge_at = now(), now() + self.time_to_restore
                folders += _stop_indexing(session, video)
                record(session, who, Action.VIDEO_DELETED, video.id, [video.library_id])
            if at_once or not self.time_to_restore:
                folders += purge(session, video)
                record(session, who, Action.VIDEO_PURGED, video.id, [video.library_id])
            note_change(session, video.library_id, VideoRow.id == video.id)
        for folder in folders:
            self.files.delete(folder)

    def restore(self, video_id: str, who: Principal) -> None:
        with self.database.write() as session:
            video = _find(session, video_id, who, RESTORABLE)
            if not (video.origin or video.upload_id):
                raise ConflictError("Another file has taken its place. Put its own back in the source first.")
            video.deleted_at = video.purge_at = None
            session.add(inspection(video, BACKLOG))  # its indexing may have been cut short, or the encoder changed
            record(session, who, Action.VIDEO_RESTORED, video.id, [video.library_id])
            note_change(session, video.library_id, VideoRow.id == video.id)

    def purge_overdue(self) -> None:
        overdue = select(VideoRow).where(col(VideoRow.purge_at) <= now()).limit(50)
        with self.database.read() as session:
            if not session.exec(overdue).first():
                return
        with self.database.write() as session:
            folders = []
            for video in session.exec(overdue).all():
                folders += purge(session, video)
                record(session, GRAB_ITSELF, Action.VIDEO_PURGED, video.id, [video.library_id])
        for folder in folders:
            self.files.delete(folder)


def purge(session: Session, video: VideoRow) -> list[str]:
    """Empties a video's row. Returns the folders to delete once that is committed."""
    folders, content_id = [upload_folder(video.upload_id)] if video.upload_id else [], video.content_id
    if video.upload_id:
        session.add(DiscardRow(upload_id=video.upload_id))
        video.origin = video.sha256 = None  # no scan will meet it, so nothing need be recognised
    video.name, video.details, video.deleted_at = "", {}, video.deleted_at or now()
    video.purge_at = video.content_id = video.upload_id = video.error = video.subtitles = None
    for table in (TagRow, SavedMomentRow, DeliveryRow, JobRow):
        session.exec(delete(table).where(col(table.video_id) == video.id))
    return folders + drop_unused_content(session, ContentRow.id == content_id)


def drop_unused_content(session: Session, *conditions: bool) -> list[str]:
    """Delete contents that no video has any more. Returns the folders to delete once that is committed."""
    used = select(VideoRow.id).where(VideoRow.content_id == ContentRow.id).exists()
    unused = col(ContentRow.id).in_(select(ContentRow.id).where(~used, *conditions))
    run_ids = session.exec(select(RunRow.id).join(ContentRow).where(unused)).all()
    session.exec(delete(ContentRow).where(unused))
    return [run_folder(run_id) for run_id in run_ids]


def _find(session: Session, video_id: str, who: Principal, state: ColumnElement[bool]) -> VideoRow:
    video = session.exec(
        select(VideoRow).where(VideoRow.id == video_id, in_scope(who.scope(Role.VIEWER)), state)
    ).first()
    if video is None:
        raise no_such_video(video_id)
    who.check(Role.EDITOR, video.library_id)
    return video


def _stop_indexing(session: Session, video: VideoRow) -> list[str]:
    session.exec(delete(JobRow).where(col(JobRow.video_id) == video.id))
    copies = select(VideoRow).where(VideoRow.content_id == video.content_id, LIVE)
    if video.subtitles and video.content_id and (copy := session.exec(copies).first()):
        session.add(inspection(copy, AWAITED))  # so that its transcript stops coming from this one's subtitles
    wanted = copies.exists()
    runs = delete(RunRow).where(col(RunRow.content_id) == video.content_id, col(RunRow.status).in_(UNFINISHED), ~wanted)
    return [run_folder(run_id) for run_id in session.scalars(runs.returning(col(RunRow.id))).all()]
