"""A question that sounds like a request may be about something that the character was told.

"How do I stop the pump?" is one or the other depending on what is stored, which no classifier of
the message alone can know.
"""

import math

from mindgate.decision import Act, Decision
from mindgate.nodes.classify.verdict import agreeing
from mindgate.nodes.turn import Turn

_PLAUSIBLE = 0.005
_CONVINCING = 0.0


def reconsider(turn: Turn, decision: Decision) -> Decision:
    """Sends a question to memory_read when a fact answers it well enough to outweigh the doubt."""
    prompt, memory = turn.request.prompt, turn.resources.memory
    if turn.pending or decision.action not in ("converse", "route", "clarify"):
        return decision
    questions = turn.reading.questions
    if turn.request.attachments or not (questions or decision.act is Act.ERRAND):
        return decision
    # A lead-in, such as "The pump is leaking.", can hide what the question after it is doing.
    asks = max(
        sum(chance for act, chance in acts.items() if act.action == "memory_read")
        for acts in turn.resources.classifiers.read_acts([prompt, *questions[-1:]])
    )
    if asks < _PLAUSIBLE:
        return decision
    logit = memory.reader(turn.space, turn.request).best_logit(prompt)
    if logit + math.log(asks) / 2 < _CONVINCING:
        return decision
    recalled = decision.model_copy(
        update={
            "action": "memory_read",
            "act": Act.ASK_FACT,
            "route": "",
            "readings": [],
            "confidence": round(1 / (1 + math.exp(-logit)), 4),
            "calibrated": False,
            "reason": f"A stored fact answers it. The message alone read as {decision.action}.",
        }
    )
    return agreeing(recalled)
