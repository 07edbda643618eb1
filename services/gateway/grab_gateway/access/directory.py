"""Works out what a key, a user or the admin may do, afresh for each request, so that a change counts at once."""

import secrets
from collections.abc import Collection
from hashlib import sha256

from sqlalchemy import bindparam
from sqlmodel import Session, select

from grab_shared.errors import NotSignedInError
from grab_shared.principal import ADMIN_ID, Principal
from grab_shared.settings import Settings
from grab_shared.tables import KeyRow, now
from grab_shared.visibility import LIBRARY_IDS
from grab_shared.vocabulary import Role

EVERY_LIBRARY = "*"
_KEY = select(KeyRow).where(KeyRow.digest == bindparam("digest"))


def digest(secret: str) -> str:
    """Our secrets are 256 random bits, so a slow hash would add nothing."""
    return sha256(secret.encode(errors="replace")).hexdigest()


class Directory:
    def __init__(self, settings: Settings, admin_key: str) -> None:
        self.settings, self.admin_digest = settings, digest(admin_key)

    def by_key(self, session: Session, key: str) -> Principal:
        given = digest(key.strip())
        if secrets.compare_digest(given, self.admin_digest):
            return self.by_id(session, ADMIN_ID)
        return self._holder(session, session.exec(_KEY, params={"digest": given}).first())

    def by_id(self, session: Session, principal_id: str, name: str = "", groups: Collection[str] = ()) -> Principal:
        kind, _, key_id = principal_id.partition(":")
        if kind == "key":
            return self._holder(session, session.get(KeyRow, key_id))
        libraries = session.exec(LIBRARY_IDS).all()
        if principal_id == ADMIN_ID:
            return Principal.admin_of(libraries)

        mapped = {group: grant for group, grant in self.settings.oidc_groups.items() if group in groups}
        grants = sorted(mapped.values(), key=lambda grant: grant.role.rank)  # so that the highest is the one kept
        return Principal(
            principal_id,
            name,
            {
                each: grant.role
                for grant in grants
                for each in libraries
                if {each, EVERY_LIBRARY} & {*grant.library_ids}
            },
            runs_installation=any(grant.role == Role.ADMIN and EVERY_LIBRARY in grant.library_ids for grant in grants),
            groups=tuple(mapped),
            requests_per_minute=self.settings.requests_per_minute,
        )

    def _holder(self, session: Session, key: KeyRow | None) -> Principal:
        if key is None:
            raise NotSignedInError("That key is not valid. Send Authorization: Bearer KEY.")
        if key.revoked_at or (key.expires_at and key.expires_at <= now()):
            raise NotSignedInError(f"That key has {'been revoked' if key.revoked_at else 'expired'}. Ask for another.")
        return Principal(
            f"key:{key.id}",
            key.name,
            {library: Role(key.role) for library in session.exec(LIBRARY_IDS) if library in key.library_ids},
            requests_per_minute=key.requests_per_minute or self.settings.requests_per_minute,
            max_upload_size=key.max_upload_size,
            expires_at=key.expires_at,
        )
