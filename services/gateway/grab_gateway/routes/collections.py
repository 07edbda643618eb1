"""Keeping moments."""

from fastapi import APIRouter

from grab_gateway.access.rules import VIEWER, Who
from grab_gateway.backend import Cursor, Limit, TheBackend
from grab_shared.contract import Id, Page
from grab_shared.edit_contract import (
    Collection,
    CollectionChange,
    CollectionRequest,
    MomentChange,
    NotedMark,
    SavedMoment,
)
from grab_shared.web.problems import problems

router = APIRouter(prefix="/v1/collections", tags=["Collections"], responses=problems(400, 404, 413))


@router.post("", status_code=201, openapi_extra=VIEWER)
def create_collection(request: CollectionRequest, backend: TheBackend, who: Who) -> Collection:
    """An empty one, which is private until you share it."""
    return backend.collections.create(request.name, who)


@router.get("", openapi_extra=VIEWER)
def list_collections(backend: TheBackend, who: Who, limit: Limit = 100, cursor: Cursor = None) -> Page[Collection]:
    """Yours, and those shared with your libraries, oldest first."""
    return backend.collections.page(who, limit, cursor)


@router.get("/{collection_id}", openapi_extra=VIEWER)
def get_collection(collection_id: Id, backend: TheBackend, who: Who) -> Collection:
    """Its name and size."""
    return backend.collections.get(collection_id, who)


@router.patch("/{collection_id}", openapi_extra=VIEWER)
def change_collection(collection_id: Id, change: CollectionChange, backend: TheBackend, who: Who) -> Collection:
    """Its maker renames or shares it."""
    return backend.collections.change(collection_id, change, who)


@router.delete("/{collection_id}", status_code=204, openapi_extra=VIEWER)
def delete_collection(collection_id: Id, backend: TheBackend, who: Who) -> None:
    """With its moments and their notes. No video is touched."""
    backend.collections.delete(collection_id, who)


@router.get("/{collection_id}/moments", openapi_extra=VIEWER)
def list_saved_moments(collection_id: Id, backend: TheBackend, who: Who) -> Page[SavedMoment]:
    """All of them, in the collection's order."""
    return Page(items=backend.collections.moments(collection_id, who))


@router.post("/{collection_id}/moments", status_code=201, responses=problems(409), openapi_extra=VIEWER)
def save_moment(collection_id: Id, moment: NotedMark, backend: TheBackend, who: Who) -> SavedMoment:
    """Adds it at the end. It survives indexing again, and is flagged if the file's bytes are replaced."""
    return backend.collections.add(collection_id, moment, who)


@router.patch("/{collection_id}/moments/{moment_id}", responses=problems(409), openapi_extra=VIEWER)
def change_saved_moment(
    collection_id: Id, moment_id: Id, change: MomentChange, backend: TheBackend, who: Who
) -> SavedMoment:
    """Trims, annotates or moves it."""
    return backend.collections.change_moment(collection_id, moment_id, change, who)


@router.delete("/{collection_id}/moments/{moment_id}", status_code=204, openapi_extra=VIEWER)
def remove_saved_moment(collection_id: Id, moment_id: Id, backend: TheBackend, who: Who) -> None:
    """With its notes."""
    backend.collections.remove(collection_id, moment_id, who)
