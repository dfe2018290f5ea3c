"""A question that sounds like a request may be about something that the character was told.

"How do I stop the pump?" is one or the other depending on what is stored, which no classifier of
the message alone can know.
"""

import math

from mindgate.decision import Act, Decision
from mindgate.memory import KNOWS
from mindgate.nodes.classify.verdict import agreeing
from mindgate.nodes.turn import Turn

_PLAUSIBLE = 0.005


def reconsider(turn: Turn, decision: Decision) -> Decision:
    """Sends a question to memory_read when a fact answers it well enough to outweigh the doubt."""
    prompt, memory = turn.request.prompt, turn.resources.memory
    if turn.pending or decision.action not in ("converse", "route", "clarify"):
        return decision
    # A lead-in, such as "The pump is leaking.", can hide what the question after it is doing.
    last = [part for part in turn.reading.parts[1:] if part.endswith("?")][-1:]
    asks = max(
        sum(chance for act, chance in acts.items() if act.action == "memory_read")
        for acts in turn.resources.classifiers.read_acts([prompt, *last])
    )
    if turn.request.attachments or asks < _PLAUSIBLE:
        return decision
    if not (decision.act is Act.ERRAND or prompt.endswith("?") or turn.reading.questions):
        return decision
    logit = memory.reader(turn.space, turn.request).best_logit(prompt)
    if logit + math.log(asks) / 2 < KNOWS:
        return decision
    recalled = decision.model_copy(
        update={
            "action": "memory_read",
            "act": Act.ASK_FACT,
            "route": "",
            "readings": [],
            "continues": [],
            "text": "" if decision.continues else decision.text,
            "confidence": round(1 / (1 + math.exp(-logit)), 4),
            "calibrated": False,
            "reason": f"A stored fact answers it. The message alone read as {decision.action}.",
        }
    )
    return agreeing(recalled)
