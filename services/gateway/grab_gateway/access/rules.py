"""Each route names the least role that may call it, and is given only the libraries where the caller has that role."""

from typing import Annotated, Any, Literal

from fastapi import Depends, Request

from grab_shared.errors import ForbiddenError
from grab_shared.principal import Principal
from grab_shared.vocabulary import Role, Scope

RULE = "x-role"  # in the OpenAPI document
Rule = Role | Literal["operator"]  # who runs the installation


def _needs(rule: Rule) -> dict[str, Any]:
    return {RULE: str(rule)}


# For a route's `openapi_extra`.
VIEWER, EDITOR, ADMIN, OPERATOR = _needs(Role.VIEWER), _needs(Role.EDITOR), _needs(Role.ADMIN), _needs("operator")


async def _who(request: Request) -> Principal:
    who: Principal = request.state.who
    return who


Who = Annotated[Principal, Depends(_who)]


async def enforce(request: Request, who: Who) -> Scope:
    """It is on every /v1 route, so one that names no rule is closed to all."""
    rule = (request.scope["route"].openapi_extra or {}).get(RULE)
    if rule is None:
        raise ForbiddenError("This route has no access rule, so nobody may call it.")
    if rule == "operator":
        if not who.runs_installation:
            raise ForbiddenError("Only the installation's admin may do this.")
        return who.scope(Role.ADMIN)
    scope = who.scope(Role(rule))
    if rule != Role.VIEWER and not (scope.library_ids or who.runs_installation):
        raise ForbiddenError(f"This needs the role {rule}. Ask an admin.")
    return scope


CallerScope = Annotated[Scope, Depends(enforce)]
