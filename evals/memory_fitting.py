"""Fits memory's three heads to the conversations and pairs written for that purpose."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel
from scipy.optimize import minimize

from mindgate.decision import Act
from mindgate.evals.memory_rows import DATA, Row, read_rows
from mindgate.files import read_jsonl
from mindgate.gateway.mind import Mind
from mindgate.inference.encoders import Floats
from mindgate.language.changes import without_old_value
from mindgate.language.questions import Question
from mindgate.language.statements import unframed
from mindgate.memory import history
from mindgate.memory.heads import Features, Head, Heads
from mindgate.memory.read.evidence import READER_FEATURES, Evidence
from mindgate.memory.write.corrections import Reviser, Statement
from mindgate.scope import Scope
from mindgate.turn import TurnRequest

_PENALTY = 0.1
_WITHHELD_WEIGHT = 0.3
# So few examples can't be trusted with a feature's sign. Any not named here counts in favour.
_AGAINST = (
    "nothing_shared wrong_sort doubt two_step answer_echoes "
    "answer_is_link answer_leads_on answer_of_wrong_sort old_words_lost subjects_differ "
    "holds_many both_negated past_event other_modifier other_unit only_subject_shared"
)
# These are too rare in the examples to earn their weight, so each has a least one.
_BOUNDS: dict[str, tuple[float | None, float | None]] = {
    **dict.fromkeys(_AGAINST.split(), (None, 0)),
    **dict.fromkeys(("name_missing", "contrast", "adds_nothing"), (None, -2)),
    **dict.fromkeys(("unreal", "adds", "names_other_value"), (None, -3)),
    **dict.fromkeys(("look_alike", "other_owner"), (None, -6)),
    "names_old_value": (3, None),
    "known_word_missing": (-1, 0),  # withheld answers are still indexed, which flatters it
}


class Pair(BaseModel):
    old: str
    new: str
    replaces: bool


@dataclass(frozen=True)
class Choice:
    """Options, and which are right. With none right, the right choice is to take none."""

    options: Sequence[Features]
    right: list[bool]
    weight: float = 1.0
    source: str = ""


def fit_heads(mind: Mind) -> Heads:
    questions = question_choices(mind, read_rows(DATA / "fitting.jsonl"))
    return Heads(
        shortlists=fit([c for c in questions if any(c.right)], ignoring=READER_FEATURES),
        answers=fit(questions),
        replaces=fit(pair_choices(mind, read_jsonl(DATA / "replacements.jsonl", Pair))),
    )


def question_choices(mind: Mind, rows: Sequence[Row]) -> list[Choice]:
    choices = []
    for row in rows:
        if row.kind in ("read", "abstain"):
            choices += _choices(row, _weighed(mind, row))
        mind.turn(row.prompt, **row.ids)
    return choices


def pair_choices(mind: Mind, pairs: Sequence[Pair]) -> list[Choice]:
    kit = mind.resources.memory._kit
    choices = []
    for pair, acts in zip(pairs, kit.read_acts([pair.new for pair in pairs]), strict=True):
        old_value = without_old_value(pair.new).old
        new = Statement(unframed(pair.new), pair.new, old_value, acts.get(Act.CORRECT, 0.0))
        choices.append(Choice([Reviser(kit).features(pair.old, new)], [pair.replaces]))
    return choices


def fit(choices: Sequence[Choice], ignoring: Sequence[str] = ()) -> Head:
    """A softmax over each choice's options and "none", whose logit is zero."""
    choices = [choice for choice in choices if choice.options]
    names = sorted({n for c in choices for option in c.options for n in option} - set(ignoring))
    bounds = [_BOUNDS.get(name, (0, None)) for name in names] + [(None, None)]
    found = minimize(_loss(choices, names), np.zeros(len(bounds)), jac=True, bounds=bounds)
    *weights, bias = (round(float(value), 3) for value in found.x)
    return Head(bias=bias, weights=dict(zip(names, weights, strict=True)))


def _loss(choices: Sequence[Choice], names: list[str]) -> Callable[[Floats], tuple[float, Floats]]:
    shape = (len(choices), 1 + max(len(choice.options) for choice in choices))
    inputs = np.zeros((*shape, len(names) + 1))
    offered, right = np.zeros(shape, bool), np.zeros(shape, bool)
    for at, choice in enumerate(choices):
        count = len(choice.options) + 1
        inputs[at, 1:count] = [[o.get(name, 0) for name in names] + [1] for o in choice.options]
        offered[at, :count] = True
        right[at, :count] = [not any(choice.right), *choice.right]
    weights = np.array([choice.weight for choice in choices])
    penalties = np.array([_PENALTY] * len(names) + [0.01])

    def loss(values: Floats) -> tuple[float, Floats]:
        logits = np.where(offered, inputs @ values, -np.inf)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True)) + 1e-30 * offered
        total, wanted = odds.sum(axis=1), (odds * right).sum(axis=1)
        pull = odds / total[:, None] - odds * right / wanted[:, None]
        gradient = np.einsum("c,co,cof->f", weights, pull, inputs) + 2 * penalties * values
        return float(weights @ np.log(total / wanted) + penalties @ values**2), gradient

    return loss


def _weighed(mind: Mind, row: Row) -> list[Evidence]:
    request = TurnRequest.model_validate({"prompt": row.prompt, **row.ids})
    space, memory = mind.resources.storage.space(Scope.of(request)), mind.resources.memory
    asking = memory.reader(space, request).asking
    return memory._recall.weigh(Question(row.prompt), asking, read_all=True)


def _choices(row: Row, weighed: list[Evidence]) -> list[Choice]:
    answering = [item for item in weighed if row.kind == "read" and _answers(row, item)]
    steps = 2 if row.category == "two_hop" else 1
    right = [item for item in answering if len(item.hits) == steps]
    others = [item.features for item in weighed if item not in answering]
    if row.kind == "abstain":
        return [Choice(others, [False] * len(others), source=row.conversation)]
    if not right:
        return []
    # A needless second step is wrong. The second step alone is only lucky, so it teaches nothing.
    shown = [item for item in weighed if item not in answering or len(item.hits) >= steps]
    return [
        Choice([i.features for i in shown], [i in right for i in shown], source=row.conversation),
        # The same question, as if its answer had never been told.
        Choice(others, [False] * len(others), _WITHHELD_WEIGHT, row.conversation),
    ]


def _answers(row: Row, item: Evidence) -> bool:
    versions = [fact for hit in item.hits for fact in history.lineage(hit.index, hit.fact)]
    text = " ".join(fact.text for fact in versions)
    return row.is_answered_by(text) or any(
        row.is_answered_by(getattr(f, "formerly", "")) for f in versions
    )
