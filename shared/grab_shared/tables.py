"""The records. A *video* is a name and a place, its *content* is the bytes, and a *run* indexes those.

Change them together with a migration in `migrations/versions`.
"""

import secrets
import time
from dataclasses import fields
from datetime import UTC, datetime
from enum import IntEnum

from sqlalchemy import BigInteger, Double, Index, Integer, String, UniqueConstraint
from sqlmodel import Field, Session, SQLModel, select

from grab_shared import telemetry
from grab_shared.vocabulary import Layer, MediaInfo, ShotDetector, Status

# SQLite can alter a constraint only if it has a name.
SQLModel.metadata.naming_convention = {
    "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "pk": "pk_%(table_name)s",
}
NEVER_REUSE_IDS = {"sqlite_autoincrement": True}


def now() -> datetime:
    return datetime.now(UTC)


def new_id() -> str:
    """Ids sort by age, so they page a listing too."""
    return f"{time.time_ns() // 1000:013x}{secrets.token_hex(4)[:7]}"


class InstallationRow(SQLModel, table=True):
    """There is exactly one."""

    __tablename__ = "installation"

    id: int = Field(primary_key=True)
    serving_model: str
    wanted_model: str  # differs while the library is being embedded again

    @property
    def models(self) -> list[str]:
        """The one that serves, and then any that is to take over."""
        return list(dict.fromkeys([self.serving_model, self.wanted_model]))


def installation(session: Session) -> InstallationRow:
    return session.exec(select(InstallationRow)).one()


class LibraryRow(SQLModel, table=True):
    __tablename__ = "library"

    id: str = Field(primary_key=True)
    name: str
    # Rises whenever what is searchable changes, so that a search needs one read to know that it is current.
    revision: int = Field(default=0, sa_type=BigInteger)
    served_at: datetime | None = None  # when a worker last took one of its jobs


class ContentRow(SQLModel, table=True):
    __tablename__ = "content"
    __table_args__ = (UniqueConstraint("library_id", "sha256"), NEVER_REUSE_IDS)

    id: int = Field(default=None, primary_key=True)
    library_id: str = Field(foreign_key="library.id")
    sha256: str

    duration: float = Field(sa_type=Double)
    width: int
    height: int
    frame_rate: str
    timecode: str | None
    stream_index: int
    first_timestamp: int = Field(sa_type=BigInteger)
    seekable: bool
    declared_duration: float = Field(sa_type=Double)

    @property
    def media(self) -> MediaInfo:
        return MediaInfo(**{field.name: getattr(self, field.name) for field in fields(MediaInfo)})


class VideoRow(SQLModel, table=True):
    __tablename__ = "video"
    __table_args__ = (UniqueConstraint("library_id", "origin"),)

    id: str = Field(default_factory=new_id, primary_key=True)
    library_id: str = Field(foreign_key="library.id")
    name: str
    origin: str | None  # a URI. Adding the same one again updates this video.
    version: str | None  # of the file at the origin, like an ETag
    upload_id: str | None = None  # set if the file store has the bytes; otherwise they lie at the origin
    size: int = Field(sa_type=BigInteger)
    missing: bool = False
    created_at: datetime = Field(default_factory=now)

    # Until a changed file is inspected, it holds on to its old content, whose bytes may prove the same.
    inspected: bool = False
    content_id: int | None = Field(default=None, foreign_key="content.id", index=True)
    error: str | None = None  # why it has no content
    retryable: bool = False  # the fault was not in the bytes


class RunRow(SQLModel, table=True):
    """A content has at most one published run for a layer and model, and at most one that is to replace it."""

    __tablename__ = "run"

    # Files and caches are keyed by it, so it must never recur, not even after a database is restored.
    id: int = Field(default_factory=lambda: secrets.randbits(53), sa_type=BigInteger, primary_key=True)
    content_id: int = Field(foreign_key="content.id", ondelete="CASCADE", index=True)
    layer: Layer = Field(sa_type=String)
    model: str = Field(index=True)
    status: Status = Field(default=Status.QUEUED, sa_type=String)
    error: str | None = None
    retryable: bool = False
    attempts: int = 0  # the most that any of its jobs has taken
    shot_detector: ShotDetector | None = Field(default=None, sa_type=String)


class ShotRow(SQLModel, table=True):
    __tablename__ = "shot"

    run_id: int = Field(sa_type=BigInteger, foreign_key="run.id", ondelete="CASCADE", primary_key=True)
    start: float = Field(sa_type=Double, primary_key=True)
    end: float = Field(sa_type=Double)


class KeyframeRow(SQLModel, table=True):
    __tablename__ = "keyframe"

    run_id: int = Field(sa_type=BigInteger, foreign_key="run.id", ondelete="CASCADE", primary_key=True)
    time: float = Field(sa_type=Double, primary_key=True)
    thumbnail_offset: int = Field(sa_type=BigInteger)
    thumbnail_length: int


class JobKind(IntEnum):
    """In the order that a video goes through them. Later kinds are taken first, to finish what is begun."""

    INSPECT = 1  # hash and probe a video's file
    SCAN = 2  # decode and embed one stretch of a run
    PUBLISH = 3  # join the stretches, and make the run searchable


class JobRow(SQLModel, table=True):
    """Work that is still to do. Finishing a job deletes it."""

    __tablename__ = "job"
    __table_args__ = (Index(None, "library_id", "priority", "kind"), NEVER_REUSE_IDS)

    id: int = Field(default=None, primary_key=True)
    kind: JobKind = Field(sa_type=Integer)
    library_id: str = Field(foreign_key="library.id")
    priority: int
    video_id: str | None = Field(default=None, foreign_key="video.id", ondelete="CASCADE", index=True)
    run_id: int | None = Field(default=None, sa_type=BigInteger, foreign_key="run.id", ondelete="CASCADE", index=True)
    start: float = Field(default=0, sa_type=Double)
    end: float | None = Field(default=None, sa_type=Double)  # the last stretch runs to wherever the file ends
    seconds_left: float = Field(default=0, sa_type=Double)
    attempts: int = 0
    error: str | None = None  # why the last attempt failed
    created_at: datetime = Field(default_factory=now)
    request_id: str | None = Field(default_factory=telemetry.request_id.get)
    lease: str | None = None  # known only to the worker that holds it
    free_at: datetime = Field(default_factory=now)  # when its lease, or its wait for another attempt, ends


class CollectionRow(SQLModel, table=True):
    __tablename__ = "collection"

    id: str = Field(default_factory=new_id, primary_key=True)
    name: str
    updated_at: datetime = Field(default_factory=now)


class SavedMomentRow(SQLModel, table=True):
    """It points at a video and a time, and not at a run, so indexing again leaves it alone."""

    __tablename__ = "saved_moment"

    id: str = Field(default_factory=new_id, primary_key=True)
    collection_id: str = Field(foreign_key="collection.id", ondelete="CASCADE", index=True)
    position: int
    video_id: str  # no foreign key: what a person wrote outlives the video
    start: float = Field(sa_type=Double)
    end: float = Field(sa_type=Double)
    query: str
    note: str
    question: str
    answer: str
    created_at: datetime = Field(default_factory=now)

    # The video as it was when the moment was saved.
    library_id: str = Field(foreign_key="library.id")
    video_name: str
    sha256: str
    rate: str
    timecode: str | None


class TicketRow(SQLModel, table=True):
    """A sign-in link's code or a session's token, by a digest that can't be used in its place."""

    __tablename__ = "ticket"

    digest: str = Field(primary_key=True)
    expires_at: datetime
