"""Who is signed in to the web app. A one-time code, a key or single sign-on is exchanged for a session."""

import hmac
import secrets
from datetime import timedelta

from sqlmodel import Session, col, delete

from grab_gateway.access.directory import Directory, digest
from grab_shared.access_contract import Action
from grab_shared.audit import record
from grab_shared.database import Database
from grab_shared.errors import ForbiddenError, NotSignedInError
from grab_shared.principal import Principal
from grab_shared.tables import TicketRow, now

CODE_LIFE, SESSION_LIFE = timedelta(hours=1), timedelta(days=30)
SSO_SESSION_LIFE = timedelta(hours=12)  # a user's groups are learnt only as they sign in


class Sessions:
    def __init__(self, database: Database, directory: Directory, admin_key: str) -> None:
        self.database, self.directory, self.key = database, directory, admin_key.encode()

    def new_code(self, who: Principal) -> str:
        if who.id.startswith("user:"):  # or a session could be renewed for ever, without the provider
            raise ForbiddenError("A sign-in link needs a key. Users sign in through single sign-on.")
        code = secrets.token_urlsafe(32)
        with self.database.write() as session:
            _issue(session, digest(code), who, CODE_LIFE)  # not under the admin key, which `grab link` may not have
        return code

    def spend_code(self, code: str) -> Principal:
        with self.database.write() as session:
            ticket = session.get(TicketRow, digest(code))
            if ticket is None or ticket.expires_at <= now():
                raise NotSignedInError("That link has been used, or is over an hour old. Run `grab link` for another.")
            session.delete(ticket)
            return self.directory.by_id(session, ticket.principal_id)

    def begin(self, who: Principal) -> str:
        """The token for a new session's cookie."""
        token = secrets.token_urlsafe(32)
        with self.database.write() as session:
            life = SSO_SESSION_LIFE if who.id.startswith("user:") else SESSION_LIFE
            _issue(session, self._keyed("session", token), who, life)
            record(session, who, Action.SIGNED_IN, who.id)
        return token

    def owner(self, token: str) -> Principal:
        with self.database.read() as session:
            ticket = session.get(TicketRow, self._keyed("session", token))
            if ticket is None or ticket.expires_at <= now():
                raise NotSignedInError("Your session has ended. Sign in again.")
            return self.directory.by_id(session, ticket.principal_id, ticket.name, ticket.groups)

    def end(self, token: str) -> None:
        with self.database.write() as session:
            if ticket := session.get(TicketRow, self._keyed("session", token)):
                session.delete(ticket)
                record(session, Principal(ticket.principal_id, ticket.name), Action.SIGNED_OUT, ticket.principal_id)

    def csrf_token(self, token: str) -> str:
        return self._keyed("csrf", token)

    def _keyed(self, purpose: str, secret: str) -> str:
        # Under the admin key, so that changing it signs everyone out.
        return hmac.digest(self.key, f"{purpose}:{secret}".encode(errors="replace"), "sha256").hex()


def _issue(session: Session, ticket_digest: str, who: Principal, life: timedelta) -> None:
    session.exec(delete(TicketRow).where(col(TicketRow.expires_at) <= now()))
    session.add(
        TicketRow(
            digest=ticket_digest, expires_at=now() + life, principal_id=who.id, name=who.name, groups=list(who.groups)
        )
    )
