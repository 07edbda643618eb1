"""What people keep."""

from datetime import datetime

from sqlalchemy import Double
from sqlmodel import Field, SQLModel

from grab_shared.tables.base import new_id, now


class CollectionRow(SQLModel, table=True):
    __tablename__ = "collection"

    id: str = Field(default_factory=new_id, primary_key=True)
    name: str
    owner: str = Field(index=True)  # a principal's id
    shared_with: str | None = Field(default=None, foreign_key="library.id")
    updated_at: datetime = Field(default_factory=now)


class SavedMomentRow(SQLModel, table=True):
    """It points at a video and a time, and not at a run, so indexing again leaves it alone."""

    __tablename__ = "saved_moment"

    id: str = Field(default_factory=new_id, primary_key=True)
    collection_id: str = Field(foreign_key="collection.id", ondelete="CASCADE", index=True)
    position: int
    video_id: str = Field(foreign_key="video.id", index=True)
    start: float = Field(sa_type=Double)
    end: float = Field(sa_type=Double)
    query: str
    note: str
    question: str
    answer: str
    created_at: datetime = Field(default_factory=now)

    # The video as it was when the moment was saved.
    library_id: str = Field(foreign_key="library.id")
    sha256: str = Field(index=True)
    rate: str
    timecode: str | None
