"""Folders and buckets that a library stays in step with."""

from fastapi import APIRouter

from grab_gateway.access.rules import ADMIN, EDITOR, OPERATOR, CallerScope, Who
from grab_gateway.backend import IdempotencyKey, TheBackend
from grab_shared.contract import Id, Page, Video
from grab_shared.exchange_contract import DryRun, Registration, Retried, Source, SourceChange, SourceRequest
from grab_shared.receipts import Receipt
from grab_shared.web.problems import problems

router = APIRouter(prefix="/v1/sources", tags=["Sources"], responses=problems(400, 404, 409, 413))


@router.post("", status_code=201, openapi_extra=OPERATOR)
def add_source(request: SourceRequest, backend: TheBackend, who: Who) -> Source:
    """Its videos are indexed where they lie, and never changed."""
    return backend.sources.add(request, who)


@router.post("/dry-run", openapi_extra=OPERATOR)
def try_source(request: SourceRequest, backend: TheBackend, who: Who) -> DryRun:
    """What a scan would find, whether or not it has been added. Nothing is changed."""
    return backend.sources.dry_run(request, who)


@router.get("", openapi_extra=EDITOR)
def list_sources(backend: TheBackend, scope: CallerScope) -> Page[Source]:
    """All of them, oldest first."""
    return Page(items=backend.sources.of(scope))


@router.get("/{source_id}", openapi_extra=EDITOR)
def get_source(source_id: Id, backend: TheBackend, scope: CallerScope) -> Source:
    """With how its last scan went."""
    return backend.sources.get(source_id, scope)


@router.patch("/{source_id}", openapi_extra=ADMIN)
def change_source(source_id: Id, change: SourceChange, backend: TheBackend, scope: CallerScope) -> Source:
    """Pauses or resumes it."""
    return backend.sources.change(source_id, change, scope)


@router.post("/{source_id}/scan", status_code=202, openapi_extra=EDITOR)
def scan_source(source_id: Id, backend: TheBackend, scope: CallerScope) -> Source:
    """Brings its next scan forward. `scanned_at` changes when that is over."""
    return backend.sources.scan_soon(source_id, scope)


@router.post("/{source_id}/retry", status_code=202, openapi_extra=EDITOR)
def retry_source(source_id: Id, backend: TheBackend, scope: CallerScope) -> Retried:
    """Queues all its videos that have failed."""
    return Retried(videos=backend.sources.retry(source_id, scope))


@router.post("/{source_id}/files", status_code=202, openapi_extra=EDITOR)
def register_file(
    source_id: Id,
    registration: Registration,
    backend: TheBackend,
    who: Who,
    scope: CallerScope,
    idempotency_key: IdempotencyKey = None,
) -> Video:
    """Adds one file now, without waiting for a scan. Sent again, it gives the same video. A deleted one comes back."""
    request = f"{source_id} {registration.model_dump_json()}"
    receipt = Receipt(who.id, idempotency_key, request) if idempotency_key else None
    return backend.catalog.video(backend.sources.register(source_id, registration, scope, receipt), scope)


@router.delete("/{source_id}", status_code=204, openapi_extra=OPERATOR)
def remove_source(source_id: Id, backend: TheBackend, who: Who, scope: CallerScope) -> None:
    """Stops following it. Its videos stay in the library."""
    backend.sources.remove(source_id, who, scope)
