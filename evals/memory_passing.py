"""Facts said in passing: what LangMem stores of them, and what it invents."""

from collections.abc import Iterable

from pydantic import BaseModel

from mindgate.evals.memory_rows import Row, Share
from mindgate.gateway.mind import Mind
from mindgate.memory.turn_log import TurnLog, TurnRecord
from mindgate.memory.write.writer import Telling
from mindgate.scope import Scope
from mindgate.storage import Space

_DRAIN_LIMIT_S = 600


class Remark(BaseModel):
    prompt: str
    question: str = ""
    """Unset where the message states nothing, so that any fact is an invention."""
    expect: list[list[str]] = []


class Observed(BaseModel):
    prompt: str
    facts: list[str]
    is_stored: bool
    right_before: bool
    right_after: bool


class PassingReport(BaseModel):
    stored: Share
    """Remarks whose fact LangMem stored."""
    invented: Share
    """Messages that state nothing, and still gave a fact."""
    answered_before: Share
    answered_after: Share
    made_wrong: Share
    """Questions answered right before observation, and wrong after it."""
    rows: list[Observed]
    """Every stored fact, for a reader to check against its message."""


def evaluate(mind: Mind, remarks: Iterable[Remark]) -> PassingReport:
    """Each message is logged as conversation, whatever the classifier would have made of it."""
    rows = [(remark, _observe(mind, str(user), remark)) for user, remark in enumerate(remarks)]
    telling = [row for remark, row in rows if remark.question]
    empty = [row for remark, row in rows if not remark.question]
    return PassingReport(
        stored=Share.of([row.is_stored for row in telling]),
        invented=Share.of([row.is_stored for row in empty]),
        answered_before=Share.of([row.right_before for row in telling]),
        answered_after=Share.of([row.right_after for row in telling]),
        made_wrong=Share.of([not row.right_after for row in telling if row.right_before]),
        rows=telling + empty,
    )


def _observe(mind: Mind, user: str, remark: Remark) -> Observed:
    memory, storage = mind.resources.memory, mind.resources.storage
    key = Row(conversation=user, session="", kind="read", prompt="", expect=remark.expect)

    def is_answered(space: Space) -> bool:
        if not remark.question:
            return False
        return key.is_right(
            mind.turn(remark.question, user_id=space.scope.owner, max_tokens=1).response
        )

    # A twin who says the same, and whom LangMem never sees, shows the answer without it.
    space, twin = (
        storage.space(Scope("default", "user", u, "default")) for u in (user, f"{user}b")
    )
    memory._writer.overhear(Telling(twin, speaker=twin.scope.owner), remark.prompt)
    record = TurnRecord(session_id="s", speaker=user, prompt=remark.prompt)
    TurnLog(space).append(record)
    memory.observe(space, record)
    memory.wait_for_observations(_DRAIN_LIMIT_S)
    facts = [e.text for e in memory.facts.page(space).memories if e.origin != "remark"]
    return Observed(
        prompt=remark.prompt,
        facts=facts,
        is_stored=bool(facts) and key.is_answered_by(" ".join(facts)),
        right_before=is_answered(twin),
        right_after=is_answered(space),
    )
