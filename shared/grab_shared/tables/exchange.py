"""How videos arrive in bulk, and how other systems hear of them."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, BigInteger
from sqlmodel import Field, SQLModel

from grab_shared.tables.base import new_id, now


class SourceRow(SQLModel, table=True):
    __tablename__ = "source"

    id: str = Field(default_factory=new_id, primary_key=True)
    library_id: str = Field(foreign_key="library.id")
    location: str
    poll_seconds: int
    paused: bool = False
    due_at: datetime = Field(default_factory=now)  # a worker that takes a scan moves this on, as its lease
    scanned_at: datetime | None = None
    error: str | None = None


class UploadRow(SQLModel, table=True):
    """A resumable upload."""

    __tablename__ = "upload"

    id: str = Field(default_factory=new_id, primary_key=True)
    owner: str
    arrival: dict[str, Any] = Field(sa_type=JSON)  # all that its video is to be made with
    size: int = Field(sa_type=BigInteger)
    received: int = Field(default=0, sa_type=BigInteger)
    expires_at: datetime
    video_id: str | None = None


class UploadPartRow(SQLModel, table=True):
    __tablename__ = "upload_part"

    upload_id: str = Field(foreign_key="upload.id", ondelete="CASCADE", primary_key=True)
    start: int = Field(sa_type=BigInteger, primary_key=True)
    key: str


class DiscardRow(SQLModel, table=True):
    """An upload whose files are to go. Without one, a sweep leaves an original alone, known or not."""

    __tablename__ = "discard"

    upload_id: str = Field(primary_key=True)


class ReceiptRow(SQLModel, table=True):
    """What a request with an Idempotency-Key made."""

    __tablename__ = "receipt"

    digest: str = Field(primary_key=True)
    request: str
    made_id: str
    expires_at: datetime = Field(index=True)


class WebhookRow(SQLModel, table=True):
    __tablename__ = "webhook"

    id: str = Field(default_factory=new_id, primary_key=True)
    url: str
    secret: str
    library_ids: list[str] = Field(sa_type=JSON)


class DeliveryRow(SQLModel, table=True):
    """An event that a webhook has not accepted yet."""

    __tablename__ = "delivery"

    id: str = Field(default_factory=new_id, primary_key=True)
    webhook_id: str = Field(foreign_key="webhook.id", ondelete="CASCADE", index=True)
    video_id: str = Field(foreign_key="video.id", index=True)
    body: str
    attempts: int = 0
    error: str | None = None
    due_at: datetime | None = Field(default_factory=now, index=True)  # none, once we have given up
