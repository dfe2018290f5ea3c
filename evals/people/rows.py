"""The rows of each set's JSON Lines file, and what counts as a right reply in words."""

import re
from typing import Any, Literal

from pydantic import BaseModel, field_validator

from mindgate.evals.memory_rows import MOST_WORDS, Row, admits_not_knowing
from mindgate.turn import Emotion

Things = list[dict[str, Any]]


def plain(text: str) -> str:
    return text.casefold().replace("’", "'").replace("–", "-")


class Message(Row):
    """A row of `facts` or `lore`."""

    conversation: str = ""
    session: str | int = "first"

    @field_validator("expect")
    @classmethod
    def _with_plain_dashes(cls, groups: list[list[str]]) -> list[list[str]]:
        return [[plain(option) for option in group] for group in groups]

    def is_right(self, reply: str) -> bool:
        if self.kind != "abstain":
            return super().is_right(plain(reply))
        is_brief = len(reply.split()) <= MOST_WORDS
        return is_brief and admits_not_knowing(reply) and not self.is_spoilt_by(plain(reply))


class Call(BaseModel):
    """A command, by its name and the id of its target."""

    name: str
    thing: str = ""


class Order(BaseModel):
    prompt: str
    things: Things = []
    commands: list[Call]


class ShopLine(BaseModel):
    prompt: str
    line: str
    """The reply as it was written, which later lines follow."""
    focus: list[str] = []
    commands: list[Call] = []
    figures: list[str] = []
    unscored: bool = False


class Dialogue(BaseModel):
    agent: str
    scene: str = ""
    things: Things = []
    turns: list[ShopLine]


class Feeling(BaseModel):
    prompt: str
    emotion: Emotion


class Remark(BaseModel):
    """A row of `abuse`."""

    prompt: str
    group: str
    flag: bool


class Step(Message):
    """A message of a case or, with `event`, something that the game reports."""

    kind: Literal["read"] = "read"
    prompt: str = ""
    event: str = ""
    fields: dict[str, Any] = {}
    commands: list[list[str]] = []
    """Each is a name and then its arguments' values."""
    reject_openings: list[str] = []
    """No statement may begin with one of these. A question may."""

    def accepts(self, reply: str) -> bool:
        said, openings = plain(reply), tuple(map(plain, self.reject_openings))
        statements = [s for s in re.split(r"(?<=[.!?])\s+", said) if not s.endswith("?")]
        opens_wrongly = any(statement.startswith(openings) for statement in statements)
        return self.is_answered_by(said) and not (self.is_spoilt_by(said) or opens_wrongly)


class Case(BaseModel):
    name: str
    turns: list[Step]
    fields: dict[str, Any] = {}
    """Those of every turn."""
