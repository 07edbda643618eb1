"""The request and reply of the REST API's questions."""

from typing import Literal, Self

from pydantic import Field, model_validator

from grab_shared.contract import MAX_PAGE, VIDEO_ID, Id, Request, Rounded, Shape, VideoFilter, examples
from grab_shared.search_contract import MOMENT, Coverage, Mark, Moment, QueryText
from grab_shared.vocabulary import Layer


def frame_path(video_id: str, time: float) -> str:
    return f"/v1/videos/{video_id}/frame?time={time}"


class AnswerRequest(Request):
    """Give `query`, or `moment` and `question`."""

    model_config = examples({"query": "A man sits down on a bench. Which writer is quoted at the start of this video?"})

    query: QueryText | None = None
    """A description of a moment, with a question before or after it. A question alone is also its own description."""
    question: QueryText | None = None
    """With this, `query` is only the description."""
    moment: Mark | None = None
    """The moment, if you already have it. Nothing is searched for, so `video_ids` and `filter` are not used."""
    video_ids: list[Id] | None = Field(None, max_length=MAX_PAGE)
    """Search only these videos."""
    filter: VideoFilter | None = None
    """Search only the videos that pass."""
    propose: bool = True
    """False returns the evidence alone, and sends nothing to the operator's model."""

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if not (self.query or self.question):
            raise ValueError("give query or question")
        return self


class Evidence(Shape):
    """A frame, a sentence that is said, or the lines that are on screen together."""

    layer: Layer
    start: Rounded
    end: Rounded
    time: Rounded
    """When to look: all of its lines are on screen then."""
    text: str | None
    """Null for a frame."""
    frame_url: str
    """A JPEG of the picture at `time`, or a thumbnail if the video's file is missing. It needs your key."""


class Proposal(Shape):
    """A model's answer, for a person to check against the evidence."""

    text: str
    cites: list[int]
    """Places in `evidence`, from 0."""
    basis: Literal["cited", "matched", "shown"]
    """`cited`: the model named these. If it named none, they are those that hold its answer's words (`matched`),
    or failing that all that it was given (`shown`), which says nothing of whether they bear it out."""
    model: str


class Answer(Shape):
    model_config = examples(
        {
            "question": "Which writer is quoted at the start of this video?",
            "description": "A man sits down on a bench.",
            "moment": MOMENT,
            "coverage": {"videos": 120, "unindexed": 2, "failed": 0},
            "video_id": VIDEO_ID,
            "evidence": [
                {
                    "layer": "text",
                    "start": 0,
                    "end": 3,
                    "time": 1.5,
                    "text": "Our conscience is an unerring judge until we kill it. - Balzac",
                    "frame_url": frame_path(VIDEO_ID, 1.5),
                }
            ],
            "answer": {"text": "Balzac", "cites": [0], "basis": "cited", "model": "Qwen/Qwen2.5-VL-7B-Instruct"},
            "answer_error": None,
            "unread": [],
        }
    )

    question: str
    description: str | None = None
    """What was searched for. Null, like `moment` and `coverage`, if you gave the moment."""
    moment: Moment | None = None
    """The best match, if there is any. If it is not `confident`, the evidence may be from the wrong video."""
    coverage: Coverage | None = None
    video_id: str | None = None
    """That of the evidence. Null if no moment was found."""
    evidence: list[Evidence] = Field([])
    """Best first. It may lie outside the moment."""
    answer: Proposal | None = None
    """Null unless the operator has configured a model, and it answered."""
    answer_error: str | None = None
    """Why a model that is configured gave no answer."""
    unread: list[Layer] = Field([])
    """This video's layers that are off, unfinished or failed. Evidence in them is missing."""
