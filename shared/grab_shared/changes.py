"""Makes a change to videos known: to the search index, the listing of changes, and webhooks."""

from datetime import timedelta

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, func, select, update

from grab_shared.exchange_contract import Event
from grab_shared.status import describe
from grab_shared.tables import DeliveryRow, LibraryRow, VideoRow, WebhookRow, now
from grab_shared.vocabulary import UNFINISHED, Status


def note_change(session: Session, library_id: str, which: ColumnElement[bool] | bool) -> None:
    """In the transaction that makes it, so that no crash can lose the news."""
    # Writers take turns, so this rises even if their clocks differ, and a reader who has seen one time misses nothing.
    latest = session.exec(select(func.max(VideoRow.changed_at))).one() or now()
    videos, first = session.exec(select(VideoRow).where(which).order_by(VideoRow.id)).all(), max(now(), latest)
    for number, video in enumerate(videos, 1):
        video.changed_at = first + timedelta(microseconds=number)
    session.exec(update(LibraryRow).where(col(LibraryRow.id) == library_id).values(revision=LibraryRow.revision + 1))
    if untold := [each for each in videos if each.inspected and not each.deleted_at and each.announced != Status.READY]:
        _announce(session, library_id, untold)


def _announce(session: Session, library_id: str, rows: list[VideoRow]) -> None:
    webhooks = [each for each in session.exec(select(WebhookRow)) if library_id in each.library_ids]
    for row, video in zip(rows, describe(session, rows), strict=True):
        ending = Status.FAILED if video.status == Status.FAILED else Status.READY
        if video.status not in UNFINISHED and row.announced != ending:
            row.announced = ending
            body = Event(type=f"video.{ending}", timestamp=now(), data=video).model_dump_json()
            session.add_all(DeliveryRow(webhook_id=each.id, video_id=row.id, body=body) for each in webhooks)
