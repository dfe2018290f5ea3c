"""The parameters that routes take: the Mind, the caller, the ids in a query, a page's size."""

from typing import Annotated

from fastapi import Depends, Query, Request
from pydantic import BeforeValidator

from mindgate.gateway.http.callers import Caller
from mindgate.gateway.mind import Mind
from mindgate.turn import Ids

DEFAULT_LIMIT = 100

QueryId = Annotated[str, Query(max_length=128)]

MayBeBlank = BeforeValidator(lambda value: value or 0)
"""For a number or a flag in a query, which Unity may send with no value."""


async def _mind(request: Request) -> Mind:
    mind: Mind = request.app.state.mind
    return mind


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


TheCaller = Annotated[Caller, Depends(_caller)]


async def _ids(
    caller: TheCaller,
    session_id: QueryId = "",
    user_id: QueryId = "",
    agent_id: QueryId = "",
    world_id: QueryId = "",
    group_id: QueryId = "",
) -> Ids:
    ids = Ids(
        session_id=session_id,
        user_id=user_id,
        agent_id=agent_id,
        world_id=world_id,
        group_id=group_id,
    )
    return caller.own_ids(ids)


async def _limit(limit: Annotated[int, Query(ge=0, le=1000), MayBeBlank] = 0) -> int:
    return limit or DEFAULT_LIMIT


TheMind = Annotated[Mind, Depends(_mind)]
QueryIds = Annotated[Ids, Depends(_ids)]
Limit = Annotated[int, Depends(_limit)]
