"""Hearing when a video is ready or has failed."""

from fastapi import APIRouter, Response

from grab_gateway.access.rules import ADMIN, Who
from grab_gateway.backend import Cursor, Limit, TheBackend
from grab_shared.contract import Id, Page
from grab_shared.exchange_contract import Delivery, Event, NewWebhook, Webhook, WebhookRequest
from grab_shared.web.problems import problems

router = APIRouter(prefix="/v1/webhooks", tags=["Webhooks"], responses=problems(400, 404, 413))
events = APIRouter(tags=["Webhooks"])


@events.post("video", response_class=Response, responses={"default": {"description": "It is sent again later."}})
def video_event(event: Event) -> None:
    """Signed as Standard Webhooks describes. Answer with any 2xx within ten seconds, or it is sent again."""


@router.post("", status_code=201, openapi_extra=ADMIN)
def add_webhook(request: WebhookRequest, backend: TheBackend, who: Who) -> NewWebhook:
    """For libraries of which you are an admin."""
    return backend.webhooks.create(request, who)


@router.get("", openapi_extra=ADMIN)
def list_webhooks(backend: TheBackend, who: Who) -> Page[Webhook]:
    """All of them, oldest first."""
    return Page(items=backend.webhooks.of(who))


@router.get("/{webhook_id}/deliveries", openapi_extra=ADMIN)
def list_deliveries(
    webhook_id: Id, backend: TheBackend, who: Who, limit: Limit = 100, cursor: Cursor = None
) -> Page[Delivery]:
    """The events that it has not accepted yet, and why."""
    return backend.webhooks.deliveries(webhook_id, who, limit, cursor)


@router.post("/{webhook_id}/retry", status_code=204, openapi_extra=ADMIN)
def retry_deliveries(webhook_id: Id, backend: TheBackend, who: Who) -> None:
    """Sends them all again now, those that GRAB had given up on too."""
    backend.webhooks.retry(webhook_id, who)


@router.delete("/{webhook_id}", status_code=204, openapi_extra=ADMIN)
def remove_webhook(webhook_id: Id, backend: TheBackend, who: Who) -> None:
    """With the events that it has not accepted."""
    backend.webhooks.delete(webhook_id, who)
