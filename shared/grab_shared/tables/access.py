"""Who may do what, and what they did."""

from datetime import datetime

from sqlalchemy import JSON, BigInteger, Index
from sqlmodel import Field, SQLModel

from grab_shared.tables.base import new_id, now


class KeyRow(SQLModel, table=True):
    __tablename__ = "api_key"

    id: str = Field(default_factory=new_id, primary_key=True)
    digest: str = Field(unique=True)
    name: str
    role: str
    library_ids: list[str] = Field(sa_type=JSON)
    requests_per_minute: int | None
    max_upload_size: int | None = Field(sa_type=BigInteger)
    created_at: datetime = Field(default_factory=now)
    expires_at: datetime | None
    revoked_at: datetime | None = None


class TicketRow(SQLModel, table=True):
    """A sign-in link's code or a session's token, by a digest that can't be used in its place."""

    __tablename__ = "ticket"

    digest: str = Field(primary_key=True)
    expires_at: datetime
    # Who it stands for. What they may do is worked out afresh for each request.
    principal_id: str
    name: str
    groups: list[str] = Field(sa_type=JSON)


class AllowanceRow(SQLModel, table=True):
    """How many of this minute's requests the gateway's replicas have taken for one principal."""

    __tablename__ = "allowance"

    principal_id: str = Field(primary_key=True)
    ends_at: datetime
    taken: int


class AuditRow(SQLModel, table=True):
    __tablename__ = "audit"
    __table_args__ = (Index(None, "library_id", "id"),)

    id: str = Field(default_factory=new_id, primary_key=True)  # not a count, whose gaps would show others' doings
    at: datetime = Field(default_factory=now)
    principal_id: str
    principal_name: str
    action: str
    library_id: str | None
    target: str
    request_id: str | None
