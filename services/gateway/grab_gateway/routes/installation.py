"""How far indexing has come, and which encoder is in use."""

from fastapi import APIRouter

from grab_gateway.backend import CallerScope, TheBackend
from grab_shared.contract import EncoderStatus
from grab_shared.search_contract import Coverage

router = APIRouter(prefix="/v1", tags=["Installation"])


@router.get("/coverage")
def get_coverage(backend: TheBackend, scope: CallerScope) -> Coverage:
    """How many videos there are, and how many of them can't be searched."""
    return backend.catalog.coverage(backend.catalog.serving_model(), scope, None)


@router.get("/encoder")
def get_encoder(backend: TheBackend) -> EncoderStatus:
    """The encoder that searches use, and how far a change to another has come."""
    return backend.switchover.status()
