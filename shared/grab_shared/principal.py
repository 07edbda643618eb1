"""Who is asking, and what they may do."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Self

from grab_shared.errors import ForbiddenError, InvalidRequestError, NotFoundError
from grab_shared.vocabulary import Role, Scope

ADMIN_ID = "admin"


@dataclass(frozen=True)
class Principal:
    """By default it may do nothing."""

    id: str  # `admin`, `key:ID` or `user:SUBJECT`
    name: str
    roles: Mapping[str, Role] = field(default_factory=dict)  # by library
    runs_installation: bool = False
    groups: tuple[str, ...] = ()
    requests_per_minute: int | None = None
    max_upload_size: int | None = None
    expires_at: datetime | None = None

    @classmethod
    def admin_of(cls, library_ids: Iterable[str]) -> Self:
        """The installation's admin, given all its libraries."""
        return cls(ADMIN_ID, "Admin", dict.fromkeys(library_ids, Role.ADMIN), runs_installation=True)

    def scope(self, least: Role) -> Scope:
        return Scope(frozenset(library for library, role in self.roles.items() if role.rank >= least.rank))

    def check(self, least: Role, *library_ids: str) -> None:
        for library_id in library_ids:
            if library_id not in self.roles:
                raise NotFoundError(f"There is no library {library_id}. GET /v1/libraries lists them.")
            if self.roles[library_id].rank < least.rank:
                raise ForbiddenError(f"This needs the role {least} in {library_id}. Ask one of its admins.")

    def administers(self, library_ids: Collection[str]) -> bool:
        """Whether something that reaches these libraries, such as a key, is theirs to see and remove."""
        return self.runs_installation or (bool(library_ids) and self.scope(Role.ADMIN).library_ids >= set(library_ids))

    def library_to_write(self, named: str | None) -> str:
        choices = sorted(self.scope(Role.EDITOR).library_ids)
        if named is None and not choices:
            raise ForbiddenError("There is no library that you can add to.")
        if named is None and len(choices) > 1:
            raise InvalidRequestError(f"Name a library, since you can add to several: {', '.join(choices[:20])}.")
        self.check(Role.EDITOR, named or choices[0])
        return named or choices[0]
