"""What a character says is in its way."""

import re

from mindgate.decision import Order
from mindgate.nodes.turn import Turn
from mindgate.wording import Line


def setbacks(turn: Turn) -> dict[str, str]:
    """How the last plan failed, as the character tells it, by the id of each fact."""
    if not turn.decision.setbacks:
        return {}
    asker, today = turn.request.user_id, turn.resources.clock().date()
    facts = turn.resources.memory.stored(turn.space, turn.decision.setbacks)
    return {fact.id: fact.as_said_to(asker, today) for fact in facts}


def in_the_way(turn: Turn, order: Order) -> list[Line]:
    """The author's line for the deepest cause that has one, or else the cause by its name."""
    written, wording = turn.character.obstacles, turn.character.wording
    if own := [Line.of(written[flag]) for flag in order.lacks if flag in written]:
        return own[-1:]
    if turn.decision.setbacks:  # the game's report has said it better
        return []
    if not order.lacks:
        return [Line(wording.cannot_act)]
    return [Line(wording.blocked, needs=_as_a_need(order.lacks[-1]))]


def _as_a_need(flag: str) -> str:
    """ "The key" for `has.key`, "to be at the gate" for `at.gate`, "the gate open"."""
    first, *rest = re.split(r"[._:\- ]+", flag)
    if rest and first in ("at", "in", "on"):
        return " ".join(["to be", first, "the", *rest])
    return " ".join(["the", *(rest if rest and first in ("has", "have") else [first, *rest])])
