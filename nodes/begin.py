"""Finds whose turn it is, what was said before it, and any question that is still open."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, Field, InstanceOf
from pydantic.json_schema import SkipJsonSchema

from mindgate.decision import Pending
from mindgate.memory import TurnLog, TurnRecord
from mindgate.nodes.goals.situation import Situation
from mindgate.nodes.resources import Resources
from mindgate.scope import Scope
from mindgate.storage import Space
from mindgate.turn import TurnRequest


class Session(BaseModel):
    turn_id: str
    space: SkipJsonSchema[InstanceOf[Space]] = Field(exclude=True)
    situation: SkipJsonSchema[InstanceOf[Situation]] = Field(exclude=True)
    history: list[TurnRecord]
    pending: Pending | None

    def question_for(self, request: TurnRequest) -> Pending | None:
        """In a group, only the player who was asked can answer."""
        was_asked = self.pending and self.pending.speaker == request.user_id
        return self.pending if was_asked and request.kind == "say" else None


def open_session(
    resources: Resources, request: TurnRequest, turn_id: str, checkpoint: Mapping[str, Any]
) -> Session:
    space = resources.storage.space(Scope.of(request))
    if checkpoint.get("space") != space.ref:  # it is from before a load or an erasure
        checkpoint = {}
    recent = TurnLog(space).recent(request.session_id, resources.settings.memory.window)
    start = checkpoint.get("window_start", "")
    history = [turn for turn in recent if start <= turn.id != turn_id]
    history = resources.memory.secrets.open_to(request.user_id, history)
    pending = Pending(**checkpoint["pending"]) if checkpoint.get("pending") else None
    if pending and _was_answered(pending, history):
        pending = None
    situation = Situation(resources, request, space)
    return Session(
        turn_id=turn_id, space=space, situation=situation, history=history, pending=pending
    )


def _was_answered(pending: Pending, history: list[TurnRecord]) -> bool:
    """An answer can be in the log although its checkpoint was never saved."""
    return any(
        turn.id > pending.asked_in and turn.kind == "say" and turn.speaker == pending.speaker
        for turn in history
    )
