"""A turn whose message the guard has flagged: nothing is stored or ordered, and no model runs."""

from mindgate.decision import CONVERSATION_ROUTE, Decision
from mindgate.nodes.brief import Brief
from mindgate.nodes.read.guard import SELF_HARM
from mindgate.nodes.turn import Turn
from mindgate.text import spoken_list
from mindgate.wording import Line


def decision(turn: Turn) -> Decision:
    return Decision(
        action="converse",
        route=CONVERSATION_ROUTE,
        best_route=CONVERSATION_ROUTE,
        reason=f"The guard flagged it for {spoken_list(turn.reading.flags)}.",
        decided_by="guard",
    )


def brief(turn: Turn) -> Brief:
    """With no words in the log, no later prompt, quote or extraction can meet them."""
    if turn.request.kind == "player_line":
        return Brief(logged_prompt="")
    wording = turn.character.wording
    lines = wording.concerned if SELF_HARM in turn.reading.flags else wording.will_not_discuss
    return Brief.saying(Line(lines), logged_prompt="")
