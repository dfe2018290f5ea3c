"""A scene, in which characters talk among themselves while a player overhears."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, Field, field_validator

from mindgate.turn import (
    MAX_PROMPT_CHARACTERS,
    MAX_THINGS,
    Id,
    IdList,
    Incoming,
    Text,
    Thing,
    TurnReply,
    TurnRequest,
)

MAX_LINES = 12


class SceneRequest(Incoming):
    agent_ids: IdList = Field(description="Required. Two to four characters, in speaking order.")
    topic: Text = Field("", max_length=500, description="What they talk about. Unset, the news.")
    lines: int = Field(4, ge=1, le=MAX_LINES, description="How many, up to 12. Unset, 4.")
    prompt: Text = Field(
        "",
        max_length=MAX_PROMPT_CHARACTERS,
        description="What the player says on joining in. All hear it, and the first line answers.",
    )
    session_id: Id = Field(min_length=1, description="Required. One conversation.")
    user_id: Id = Field("", description="Who overhears. Unset, the session is its own user.")
    user_name: Id = Field("", description="What the characters call that player.")
    world_id: Id = Field("default", description="Which world or playthrough. Unset, `default`.")
    group_id: Id = Field("", description="The group that owns the session and its facts.")
    world_context: Text = Field(
        "", max_length=MAX_PROMPT_CHARACTERS, description="What the characters see now."
    )
    things: list[Thing] = Field([], max_length=MAX_THINGS, description="What is here now.")
    game_time: float = Field(0, ge=0, le=1e12, description="As in a turn.")
    unlocked: IdList = Field([], description="Tags of secret lore that may be said aloud.")
    voice: bool = Field(False, description="Also speak each sentence, in its speaker's voice.")
    stream: bool = Field(False, description="Reply as server-sent events.")

    @field_validator("agent_ids")
    @classmethod
    def _two_to_four(cls, agent_ids: list[str]) -> list[str]:
        if not 2 <= len(agent_ids) <= 4 or len(set(agent_ids)) < len(agent_ids):
            raise ValueError("a scene takes two to four characters. Name each of them once")
        return agent_ids

    @field_validator("topic", "prompt")
    @classmethod
    def _trimmed(cls, text: str) -> str:
        return text.strip()

    def for_turn(self, agent_id: str) -> dict[str, Any]:
        """The fields that each of its turns shares."""
        shared = SceneRequest.model_fields.keys() & TurnRequest.model_fields.keys() - {"prompt"}
        return self.model_dump(include=shared, exclude_unset=True) | {"agent_id": agent_id}


class SceneLine(TurnReply):
    agent_id: str = Field(description="Who says it.")


class SceneReply(BaseModel):
    lines: list[SceneLine]


def lines_of(reply: TurnReply | SceneReply) -> Sequence[TurnReply]:
    return reply.lines if isinstance(reply, SceneReply) else [reply]


class SceneTurn(TurnRequest):
    """One line of a scene: a cue whose prompt is the line before or, at first, the topic."""

    topic: str = ""
    listeners: list[str] = []
    answers: str = ""
    """The character who said the line before."""
    follows_news: bool = False
    """The line before told something."""
    only_listened: bool = False
    """The speaker's own last line told nothing, so it is time that it did."""
    open_tags: list[str] = []
    """What the scene itself unlocks. What a player has earned isn't for everyone's ears."""
    drew_on: list[str] = []
    """The facts and turns behind the lines so far, whoever holds them."""
