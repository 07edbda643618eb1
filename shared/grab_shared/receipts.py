"""Remembers what a request with an Idempotency-Key made, so that sending it again makes nothing more."""

from dataclasses import dataclass
from datetime import timedelta
from hashlib import sha256

from sqlmodel import Session, col, delete

from grab_shared.errors import InvalidRequestError
from grab_shared.tables import ReceiptRow, now

LIFE = timedelta(days=7)


@dataclass(frozen=True)
class Receipt:
    principal_id: str
    key: str
    request: str  # whatever tells it from another request

    def earlier(self, session: Session) -> str | None:
        row = session.get(ReceiptRow, self._digest)
        if row is None or row.expires_at <= now():
            return None
        if row.request != _hashed(self.request):
            raise InvalidRequestError("That Idempotency-Key was used for another request. Give each its own.")
        return row.made_id

    def keep(self, session: Session, made_id: str) -> None:
        session.exec(delete(ReceiptRow).where(col(ReceiptRow.expires_at) <= now()))
        session.add(
            ReceiptRow(digest=self._digest, request=_hashed(self.request), made_id=made_id, expires_at=now() + LIFE)
        )

    @property
    def _digest(self) -> str:
        return _hashed(f"{self.principal_id}\n{self.key}")


def _hashed(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()
