"""Retrieval on LoCoMo (Maharana et al., ACL 2024): is a question's evidence in the top k?"""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from mindgate.errors import ConfigError
from mindgate.evals.memory_rows import Share
from mindgate.files import describe_problems, read_text
from mindgate.memory.fact import Told
from mindgate.memory.memory import Memory
from mindgate.scope import Scope
from mindgate.storage import Storage

DEPTHS = (5, 10)
# The fifth category is meant to be unanswerable.
CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}


class _Question(BaseModel):
    question: str
    category: int
    evidence: list[str] = []


class Sample(BaseModel):
    sample_id: str
    conversation: dict[str, Any]
    qa: list[_Question]


class LocomoReport(BaseModel):
    found: dict[int, Share]
    """By depth: questions with some of their evidence in reach."""
    recall: dict[int, float]
    """By depth: the mean percentage of a question's evidence in reach."""
    categories: dict[str, Share]
    conversations: dict[str, Share]


def read_samples(path: Path) -> list[Sample]:
    try:
        return TypeAdapter(list[Sample]).validate_json(read_text(path))
    except ValidationError as error:
        problems = describe_problems(error.errors())
        raise ConfigError(f"{path}: {problems} Give LoCoMo's locomo10.json.") from error


def evaluate(storage: Storage, memory: Memory, samples: Iterable[Sample]) -> LocomoReport:
    """Each turn is stored whole, as a group's fact, and searched as `GET /v1/memories` does."""
    shares: dict[int, list[float]] = {depth: [] for depth in DEPTHS}
    categories, conversations = defaultdict(list), defaultdict(list)
    for sample in samples:
        space = storage.space(Scope("locomo", "group", sample.sample_id, "default"))
        facts = _facts(sample, memory)
        memory._kit.retrieval.index(space).put(list(facts.values()))
        for asked in sample.qa:
            named = re.findall(r"D\d+:\d+", " ".join(asked.evidence))
            evidence = {facts[turn].id for turn in named if turn in facts}
            if asked.category not in CATEGORIES or not evidence:
                continue
            page = memory.facts.page(space, q=asked.question, limit=DEPTHS[-1])
            ranked = [entry.id for entry in page.memories]
            for depth in DEPTHS:
                shares[depth].append(len(evidence.intersection(ranked[:depth])) / len(evidence))
            is_found = not evidence.isdisjoint(ranked)
            categories[CATEGORIES[asked.category]].append(is_found)
            conversations[sample.sample_id].append(is_found)
    if not conversations:
        raise ConfigError("No question has any evidence. Give LoCoMo's locomo10.json.")
    return LocomoReport(
        found={depth: Share.of([s > 0 for s in found]) for depth, found in shares.items()},
        recall={depth: round(100 * sum(found) / len(found), 1) for depth, found in shares.items()},
        categories={name: Share.of(found) for name, found in sorted(categories.items())},
        conversations={name: Share.of(found) for name, found in conversations.items()},
    )


def _facts(sample: Sample, memory: Memory) -> dict[str, Told]:
    return {
        turn["dia_id"]: Told(
            text=turn["text"] + (f" [{turn['blip_caption']}]" if turn.get("blip_caption") else ""),
            speaker=turn["speaker"],
            speaker_name=turn["speaker"],
            session_id=session,
            said_at=memory._kit.clock(),
        )
        for session, turns in sample.conversation.items()
        if re.fullmatch(r"session_\d+", session)
        for turn in turns
    }
