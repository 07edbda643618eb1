"""Adds videos to a library, and removes them."""

import secrets
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import IO

from more_itertools import batched
from sqlmodel import Session, col, delete, select, update

from grab_shared.catalog import find_video
from grab_shared.database import Database
from grab_shared.files import FileStore, run_folder
from grab_shared.jobs import AWAITED, BACKLOG, top_priority
from grab_shared.sources import SourceFile, is_gone, upload_folder, upload_key
from grab_shared.tables import ContentRow, JobKind, JobRow, LibraryRow, RunRow, VideoRow
from grab_shared.vocabulary import Scope

BATCH = 500  # videos to a transaction, so that a large folder doesn't hold up other writers


class Intake:
    def __init__(self, database: Database, files: FileStore) -> None:
        self.database = database
        self.files = files

    def add_files(self, library_id: str, sources: Sequence[SourceFile]) -> list[str]:
        """Register files where they lie, and queue the new and the changed. Returns the id of each."""
        ids = []
        for some in batched(sources, BATCH):
            batch = {source.path.as_uri(): source for source in some}
            with self.database.write() as session:
                known = _by_origin(session, library_id, batch)
                changed = []
                for origin, source in batch.items():
                    video = known.get(origin) or _new_video(library_id, source.name, origin)
                    if video.version != source.version:
                        video.size, video.version = source.size, source.version
                        changed.append(video)
                    video.missing = False
                    ids.append(video.id)
                _queue_changed(session, changed, priority=BACKLOG)
                advance_revision(session, library_id)
        return ids

    def mark_missing(self, library_id: str, place: Path, present: Collection[str]) -> None:
        """Flag the videos at or under a path whose files are gone. They keep their index: it may be unmounted."""
        uri = place.resolve().as_uri().rstrip("/")
        there = (col(VideoRow.origin) == uri) | col(VideoRow.origin).startswith(f"{uri}/", autoescape=True)
        with self.database.read() as session:
            videos = session.exec(select(VideoRow).where(VideoRow.library_id == library_id, there)).all()
        gone = [video.id for video in videos if video.id not in present and not video.missing and is_gone(video)]
        for batch in batched(gone, BATCH):
            with self.database.write() as session:
                session.exec(update(VideoRow).where(col(VideoRow.id).in_(batch)).values(missing=True))
                advance_revision(session, library_id)

    def upload(
        self,
        library_id: str,
        name: str,
        file: IO[bytes],
        origin: str | None = None,
        version: str | None = None,
    ) -> str:
        """Keep a copy of a file and queue it. It takes the place of an upload with the same origin."""
        upload_id = secrets.token_hex(12)
        # If the transaction fails the copy stays, because a commit that seems to fail may have succeeded.
        size = self.files.write(upload_key(upload_id), file)
        with self.database.write() as session:
            video = _by_origin(session, library_id, [origin]).get(origin) if origin else None
            video = video or _new_video(library_id, name, origin)
            replaced = video.upload_id
            video.sqlmodel_update(
                {"name": name, "upload_id": upload_id, "size": size, "version": version, "missing": False}
            )
            _queue_changed(session, [video], AWAITED)
            advance_revision(session, library_id)
        if replaced:
            self.files.delete(upload_folder(replaced))
        return video.id

    def reindex(self, video_ids: Sequence[str], urgent: bool) -> None:
        """Finish these videos, try them again, or improve their shots. If `urgent`, before all other work."""
        with self.database.write() as session:
            priority = top_priority(session) if urgent else BACKLOG
            for batch in batched(video_ids, BATCH):
                hurry = update(JobRow).where(col(JobRow.video_id).in_(batch)).values(priority=priority)
                queued = set(session.scalars(hurry.returning(col(JobRow.video_id))))
                idle = select(VideoRow).where(col(VideoRow.id).in_(set(batch) - queued)).order_by(VideoRow.id)
                session.add_all(inspection(video, priority) for video in session.exec(idle).all())

    def remove(self, video_id: str, scope: Scope) -> None:
        """Forget a video, and its index unless another name shares it. A user's own file is never touched."""
        with self.database.write() as session:
            video = find_video(session, video_id, scope)
            session.delete(video)
            folders = drop_unused_content(session, ContentRow.id == video.content_id)
            advance_revision(session, video.library_id)
        if video.upload_id:
            folders.append(upload_folder(video.upload_id))
        for folder in folders:
            self.files.delete(folder)


def advance_revision(session: Session, library_id: str) -> None:
    session.exec(update(LibraryRow).where(col(LibraryRow.id) == library_id).values(revision=LibraryRow.revision + 1))


def drop_unused_content(session: Session, *conditions: bool) -> list[str]:
    """Delete contents that no video has any more. Returns the folders to delete once that is committed."""
    used = select(VideoRow.id).where(VideoRow.content_id == ContentRow.id).exists()
    unused = col(ContentRow.id).in_(select(ContentRow.id).where(~used, *conditions))
    run_ids = session.exec(select(RunRow.id).join(ContentRow).where(unused)).all()
    session.exec(delete(ContentRow).where(unused))
    return [run_folder(run_id) for run_id in run_ids]


def _by_origin(session: Session, library_id: str, origins: Iterable[str]) -> dict[str | None, VideoRow]:
    query = select(VideoRow).where(VideoRow.library_id == library_id, col(VideoRow.origin).in_(list(origins)))
    return {video.origin: video for video in session.exec(query)}


def _new_video(library_id: str, name: str, origin: str | None) -> VideoRow:
    return VideoRow(library_id=library_id, name=name, origin=origin, version=None, size=0)


def inspection(video: VideoRow, priority: int) -> JobRow:
    return JobRow(kind=JobKind.INSPECT, library_id=video.library_id, video_id=video.id, priority=priority)


def _queue_changed(session: Session, videos: list[VideoRow], priority: int) -> None:
    for video in videos:
        video.inspected, video.error = False, None
    session.add_all(videos)
    # A worker that is reading the old bytes loses its job, and so can't record them.
    session.exec(delete(JobRow).where(col(JobRow.video_id).in_([video.id for video in videos])))
    session.add_all(inspection(video, priority) for video in videos)
