"""Libraries, keys, signed URLs and the audit log."""

from datetime import timedelta
from functools import cache
from typing import Annotated

from fastapi import APIRouter, Query
from sqlmodel import col, select

from grab_gateway.access.rules import ADMIN, OPERATOR, VIEWER, CallerScope, Who
from grab_gateway.backend import Cursor, Limit, TheBackend
from grab_shared.access_contract import (
    Action,
    AuditEntry,
    Key,
    KeyRequest,
    Library,
    LibraryChange,
    LibraryRequest,
    Me,
    NewKey,
    SignedUrl,
    SignRequest,
)
from grab_shared.catalog import page_of
from grab_shared.contract import Id, Instant, Page, Writing
from grab_shared.tables import AuditRow, now
from grab_shared.web.problems import problems

router = APIRouter(prefix="/v1", tags=["Access"], responses=problems(400, 404, 409, 413))


@router.get("/me", openapi_extra=VIEWER)
def get_me(backend: TheBackend, who: Who) -> Me:
    """Who you are taken for, and your role in each library."""
    return Me(id=who.id, name=who.name, runs_installation=who.runs_installation, libraries=backend.libraries.of(who))


@router.post("/libraries", status_code=201, openapi_extra=OPERATOR)
def create_library(request: LibraryRequest, backend: TheBackend, who: Who) -> Library:
    """No key reaches it until one is made for it."""
    return backend.libraries.create(request, who)


@router.get("/libraries", openapi_extra=VIEWER)
def list_libraries(backend: TheBackend, who: Who) -> Page[Library]:
    """All that you can see, by name."""
    return Page(items=backend.libraries.of(who))


@router.patch("/libraries/{library_id}", openapi_extra=ADMIN)
def rename_library(library_id: Id, change: LibraryChange, backend: TheBackend, who: Who) -> Library:
    """Its id stays."""
    return backend.libraries.rename(library_id, change.name, who)


@router.delete("/libraries/{library_id}", status_code=204, openapi_extra=OPERATOR)
def delete_library(library_id: Id, backend: TheBackend, who: Who) -> None:
    """It must have no sources, and no videos that could be restored. Its id is never used again."""
    backend.libraries.delete(library_id, who)


@router.post("/keys", status_code=201, openapi_extra=ADMIN)
def create_key(request: KeyRequest, backend: TheBackend, who: Who) -> NewKey:
    """For libraries of which you are an admin."""
    return backend.keys.create(request, who)


@router.get("/keys", openapi_extra=ADMIN)
def list_keys(backend: TheBackend, who: Who, limit: Limit = 100, cursor: Cursor = None) -> Page[Key]:
    """Those that reach only libraries of which you are an admin, oldest first."""
    return backend.keys.page(who, limit, cursor)


@router.delete("/keys/{key_id}", status_code=204, openapi_extra=ADMIN)
def revoke_key(key_id: Id, backend: TheBackend, who: Who) -> None:
    """It stops working at once, with its sessions and the URLs that it signed."""
    backend.keys.revoke(key_id, who)


@router.post("/signed-urls", openapi_extra=VIEWER)
def sign_urls(request: SignRequest, backend: TheBackend, who: Who, scope: CallerScope) -> Page[SignedUrl]:
    """A URL for each item, in order, that another site can put in an `img` or a `video`."""
    library_of = cache(lambda video_id: backend.catalog.indexed(video_id, scope).video.library_id)
    expires_at = (now() + timedelta(seconds=request.expires_in + 1)).replace(microsecond=0)
    return Page(items=[backend.signer.sign(item, library_of(item.video_id), who, expires_at) for item in request.items])


@router.get("/audit", openapi_extra=ADMIN)
def list_audit_entries(
    backend: TheBackend,
    who: Who,
    scope: CallerScope,
    limit: Limit = 100,
    cursor: Cursor = None,
    action: Action | None = None,
    principal_id: Writing | None = None,
    since: Annotated[Instant | None, Query()] = None,
) -> Page[AuditEntry]:
    """Newest first, for the libraries of which you are an admin. Sign-ins are the installation's admin's to see."""
    conditions = [
        (not who.runs_installation, col(AuditRow.library_id).in_(scope.library_ids)),
        (cursor, col(AuditRow.id) < (cursor or "")),
        (action, col(AuditRow.action) == action),
        (principal_id, col(AuditRow.principal_id) == principal_id),
        (since, col(AuditRow.at) >= (since or now())),
    ]
    query = select(AuditRow).where(*(condition for applies, condition in conditions if applies))
    with backend.database.read() as session:
        rows = session.exec(query.order_by(col(AuditRow.id).desc()).limit(limit + 1))
        return page_of([AuditEntry(**row.model_dump()) for row in rows], limit, lambda entry: entry.id)
