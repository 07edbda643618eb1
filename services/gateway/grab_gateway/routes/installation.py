"""Which encoder is in use."""

from fastapi import APIRouter

from grab_gateway.access.rules import OPERATOR
from grab_gateway.backend import TheBackend
from grab_shared.contract import EncoderStatus

router = APIRouter(prefix="/v1", tags=["Installation"])


@router.get("/encoder", openapi_extra=OPERATOR)
def get_encoder(backend: TheBackend) -> EncoderStatus:
    """The encoder that searches use, and how far a change to another has come."""
    return backend.switchover.status()
