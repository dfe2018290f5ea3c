"""Who may call each route. A route declares it in `openapi_extra`, so the schema shows it.

A route with no rule is the admin's alone. One for PLAYERS must also hold them to their own data,
with `QueryIds` or `TheCaller`.
"""

from collections.abc import Sequence
from typing import Any

from fastapi import FastAPI
from fastapi.routing import RouteContext
from starlette.routing import Match
from starlette.types import Scope

Rule = dict[str, Any]

ADMIN: Rule = {"security": [{"admin_key": []}]}
PLAYERS: Rule = {"security": [{"admin_key": []}, {"player_token": []}]}
ANYONE: Rule = {"security": [{"admin_key": []}, {}]}

_SCHEMES = {
    "admin_key": {
        "type": "http",
        "scheme": "bearer",
        "description": "The `admin_key` setting. A gateway that has none needs nothing.",
    },
    "player_token": {
        "type": "http",
        "scheme": "bearer",
        "bearerFormat": "JWT",
        "description": "From `POST /v1/tokens`.",
    },
}


def rule_of(route: RouteContext) -> Rule:
    declared = getattr(route, "openapi_extra", None) or {}
    return {"security": declared["security"]} if "security" in declared else ADMIN


def rule_for(scope: Scope, rules: Sequence[tuple[RouteContext, Rule]]) -> Rule:
    """The rule of the route that will get this request."""
    return next((rule for route, rule in rules if route.matches(scope)[0] == Match.FULL), ADMIN)


def declare_security(app: FastAPI) -> None:
    plain = app.openapi

    def openapi() -> dict[str, Any]:
        schema = plain()
        schema["components"]["securitySchemes"] = _SCHEMES
        schema.update(ADMIN)
        return schema

    app.openapi = openapi  # type: ignore[method-assign]
