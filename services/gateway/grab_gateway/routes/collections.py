"""Keeping moments."""

from fastapi import APIRouter

from grab_gateway.backend import CallerScope, Cursor, Limit, TheBackend
from grab_shared.contract import Id, Page
from grab_shared.edit_contract import Collection, CollectionRequest, MomentChange, NotedMark, SavedMoment
from grab_shared.web.problems import problems

router = APIRouter(prefix="/v1/collections", tags=["Collections"], responses=problems(400, 404, 413))


@router.post("", status_code=201)
def create_collection(request: CollectionRequest, backend: TheBackend, scope: CallerScope) -> Collection:
    """An empty one."""
    return backend.collections.create(request.name, scope)


@router.get("")
def list_collections(
    backend: TheBackend, scope: CallerScope, limit: Limit = 100, cursor: Cursor = None
) -> Page[Collection]:
    """Oldest first."""
    return backend.collections.page(scope, limit, cursor)


@router.get("/{collection_id}")
def get_collection(collection_id: Id, backend: TheBackend, scope: CallerScope) -> Collection:
    """Its name and size."""
    return backend.collections.get(collection_id, scope)


@router.patch("/{collection_id}")
def rename_collection(
    collection_id: Id, request: CollectionRequest, backend: TheBackend, scope: CallerScope
) -> Collection:
    """Names need not be unique."""
    return backend.collections.rename(collection_id, request.name, scope)


@router.delete("/{collection_id}", status_code=204)
def delete_collection(collection_id: Id, backend: TheBackend) -> None:
    """With its moments and their notes. No video is touched."""
    backend.collections.delete(collection_id)


@router.get("/{collection_id}/moments")
def list_saved_moments(collection_id: Id, backend: TheBackend, scope: CallerScope) -> Page[SavedMoment]:
    """All of them, in the collection's order."""
    return Page(items=backend.collections.moments(collection_id, scope))


@router.post("/{collection_id}/moments", status_code=201, responses=problems(409))
def save_moment(collection_id: Id, moment: NotedMark, backend: TheBackend, scope: CallerScope) -> SavedMoment:
    """Adds it at the end. It survives indexing again, and is flagged if the file's bytes are replaced."""
    return backend.collections.add(collection_id, moment, scope)


@router.patch("/{collection_id}/moments/{moment_id}", responses=problems(409))
def change_saved_moment(
    collection_id: Id, moment_id: Id, change: MomentChange, backend: TheBackend, scope: CallerScope
) -> SavedMoment:
    """Trims, annotates or moves it."""
    return backend.collections.change(collection_id, moment_id, change, scope)


@router.delete("/{collection_id}/moments/{moment_id}", status_code=204)
def remove_saved_moment(collection_id: Id, moment_id: Id, backend: TheBackend, scope: CallerScope) -> None:
    """With its notes."""
    backend.collections.remove(collection_id, moment_id, scope)
