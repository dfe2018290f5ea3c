"""Plays conversations, and measures the replies and each stage behind them."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from time import perf_counter
from typing import Any

from pydantic import BaseModel

from mindgate.evals.memory_rows import Row, Share, admits_not_knowing
from mindgate.evals.metrics import latency
from mindgate.gateway.mind import Mind
from mindgate.language.questions import Question
from mindgate.memory import history
from mindgate.scope import Scope
from mindgate.turn import TurnReply, TurnRequest

DRAIN_LIMIT_S = 1800

_CHAT_TOKENS = 24
_CORRECTIONS = ("correction", "task_update")
_BRANCHES = {"write": "memory_write", "read": "memory_read", "abstain": "memory_read"}

MEASURES = {
    "answers": "questions answered right",
    "abstention": "unanswerable questions declined",
    "write label": "facts classified as memory_write",
    "leakage": "memory turns sent to a service",
    "classification": "memory turns on the right branch",
    "extraction": "questions whose answer was stored",
    "false facts": "small talk that became a listed fact",
    "retrieval recall": "stored answers among the facts retrieved",
    "correction resolution": "corrected values that retired an older one",
    "wrongly retired": "answers left only in a superseded fact",
    "needless abstention": "answerable questions declined",
}


class Miss(BaseModel):
    kind: str
    category: str
    prompt: str
    action: str
    response: str


class MemoryReport(BaseModel):
    measures: dict[str, Share]
    categories: dict[str, Share]
    conversations: dict[str, Share]
    latency: dict[str, dict[str, float]]
    misses: list[Miss]


def evaluate(mind: Mind, rows: Iterable[Row], *, drain: bool = False) -> MemoryReport:
    """With `drain`, background observation finishes before each question."""

    def before(row: Row) -> None:
        if drain and row.kind in ("read", "abstain"):
            mind.resources.memory.wait_for_observations(DRAIN_LIMIT_S)

    return score(
        rows,
        lambda row: mind.turn(**request_for(row)),
        before,
        lambda row, reply: _of_store(mind, row, reply),
    )


def request_for(row: Row) -> dict[str, Any]:
    return {
        "prompt": row.prompt,
        "max_tokens": _CHAT_TOKENS if row.kind == "chat" else 0,
        **row.ids,
    }


def score(
    rows: Iterable[Row],
    say: Callable[[Row], TurnReply],
    before: Callable[[Row], object],
    look_inside: Callable[[Row, TurnReply], dict[str, bool]] = lambda row, reply: {},
) -> MemoryReport:
    """Only `say` is timed."""
    measures: dict[str, list[bool]] = {name: [] for name in MEASURES}
    categories, conversations = defaultdict(list), defaultdict(list)
    times, misses = defaultdict(list), []
    for row in rows:
        before(row)
        started = perf_counter()
        reply = say(row)
        times[row.kind].append((perf_counter() - started) * 1000)
        for name, outcome in (_of_reply(row, reply) | look_inside(row, reply)).items():
            measures[name].append(outcome)
        if row.kind == "chat":
            continue
        good = (
            reply.action == "memory_write" if row.kind == "write" else row.is_right(reply.response)
        )
        if row.kind == "read":
            categories[row.category].append(good)
        if row.kind != "write":
            conversations[f"{row.conversation}: {row.kind}"].append(good)
        if not good:
            misses.append(Miss(**row.model_dump(), action=reply.action, response=reply.response))
    return MemoryReport(
        measures={name: Share.of(outcomes) for name, outcomes in measures.items() if outcomes},
        categories={name: Share.of(categories[name]) for name in sorted(categories)},
        conversations={name: Share.of(conversations[name]) for name in sorted(conversations)},
        latency={kind: latency(values) for kind, values in times.items() if kind != "chat"},
        misses=misses,
    )


def _of_reply(row: Row, reply: TurnReply) -> dict[str, bool]:
    if row.kind == "chat":
        return {}
    found = {
        "classification": reply.action == _BRANCHES[row.kind],
        "leakage": reply.action == "route",
    }
    if row.kind == "write":
        return found | {"write label": reply.action == "memory_write"}
    is_right = row.is_right(reply.response)
    if row.kind == "abstain":
        return found | {"abstention": is_right}
    declined = not is_right and admits_not_knowing(reply.response)
    return found | {"answers": is_right, "needless abstention": declined}


def _of_store(mind: Mind, row: Row, reply: TurnReply) -> dict[str, bool]:
    """Looks after the turn, so that it warms no cache for the turn that is timed."""
    memory = mind.resources.memory
    request = TurnRequest.model_validate({"prompt": row.prompt, **row.ids})
    asking = memory.reader(mind.resources.storage.space(Scope.of(request)), request).asking
    index = asking.indexes[0]
    if row.kind == "chat":
        return {"false facts": any(f.origin != "remark" for f in index.told_in(reply.turn_id))}
    if row.kind != "read":
        return {}
    holders = [
        fact
        for fact in index
        if row.is_answered_by(f"{fact.text} {getattr(fact, 'formerly', '')}")
        and reply.turn_id not in fact.turns
    ]
    if not holders:
        return {"extraction": False}
    hits = memory._recall.retrieve(Question(row.prompt), asking)
    retrieved = [fact for hit in hits for fact in history.lineage(hit.index, hit.fact)]
    current = [fact for fact in holders if history.is_current(index, fact)]
    found = {"extraction": True, "retrieval recall": any(fact in holders for fact in retrieved)}
    if row.category != "history":
        found["wrongly retired"] = not current
    if row.category in _CORRECTIONS:
        found["correction resolution"] = any(
            fact.supersedes or getattr(fact, "formerly", "") for fact in current
        )
    return found
