"""How retrieval time grows with facts, and disk use with turns."""

import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from time import perf_counter

import numpy as np
from pydantic import BaseModel

from mindgate.evals.memory_rows import Share
from mindgate.evals.metrics import latency
from mindgate.gateway.mind import Mind
from mindgate.inference.encoders import unit
from mindgate.language.questions import Question
from mindgate.memory.fact import Told
from mindgate.memory.search import Retrieval
from mindgate.scope import Scope
from mindgate.turn import TurnRequest

_SYLLABLES = [start + vowel for start in "bdfgklmnprstvz" for vowel in ("a", "el", "in", "o", "ur")]
_THINGS = ("lantern", "sword", "map", "saddle", "ledger", "flute", "compass", "cloak", "anvil")
_PLACES = ("cellar", "tower", "mill", "harbour", "chapel", "stable", "orchard", "forge")
_ENCODED = 2000
_QUESTIONS = 100
_TURNS_A_SESSION = 50


class RetrievalAtScale(BaseModel):
    facts: int
    first_read_s: float
    """Building the index from the store, as after a restart."""
    retrieval: dict[str, float]
    found: Share


class DiskUse(BaseModel):
    bytes_after_turns: dict[int, int]


def retrieval_at(mind: Mind, count: int) -> RetrievalAtScale:
    """Only some facts are encoded. The rest borrow those vectors, blurred, which is as slow."""
    memory, request = mind.resources.memory, TurnRequest(prompt="?", session_id="s", user_id="u")
    space, now = mind.resources.storage.space(Scope.of(request)), memory._kit.clock()
    told = list(islice(_belongings(), count))
    facts = [Told(text=fact, said_at=now, speaker="u", session_id="s") for fact, _ in told]
    real = memory._kit.vectors.embed([fact.text for fact in facts[:_ENCODED]], "passage")
    noise = np.random.default_rng(0).normal(0, 0.02, (count, real.shape[1])).astype(np.float32)
    noise[: len(real)] = 0
    vectors = unit(real[np.arange(count) % len(real)] + noise)
    memory._kit.retrieval.index(space).put(facts, vectors)

    started = perf_counter()
    Retrieval(memory._kit.vectors).index(space)
    first_read_s = perf_counter() - started
    times, found = [], []
    for fact, (_, question) in list(zip(facts, told, strict=True))[:_QUESTIONS]:
        started = perf_counter()
        hits = memory._recall.retrieve(Question(question), memory.reader(space, request).asking)
        times.append((perf_counter() - started) * 1000)
        found.append(any(hit.fact.id == fact.id for hit in hits))
    return RetrievalAtScale(
        facts=count,
        first_read_s=round(first_read_s, 1),
        retrieval=latency(times),
        found=Share.of(found),
    )


def disk_after(mind: Mind, counts: list[int]) -> DiskUse:
    """Bytes on disk after so many turns, of which one in ten tells a fact."""
    belongings, sizes = _belongings(), {}
    for turn in range(1, max(counts) + 1):
        prompt = next(belongings)[0] if turn % 10 == 0 else "Hello there, how are you today?"
        mind.turn(prompt, str(turn // _TURNS_A_SESSION), user_id="talker")
        if turn in counts:
            sizes[turn] = _size(mind.resources.settings.data_dir)
    return DiskUse(bytes_after_turns=sizes)


def _belongings() -> Iterator[tuple[str, str]]:
    """Facts about made-up people, each with its question."""
    choose = random.Random(0).choice
    while True:
        name = "".join(choose(_SYLLABLES) for _ in range(3)).title()
        thing = choose(_THINGS)
        yield f"{name} keeps a {thing} in the {choose(_PLACES)}.", f"Where is {name}'s {thing}?"


def _size(folder: Path) -> int:
    """Without the write-ahead logs, which stay near 4 MB each however much is stored."""
    files = [f for f in folder.rglob("*") if f.is_file() and not f.name.endswith(("-wal", "-shm"))]
    return sum(file.stat().st_size for file in files)
