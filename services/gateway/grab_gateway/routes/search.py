"""Finding moments."""

from typing import Annotated

from fastapi import APIRouter, File, Form, UploadFile
from pydantic import ValidationError

from grab_gateway.access.rules import VIEWER, CallerScope
from grab_gateway.backend import TheBackend
from grab_shared.contract import explain_faults
from grab_shared.errors import InvalidRequestError
from grab_shared.search_contract import (
    KeyframeHit,
    KeyframeRequest,
    LocalizeRequest,
    Moment,
    Moments,
    Relevance,
    RelevanceRequest,
    Results,
    SearchRequest,
)
from grab_shared.web.problems import problems

router = APIRouter(prefix="/v1", tags=["Search"], responses=problems(400, 404, 409, 413))


@router.post("/search", openapi_extra=VIEWER)
def search_moments(request: SearchRequest, backend: TheBackend, scope: CallerScope) -> Moments:
    """The moments that best match a description, best first. No two overlap.

    Videos with the same bytes count as one, under the name that was added first.
    """
    return backend.search.moments(request, scope)


@router.post("/search/picture", openapi_extra=VIEWER)
def search_by_picture(
    backend: TheBackend,
    scope: CallerScope,
    file: Annotated[
        UploadFile,
        File(
            description="JPEG, PNG, WebP, AVIF, GIF, TIFF or BMP, up to 50 MB.", json_schema_extra={"format": "binary"}
        ),
    ],
    options: Annotated[str, Form(description="Any fields of `POST /v1/search`, as JSON.")] = "{}",
) -> Moments:
    """The moments that look most like a picture. The picture is not kept."""
    try:
        request = SearchRequest.model_validate_json(options)
    except ValidationError as error:
        raise InvalidRequestError(f"In options: {explain_faults(error.errors())}") from None
    return backend.search.moments(request, scope, backend.darkroom.example(file.file.read()))


@router.post("/search/keyframes", openapi_extra=VIEWER)
def search_keyframes(request: KeyframeRequest, backend: TheBackend, scope: CallerScope) -> Results[KeyframeHit]:
    """The single pictures that best match, best first. Pass one's `time` to `/v1/localize` as the pivot."""
    return backend.search.keyframes(request, scope)


@router.post("/localize", openapi_extra=VIEWER)
def localize_moment(request: LocalizeRequest, backend: TheBackend, scope: CallerScope) -> Moment:
    """The start and end of the moment around a time that you have chosen."""
    return backend.search.localize(request, scope)


@router.post("/relevance", openapi_extra=VIEWER)
def get_relevance(request: RelevanceRequest, backend: TheBackend, scope: CallerScope) -> Relevance:
    """How well a video's pictures match a description, through time."""
    return backend.search.relevance(request, scope)
