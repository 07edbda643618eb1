"""The log of who did what. An entry is written in the transaction of the deed, so neither is without the other."""

from collections.abc import Collection

from sqlmodel import Session

from grab_shared.access_contract import Action
from grab_shared.principal import Principal
from grab_shared.tables import AuditRow
from grab_shared.telemetry import request_id


def record(session: Session, who: Principal, action: Action, target: str, library_ids: Collection[str] = ()) -> None:
    """Each library gets an entry of its own, for its admins. One with no library is the installation's."""
    for library_id in [*library_ids] or (None,):
        session.add(
            AuditRow(
                principal_id=who.id,
                principal_name=who.name,
                action=action,
                library_id=library_id,
                target=target,
                request_id=request_id.get(),
            )
        )
