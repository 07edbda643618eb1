"""The webhooks that admins have asked for. `grab_shared.changes` queues their events."""

import secrets
from base64 import b64encode

from sqlmodel import Session, col, select, update

from grab_gateway.webhooks.destinations import Networks, resolve
from grab_shared.access_contract import Action
from grab_shared.audit import record
from grab_shared.catalog import page_of
from grab_shared.contract import Page
from grab_shared.database import Database
from grab_shared.errors import NotFoundError
from grab_shared.exchange_contract import Delivery, NewWebhook, Webhook, WebhookRequest
from grab_shared.principal import Principal
from grab_shared.tables import DeliveryRow, WebhookRow, now
from grab_shared.vocabulary import Role


class Webhooks:
    def __init__(self, database: Database, allowed: Networks) -> None:
        self.database, self.allowed = database, allowed

    def create(self, request: WebhookRequest, who: Principal) -> NewWebhook:
        who.check(Role.ADMIN, *request.library_ids)
        resolve(request.url.host or "", self.allowed)
        secret = f"whsec_{b64encode(secrets.token_bytes(32)).decode()}"
        with self.database.write() as session:
            session.add(
                row := WebhookRow(url=str(request.url), secret=secret, library_ids=sorted({*request.library_ids}))
            )
            record(session, who, Action.WEBHOOK_ADDED, row.id, row.library_ids)
        return NewWebhook(**row.model_dump())

    def of(self, who: Principal) -> list[Webhook]:
        with self.database.read() as session:
            rows = session.exec(select(WebhookRow).order_by(WebhookRow.id))
            return [Webhook(**row.model_dump()) for row in rows if who.administers(row.library_ids)]

    def delete(self, webhook_id: str, who: Principal) -> None:
        with self.database.write() as session:
            session.delete(row := _find(session, webhook_id, who))
            record(session, who, Action.WEBHOOK_REMOVED, row.id, row.library_ids)

    def deliveries(self, webhook_id: str, who: Principal, limit: int, cursor: str | None) -> Page[Delivery]:
        with self.database.read() as session:
            its = (DeliveryRow.webhook_id == _find(session, webhook_id, who).id, DeliveryRow.id > (cursor or ""))
            rows = session.exec(select(DeliveryRow).where(*its).order_by(DeliveryRow.id).limit(limit + 1))
            return page_of([Delivery(**row.model_dump()) for row in rows], limit, lambda delivery: delivery.id)

    def retry(self, webhook_id: str, who: Principal) -> None:
        with self.database.write() as session:
            its = col(DeliveryRow.webhook_id) == _find(session, webhook_id, who).id
            session.exec(update(DeliveryRow).where(its).values(attempts=0, due_at=now()))


def _find(session: Session, webhook_id: str, who: Principal) -> WebhookRow:
    row = session.get(WebhookRow, webhook_id)
    if row is None or not who.administers(row.library_ids):
        raise NotFoundError(f"There is no webhook {webhook_id}. GET /v1/webhooks lists them.")
    return row
