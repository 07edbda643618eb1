"""A *video* is a name and a place, its *content* is the bytes, and a *run* indexes those."""

import secrets
from dataclasses import fields
from datetime import datetime
from enum import IntEnum
from typing import Any

from sqlalchemy import JSON, BigInteger, Double, Index, Integer, String, UniqueConstraint
from sqlmodel import Field, Session, SQLModel, select

from grab_shared import telemetry
from grab_shared.tables.base import NEVER_REUSE_IDS, new_id, now
from grab_shared.vocabulary import Layer, MediaInfo, ShotDetector, Status


class InstallationRow(SQLModel, table=True):
    """There is exactly one."""

    __tablename__ = "installation"

    id: int = Field(primary_key=True)
    serving_model: str
    wanted_model: str  # differs while the library is being embedded again
    layers: list[str] = Field(default_factory=list, sa_type=JSON)  # those that are indexed
    speech_model: str | None = None
    text_model: str | None = None
    store_mark: str | None = None  # its file store holds the same
    swept_at: datetime | None = None

    @property
    def models(self) -> list[str]:
        """The one that serves, and then any that is to take over."""
        return list(dict.fromkeys([self.serving_model, self.wanted_model]))

    @property
    def word_models(self) -> dict[Layer, str]:
        """Of the layers that are on."""
        models = {Layer.SPEECH: self.speech_model, Layer.TEXT: self.text_model}
        return {layer: model for layer, model in models.items() if model and layer in self.layers}


def installation(session: Session) -> InstallationRow:
    return session.exec(select(InstallationRow)).one()


class LibraryRow(SQLModel, table=True):
    __tablename__ = "library"

    id: str = Field(primary_key=True)
    name: str
    # Rises whenever what is searchable changes, so that a search needs one read to know that it is current.
    revision: int = Field(default=0, sa_type=BigInteger)
    served_at: datetime | None = None  # when a worker last took one of its jobs
    retired: bool = False  # deleted. The row stays so that its id, which keys may name, is never given out again.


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
    # Set if the file store has the bytes. Otherwise they lie at the origin.
    upload_id: str | None = Field(default=None, index=True)
    in_parts: bool = False  # as a resumable upload leaves them
    size: int = Field(sa_type=BigInteger)
    missing: bool = False
    subtitles: str | None = None  # names the subtitle file that goes with it, and changes when that file does
    created_at: datetime = Field(default_factory=now)

    # Until a changed file is inspected, it holds on to its old content, whose bytes may prove the same.
    inspected: bool = False
    content_id: int | None = Field(default=None, foreign_key="content.id", index=True)
    error: str | None = None  # why it has no content
    retryable: bool = False  # the fault was not in the bytes
    announced: str | None = None  # `ready` or `failed`, as webhooks were last told
    changed_at: datetime = Field(default_factory=now, index=True)

    # The caller's own.
    external_id: str | None = Field(default=None, index=True)
    details: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)  # the API's `metadata`
    date: datetime = Field(default_factory=now)

    source_id: str | None = None
    newcomer: bool = False  # a scan found it lately, so it may prove to be another video's file, moved
    sha256: str | None = Field(default=None, index=True)  # its content's, which outlasts a purge

    # A purged video's row stays, emptied, so that no scan adds its file again and callers can learn that it is gone.
    deleted_at: datetime | None = None
    purge_at: datetime | None = Field(default=None, index=True)  # set while it can be restored


class TagRow(SQLModel, table=True):
    """One value of a video's metadata, as text, for filters."""

    __tablename__ = "tag"
    __table_args__ = (Index(None, "name", "value"),)

    video_id: str = Field(foreign_key="video.id", ondelete="CASCADE", primary_key=True)
    name: str = Field(primary_key=True)
    value: str = Field(primary_key=True)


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
    subtitles: str | None = None  # of a video of this content, as they were when a run of speech was planned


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
    """At one priority, higher kinds go first: pictures before words, and the end of a run before its start."""

    READ = -3  # transcribe one stretch of a run, or read the text on its screen
    SUBTITLES = -2  # take a run's speech from subtitles, or else plan its reading
    PUBLISH_WORDS = -1
    INSPECT = 1  # hash and probe a video's file
    SCAN = 2  # decode and embed one stretch of a run
    PUBLISH = 3  # join the stretches, and make the run searchable


class JobRow(SQLModel, table=True):
    """Work that is still to do. Finishing a job deletes it."""

    __tablename__ = "job"
    __table_args__ = (Index(None, "library_id", "priority", "kind"), Index(None, "library_id", "kind"), NEVER_REUSE_IDS)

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

    @property
    def is_for_words(self) -> bool:
        return self.kind < JobKind.INSPECT
