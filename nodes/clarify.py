"""Asks the one question that settles what was meant. Classify takes the answer."""

from mindgate.nodes.brief import Brief
from mindgate.nodes.turn import Branch, Turn
from mindgate.text import spoken_list
from mindgate.wording import Line


def clarify(turn: Turn) -> Brief:
    wording = turn.character.wording
    names = [reading_name(turn, reading) for reading in turn.decision.readings]
    if names:
        question = Line(wording.ask_which, readings=spoken_list(names, "or"))
    else:
        question = Line(wording.ask_what)
    return Brief.saying(question, pending=turn.waiting_for("choice"))


def reading_name(turn: Turn, reading: str) -> str:
    """How the character names a route or an action that it offers."""
    if route := turn.catalog.routes.get(reading):
        return route.spoken_name
    wording = turn.character.wording
    lines = {"memory_write": wording.to_remember, "memory_read": wording.to_recall}
    return lines.get(reading, wording.to_talk)[0]


STRATEGIES: dict[str, Branch] = {"default": clarify}
