"""The REST API's shapes for uploads, sources, changes and webhooks."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import AnyHttpUrl, Field, StringConstraints, UrlConstraints

from grab_shared.contract import (
    INSTANT,
    MAX_PAGE,
    VIDEO,
    VIDEO_ID,
    Id,
    Instant,
    Metadata,
    Name,
    Request,
    Shape,
    Storable,
    Video,
    examples,
)

Location = Annotated[str, StringConstraints(min_length=1, max_length=4096), Storable]


class VideoChange(Request):
    """What is left out stays as it is."""

    model_config = examples({"external_id": "MAM-1042", "metadata": {"series": "Harbour", "rights": ["uk", "ie"]}})

    external_id: Name | None = None
    """Your own id for it. Null removes it."""
    metadata: Metadata | None = None
    """It replaces all that was there."""
    date: Instant | None = None


class Arrival(VideoChange):
    """All that an upload says of itself."""

    library_id: Id
    name: Annotated[str, StringConstraints(min_length=1, max_length=255), Storable]
    origin: Location | None = None
    version: Annotated[str, StringConstraints(max_length=256), Storable] | None = None


class Upload(Shape):
    model_config = examples(
        {"id": "1a2f6c31c8a2e6f0417b", "size": 10**11, "received": 2**26, "expires_at": INSTANT, "video_id": None}
    )

    id: str
    size: int
    received: int
    expires_at: datetime
    """Each piece that arrives puts this off."""
    video_id: str | None
    """Set once it is whole."""


class Change(Shape):
    model_config = examples(
        {
            "video_id": VIDEO_ID,
            "library_id": "news",
            "external_id": "MAM-1042",
            "changed_at": INSTANT,
            "deleted": True,
            "video": None,
        }
    )

    video_id: str
    library_id: str
    external_id: str | None
    changed_at: datetime
    """Send the last one that you have seen as `since`."""
    deleted: bool
    video: Video | None
    """As it is now. Null if it is deleted."""


class SourceRequest(Request):
    model_config = examples({"location": "s3://archive/news/", "library_id": "news"})

    location: Location
    """A folder's whole path, or `s3://bucket/prefix`, under one of the operator's roots."""
    library_id: Id | None = None
    poll_seconds: int = Field(60, ge=1, le=7 * 86400)
    """The wait between one scan and the next."""
    paused: bool = False


class SourceChange(Request):
    model_config = examples({"paused": True})

    paused: bool | None = None
    """A paused source is not scanned. What it has already queued is still indexed."""
    poll_seconds: int | None = Field(None, ge=1, le=7 * 86400)


class Source(Shape):
    model_config = examples(
        {
            "id": "1a2f6c3a05f9d8b2c6e1",
            "library_id": "news",
            "location": "s3://archive/news/",
            "poll_seconds": 60,
            "paused": False,
            "scanned_at": INSTANT,
            "error": None,
            "videos": 120,
            "unindexed": 2,
            "failed": 0,
            "missing": 0,
        }
    )

    id: str
    library_id: str
    location: str
    poll_seconds: int
    paused: bool
    scanned_at: datetime | None
    error: str | None
    """Why the last scan could not see everything."""
    videos: int
    unindexed: int
    failed: int
    missing: int


class Tally(Shape):
    count: int
    examples: list[str]
    """Up to 20."""


class DryRun(Shape):
    """What a scan would do now."""

    new: Tally
    changed: Tally
    missing: Tally
    unchanged: int
    bytes_to_index: int
    faults: list[str]


class Registration(VideoChange):
    model_config = examples({"path": "2026/harbour.mxf", "external_id": "MAM-1042"})

    path: Location
    """From the source's own folder or prefix."""


class Retried(Shape):
    videos: int


class WebhookRequest(Request):
    model_config = examples({"url": "https://assets.example.com/hooks/grab", "library_ids": ["news"]})

    url: Annotated[AnyHttpUrl, UrlConstraints(max_length=2000)]
    library_ids: list[Id] = Field(min_length=1, max_length=MAX_PAGE)


class Webhook(Shape):
    id: str
    url: str
    library_ids: list[str]


class NewWebhook(Webhook):
    model_config = examples(
        {
            "id": "1a2f6c44e3b1a7c90d52",
            "url": "https://assets.example.com/hooks/grab",
            "library_ids": ["news"],
            "secret": "whsec_…",
        }
    )

    secret: str
    """For checking signatures, as Standard Webhooks describes. This is the only time that it is shown."""


class Delivery(Shape):
    id: str
    """Its `webhook-id`, which is the same in every attempt."""
    video_id: str
    attempts: int
    error: str | None
    due_at: datetime | None
    """Null once GRAB has given up."""


class Event(Shape):
    model_config = examples({"type": "video.ready", "timestamp": INSTANT, "data": VIDEO})

    type: Literal["video.ready", "video.failed"]
    """A `partial` video counts as ready."""
    timestamp: datetime
    data: Video
