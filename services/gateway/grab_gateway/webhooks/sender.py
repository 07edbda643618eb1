"""Sends queued events, each at least once, signed as Standard Webhooks describes."""

import asyncio
import ssl
from contextlib import suppress
from datetime import timedelta

import httpx
from sqlmodel import col, func, select, update
from standardwebhooks import Webhook

from grab_gateway.webhooks.destinations import Networks, resolve
from grab_shared.database import Database
from grab_shared.tables import DeliveryRow, WebhookRow, now

WAITS = (5, 30, 300, 1800, 2 * 3600, 5 * 3600, 10 * 3600, 24 * 3600)  # seconds, before each further attempt
DEADLINE_SECONDS = 10
LEASE = timedelta(seconds=3 * DEADLINE_SECONDS)  # after which an attempt that a crash cut short is made again
EACH_AT_ONCE, AT_ONCE = 8, 64
IDLE_SECONDS = 1


class Sender:
    def __init__(self, database: Database, allowed: Networks) -> None:
        self.database, self.allowed = database, allowed

    def send_due(self) -> float:
        """A background task."""
        if not (taken := self._take()):
            return IDLE_SECONDS
        errors = asyncio.run(self._send_all(taken))
        with self.database.write() as session:
            for (delivery, _), error in zip(taken, errors, strict=True):
                if (row := session.get(DeliveryRow, delivery.id)) and not error:
                    session.delete(row)
                elif row:
                    # Its backlog waits too, or a receiver that hangs would slow every round.
                    backlog = (col(DeliveryRow.webhook_id) == row.webhook_id, col(DeliveryRow.due_at) <= now())
                    session.exec(update(DeliveryRow).where(*backlog).values(due_at=now() + LEASE))
                    row.attempts, row.error = row.attempts + 1, error
                    row.due_at = (
                        now() + timedelta(seconds=WAITS[row.attempts - 1]) if row.attempts <= len(WAITS) else None
                    )
        return 0

    def _take(self) -> list[tuple[DeliveryRow, WebhookRow]]:
        """A few for each webhook, so that one's backlog doesn't hold up the others."""
        place = func.row_number().over(partition_by=DeliveryRow.webhook_id, order_by=col(DeliveryRow.due_at))
        due = select(DeliveryRow.id, place.label("place")).where(col(DeliveryRow.due_at) <= now()).subquery()
        first = select(due.c.id).where(due.c.place <= EACH_AT_ONCE).order_by(due.c.place).limit(AT_ONCE)
        with self.database.read() as session:
            if not session.exec(first).first():
                return []
        with self.database.write() as session:
            taken = list(
                session.exec(select(DeliveryRow, WebhookRow).join(WebhookRow).where(col(DeliveryRow.id).in_(first)))
            )
            for delivery, _ in taken:
                delivery.due_at = now() + LEASE
        return taken

    async def _send_all(self, taken: list[tuple[DeliveryRow, WebhookRow]]) -> list[str | None]:
        # No proxy and no redirect, either of which would lead past the check of the address. Nor a connection used
        # twice, since two hosts can share an address and each must show its own certificate.
        limits = httpx.Limits(max_keepalive_connections=0)
        async with httpx.AsyncClient(
            trust_env=False, verify=ssl.create_default_context(), timeout=None, limits=limits
        ) as http:
            return await asyncio.gather(*(self._attempt(http, *each) for each in taken))

    async def _attempt(self, http: httpx.AsyncClient, delivery: DeliveryRow, webhook: WebhookRow) -> str | None:
        """Why it failed, if it did."""
        try:
            async with asyncio.timeout(DEADLINE_SECONDS):
                url = httpx.URL(webhook.url)
                *others, last = await asyncio.to_thread(resolve, url.raw_host.decode(), self.allowed)
                for address in others:
                    with suppress(httpx.ConnectError):
                        return await _post(http, url, address, delivery, webhook.secret)
                return await _post(http, url, last, delivery, webhook.secret)
        except TimeoutError:
            return f"No answer within {DEADLINE_SECONDS} s."
        except Exception as error:  # whatever one receiver does, the others' results are recorded
            return str(error) or type(error).__name__


async def _post(
    http: httpx.AsyncClient, url: httpx.URL, address: str, delivery: DeliveryRow, secret: str
) -> str | None:
    at = now()
    headers = {
        "Host": url.netloc.decode(),
        "Content-Type": "application/json",
        "webhook-id": delivery.id,
        "webhook-timestamp": str(int(at.timestamp())),
        "webhook-signature": Webhook(secret).sign(delivery.id, at, delivery.body),
    }
    named = {"sni_hostname": url.raw_host.decode()}
    async with http.stream(
        "POST", url.copy_with(host=address), content=delivery.body, headers=headers, extensions=named
    ) as reply:
        return None if reply.is_success else f"It answered {reply.status_code}."
