"""Fits the head that chooses what a character brings up."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from mindgate.evals import listening
from mindgate.evals.harness import with_progress
from mindgate.evals.memory_fitting import Bounds, Choice, fit
from mindgate.gateway.mind import Mind
from mindgate.inference.encoders import Floats
from mindgate.language.lexicon import terms
from mindgate.memory import INVITING, Fact, TurnRecord
from mindgate.memory.heads import Aim, Head, Heads
from mindgate.memory.vectors import Vectors
from mindgate.nodes.read.text_head import shipped_head
from mindgate.scope import Scope
from mindgate.turn import TurnRequest

_SAME_SENTENCE = 0.6
_INVITES = 0.2
_UNANSWERABLE = 0.4  # these talks have more such questions than players ask
# In these talks each event is asked about at once, and nothing is asked twice. Players differ.
_BOUNDS: Bounds = {
    "is_event": (None, 0.5),
    "is_news": (None, 1.2),
    "event_covered": (None, 1),
    "news_asked": (1.5, None),
    "told_before": (-2, None),
}
_SHARPNESS, _PENALTY, _RANK = 20, 150, 64


def fit_aim(vectors: Vectors) -> Aim:
    """Each line should come nearer to its own sentence of lore than to any other's."""
    pairs = listening.vague_lines()
    facts = vectors.embed(list(pairs))
    lines = vectors.embed([line for group in pairs.values() for line in group])
    owners = np.repeat(np.arange(len(pairs)), list(map(len, pairs.values())))
    right, size = (np.arange(len(lines)), owners), lines.shape[1]

    def loss(flat: Floats) -> tuple[float, Floats]:
        moved = lines + lines @ flat.reshape(size, size).astype(np.float32)
        logs = log_softmax(_SHARPNESS * moved @ facts.T, axis=1)
        errors = np.exp(logs)
        errors[right] -= 1
        slope = (_SHARPNESS * lines.T @ (errors @ facts)).ravel() + _PENALTY * flat
        return float(_PENALTY / 2 * flat @ flat - logs[right].sum()), slope

    options = {"maxiter": 30, "maxcor": 5}
    found = minimize(loss, np.zeros(size**2), jac=True, method="L-BFGS-B", options=options)
    down, sizes, up = np.linalg.svd(found.x.reshape(size, size))
    halves = np.stack([down.T[:_RANK], up[:_RANK]]) * np.sqrt(sizes[:_RANK, None])
    return Aim(**Aim.packed(halves))


def with_leads(mind: Mind, heads: Heads) -> Heads:
    """`mind` needs the characters that `listening.write_characters` writes."""
    kit = mind.resources.memory._kit
    kit.heads.aims = {kit.paraphrases.source: fit_aim(kit.paraphrases)}
    leads = fit_leads(lead_choices(mind))
    return heads.model_copy(update={"aims": kit.heads.aims, "leads": leads})


def fit_leads(choices: Sequence[Choice]) -> Head:
    return fit(choices, bounds=_BOUNDS)


def lead_choices(mind: Mind) -> list[Choice]:
    talks = with_progress(list(listening.talks().items()), "Listening")
    return [choice for name, steps in talks for choice in _choices(mind, name, steps)]


def _choices(mind: Mind, name: str, steps: Sequence[listening.Step]) -> Iterator[Choice]:
    resources, talks = mind.resources, dict[int, list[TurnRecord]]()
    for step in steps:
        world, turns = f"{name}-{step.talk}", talks.setdefault(step.talk, [])
        if step.event:
            mind.events.add(step.event, world_id=world)
            continue
        request = TurnRequest(
            prompt=step.prompt, agent_id=name, world_id=world, user_id="player", session_id=world
        )
        reader = resources.memory.reader(resources.storage.space(Scope.of(request)), request)
        known = [fact for index in reader.asking.indexes for fact in index]
        right = [fact.id for words in step.evidence for fact in _holding(words, known)]
        topics = shipped_head("topics").chances(resources.models, step.prompt)
        if sum(topics[topic] for topic in INVITING) > _INVITES:
            answer = reader.answer(step.prompt, None, turns)
            options = reader.leads(step.prompt, turns, topics, answer).options()
            is_right = [fact.id in right for fact, _ in options]
            if any(is_right) or not step.evidence:
                weight = 1.0 if step.evidence else _UNANSWERABLE
                yield Choice([features for _, features in options], is_right, weight, name)
        turns.append(
            TurnRecord(session_id=world, prompt=step.prompt, response=step.reply, sources=right)
        )


def _holding(words: str, facts: Sequence[Fact]) -> list[Fact]:
    wanted = set(terms(words))
    best = max(facts, key=lambda fact: len(wanted.intersection(terms(fact.text))))
    is_found = len(wanted.intersection(terms(best.text))) >= _SAME_SENTENCE * len(wanted)
    return [best] if is_found else []
