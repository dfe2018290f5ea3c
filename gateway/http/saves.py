"""Saved games."""

from typing import Annotated

from fastapi import APIRouter, Depends

from mindgate.errors import ForbiddenError
from mindgate.gateway.http.parameters import TheCaller, TheMind
from mindgate.gateway.http.rules import PLAYERS
from mindgate.gateway.http.turns import Done
from mindgate.memory import Save
from mindgate.turn import Ids, checked

router = APIRouter(prefix="/v1/state", tags=["saved games"])


# Not QueryIds: there, an unset world_id reads as "default", which here would name a whole world.
async def _holder(
    caller: TheCaller,
    world_id: str = "",
    user_id: str = "",
    group_id: str = "",
    session_id: str = "",
) -> dict[str, str]:
    ids = {"world_id": world_id, "user_id": user_id, "group_id": group_id, "session_id": session_id}
    if not caller.player:
        return ids
    if group_id:
        raise ForbiddenError("A group's state isn't one player's. Ask with the admin key.")
    return caller.own_ids(checked(Ids, ids)).model_dump(include={"world_id", "user_id"})


_QueryHolder = Annotated[dict[str, str], Depends(_holder)]


@router.get("", openapi_extra=PLAYERS)
def export_state(holder: _QueryHolder, mind: TheMind) -> Save:
    """All of a user, group or lone session in a world; with `world_id` alone, the whole world."""
    return mind.saves.export(**holder)


# Not for players: a save can be edited, and would plant any record.
@router.put("")
def load_state(save: Save, holder: _QueryHolder, mind: TheMind) -> Done:
    """Replace the state with one that `GET` gave. What came after the save is forgotten."""
    mind.saves.load(save, **holder)
    return Done()


@router.delete("", openapi_extra=PLAYERS)
def erase_state(holder: _QueryHolder, mind: TheMind) -> Done:
    """Erase all of a user, group or lone session; with `world_id` alone, the whole world."""
    mind.saves.erase(**holder)
    return Done()
