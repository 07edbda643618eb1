"""The REST API's shapes for libraries, keys, signed URLs and the audit log."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from grab_shared.contract import INSTANT, MAX_PAGE, VIDEO_ID, Id, Instant, Name, Request, Seconds, Shape, examples
from grab_shared.vocabulary import Role

# For examples.
KEY = {
    "id": "1a2f6c20b1c47d09e3f5",
    "name": "Asset manager",
    "role": "editor",
    "library_ids": ["news"],
    "requests_per_minute": 600,
    "max_upload_size": None,
    "created_at": INSTANT,
    "expires_at": None,
    "revoked_at": None,
}


class LibraryChange(Request):
    model_config = examples({"name": "News"})

    name: Name


class LibraryRequest(LibraryChange):
    model_config = examples({"name": "News", "id": "news"})

    id: Annotated[str, StringConstraints(pattern=r"^[a-z0-9][a-z0-9_-]{0,63}$")] | None = None
    """One that is easier to write in settings than the one that it would be given."""


class Library(Shape):
    model_config = examples({"id": "news", "name": "News", "role": "editor"})

    id: str
    name: str
    role: Role
    """Yours."""


class Me(Shape):
    id: str
    name: str
    runs_installation: bool
    libraries: list[Library]


class KeyRequest(Request):
    model_config = examples({"name": "Asset manager", "role": "editor", "library_ids": ["news"]})

    role: Role
    library_ids: list[Id] = Field([], max_length=MAX_PAGE)
    """With none, it sees nothing."""
    name: Name = "Key"
    expires_at: Instant | None = None
    """A key that is made with another ends no later than that one, and has no higher limits."""
    requests_per_minute: int | None = Field(None, ge=1, le=10**9)
    """By default the installation's."""
    max_upload_size: int | None = Field(None, ge=1, le=10**15)
    """In bytes. The installation's limit applies too."""


class Key(Shape):
    model_config = examples(KEY)

    id: str
    name: str
    role: Role
    library_ids: list[str]
    requests_per_minute: int | None
    max_upload_size: int | None
    created_at: datetime
    expires_at: datetime | None
    revoked_at: datetime | None


class NewKey(Key):
    model_config = examples(KEY | {"key": "grab_…"})

    key: str
    """This is the only time that it is shown. GRAB keeps only its hash."""


class Signable(Shape):
    """Give `time` for a thumbnail, or `start` and `end` for a clip."""

    video_id: Id
    time: Seconds | None = None
    start: Seconds | None = None
    end: Seconds | None = None

    @model_validator(mode="after")
    def _one_thing(self) -> Self:
        if not (self.time is None) != (self.start is None) == (self.end is None):
            raise ValueError("give either time, or start and end")
        return self


class SignRequest(Request):
    model_config = examples(
        {"items": [{"video_id": VIDEO_ID, "time": 5}, {"video_id": VIDEO_ID, "start": 4, "end": 7}]}
    )

    items: list[Signable] = Field(min_length=1, max_length=MAX_PAGE)
    expires_in: int = Field(600, ge=1, le=86400)
    """Seconds."""


class SignedUrl(Shape):
    model_config = examples({"url": f"/v1/videos/{VIDEO_ID}/thumbnail?time=5.0&…", "expires_at": INSTANT})

    url: str
    """Put the server's address before it. It needs no key, and stops working if the key that signed it does."""
    expires_at: datetime


class Action(StrEnum):
    SIGNED_IN = "signed_in"
    SIGNED_OUT = "signed_out"
    KEY_CREATED = "key.created"
    KEY_REVOKED = "key.revoked"
    LIBRARY_CREATED = "library.created"
    LIBRARY_DELETED = "library.deleted"
    VIDEO_PLAYED = "video.played"
    VIDEO_DOWNLOADED = "video.downloaded"
    VIDEO_EXPORTED = "video.exported"
    VIDEO_SENT_TO_MODEL = "video.sent_to_model"
    VIDEO_DELETED = "video.deleted"
    VIDEO_RESTORED = "video.restored"
    VIDEO_PURGED = "video.purged"
    COLLECTION_DELETED = "collection.deleted"
    SOURCE_ADDED = "source.added"
    SOURCE_REMOVED = "source.removed"
    WEBHOOK_ADDED = "webhook.added"
    WEBHOOK_REMOVED = "webhook.removed"


class AuditEntry(Shape):
    id: str
    at: datetime
    principal_id: str
    principal_name: str
    action: Action
    library_id: str | None
    target: str
    """An id, and for a clip or an export what was taken."""
    request_id: str | None
