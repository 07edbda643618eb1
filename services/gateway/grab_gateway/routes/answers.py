"""Questions about a moment."""

from fastapi import APIRouter

from grab_gateway.access.rules import VIEWER, CallerScope, Who
from grab_gateway.backend import TheBackend
from grab_shared.answer_contract import Answer, AnswerRequest
from grab_shared.web.problems import problems

router = APIRouter(prefix="/v1", tags=["Search"], responses=problems(400, 404, 409, 413))


@router.post("/answer", openapi_extra=VIEWER)
def answer_question(request: AnswerRequest, backend: TheBackend, scope: CallerScope, who: Who) -> Answer:
    """Finds the moment that is described, and then the evidence in its video for the answer to a question.

    If the operator has configured a model, it is sent that evidence, and proposes an answer.
    """
    return backend.answerer.answer(request, scope, who)
