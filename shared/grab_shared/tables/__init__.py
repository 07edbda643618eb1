"""The records. Change them together with a migration in `migrations/versions`."""

from grab_shared.tables.access import AllowanceRow, AuditRow, KeyRow, TicketRow
from grab_shared.tables.base import new_id, now
from grab_shared.tables.collections import CollectionRow, SavedMomentRow
from grab_shared.tables.exchange import (
    DeliveryRow,
    DiscardRow,
    ReceiptRow,
    SourceRow,
    UploadPartRow,
    UploadRow,
    WebhookRow,
)
from grab_shared.tables.videos import (
    ContentRow,
    InstallationRow,
    JobKind,
    JobRow,
    KeyframeRow,
    LibraryRow,
    RunRow,
    ShotRow,
    TagRow,
    VideoRow,
    installation,
)
from grab_shared.tables.words import ExcerptRow, PassageRow

__all__ = [
    "AllowanceRow", "AuditRow", "CollectionRow", "ContentRow", "DeliveryRow", "DiscardRow", "ExcerptRow",
    "InstallationRow", "JobKind", "JobRow", "KeyRow", "KeyframeRow", "LibraryRow", "PassageRow", "ReceiptRow", "RunRow",
    "SavedMomentRow", "ShotRow", "SourceRow", "TagRow", "TicketRow", "UploadPartRow", "UploadRow", "VideoRow",
    "WebhookRow", "installation", "new_id", "now",
]  # fmt: skip
