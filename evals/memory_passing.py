"""Facts said in passing: which are kept, and whether a question then finds them."""

from collections.abc import Iterable

from pydantic import BaseModel

from mindgate.evals.memory_rows import Row, Share
from mindgate.gateway.mind import Mind
from mindgate.memory.turn_log import TurnLog, TurnRecord
from mindgate.scope import Scope


class Remark(BaseModel):
    prompt: str
    question: str = ""
    """Unset where the message states nothing."""
    expect: list[list[str]] = []


class Observed(BaseModel):
    prompt: str
    facts: list[str]
    is_stored: bool
    is_answered: bool


class PassingReport(BaseModel):
    stored: Share
    """Remarks whose fact was stored."""
    answered: Share
    needless: Share
    """Messages that state nothing, and of which some words were still kept."""
    rows: list[Observed]
    """Every stored fact, for a reader to check against its message."""


def evaluate(mind: Mind, remarks: Iterable[Remark]) -> PassingReport:
    """Each message is logged as conversation, whatever the classifier would have made of it."""
    rows = [(remark, _observe(mind, str(user), remark)) for user, remark in enumerate(remarks)]
    telling = [row for remark, row in rows if remark.question]
    empty = [row for remark, row in rows if not remark.question]
    return PassingReport(
        stored=Share.of([row.is_stored for row in telling]),
        answered=Share.of([row.is_answered for row in telling]),
        needless=Share.of([bool(row.facts) for row in empty]),
        rows=telling + empty,
    )


def _observe(mind: Mind, user: str, remark: Remark) -> Observed:
    memory = mind.resources.memory
    space = mind.resources.storage.space(Scope("default", "user", user, "default"))
    record = TurnRecord(session_id="s", speaker=user, prompt=remark.prompt)
    TurnLog(space).append(record)
    memory.observe(space, record)
    facts = [entry.text for entry in memory.facts.page(space).memories]
    key = Row(conversation=user, session="", kind="read", prompt="", expect=remark.expect)
    reply = mind.turn(remark.question, user_id=user).response if remark.question else ""
    return Observed(
        prompt=remark.prompt,
        facts=facts,
        is_stored=bool(facts) and key.is_answered_by(" ".join(facts)),
        is_answered=bool(reply) and key.is_right(reply),
    )
