"""Named lists of moments that people have kept, with their notes."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from sqlmodel import Session, col, func, select

from grab_shared.catalog import Catalog, page_of
from grab_shared.contract import Page, thumbnail_path
from grab_shared.edit_contract import MAX_MOMENTS, Collection, MomentChange, MomentState, NotedMark, SavedMoment
from grab_shared.errors import ConflictError, NotFoundError
from grab_shared.sources import is_gone, is_unchanged
from grab_shared.tables import CollectionRow, ContentRow, SavedMomentRow, VideoRow, now
from grab_shared.timebase import Timebase
from grab_shared.vocabulary import Scope, Span


class Collections:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog, self.database = catalog, catalog.database

    def create(self, name: str, scope: Scope) -> Collection:
        with self.database.write() as session:
            session.add(row := CollectionRow(name=name))
            return _describe(session, [row], scope)[0]

    def page(self, scope: Scope, limit: int, cursor: str | None) -> Page[Collection]:
        """Oldest first."""
        query = select(CollectionRow).where(CollectionRow.id > (cursor or "")).order_by(CollectionRow.id)
        with self.database.read() as session:
            rows = session.exec(query.limit(limit + 1)).all()
            return page_of(_describe(session, rows, scope), limit, lambda collection: collection.id)

    def get(self, collection_id: str, scope: Scope) -> Collection:
        with self.database.read() as session:
            return _describe(session, [_find(session, collection_id)], scope)[0]

    def rename(self, collection_id: str, name: str, scope: Scope) -> Collection:
        with self.database.write() as session:
            row = _touch(session, collection_id)
            row.name = name
            return _describe(session, [row], scope)[0]

    def delete(self, collection_id: str) -> None:
        with self.database.write() as session:
            session.delete(_find(session, collection_id))

    def moments(self, collection_id: str, scope: Scope) -> list[SavedMoment]:
        with self.database.read() as session:
            rows = _rows(session, _find(session, collection_id).id)
        return self._describe_moments([row for row in rows if row.library_id in scope.library_ids])

    def add(self, collection_id: str, mark: NotedMark, scope: Scope) -> SavedMoment:
        place = self._place(mark.video_id, mark.span, scope)
        with self.database.write() as session:
            rows = _rows(session, _touch(session, collection_id).id)
            if len(rows) >= MAX_MOMENTS:
                raise ConflictError(f"A collection holds {MAX_MOMENTS:,} moments. Start another.")
            position = rows[-1].position + 1 if rows else 0
            session.add(
                row := SavedMomentRow(collection_id=collection_id, position=position, **mark.model_dump() | place)
            )
        return self._describe_moments([row])[0]

    def change(self, collection_id: str, moment_id: str, change: MomentChange, scope: Scope) -> SavedMoment:
        changes = change.model_dump(exclude_none=True, exclude={"position"})
        if change.start is not None and change.end is not None:
            with self.database.read() as session:
                video_id = _find_moment(session, collection_id, moment_id, scope).video_id
            changes |= self._place(video_id, Span(change.start, change.end), scope)
        with self.database.write() as session:
            _touch(session, collection_id)
            row = _find_moment(session, collection_id, moment_id, scope).sqlmodel_update(changes)
            if change.position is not None:
                order = [other for other in _rows(session, collection_id) if other is not row]
                order.insert(change.position, row)
                for position, each in enumerate(order):
                    each.position = position
        return self._describe_moments([row])[0]

    def remove(self, collection_id: str, moment_id: str, scope: Scope) -> None:
        with self.database.write() as session:
            _touch(session, collection_id)
            session.delete(_find_moment(session, collection_id, moment_id, scope))

    def _place(self, video_id: str, span: Span, scope: Scope) -> dict[str, Any]:
        """All that says which pictures are meant, and lets the moment be shown after its video has gone."""
        indexed = self.catalog.indexed(video_id, scope)
        return indexed.within(span)._asdict() | {
            "library_id": indexed.video.library_id,
            "video_name": indexed.video.name,
            "sha256": indexed.sha256,
            "rate": str(Timebase.of(indexed.media).rate),
            "timecode": indexed.media.timecode,
        }

    def _describe_moments(self, rows: Sequence[SavedMomentRow]) -> list[SavedMoment]:
        query = select(VideoRow, ContentRow.sha256).outerjoin(ContentRow)
        with self.database.read() as session:
            found = session.exec(query.where(col(VideoRow.id).in_({row.video_id for row in rows}))).all()
        videos = {video.id: (video, sha256, _file_state(video)) for video, sha256 in found}
        moments = []
        for row in rows:
            video, sha256, state = videos.get(row.video_id, (None, row.sha256, MomentState.DELETED))
            if state != MomentState.UNCHECKED and sha256 != row.sha256:
                state = MomentState.REPLACED
            moments.append(_saved_moment(row, video.name if video else row.video_name, state))
        return moments


def _file_state(video: VideoRow) -> MomentState:
    if not video.inspected:
        return MomentState.UNCHECKED
    return MomentState.OK if is_unchanged(video) else MomentState.MISSING if is_gone(video) else MomentState.UNCHECKED


def _saved_moment(row: SavedMomentRow, video_name: str, state: MomentState) -> SavedMoment:
    base = Timebase.starting_at(Fraction(row.rate), row.timecode or "")
    frames = base.frames(Span(row.start, row.end))
    middle = round((row.start + row.end) / 2, 6)
    return SavedMoment(
        **row.model_dump() | {"video_name": video_name},
        start_timecode=base.timecode(frames.start),
        end_timecode=base.timecode(frames.stop),
        state=state,
        thumbnail_url=thumbnail_path(row.video_id, middle) if state.same_pictures else None,
    )


def _describe(session: Session, rows: Sequence[CollectionRow], scope: Scope) -> list[Collection]:
    query = (
        select(SavedMomentRow.collection_id, func.count(), func.sum(SavedMomentRow.end - SavedMomentRow.start))
        .where(col(SavedMomentRow.collection_id).in_([row.id for row in rows]))
        .where(col(SavedMomentRow.library_id).in_(scope.library_ids))
        .group_by(SavedMomentRow.collection_id)
    )
    totals = {collection: {"moments": count, "seconds": seconds} for collection, count, seconds in session.exec(query)}
    return [Collection(**row.model_dump(), **totals.get(row.id, {"moments": 0, "seconds": 0})) for row in rows]


def _rows(session: Session, collection_id: str) -> Sequence[SavedMomentRow]:
    query = select(SavedMomentRow).where(SavedMomentRow.collection_id == collection_id)
    return session.exec(query.order_by(col(SavedMomentRow.position))).all()


def _find(session: Session, collection_id: str) -> CollectionRow:
    if row := session.get(CollectionRow, collection_id):
        return row
    raise NotFoundError(f"There is no collection {collection_id}. GET /v1/collections lists them.")


def _touch(session: Session, collection_id: str) -> CollectionRow:
    row = _find(session, collection_id)
    row.updated_at = now()
    return row


def _find_moment(session: Session, collection_id: str, moment_id: str, scope: Scope) -> SavedMomentRow:
    row = session.get(SavedMomentRow, moment_id)
    if row is None or row.collection_id != collection_id or row.library_id not in scope.library_ids:
        raise NotFoundError(f"There is no moment {moment_id} in this collection.")
    return row
