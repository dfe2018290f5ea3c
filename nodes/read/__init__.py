"""Reads the player's words once, for every later step."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from mindgate.language.erasing import orders_erasure
from mindgate.language.statements import segments
from mindgate.language.syntax import is_question
from mindgate.nodes.read.feelings import feeling_in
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
    emotion_strength: float = 0.0
    flags: list[str] = field(default_factory=list)


def read(turn: "Turn") -> Reading:
    parts = segments(turn.request.prompt)
    reading = Reading(parts, list(filter(is_question, parts)), orders_erasure(turn.request.prompt))
    return _with_tone(turn, reading)


def _with_tone(turn: "Turn", reading: Reading) -> Reading:
    """Adds how the player sounds, and what the guard finds. The game's own words have neither."""
    prompt, resources = turn.request.prompt, turn.resources
    if turn.request.kind not in ("say", "player_line"):
        return reading
    emotion, strength = feeling_in(resources.models, prompt)
    flags = resources.guard.flags(prompt)
    return replace(reading, emotion=emotion, emotion_strength=strength, flags=flags)


STRATEGIES = {"default": read}
