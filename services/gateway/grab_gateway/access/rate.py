"""Limits each principal's requests in a minute, over all of the gateway's replicas."""

import math
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from threading import Lock

from cachetools import TTLCache
from sqlmodel import col, delete

from grab_shared.database import Database
from grab_shared.errors import TooOftenError
from grab_shared.principal import Principal
from grab_shared.tables import AllowanceRow, now

MINUTE = timedelta(minutes=1)
SHARES = 50  # a replica takes this part of an allowance at a time, so that few requests cost a write


@dataclass
class _Share:
    ends_at: datetime = field(default_factory=now)
    left: int = 0
    is_last: bool = False
    lock: Lock = field(default_factory=Lock)


class RateLimiter:
    def __init__(self, database: Database) -> None:
        self.database, self.lock = database, Lock()
        self.shares: TTLCache[str, _Share] = TTLCache(100_000, 3600)

    def count(self, who: Principal) -> None:
        if not (limit := who.requests_per_minute):
            return
        with self.lock:
            share = self.shares.setdefault(who.id, _Share())
        with share.lock:
            if share.ends_at <= now() or not (share.left or share.is_last):
                self._take(share, who.id, limit)
            if not share.left:
                wait = max(math.ceil((share.ends_at - now()).total_seconds()), 1)
                raise TooOftenError(f"The limit is {limit:,} requests a minute. Try again in {wait} s.", wait)
            share.left -= 1

    def _take(self, share: _Share, principal_id: str, limit: int) -> None:
        with self.database.write() as session:
            session.exec(delete(AllowanceRow).where(col(AllowanceRow.ends_at) <= now()))
            row = session.get(AllowanceRow, principal_id) or AllowanceRow(
                principal_id=principal_id, ends_at=now() + MINUTE, taken=0
            )
            taken = max(min(math.ceil(limit / SHARES), limit - row.taken), 0)
            row.taken += taken
            session.add(row)
        share.ends_at, share.left, share.is_last = row.ends_at, taken, row.taken >= limit
