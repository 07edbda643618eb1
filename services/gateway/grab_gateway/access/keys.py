"""API keys. An admin of some libraries manages the keys that reach no others."""

import secrets
from typing import Any

from sqlmodel import select

from grab_gateway.access.directory import digest
from grab_shared.access_contract import Action, Key, KeyRequest, NewKey
from grab_shared.audit import record
from grab_shared.catalog import page_of
from grab_shared.contract import Page
from grab_shared.database import Database
from grab_shared.errors import InvalidRequestError, NotFoundError
from grab_shared.principal import Principal
from grab_shared.tables import KeyRow, now
from grab_shared.vocabulary import Role


class Keys:
    def __init__(self, database: Database) -> None:
        self.database = database

    def create(self, request: KeyRequest, who: Principal) -> NewKey:
        who.check(Role.ADMIN, *request.library_ids)
        if request.expires_at and request.expires_at <= now():
            raise InvalidRequestError("expires_at has passed already.")
        secret, fields = f"grab_{secrets.token_urlsafe(32)}", request.model_dump()
        if not who.runs_installation:  # nobody gets past their own limits by making a key
            for limit in ("expires_at", "requests_per_minute", "max_upload_size"):
                fields[limit] = _least(fields[limit], getattr(who, limit))
        fields["library_ids"] = sorted({*request.library_ids})
        with self.database.write() as session:
            session.add(row := KeyRow(**fields, digest=digest(secret)))
            record(session, who, Action.KEY_CREATED, row.id, row.library_ids)
        return NewKey(**row.model_dump(), key=secret)

    def page(self, who: Principal, limit: int, cursor: str | None) -> Page[Key]:
        with self.database.read() as session:
            rows = session.exec(select(KeyRow).where(KeyRow.id > (cursor or "")).order_by(KeyRow.id))
            keys = [Key(**row.model_dump()) for row in rows if who.administers(row.library_ids)]
        return page_of(keys, limit, lambda key: key.id)

    def revoke(self, key_id: str, who: Principal) -> None:
        with self.database.write() as session:
            row = session.get(KeyRow, key_id)
            if row is None or not who.administers(row.library_ids):
                raise NotFoundError(f"There is no key {key_id}. GET /v1/keys lists them.")
            if not row.revoked_at:
                row.revoked_at = now()
                record(session, who, Action.KEY_REVOKED, row.id, row.library_ids)


def _least(*limits: Any) -> Any:
    return min(filter(None, limits), default=None)
