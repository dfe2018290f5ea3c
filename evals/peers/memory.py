"""Plays the same conversations to mindgate, mem0 and plain LangMem, and compares them."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from time import perf_counter
from typing import Any

from langchain_core.messages import HumanMessage, SystemMessage

from mindgate.errors import ConfigError
from mindgate.evals.harness import with_progress
from mindgate.evals.memory_rows import Row
from mindgate.evals.metrics import latency, share, timed
from mindgate.evals.peers.adapters import RESULTS, PeerMemory, own_encoder
from mindgate.evals.peers.with_langmem import LangMem
from mindgate.evals.peers.with_mem0 import open_mem0
from mindgate.evals.results import provenance, save
from mindgate.files import read_text
from mindgate.gateway.mind import Mind
from mindgate.inference.chat import ChatModel, Generation
from mindgate.language.questions import Question
from mindgate.scope import Scope
from mindgate.turn import TurnRequest

_DRAIN_LIMIT_S = 600
_ANSWER_TOKENS = 60
_ANSWERING = (
    "Answer the user's question in one short sentence, from your memories of what they told you. "
    "Where memories disagree, the later one holds. If they don't say, say that you don't know."
)
# Played first and not scored, so that no load or fixed start of a prompt is timed. LangMem's
# prompt for a first fact differs from that for a later one.
_WARM_UP = [
    Row(conversation="warm-up", session=0, kind="write", prompt="My kite is green."),
    Row(conversation="warm-up", session=0, kind="write", prompt="My aunt lives in Oslo."),
    Row(conversation="warm-up", session=0, kind="read", prompt="What colour is my kite?"),
]
OURS = "mindgate"
_SHARES = ("answers", "abstention", "evidence")
_TIMES = ("write", "read", "search")

Figures = dict[str, Any]


@dataclass
class Played:
    row: Row
    ms: float = 0.0
    """The whole write, or the whole read with its answer."""
    search_ms: float = 0.0
    found: list[str] = field(default_factory=list)
    reply: str = ""
    failure: str = ""


def _play_ours(mind: Mind, rows: Sequence[Row]) -> list[Played]:
    """Whole turns: mindgate isn't told which rows are writes."""
    resources = mind.resources
    mind.warm_up()
    cold = own_encoder(resources.settings, resources.settings.memory.encoder)
    played = [Played(row) for row in (*_WARM_UP, *rows)]
    for step in with_progress(played, "mindgate"):
        request = TurnRequest.model_validate({"prompt": step.row.prompt, **step.row.ids})
        with _attempt(step):
            reply = mind.turn(request.prompt, request.session_id, user_id=request.user_id)
            step.reply = reply.response
            if step.row.kind == "write" and reply.action != "memory_write":
                step.failure = f"It was taken for {reply.action}."
        if step.row.kind != "write":
            # The turn has left the question's vector cached, so its encoding is timed apart.
            step.found, search_ms = timed(_retrieve, mind, request)
            step.search_ms = search_ms + timed(cold.embed, [request.prompt])[1]
    resources.memory.wait_for_observations(_DRAIN_LIMIT_S)  # they would slow the next contender
    return played[len(_WARM_UP) :]


def _play_peer(name: str, peer: PeerMemory, model: ChatModel, rows: Sequence[Row]) -> list[Played]:
    played = [Played(row) for row in (*_WARM_UP, *rows)]
    for step in with_progress(played, name):
        # Peers refuse ids with spaces or dots.
        user = hashlib.sha256(step.row.conversation.encode()).hexdigest()[:16]
        with _attempt(step):
            if step.row.kind == "write":
                peer.write(user, step.row.prompt)
            else:
                step.found, step.search_ms = timed(peer.search, user, step.row.prompt)
    # Answers come last, or each would push the peer's long prompt out of the model's context.
    questions = [step for step in played if step.row.kind != "write" and not step.failure]
    for step in with_progress(questions, f"{name}, answering"):
        with _attempt(step):
            step.reply = _answer(model, step.row.prompt, step.found)
    return played[len(_WARM_UP) :]


@contextmanager
def _attempt(step: Played) -> Iterator[None]:
    started = perf_counter()
    try:
        yield
    except Exception as error:  # whatever a contender raises is a result
        step.failure = f"{type(error).__name__}: {error}"
    step.ms += (perf_counter() - started) * 1000


def _retrieve(mind: Mind, request: TurnRequest) -> list[str]:
    memory = mind.resources.memory
    asking = memory.reader(mind.resources.storage.space(Scope.of(request)), request).asking
    hits = memory._recall.retrieve(Question(request.prompt), asking, RESULTS)
    return [hit.fact.text for hit in hits[:RESULTS]]


def _answer(model: ChatModel, question: str, memories: list[str]) -> str:
    listed = "\n".join(f"- {memory}" for memory in memories) or "(none)"
    asked = HumanMessage(f"Memories, oldest first:\n{listed}\n\nQuestion: {question}")
    return model.complete([SystemMessage(_ANSWERING), asked], Generation(_ANSWER_TOKENS)).strip()


def compare(
    mind: Mind,
    rows: Sequence[Row],
    contenders: Sequence[str],
    seed: int = 0,
    out: Path | None = None,
    about: Mapping[str, Any] | None = None,
    *,
    again: bool = False,
) -> Figures:
    """Contenders that `out` already holds are kept, and only measured once more with `again`."""
    model, encoder = mind.resources.models.chat(), mind.resources.settings.memory.encoder
    digest = hashlib.sha256("".join(row.model_dump_json() for row in rows).encode())
    counts = Counter(str(row.kind) for row in rows)
    data = {**(about or {}), **counts, "digest": digest.hexdigest()[:16]}
    result = provenance([model.name, encoder], seed) | {"context": model.context_size, "data": data}
    measured = result["contenders"] = _saved(out, result) if out else {}
    # The first round measures nothing, and so finds an unwritable `out` before any time is spent.
    for name in (None, *dict.fromkeys(map(str, contenders))):
        if name and (again or name not in measured):
            measured[name] = _measure(mind, name, rows)
        result |= _side_by_side(measured)
        if out:
            save(out, result)
    return result


def _saved(out: Path, result: Figures) -> Figures:
    if not out.exists():
        return {}
    try:
        saved = json.loads(read_text(out))
        if all(saved[key] == result[key] for key in ("machine", "models", "context", "data")):
            return dict(saved["contenders"])
    except (ValueError, LookupError, TypeError):
        pass
    raise ConfigError(
        f"{out} isn't a run on these rows, models, context and machine. Choose another --out."
    )


def _measure(mind: Mind, name: str, rows: Sequence[Row]) -> Figures:
    settings, models = mind.resources.settings, mind.resources.models
    model, chosen = models.chat(), {}
    started, before = perf_counter(), models.usage()
    if name == OURS:
        played = _play_ours(mind, rows)
    elif name == "langmem":
        langmem = LangMem(model, own_encoder(settings, settings.memory.encoder))
        played, chosen = _play_peer(name, langmem, model, rows), langmem.settings
    else:
        encoder = own_encoder(settings, settings.memory.encoder)
        with open_mem0(model, encoder, infers=name == "mem0") as mem0:
            played, chosen = _play_peer(name, mem0, model, rows), mem0.settings
    used = models.usage() - before
    with_warm_up = {
        "seconds": round(perf_counter() - started, 1),
        "prompt_tokens": used.prompt_tokens,
        "reused_tokens": used.reused_tokens,
        "generated_tokens": used.generated_tokens,
    }
    return {"settings": chosen, "with_warm_up": with_warm_up, **_figures(played)}


def _figures(played: Sequence[Played]) -> Figures:
    writes, reads, unanswerable = (
        [step for step in played if step.row.kind == kind] for kind in ("write", "read", "abstain")
    )
    questions = [*reads, *unanswerable]
    return {
        "answers": share([_is_right(step) for step in reads]),
        "abstention": share([_is_right(step) for step in unanswerable]),
        "evidence": share([step.row.is_answered_by("\n".join(step.found)) for step in reads]),
        "write": latency([step.ms for step in writes]),
        "read": latency([step.ms for step in questions]),
        "search": latency([step.search_ms for step in questions if not step.failure]),
        "failures": [{"prompt": s.row.prompt, "failure": s.failure} for s in played if s.failure],
        "misses": [
            {"prompt": step.row.prompt, "found": step.found, "reply": step.reply}
            for step in questions
            if not _is_right(step)
        ],
    }


def _is_right(step: Played) -> bool:
    return not step.failure and step.row.is_right(step.reply)


def _side_by_side(measured: Mapping[str, Figures]) -> Figures:
    """Each peer's median time over ours, and every figure on which a peer is ahead."""
    ratios: dict[str, dict[str, float]] = {}
    losses = []
    for name, theirs in measured.items():
        if name == OURS or not (ours := measured.get(OURS)):
            continue
        ratios[name] = {
            what: float(f"{theirs[what]['median_ms'] / ours[what]['median_ms']:.3g}")
            for what in _TIMES
            if theirs[what] and ours[what].get("median_ms")
        }
        losses += [f"{name}: {what} time" for what, ratio in ratios[name].items() if ratio < 1]
        losses += [
            f"{name}: {what}" for what in _SHARES if theirs[what]["count"] > ours[what]["count"]
        ]
    return {"their_time_over_ours": ratios, "where_we_lose": losses}
