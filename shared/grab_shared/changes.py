"""Makes a change to videos known: to the search index, the listing of changes, and webhooks."""

from datetime import timedelta

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, func, select, update

from grab_shared.exchange_contract import Event
from grab_shared.status import describe
from grab_shared.tables import DeliveryRow, LibraryRow, VideoRow, WebhookRow, now
from grab_shared.visibility import LIVE
from grab_shared.vocabulary import UNFINISHED, Status


def note_change(session: Session, library_id: str, which: ColumnElement[bool] | bool) -> None:
    """In the transaction that makes it, so that no crash can lose the news."""
    # Writers take turns, so this rises even if their clocks differ, and a reader who has seen one time misses nothing.
    latest = session.exec(select(func.max(VideoRow.changed_at))).one() or now()
    changed = update(VideoRow).where(which).values(changed_at=max(now(), latest + timedelta(microseconds=1)))  # type: ignore[arg-type]
    session.exec(changed.execution_options(synchronize_session=False))
    session.exec(update(LibraryRow).where(col(LibraryRow.id) == library_id).values(revision=LibraryRow.revision + 1))

    untold = session.exec(select(VideoRow).where(which, LIVE, VideoRow.inspected, ~col(VideoRow.announced))).all()
    webhooks = [each for each in session.exec(select(WebhookRow)) if library_id in each.library_ids] if untold else []
    for row, video in zip(untold, describe(session, untold) if untold else [], strict=True):
        if video.status not in UNFINISHED:
            row.announced = True
            event = Event(
                type="video.failed" if video.status == Status.FAILED else "video.ready", timestamp=now(), data=video
            )
            session.add_all(
                DeliveryRow(webhook_id=each.id, video_id=row.id, body=event.model_dump_json()) for each in webhooks
            )
