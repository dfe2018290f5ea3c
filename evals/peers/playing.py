"""Plays the same rows to mindgate and to a peer, and records what each row gave."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import perf_counter

from langchain_core.messages import HumanMessage, SystemMessage

from mindgate.evals.memory_rows import Row
from mindgate.evals.metrics import timed
from mindgate.evals.peers.adapters import RESULTS, PeerMemory
from mindgate.evals.peers.shared import own_encoder
from mindgate.evals.running import with_progress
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


@dataclass
class Played:
    row: Row
    ms: float = 0.0
    """The whole write, or the whole read with its answer."""
    search_ms: float = 0.0
    found: list[str] = field(default_factory=list)
    reply: str = ""
    failure: str = ""


def play_ours(mind: Mind, rows: Sequence[Row]) -> list[Played]:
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


def play_peer(name: str, peer: PeerMemory, model: ChatModel, rows: Sequence[Row]) -> list[Played]:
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
