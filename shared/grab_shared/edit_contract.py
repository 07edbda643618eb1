"""The REST API's shapes for playing, keeping and delivering moments."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from grab_shared.contract import (
    INSTANT,
    MAX_PAGE,
    VIDEO_ID,
    Id,
    Name,
    Request,
    Rounded,
    Seconds,
    Shape,
    Storable,
    Writing,
    examples,
)
from grab_shared.search_contract import Found, Mark

MAX_MOMENTS = MAX_PAGE  # in a collection or an export, so that one page holds them all


Folder = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1024), Storable]


class Playback(Shape):
    rate: str = Field(examples=["30000/1001"])
    """The constant rate at which its frames are counted, in clips, proxies and timecode."""
    first_frame: int
    """The timecode of its first picture, in frames since midnight."""
    drop_frame: bool
    file_type: str | None = Field(examples=['video/mp4; codecs="avc1.640028, mp4a.40.2"'])
    """If this is set and the browser can play it, use `file_url`."""
    file_url: str
    proxy_url: str
    """An HLS playlist that any browser can play. Each segment is made when it is first asked for."""
    error: str | None
    """Why neither can be played now."""


class CollectionRequest(Request):
    model_config = examples({"name": "Harbour documentary"})

    name: Name


class CollectionChange(Request):
    """What is left out stays as it is."""

    model_config = examples({"shared_with": "news"})

    name: Name | None = None
    shared_with: Id | None = None
    """A library, whose viewers can then see it and whose editors can change its moments. Null makes it private."""


class Collection(Shape):
    model_config = examples(
        {
            "id": "1a2f6c2e77d05b3a9c48",
            "name": "Harbour documentary",
            "shared_with": "news",
            "mine": True,
            "editable": True,
            "moments": 12,
            "seconds": 84.5,
            "updated_at": INSTANT,
        }
    )

    id: str
    name: str
    shared_with: str | None
    mine: bool
    """You made it."""
    editable: bool
    """You can change its moments."""
    moments: int
    """How many it holds from libraries that you can see."""
    seconds: Rounded
    """Their lengths together."""
    updated_at: datetime


class NotedMark(Mark):
    """A span of a video, with what a person wrote about it. A moment from any reply can be sent whole as one."""

    model_config = examples({"video_id": VIDEO_ID, "start": 4, "end": 7, "note": "Opening"})

    query: Writing = ""
    """The search that found it."""
    note: Writing = ""
    question: Writing = ""
    answer: Writing = ""


class MomentChange(Request):
    """What is left out stays as it is."""

    model_config = examples({"note": "Use under the titles"})

    start: Seconds | None = None
    """Giving `start` and `end` also vouches for them in the video's present bytes, which clears `replaced`."""
    end: Seconds | None = None
    note: Writing | None = None
    question: Writing | None = None
    answer: Writing | None = None
    position: int | None = Field(None, ge=0, le=MAX_MOMENTS)
    """Its new place in the collection, from 0."""

    @model_validator(mode="after")
    def _both_ends(self) -> Self:
        if (self.start is None) != (self.end is None):
            raise ValueError("give both start and end, or neither")
        if self.start is not None and self.end is not None and self.start >= self.end:
            raise ValueError("end must be after start")
        return self


class MomentState(StrEnum):
    """Whether a saved moment still shows the pictures that it was saved for.

    `missing`: the file can't be reached. `unchecked`: the file has been written to, and not read since.
    `replaced`: it has other bytes now. `deleted`: the video is, and can still be restored.
    """

    OK = "ok"
    MISSING = "missing"
    UNCHECKED = "unchecked"
    REPLACED = "replaced"
    DELETED = "deleted"

    @property
    def same_pictures(self) -> bool:
        return self in (MomentState.OK, MomentState.MISSING)


class SavedMoment(Found):
    id: str
    start: Rounded
    end: Rounded
    start_timecode: str
    """In the source's own timecode."""
    end_timecode: str
    """That of the first frame after it."""
    query: str
    note: str
    question: str
    answer: str
    state: MomentState
    thumbnail_url: str | None
    """Null unless its pictures are known to be the same."""
    created_at: datetime


class ExportFormat(StrEnum):
    """`xml` is Final Cut Pro 7's, which Premiere and Resolve import. `zip` holds an MP4 of each moment."""

    OTIO = "otio"
    EDL = "edl"
    XML = "xml"
    CSV = "csv"
    ZIP = "zip"


class ExportRequest(Request):
    """Give `moments` or `collection_id`."""

    model_config = examples({"format": "edl", "moments": [{"video_id": VIDEO_ID, "start": 4, "end": 7}]})

    format: ExportFormat
    moments: list[NotedMark] | None = Field(None, min_length=1, max_length=MAX_MOMENTS)
    collection_id: Id | None = None
    skip_flagged: bool = False
    """Leave out a collection's moments that are `unchecked`, `replaced` or `deleted`, and don't refuse it."""
    name: Name | None = None
    """Of the sequence and the file. By default the collection's."""
    handles: float = Field(0, ge=0, le=600)
    """Seconds to add before and after each moment, as far as its video goes."""
    rate: Literal["23.976", "24", "25", "29.97", "30", "48", "50", "59.94", "60"] | None = None
    """The sequence's. By default that of the first moment's video."""
    drop_frame: bool | None = None
    """The sequence's way of counting, at 29.97 and 59.94. By default that of the first moment's video."""
    long_reels: bool = False
    """Reel names of up to 32 characters in an EDL, and not CMX's 8."""
    path_map: dict[Folder, Folder] = Field({}, max_length=100, examples=[{"/mnt/archive": "Z:\\archive"}])
    """Folders as GRAB knows them, and where the editor's machine has each. The longest that fits is used."""
    uploads_folder: Folder | None = None
    """Where the editor's machine has the videos that GRAB knows only by name."""

    @model_validator(mode="before")
    @classmethod
    def _rate_as_text(cls, data: object) -> object:
        if isinstance(data, dict) and type(data.get("rate")) in (int, float):
            return data | {"rate": str(data["rate"]).removesuffix(".0")}
        return data

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.moments is None) == (self.collection_id is None):
            raise ValueError("give either moments or collection_id")
        return self
