"""Named lists of moments that people have kept, with their notes.

Whoever can open a collection sees only those of its moments that are in their own libraries.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from sqlalchemy import ColumnElement, true
from sqlmodel import Session, col, func, select

from grab_shared.access_contract import Action
from grab_shared.audit import record
from grab_shared.catalog import Catalog, page_of
from grab_shared.contract import Page, thumbnail_path
from grab_shared.edit_contract import (
    MAX_MOMENTS,
    Collection,
    CollectionChange,
    MomentChange,
    MomentState,
    NotedMark,
    SavedMoment,
)
from grab_shared.errors import ConflictError, ForbiddenError, NotFoundError
from grab_shared.originals import is_gone, is_unchanged
from grab_shared.principal import Principal
from grab_shared.tables import CollectionRow, SavedMomentRow, VideoRow, now
from grab_shared.timebase import Timebase
from grab_shared.vocabulary import Role, Span


class Collections:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog, self.database = catalog, catalog.database

    def create(self, name: str, who: Principal) -> Collection:
        if not who.roles:
            raise ForbiddenError("You can see no library, so there is nothing to collect. Ask an admin.")
        with self.database.write() as session:
            session.add(row := CollectionRow(name=name, owner=who.id))
            return _describe(session, [row], who)[0]

    def page(self, who: Principal, limit: int, cursor: str | None) -> Page[Collection]:
        """Oldest first."""
        query = select(CollectionRow).where(_open_to(who), CollectionRow.id > (cursor or ""))
        with self.database.read() as session:
            rows = session.exec(query.order_by(CollectionRow.id).limit(limit + 1)).all()
            return page_of(_describe(session, rows, who), limit, lambda collection: collection.id)

    def get(self, collection_id: str, who: Principal) -> Collection:
        with self.database.read() as session:
            return _describe(session, [_find(session, collection_id, who)], who)[0]

    def change(self, collection_id: str, change: CollectionChange, who: Principal) -> Collection:
        with self.database.write() as session:
            row = _owned(session, collection_id, who)
            if "shared_with" in change.model_fields_set:
                who.check(Role.VIEWER, *filter(None, [change.shared_with]))
                row.shared_with = change.shared_with
            row.name, row.updated_at = change.name or row.name, now()
            return _describe(session, [row], who)[0]

    def delete(self, collection_id: str, who: Principal) -> None:
        with self.database.write() as session:
            session.delete(row := _owned(session, collection_id, who))
            record(session, who, Action.COLLECTION_DELETED, row.id, [row.shared_with] if row.shared_with else [])

    def moments(self, collection_id: str, who: Principal) -> list[SavedMoment]:
        with self.database.read() as session:
            rows = _rows(session, _find(session, collection_id, who).id, who)
        return self._describe_moments(rows)

    def add(self, collection_id: str, mark: NotedMark, who: Principal) -> SavedMoment:
        place = self._place(mark.video_id, mark.span, who)
        with self.database.write() as session:
            if len(_rows(session, _edited(session, collection_id, who).id, who)) >= MAX_MOMENTS:
                raise ConflictError(f"A collection holds {MAX_MOMENTS:,} moments. Start another.")
            last = select(func.max(SavedMomentRow.position)).where(SavedMomentRow.collection_id == collection_id)
            position = (session.exec(last).one() or 0) + 1
            session.add(
                row := SavedMomentRow(collection_id=collection_id, position=position, **mark.model_dump() | place)
            )
        return self._describe_moments([row])[0]

    def change_moment(self, collection_id: str, moment_id: str, change: MomentChange, who: Principal) -> SavedMoment:
        changes = change.model_dump(exclude_none=True, exclude={"position"})
        if change.start is not None and change.end is not None:
            with self.database.read() as session:
                video_id = _find_moment(session, _find(session, collection_id, who), moment_id, who).video_id
            changes |= self._place(video_id, Span(change.start, change.end), who)
        with self.database.write() as session:
            row = _find_moment(session, _edited(session, collection_id, who), moment_id, who).sqlmodel_update(changes)
            if change.position is not None:  # those that this caller can't see keep their places
                rows = _rows(session, collection_id, who)
                order = [other for other in rows if other is not row]
                order.insert(change.position, row)
                for each, position in zip(order, [other.position for other in rows], strict=True):
                    each.position = position
        return self._describe_moments([row])[0]

    def remove(self, collection_id: str, moment_id: str, who: Principal) -> None:
        with self.database.write() as session:
            session.delete(_find_moment(session, _edited(session, collection_id, who), moment_id, who))

    def _place(self, video_id: str, span: Span, who: Principal) -> dict[str, Any]:
        """All that says which pictures are meant."""
        indexed = self.catalog.indexed(video_id, who.scope(Role.VIEWER))
        return indexed.within(span)._asdict() | {
            "library_id": indexed.video.library_id,
            "sha256": indexed.sha256,
            "rate": str(Timebase.of(indexed.media).rate),
            "timecode": indexed.media.timecode,
        }

    def _describe_moments(self, rows: Sequence[SavedMomentRow]) -> list[SavedMoment]:
        with self.database.read() as session:
            found = session.exec(select(VideoRow).where(col(VideoRow.id).in_({row.video_id for row in rows}))).all()
        videos = {video.id: (video, _file_state(video)) for video in found}
        return [_saved_moment(row, *videos[row.video_id]) for row in rows]


def _file_state(video: VideoRow) -> MomentState:
    if video.deleted_at or not video.inspected:
        return MomentState.DELETED if video.deleted_at else MomentState.UNCHECKED
    return MomentState.OK if is_unchanged(video) else MomentState.MISSING if is_gone(video) else MomentState.UNCHECKED


def _saved_moment(row: SavedMomentRow, video: VideoRow, state: MomentState) -> SavedMoment:
    if state.same_pictures and video.sha256 not in (row.sha256, None):  # a worker of 0.1.0 records none
        state = MomentState.REPLACED
    base = Timebase.starting_at(Fraction(row.rate), row.timecode or "")
    frames = base.frames(Span(row.start, row.end))
    middle = round((row.start + row.end) / 2, 6)
    return SavedMoment(
        **row.model_dump(),
        video_name=video.name,
        external_id=video.external_id,
        metadata=video.details,
        start_timecode=base.timecode(frames.start),
        end_timecode=base.timecode(frames.stop),
        state=state,
        thumbnail_url=thumbnail_path(row.video_id, middle) if state.same_pictures else None,
    )


def _describe(session: Session, rows: Sequence[CollectionRow], who: Principal) -> list[Collection]:
    query = (
        select(SavedMomentRow.collection_id, func.count(), func.sum(SavedMomentRow.end - SavedMomentRow.start))
        .where(col(SavedMomentRow.collection_id).in_([row.id for row in rows]))
        .where(col(SavedMomentRow.library_id).in_(who.roles))
        .group_by(SavedMomentRow.collection_id)
    )
    totals = {collection: {"moments": count, "seconds": seconds} for collection, count, seconds in session.exec(query)}
    return [
        Collection(
            **row.model_dump(),
            **totals.get(row.id, {"moments": 0, "seconds": 0}),
            mine=row.owner == who.id,
            editable=_may_edit(row, who),
        )
        for row in rows
    ]


def _rows(session: Session, collection_id: str, who: Principal) -> Sequence[SavedMomentRow]:
    its = (SavedMomentRow.collection_id == collection_id, col(SavedMomentRow.library_id).in_(who.roles))
    return session.exec(select(SavedMomentRow).where(*its).order_by(col(SavedMomentRow.position))).all()


def _open_to(who: Principal) -> ColumnElement[bool]:
    # The installation's admin can reach them all, or one whose key has been revoked would be lost.
    return (
        true()
        if who.runs_installation
        else (col(CollectionRow.owner) == who.id) | col(CollectionRow.shared_with).in_(who.roles)
    )


def _may_edit(row: CollectionRow, who: Principal) -> bool:
    return who.runs_installation or row.owner == who.id or row.shared_with in who.scope(Role.EDITOR).library_ids


def _find(session: Session, collection_id: str, who: Principal) -> CollectionRow:
    if row := session.exec(select(CollectionRow).where(CollectionRow.id == collection_id, _open_to(who))).first():
        return row
    raise NotFoundError(f"There is no collection {collection_id}. GET /v1/collections lists them.")


def _edited(session: Session, collection_id: str, who: Principal) -> CollectionRow:
    if not _may_edit(row := _find(session, collection_id, who), who):
        raise ForbiddenError("Only its maker and its library's editors can change this collection.")
    row.updated_at = now()
    return row


def _owned(session: Session, collection_id: str, who: Principal) -> CollectionRow:
    row = _find(session, collection_id, who)
    if row.owner != who.id and not who.runs_installation:
        raise ForbiddenError("Only its maker can rename, share or delete a collection.")
    return row


def _find_moment(session: Session, collection: CollectionRow, moment_id: str, who: Principal) -> SavedMomentRow:
    row = session.get(SavedMomentRow, moment_id)
    if row is None or row.collection_id != collection.id or row.library_id not in who.roles:
        raise NotFoundError(f"There is no moment {moment_id} in this collection.")
    return row
