"""How a character stands toward a player."""

from fastapi import APIRouter

from mindgate.gateway.http.parameters import QueryIds, TheCaller, TheMind
from mindgate.gateway.http.rules import PLAYERS
from mindgate.gateway.standing import NewStanding, StandingReply

router = APIRouter(prefix="/v1/standing", tags=["goals"])


@router.get("", openapi_extra=PLAYERS)
def get_standing(ids: QueryIds, mind: TheMind) -> StandingReply:
    """One character's `affinity` toward one player, its unlocked `tags`, and the `goals` fired."""
    return mind.standing.get(**dict(ids))


@router.put("", openapi_extra=PLAYERS)
def set_standing(
    new: NewStanding, ids: QueryIds, mind: TheMind, caller: TheCaller
) -> StandingReply:
    """Replace both `affinity` and `tags`."""
    caller.check_is_the_game("Standing is the game's to change.", ids.group_id)
    return mind.standing.set(new.affinity, new.tags, **dict(ids))
