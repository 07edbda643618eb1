"""Adds videos to a library, and records what callers say of them."""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from io import BytesIO
from pathlib import Path
from typing import IO
from urllib.parse import quote

from more_itertools import batched
from sqlmodel import Session, col, delete, select, update

from grab_shared.catalog import find_video
from grab_shared.changes import note_change
from grab_shared.contract import tags_of
from grab_shared.database import Database
from grab_shared.errors import ConflictError, InvalidRequestError
from grab_shared.exchange_contract import Arrival, VideoChange
from grab_shared.files import FileStore
from grab_shared.jobs import AWAITED, BACKLOG, inspection, top_priority
from grab_shared.originals import (
    SourceFile,
    is_gone,
    subtitles_folder,
    subtitles_key,
    unconfirmed_key,
    upload_folder,
    upload_key,
)
from grab_shared.receipts import Receipt
from grab_shared.tables import DiscardRow, JobKind, JobRow, SourceRow, TagRow, VideoRow, new_id
from grab_shared.visibility import LIVE, under
from grab_shared.vocabulary import Scope, Status

BATCH = 500  # videos to a transaction, so that a large folder doesn't hold up other writers


class Intake:
    def __init__(self, database: Database, files: FileStore) -> None:
        self.database = database
        self.files = files

    def add_files(self, library_id: str, files: Sequence[SourceFile], revive: bool) -> list[str]:
        """Returns the id of each, apart from deleted ones that are not to be revived."""
        ids: list[str] = []
        for batch in batched(files, BATCH):
            with self.database.write() as session:
                ids += (video.id for video in register(session, library_id, batch, revive))
        return ids

    def mark_missing(self, library_id: str, place: Path, present: Collection[str]) -> None:
        """Flag the videos at or under a path whose files are gone. They keep their index: it may be unmounted."""
        uri = place.resolve().as_uri()
        there = (col(VideoRow.origin) == uri) | under(uri)
        with self.database.read() as session:
            videos = session.exec(select(VideoRow).where(VideoRow.library_id == library_id, LIVE, there)).all()
        gone = [video.id for video in videos if video.id not in present and not video.missing and is_gone(video)]
        for batch in batched(gone, BATCH):
            with self.database.write() as session:
                flag_missing(session, library_id, batch)

    def upload(self, arrival: Arrival, file: IO[bytes], receipt: Receipt | None = None) -> str:
        """Keep a copy of a file and queue it. It takes the place of an upload with the same origin."""
        upload_id = new_id()
        # If the transaction fails the copy stays for a sweep, because a commit that seems to fail may have succeeded.
        self.files.write(unconfirmed_key(upload_id), BytesIO())
        size = self.files.write(upload_key(upload_id), file)
        try:
            with self.database.write() as session:
                if receipt and (video_id := receipt.earlier(session)):
                    unused: str | None = upload_id
                else:
                    video_id, unused = accept_upload(session, arrival, upload_id, size, in_parts=False)
                    if receipt:
                        receipt.keep(session, video_id)
                kept = session.get_one(VideoRow, video_id).upload_id
        except (ConflictError, InvalidRequestError):
            self.files.delete(upload_folder(upload_id))
            raise
        if unused:
            self.files.delete(upload_folder(unused))
        if kept:  # that of the first request, if this one repeats it
            self.files.remove(unconfirmed_key(kept))
        return video_id

    def put_subtitles(self, video_id: str, name: str, file: IO[bytes], version: str | None, scope: Scope) -> None:
        from grab_shared.subtitles import MAX_SUBTITLES_SIZE, parse_subtitles  # not every image has what it imports

        with self.database.read() as session:
            upload_id = _upload_of(find_video(session, video_id, scope))
        if not parse_subtitles(data := file.read(MAX_SUBTITLES_SIZE + 1)):
            raise InvalidRequestError("There are no subtitles in this file.")
        stamp = f"{quote(name[-200:], '', errors='replace')} {hashlib.sha256(data).hexdigest()[:16]} {version or ''}"
        self.files.write(subtitles_key(upload_id), file)
        with self.database.write() as session:
            video = session.get_one(VideoRow, video_id)
            if video.upload_id == upload_id:
                return restamp(session, video.library_id, [(video, stamp.rstrip())], AWAITED)
        self.files.delete(subtitles_folder(upload_id))
        raise ConflictError("The video was replaced or deleted meanwhile.")

    def delete_subtitles(self, video_id: str, scope: Scope) -> None:
        with self.database.write() as session:
            upload_id = _upload_of(video := find_video(session, video_id, scope))
            restamp(session, video.library_id, [(video, None)], AWAITED)
        self.files.delete(subtitles_folder(upload_id))

    def change(self, video_id: str, change: VideoChange, scope: Scope) -> None:
        with self.database.write() as session:
            apply_change(session, find_video(session, video_id, scope), change)

    def reindex(self, video_ids: Sequence[str], urgent: bool) -> None:
        """Finish these videos, try them again, or improve their shots. If `urgent`, before all other work."""
        with self.database.write() as session:
            priority = top_priority(session) if urgent else BACKLOG
            for batch in batched(video_ids, BATCH):
                hurry = update(JobRow).where(col(JobRow.video_id).in_(batch)).values(priority=priority)
                queued = set(session.scalars(hurry.returning(col(JobRow.video_id))))
                idle = select(VideoRow).where(col(VideoRow.id).in_(set(batch) - queued), LIVE).order_by(VideoRow.id)
                for video in session.exec(idle).all():
                    if video.announced == Status.FAILED:  # so that failing again is news too
                        video.announced = None
                    session.add(inspection(video, priority))


def register(
    session: Session, library_id: str, files: Iterable[SourceFile], revive: bool, priority: int = BACKLOG
) -> list[VideoRow]:
    """Record files where they lie, and queue the new and the changed."""
    by_origin = {file.origin: file for file in files}
    known = _by_origin(session, library_id, by_origin, revive)
    videos, changed, back = [], [], []
    for origin, file in by_origin.items():
        video = known.get(origin) or VideoRow(
            library_id=library_id, name=file.name, origin=origin, version=None, size=0, date=file.modified_at
        )
        if video.deleted_at and not revive:
            continue
        if video.version != file.version or video.deleted_at:
            video.size, video.version = file.size, file.version
            changed.append(video)
        elif video.missing:
            video.missing = False
            back.append(video)
        videos.append(video)
    _queue(session, changed, priority)
    stamps = [(video, by_origin[str(video.origin)].subtitles) for video in videos if not video.upload_id]
    restamp(session, library_id, stamps, priority)
    if changed or back:
        note_change(session, library_id, col(VideoRow.id).in_([video.id for video in changed + back]))
    return videos


def restamp(session: Session, library_id: str, stamps: Iterable[tuple[VideoRow, str | None]], priority: int) -> None:
    """Record which subtitles videos have now. Inspecting one that is known reads no file, and redoes only speech."""
    changed = {}
    for video, stamp in stamps:
        if video.subtitles != stamp:
            video.subtitles = stamp
            if not video.deleted_at:  # restoring inspects it
                changed[video.id] = video
    if changed:
        inspections = (JobRow.kind == JobKind.INSPECT, col(JobRow.video_id).in_(changed))
        queued = set(session.exec(select(JobRow.video_id).where(*inspections)))
        session.add_all(inspection(video, priority) for video in changed.values() if video.id not in queued)
        note_change(session, library_id, col(VideoRow.id).in_(changed))


def accept_upload(
    session: Session, arrival: Arrival, upload_id: str, size: int, in_parts: bool
) -> tuple[str, str | None]:
    """The video's id, and that of the upload that this one replaces."""
    origin, library_id = arrival.origin, arrival.library_id
    video = _by_origin(session, library_id, [origin], revive=True).get(origin) if origin else None
    if video and video.source_id and session.get(SourceRow, video.source_id):
        raise ConflictError("That origin is a file of one of the library's sources. Change the file there.")
    video = video or VideoRow(library_id=library_id, name="", origin=origin, version=None, size=0)
    if replaced := video.upload_id:
        session.add(DiscardRow(upload_id=replaced))
    video.sqlmodel_update({"name": arrival.name, "size": size, "version": arrival.version})
    video.upload_id, video.in_parts, video.source_id, video.subtitles = upload_id, in_parts, None, None
    _queue(session, [video], AWAITED)
    apply_change(session, video, arrival)
    return video.id, replaced


def apply_change(session: Session, video: VideoRow, change: VideoChange) -> None:
    if "external_id" in change.model_fields_set:
        video.external_id = change.external_id
    if change.metadata is not None:
        video.details = change.metadata
        session.exec(delete(TagRow).where(col(TagRow.video_id) == video.id))
        tags = tags_of(change.metadata).items()
        session.add_all(TagRow(video_id=video.id, name=name, value=value) for name, values in tags for value in values)
    video.date, video.newcomer = change.date or video.date, False
    note_change(session, video.library_id, VideoRow.id == video.id)


def flag_missing(session: Session, library_id: str, video_ids: Collection[str]) -> None:
    session.exec(update(VideoRow).where(col(VideoRow.id).in_(video_ids)).values(missing=True))
    note_change(session, library_id, col(VideoRow.id).in_(video_ids) & LIVE)


def _upload_of(video: VideoRow) -> str:
    if not video.upload_id:
        raise ConflictError(
            "This video is indexed where it lies, and so are its subtitles. Add or remove a file beside it, "
            "as film.srt is for film.mp4, and index or scan it again."
        )
    return video.upload_id


def _by_origin(session: Session, library_id: str, origins: Iterable[str], revive: bool) -> dict[str | None, VideoRow]:
    query = select(VideoRow).where(VideoRow.library_id == library_id, col(VideoRow.origin).in_(list(origins)))
    videos = session.exec(query).all()
    for video in videos:
        if revive and video.deleted_at and not video.purge_at:  # nothing is left to restore, so it makes way
            video.origin = video.sha256 = None
    session.flush()
    return {video.origin: video for video in videos if video.origin}


def _queue(session: Session, videos: list[VideoRow], priority: int) -> None:
    for video in videos:
        video.inspected = video.missing = False
        video.error = video.announced = video.deleted_at = video.purge_at = None
    session.add_all(videos)
    # A worker that is reading the old bytes loses its job, and so can't record them.
    session.exec(delete(JobRow).where(col(JobRow.video_id).in_([video.id for video in videos])))
    session.add_all(inspection(video, priority) for video in videos)
