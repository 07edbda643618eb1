"""Recognises a file that has been moved or renamed."""

from datetime import timedelta

from sqlalchemy.orm import aliased
from sqlmodel import Session, col, delete, func, select, update

from grab_shared.changes import note_change
from grab_shared.intake import restamp
from grab_shared.jobs import BACKLOG, inspection
from grab_shared.originals import SourceFile
from grab_shared.tables import JobRow, SavedMomentRow, VideoRow, now
from grab_shared.trash import purge
from grab_shared.visibility import LIVE
from grab_shared.vocabulary import Status

NEWCOMER_FOR = timedelta(days=1)  # a move by copying and then deleting may take this long


def move(session: Session, library_id: str, files: dict[str, SourceFile]) -> None:
    """Gives videos their files' new places, without reading them."""
    there = select(VideoRow.origin).where(
        VideoRow.library_id == library_id, col(VideoRow.origin).in_([file.origin for file in files.values()])
    )
    taken = set(session.exec(there))  # since the scan looked
    stamps = []
    for video in session.exec(select(VideoRow).where(col(VideoRow.id).in_(files))).all():
        if (file := files[video.id]).origin not in taken:
            video.origin, video.name = file.origin, video.name and file.name
            stamps.append((video, file.subtitles))
            if not video.deleted_at and video.announced != Status.READY:  # the move may have made it fail
                session.exec(delete(JobRow).where(col(JobRow.video_id) == video.id))
                session.add(inspection(video, BACKLOG))
    restamp(session, library_id, stamps, BACKLOG)
    note_change(session, library_id, col(VideoRow.id).in_(files) & LIVE)


def keep_deleted(session: Session, newcomer: VideoRow) -> list[str]:
    """A scan has found bytes that were deleted from this library, and that no other video has. They stay deleted."""
    same = (VideoRow.library_id == newcomer.library_id, VideoRow.sha256 == newcomer.sha256, VideoRow.id != newcomer.id)
    deleted_before = (col(VideoRow.deleted_at) < newcomer.created_at, col(VideoRow.source_id).is_not(None))
    was_deleted = session.exec(select(VideoRow.id).where(*same, *deleted_before)).first()
    is_wanted = session.exec(select(VideoRow.id).where(*same, LIVE)).first()
    return purge(session, newcomer) if was_deleted and not is_wanted else []


def reunite(session: Session, library_id: str, sha256: str | None = None) -> list[str]:
    """Gives each missing video the place of a newcomer with its bytes. Returns the folders to delete afterwards.

    So its id, metadata and notes stay, and a deleted one stays deleted.
    """
    lost = aliased(VideoRow)
    is_newcomer = (
        col(VideoRow.newcomer),
        col(VideoRow.created_at) > now() - NEWCOMER_FOR,
        ~col(VideoRow.missing),
        LIVE,
    )
    pairs = (
        select(lost, VideoRow)
        .join(VideoRow, (col(VideoRow.sha256) == lost.sha256) & (col(VideoRow.library_id) == lost.library_id))
        .where(lost.library_id == library_id, col(lost.missing), col(VideoRow.inspected), *is_newcomer)
        # A copy that was there already is a video in its own right, and deleting its twin must not take it along.
        .where(col(VideoRow.created_at) > func.coalesce(lost.deleted_at, lost.created_at))
        .where(lost.sha256 == sha256 if sha256 else col(lost.sha256).is_not(None))
        .order_by(col(lost.name) != VideoRow.name, col(lost.deleted_at).is_not(None), col(lost.id))
    )
    folders = []
    for video, newcomer in session.exec(pairs).all():
        if not video.missing or newcomer.deleted_at:  # it has been paired already
            continue
        place = newcomer.model_dump(include={"origin", "version", "source_id", *["name"] * bool(video.name)})
        newcomer.origin = newcomer.sha256 = None
        session.exec(
            update(SavedMomentRow).where(col(SavedMomentRow.video_id) == newcomer.id).values(video_id=video.id)
        )
        subtitles = newcomer.subtitles
        folders += purge(session, newcomer)
        video.sqlmodel_update(place | {"missing": False})
        restamp(session, library_id, [(video, subtitles)], BACKLOG)
        note_change(session, library_id, col(VideoRow.id).in_([video.id, newcomer.id]))
    return folders


def adopt_moments(session: Session, video: VideoRow) -> None:
    """Moments whose file has gone follow its bytes to a video that has them, however that was added."""
    gone = select(VideoRow.id).where(VideoRow.sha256 == video.sha256, col(VideoRow.missing), LIVE)
    stranded = (col(SavedMomentRow.library_id) == video.library_id, col(SavedMomentRow.sha256) == video.sha256)
    session.exec(
        update(SavedMomentRow).where(*stranded, col(SavedMomentRow.video_id).in_(gone)).values(video_id=video.id)
    )
