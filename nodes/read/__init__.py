"""Reads the player's words once, for every later step."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from mindgate.language.erasing import orders_erasure
from mindgate.language.statements import segments
from mindgate.language.syntax import is_question
from mindgate.turn import Emotion, Thing

if TYPE_CHECKING:
    from mindgate.nodes.turn import Turn


@dataclass(frozen=True)
class Reading:
    parts: list[str] = field(default_factory=list)
    """What sentence ends, commas and dashes set off."""
    questions: list[str] = field(default_factory=list)
    orders_erasure: bool = False
    things: list[Thing] = field(default_factory=list)
    """What the message names or points back to among the things that are here, in its order."""
    emotion: Emotion = "neutral"
    flags: list[str] = field(default_factory=list)


def read(turn: "Turn") -> Reading:
    parts = segments(turn.request.prompt)
    return Reading(parts, list(filter(is_question, parts)), orders_erasure(turn.request.prompt))


STRATEGIES = {"default": read}
