"""The requests and replies of the REST API's searches."""

from typing import Annotated, Any, Generic, Self

from pydantic import Field, StringConstraints, computed_field, model_validator

from grab_shared.contract import (
    LABELS,
    MAX_PAGE,
    VIDEO_ID,
    Id,
    Item,
    Keyframe,
    Page,
    Request,
    Rounded,
    Seconds,
    Shape,
    VideoFilter,
    examples,
    thumbnail_path,
)
from grab_shared.vocabulary import Layer, Lengths, Method, Rerank, Span

MAX_QUERY_LENGTH = 2000
MAX_STEPS = 12
MAX_MARKS = 50
CONFIDENT = 0.5

# For examples.
FOUND = LABELS | {"video_id": VIDEO_ID, "video_name": "harbour.mxf", "thumbnail_url": thumbnail_path(VIDEO_ID, 5.5)}
MOMENT = FOUND | {
    "start": 4,
    "end": 7,
    "pivot": 5.5,
    "score": 0.14,
    "confidence": 0.93,
    "confident": True,
    "steps": [],
    "why": [{"layer": "visual", "start": 4, "end": 7, "text": None, "matched": []}],
    "more": [],
}

QueryText = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_QUERY_LENGTH)]


class Mark(Shape):
    """A span of a video. A moment from a reply can be sent back whole as one."""

    video_id: Id
    start: Seconds
    end: Seconds

    @model_validator(mode="after")
    def _runs_forwards(self) -> Self:
        if self.start >= self.end:
            raise ValueError("end must be after start")
        return self

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)


class Description(Request):
    query: QueryText | None = None
    """What is seen, said or written, in any language. Several sentences are a story, whose steps are found in order.

    In a search for moments, a phrase in quotes must be said or shown.
    """
    steps: list[QueryText] | None = Field(None, min_length=1, max_length=MAX_STEPS)
    """In place of `query`: a story that you have split yourself. No step is split again."""
    method: Method | None = None
    """By default `auto`, unless the operator has chosen another."""

    @model_validator(mode="after")
    def _one_text(self) -> Self:
        if self.query and self.steps:
            raise ValueError("give either query or steps")
        if sum(map(len, self.steps or ())) > MAX_QUERY_LENGTH:
            raise ValueError(f"the steps can have {MAX_QUERY_LENGTH} characters between them")
        return self


class LengthLimits(Request):
    min_seconds: Seconds = 0
    """No moment is shorter. A search leaves out those that have no room."""
    max_seconds: float | None = Field(None, ge=0.1, allow_inf_nan=False)
    """No moment is longer."""

    @model_validator(mode="after")
    def _leave_room(self) -> Self:
        if self.lengths.least > self.lengths.most:
            raise ValueError("min_seconds is more than max_seconds")
        return self

    @property
    def lengths(self) -> Lengths:
        return Lengths(self.min_seconds, self.max_seconds or Lengths().most)


class KeyframeRequest(Description):
    """Give `query`, `steps` or `like`."""

    model_config = examples({"query": "a dog catches a ball", "limit": 5})

    like: Mark | None = None
    """Find more like this moment. It is left out of the results."""
    right: list[Mark] = Field([], max_length=MAX_MARKS)
    """Results that were what you wanted. The search moves towards them."""
    wrong: list[Mark] = Field([], max_length=MAX_MARKS)
    """Results that were not. The search moves away from them, and leaves them out."""
    video_ids: list[Id] | None = Field(None, max_length=MAX_PAGE)
    """Search only these videos. An empty list finds nothing."""
    filter: VideoFilter | None = None
    """Search only the videos that pass."""
    rerank: Rerank | None = None
    """By default `auto`, unless the operator has chosen another."""
    limit: int = Field(10, ge=1, le=MAX_PAGE)
    """The most results on a page."""
    cursor: str | None = Field(None, max_length=50_000)
    """The last page's `next_cursor`. Keep the rest of the request as it was, apart from `limit`."""


class SearchRequest(LengthLimits, KeyframeRequest):
    """Give `query`, `steps` or `like`."""

    model_config = KeyframeRequest.model_config

    min_confidence: float = Field(0, ge=0, le=1)
    """Leave out moments whose `confidence` is lower. It needs a calibrated encoder."""
    group_by_video: bool = False
    """List each video once, by its best moment, with its others under `more`."""
    layers: list[Layer] = Field(list(Layer), min_length=1, max_length=len(Layer))
    """Where to look: in the pictures, in what is said, and in what is written on screen."""


class LocalizeRequest(LengthLimits, Description):
    """Give `query`, or `steps`, or both `start_query` and `end_query`."""

    model_config = examples({"video_id": VIDEO_ID, "pivot": 12.5, "query": "a dog catches a ball"})

    video_id: Id
    pivot: Seconds
    """A time inside the moment, such as that of a keyframe from a search."""
    start_query: QueryText | None = None
    """What is seen as the moment starts."""
    end_query: QueryText | None = None
    """What is seen as it ends."""

    @model_validator(mode="after")
    def _one_way_to_ask(self) -> Self:
        given = (bool(self.query or self.steps), bool(self.start_query), bool(self.end_query))
        if given not in ((True, False, False), (False, True, True)):
            raise ValueError("give either query, or steps, or both start_query and end_query")
        return self


class RelevanceRequest(Description):
    """Give `query` or `steps`."""

    model_config = examples({"video_id": VIDEO_ID, "query": "a dog catches a ball"})

    video_id: Id
    start: Seconds = 0
    end: Seconds | None = None
    """By default the video's end."""


class Curve(Shape):
    text: str
    scores: list[Rounded]
    """The cosine of this step and the picture at each of `times`."""


class Relevance(Shape):
    times: list[Rounded]
    """About a second apart. Beyond 2,000 of them, each stands for the best of several."""
    curves: list[Curve]
    """One for each step."""


class Found(Shape):
    """What every result says of its video."""

    video_id: str
    video_name: str
    library_id: str
    external_id: str | None
    metadata: dict[str, Any]


class KeyframeHit(Keyframe, Found):
    model_config = examples(FOUND | {"time": 5.5, "score": 0.14})

    score: Rounded
    """Higher is better. It compares the results of one search, and is not a probability."""


class Step(Shape):
    text: str
    start: Rounded
    end: Rounded


class Reason(Shape):
    """Something in a moment that matches the query."""

    layer: Layer
    start: Rounded
    end: Rounded
    text: str | None
    """What is said or written there, with the words around it. Null for `visual`."""
    matched: list[str]
    """The parts of `text` that match, as `text` spells them, in order."""


class Moment(Found):
    model_config = examples(MOMENT)

    start: Rounded
    """Seconds from the video's first picture."""
    end: Rounded
    """The first time that is no longer part of the moment."""
    pivot: Rounded
    """The time around which the ends were found."""
    score: Rounded
    """Higher is better. It compares the results of one search, and is not a probability."""
    confidence: Rounded | None
    """From 0 to 1: how likely a match this good is to show what was asked for. Null for an uncalibrated encoder."""
    confident: bool | None
    """Whether `confidence` is 0.5 or more. Show the others as weak matches, and not as finds."""
    steps: list[Step]
    """Where each step of a story is, in order. Empty for one step, with `abts`, and if it is too brief to divide."""
    why: list[Reason]
    """Words come before the pictures, and the strongest first."""
    more: list["Moment"]
    """With `group_by_video`, this video's other leading moments. Search it alone for all of them."""

    @computed_field(description="A small JPEG of the keyframe nearest the pivot. It needs your key.")  # type: ignore[prop-decorator]
    @property
    def thumbnail_url(self) -> str:
        return thumbnail_path(self.video_id, self.pivot)


class Coverage(Shape):
    """How much of what was asked for could be searched."""

    videos: int
    """In the search's scope."""
    unindexed: int
    """Of those, how many are queued or being indexed, and so were not searched."""
    failed: int
    """And how many could not be indexed."""


class Results(Page[Item], Generic[Item]):
    coverage: Coverage


class Moments(Results[Moment]):
    model_config = examples(
        {
            "items": [MOMENT],
            "next_cursor": None,
            "coverage": {"videos": 120, "unindexed": 2, "failed": 0},
            "found": True,
        }
    )

    found: bool | None
    """Whether any moment on this page is `confident`. False on a first page means that it is probably not there."""
