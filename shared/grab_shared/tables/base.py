"""What all tables share."""

import secrets
import time
from datetime import UTC, datetime

from sqlmodel import SQLModel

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
