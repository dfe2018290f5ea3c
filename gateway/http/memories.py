"""Browsing and editing facts."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query

from mindgate.gateway.http.parameters import (
    Limit,
    MayBeBlank,
    QueryId,
    QueryIds,
    TheCaller,
    TheMind,
)
from mindgate.gateway.http.rules import PLAYERS
from mindgate.gateway.http.turns import Done
from mindgate.memory import Edit, Entry, Kind, Page
from mindgate.turn import MAX_PROMPT_CHARACTERS

router = APIRouter(prefix="/v1/memories", tags=["memories"])


@router.get("", openapi_extra=PLAYERS)
def list_memories(
    ids: QueryIds,
    mind: TheMind,
    caller: TheCaller,
    limit: Limit,
    q: Annotated[str, Query(max_length=MAX_PROMPT_CHARACTERS)] = "",
    kind: Literal[Kind, ""] = "",
    history: Annotated[bool, Query(), MayBeBlank] = False,
    cursor: QueryId = "",
) -> Page:
    """Facts, oldest first or, with `q`, best first. `history` adds corrected and expired ones."""
    return mind.memories.page(
        q, kind=kind, history=history, limit=limit, cursor=cursor, player=caller.player, **dict(ids)
    )


@router.post("", openapi_extra=PLAYERS)
def add_memory(edit: Edit, ids: QueryIds, mind: TheMind, caller: TheCaller) -> Entry:
    """Store one fact. Like a spoken one, it may refresh or supersede another."""
    edit.user_name = caller.own_name(ids, edit.user_name)
    return mind.memories.add(**dict(edit), **dict(ids))


@router.patch("/{fact_id}", openapi_extra=PLAYERS)
def correct_memory(
    fact_id: str, edit: Edit, ids: QueryIds, mind: TheMind, caller: TheCaller
) -> Entry:
    """Supersede a fact with a new one, which has its own id. The old one stays as history."""
    return mind.memories.correct(fact_id, player=caller.player, **dict(edit), **dict(ids))


@router.delete("/{fact_id}", openapi_extra=PLAYERS)
def erase_memory(fact_id: str, ids: QueryIds, mind: TheMind, caller: TheCaller) -> Done:
    """Erase a fact, its history, the turns that told it and all that was derived from them."""
    mind.memories.erase(fact_id, player=caller.player, **dict(ids))
    return Done()
