"""The words that all services share. docs/architecture.md has the glossary."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

DEFAULT_LIBRARY = "default"


class Status(StrEnum):
    """How far indexing has come. `partial` is searchable up to the point that `error` names."""

    QUEUED = "queued"
    INDEXING = "indexing"
    READY = "ready"
    PARTIAL = "partial"
    FAILED = "failed"


SEARCHABLE = (Status.READY, Status.PARTIAL)
UNFINISHED = (Status.QUEUED, Status.INDEXING)


class Readiness(StrEnum):
    """The statuses by what they mean for a search."""

    SEARCHABLE = "searchable"
    UNINDEXED = "unindexed"
    FAILED = "failed"


class Layer(StrEnum):
    """What is seen, what is said, and what is written on screen."""

    VISUAL = "visual"
    SPEECH = "speech"
    TEXT = "text"


WORD_LAYERS = (Layer.SPEECH, Layer.TEXT)


class ShotDetector(StrEnum):
    """What found the shots. PySceneDetect stands in when TransNetV2's weights can't be had."""

    TRANSNET = "transnetv2"
    SCENEDETECT = "pyscenedetect"


class Rerank(StrEnum):
    """`auto` measures best, `superglobal` is the paper's equations, and `none` is cosine order."""

    AUTO = "auto"
    SUPERGLOBAL = "superglobal"
    NONE = "none"


class Method(StrEnum):
    """How the ends are found. `auto` measures best, and `abts` is the paper's Algorithms 1 and 2."""

    AUTO = "auto"
    ABTS = "abts"


class Role(StrEnum):
    """A viewer searches, plays and exports. An editor also adds, changes and deletes. An admin also gives access."""

    VIEWER = "viewer"
    EDITOR = "editor"
    ADMIN = "admin"

    @property
    def rank(self) -> int:
        return list(Role).index(self)


@dataclass(frozen=True)
class Scope:
    """The libraries that a caller may see. There is no scope that means "all of them"."""

    library_ids: frozenset[str]


@dataclass(frozen=True)
class MediaInfo:
    """What inspecting a file reveals, with all that it takes to find a time in it again."""

    duration: float
    width: int  # as displayed
    height: int
    frame_rate: str  # an exact fraction, such as 30000/1001
    timecode: str | None  # of the first picture
    stream_index: int
    first_timestamp: int  # in the stream's own time base
    seekable: bool  # its timestamps are all there, and never jump
    declared_duration: float  # more than `duration` only if the file is cut short


class Span(NamedTuple):
    """Seconds from a video's first picture, up to but not including `end`."""

    start: float
    end: float

    @property
    def seconds(self) -> float:
        return self.end - self.start

    def gap_to(self, other: "Span") -> float:
        """Negative if they overlap."""
        return max(self.start, other.start) - min(self.end, other.end)

    def overlaps(self, other: "Span") -> bool:
        return self.gap_to(other) < 0

    def part_around(self, middle: float, seconds: float) -> "Span":
        start = max(min(middle - seconds / 2, self.end - seconds), self.start)
        return Span(start, min(start + seconds, self.end))


class Word(NamedTuple):
    offset: int  # where it begins in its passage's text
    start: float
    end: float


class Passage(NamedTuple):
    """A sentence or a subtitle, or a line of text for as long as it is on screen."""

    start: float
    end: float
    text: str
    words: tuple[Word, ...] = ()  # if their own times are known


class Lengths(NamedTuple):
    """The shortest and the longest that a moment may be, in seconds."""

    least: float = 0
    most: float = 1e9  # longer than any video. JSON has no infinity.


class Pivot(NamedTuple):
    """A time that is thought to lie inside a moment."""

    run_id: int
    time: float


def clock_time(seconds: float) -> str:
    """As people read it: 1:02.50, or 1:00:02.50 from an hour on."""
    minutes, centiseconds = divmod(round(seconds * 100), 6000)
    hours, minutes = divmod(minutes, 60)
    rest = f"{centiseconds / 100:05.2f}"
    return f"{hours}:{minutes:02}:{rest}" if hours else f"{minutes}:{rest}"
