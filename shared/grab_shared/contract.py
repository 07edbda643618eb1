"""The REST API's shapes, apart from those in `search_contract`. `grab --json` prints the same ones."""

import json
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from typing import Annotated, Any, Generic, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StrictBool,
    StrictInt,
    StringConstraints,
    computed_field,
)

from grab_shared.vocabulary import Layer, ShotDetector, Status

MAX_PAGE = 1000
MAX_METADATA_BYTES = 16_000

# For examples.
VIDEO_ID, INSTANT = "1a2f6c1d3e90b7a44c1e", "2026-03-14T09:30:00Z"
LABELS = {"library_id": "news", "external_id": "MAM-1042", "metadata": {"series": "Harbour"}}
VIDEO = LABELS | {
    "id": VIDEO_ID,
    "name": "harbour.mxf",
    "status": "ready",
    "layers": {"visual": "ready", "speech": "indexing", "text": "queued"},
    "layer_progress": {"visual": 1, "speech": 0.4, "text": 0},
    "layer_errors": {},
    "progress": 1,
    "error": None,
    "retryable": False,
    "attempts": 1,
    "duration": 92.4,
    "width": 1920,
    "height": 1080,
    "frame_rate": "25",
    "timecode": "01:00:00:00",
    "shot_detector": "transnetv2",
    "size": 577_500_000,
    "uploaded": True,
    "origin": None,
    "version": None,
    "subtitles": None,
    "missing": False,
    "source_id": None,
    "date": INSTANT,
    "created_at": INSTANT,
    "purge_at": None,
}

Item = TypeVar("Item")
Id = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Rounded = Annotated[float, AfterValidator(lambda number: round(number, 6))]


def _storable(text: str) -> str:
    if "\0" in text:  # Postgres can't store one
        raise ValueError("it can't hold a NUL character")
    return text


def _in_utc(instant: datetime) -> datetime:
    if not 1800 <= instant.year <= 9000:
        raise ValueError("the year is out of range")
    return instant.astimezone(UTC) if instant.tzinfo else instant.replace(tzinfo=UTC)


def _small(metadata: dict[str, Any]) -> dict[str, Any]:
    if len(json.dumps(metadata, ensure_ascii=False).encode()) > MAX_METADATA_BYTES:
        raise ValueError(f"metadata can take {MAX_METADATA_BYTES:,} bytes as JSON")
    return metadata


Storable = AfterValidator(_storable)
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200), Storable]
Writing = Annotated[str, StringConstraints(max_length=4000), Storable]
Instant = Annotated[datetime, AfterValidator(_in_utc)]  # without a zone, it is in UTC
_Value = Writing | StrictBool | StrictInt | Annotated[float, Field(allow_inf_nan=False)]
Metadata = Annotated[dict[Name, _Value | list[_Value]], Field(max_length=100), AfterValidator(_small)]


def tags_of(metadata: Metadata) -> dict[str, set[str]]:
    """Each name's values as filters compare them: as text, by the first 400 characters, which an index can hold."""
    lists = {name: value if isinstance(value, list) else [value] for name, value in metadata.items()}
    return {
        name: {(each if isinstance(each, str) else json.dumps(each))[:400] for each in lists[name]} for name in lists
    }


def examples(*bodies: dict[str, Any]) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": list(bodies)})


class Shape(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, json_schema_serialization_defaults_required=True)


def declared_examples(base: type[Shape] = Shape) -> Iterator[tuple[str, Any]]:
    """The name of each shape that has examples, with them."""
    for shape in base.__subclasses__():
        if isinstance(extra := shape.model_config.get("json_schema_extra"), dict):
            yield shape.__name__, extra["examples"]
        yield from declared_examples(shape)


class Request(Shape):
    # A misspelt `video_ids` must not quietly search everything.
    model_config = ConfigDict(extra="forbid")


class VideoFilter(Request):
    """A video must pass all that is given."""

    library_ids: list[Id] | None = Field(None, max_length=MAX_PAGE)
    folder: Writing | None = None
    """A whole path, or the start of an `origin`, such as `s3://archive/news`."""
    after: Instant | None = None
    """Its `date` is this or later."""
    before: Instant | None = None
    min_duration: Seconds | None = None
    """Of the whole video."""
    max_duration: Seconds | None = None
    external_id: Name | None = None
    metadata: Metadata = {}
    """Each name must have this value. With a list on either side, any one in common is enough."""


class Page(Shape, Generic[Item]):
    items: list[Item]
    next_cursor: str | None = None
    """Send this as `cursor` to get the next page. Null on the last one."""


class Video(Shape):
    model_config = examples(VIDEO)

    id: str
    library_id: str
    name: str
    """The file's name."""
    status: Status
    layers: dict[Layer, Status]
    """The status of each layer that is on, or was indexed while it was. `status` is that of `visual`."""
    layer_progress: dict[Layer, Rounded]
    """From 0 to 1."""
    layer_errors: dict[Layer, str]
    """Why a layer is `failed` or `partial`."""
    progress: Rounded
    """How much of the pictures' indexing is done, from 0 to 1."""
    error: str | None
    """Why it is `failed`, or where a `partial` one ends."""
    retryable: bool
    """It failed for a reason outside the file's bytes, so trying again may work."""
    attempts: int
    """The most tries that any one of its jobs has taken. GRAB gives up after three, or ten if workers die."""
    duration: Rounded | None
    """In seconds. Like the next four, it is null until the file has been read."""
    width: int | None
    """As displayed: upright, and in square pixels."""
    height: int | None
    frame_rate: str | None = Field(examples=["30000/1001"])
    """Frames a second, as an exact fraction."""
    timecode: str | None = Field(examples=["01:00:00:00"])
    """The source timecode of the first picture, if the file has one."""
    shot_detector: ShotDetector | None
    size: int
    """In bytes."""
    uploaded: bool
    """GRAB holds its file. Otherwise it is indexed where it lies."""
    origin: str | None
    """Where it came from: its file's URI, or what the uploader gave."""
    version: str | None
    """Changes when the file at `origin` does."""
    subtitles: str | None
    """Set if a subtitle file lies beside it or was uploaded for it. It changes when that file does."""
    missing: bool
    """Its file is gone. It is still found by searches, but no frame can be read from it."""
    source_id: str | None
    external_id: str | None
    """Your own id for it."""
    metadata: dict[str, Any]
    date: datetime
    """What you have set. Until then, its file's time, or else when it was added."""
    created_at: datetime
    purge_at: datetime | None
    """If it has been deleted, until when it can be restored."""

    @property
    def has_faults(self) -> bool:
        """Of a kind that trying again might mend."""
        return self.status == Status.FAILED or bool(self.layer_errors.keys() - {Layer.VISUAL})


class Job(Shape):
    """A piece of a video's indexing that is still to do."""

    kind: str = Field(examples=["inspect", "scan", "publish", "subtitles", "read", "publish_words"])
    start: Rounded
    """Where the stretch that a `scan` or a `read` covers begins."""
    end: Rounded | None
    """Null for the video's end."""
    running: bool
    attempts: int
    error: str | None
    """Why the last attempt did not finish."""


class EncoderStatus(Shape):
    serving: str
    wanted: str
    """It takes over when no video remains."""
    remaining: int
    """Videos that `wanted` has not embedded yet."""
    blocked_by: list[str]
    """Ids of videos that it has failed on, up to 100. Restore their files and retry them, or delete them."""


class Shot(Shape):
    start: Rounded
    end: Rounded
    """The next shot's start, or the video's end."""


class Line(Shape):
    """A sentence or a subtitle, or a line of text for as long as it is on screen."""

    start: Rounded
    end: Rounded
    text: str


class Keyframe(Shape):
    video_id: str
    time: Rounded
    """Seconds from the video's first picture."""

    @computed_field(description="A small JPEG. Fetch it from this server, with your key.")  # type: ignore[prop-decorator]
    @property
    def thumbnail_url(self) -> str:
        return thumbnail_path(self.video_id, self.time)


class SignInLink(Shape):
    path: str
    """Put the server's address before it."""


def sign_in_path(code: str) -> str:
    """After the #, which browsers never send, so that it is in no server's log."""
    return f"/#/sign-in?code={code}"


def thumbnail_path(video_id: str, time: float) -> str:
    return f"/v1/videos/{video_id}/thumbnail?time={time}"


def explain_faults(faults: Iterable[Mapping[str, Any]]) -> str:
    """Pydantic's validation errors as sentences, each with the field that is at fault."""
    sentences = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}." for fault in list(faults)[:10])
    return " ".join(sentence.replace("Value error, ", "", 1).removeprefix(": ") for sentence in sentences)
