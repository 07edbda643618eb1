"""Who is signed in to the web app. A one-time code, or the key itself, is exchanged for a session."""

import hmac
import secrets
from datetime import timedelta

from sqlmodel import col, delete

from grab_shared.database import Database
from grab_shared.tables import TicketRow, now

CODE_LIFE, SESSION_LIFE = timedelta(hours=1), timedelta(days=30)


class Sessions:
    def __init__(self, database: Database, admin_key: str) -> None:
        self.database = database
        self.key = admin_key.encode()

    def is_key(self, given: str) -> bool:
        return secrets.compare_digest(given.strip().encode(errors="replace"), self.key)

    def new_code(self) -> str:
        return self._issue("code", CODE_LIFE)

    def spend_code(self, code: str) -> bool:
        return self._withdraw("code", code)

    def begin(self) -> str:
        """The token for a new session's cookie."""
        return self._issue("session", SESSION_LIFE)

    def is_live(self, token: str) -> bool:
        with self.database.read() as session:
            ticket = session.get(TicketRow, self._digest("session", token))
            return ticket is not None and ticket.expires_at > now()

    def end(self, token: str) -> None:
        self._withdraw("session", token)

    def csrf_token(self, token: str) -> str:
        return self._digest("csrf", token)

    def _issue(self, purpose: str, life: timedelta) -> str:
        secret = secrets.token_urlsafe(32)
        with self.database.write() as session:
            session.exec(delete(TicketRow).where(col(TicketRow.expires_at) <= now()))
            session.add(TicketRow(digest=self._digest(purpose, secret), expires_at=now() + life))
        return secret

    def _withdraw(self, purpose: str, secret: str) -> bool:
        live = (col(TicketRow.digest) == self._digest(purpose, secret), col(TicketRow.expires_at) > now())
        with self.database.write() as session:
            return bool(session.exec(delete(TicketRow).where(*live)).rowcount)

    def _digest(self, purpose: str, secret: str) -> str:
        # Under the admin key, so that changing it signs everyone out.
        return hmac.digest(self.key, f"{purpose}:{secret}".encode(errors="replace"), "sha256").hex()
