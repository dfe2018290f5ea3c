"""Issuing player tokens."""

from fastapi import APIRouter

from mindgate.gateway.http.parameters import TheMind
from mindgate.gateway.tokens import PlayerToken, TokenRequest, issue

router = APIRouter(tags=["access"])


@router.post("/v1/tokens")
async def issue_token(request: TokenRequest, mind: TheMind) -> PlayerToken:
    """Sign a token that reaches only one player's data, and their groups'."""
    return issue(request, mind.resources.settings.admin_key)
