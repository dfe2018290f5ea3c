"""Fits memory's heads to the conversations, lore and pairs written for that purpose."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from pydantic import BaseModel
from scipy.optimize import minimize
from scipy.special import log_softmax

from mindgate.decision import Act
from mindgate.evals.memory_rows import DATA, Row, read_rows
from mindgate.files import read_jsonl
from mindgate.gateway.mind import Mind
from mindgate.inference.encoders import Floats
from mindgate.language.changes import without_old_value
from mindgate.language.lexicon import as_sentence
from mindgate.language.questions import Question
from mindgate.language.statements import unframed
from mindgate.memory import history
from mindgate.memory.fact import only_told
from mindgate.memory.heads import Features, Head, Heads, Topics
from mindgate.memory.read.asking import Asking
from mindgate.memory.read.evidence import Evidence
from mindgate.memory.search import Hit
from mindgate.memory.vectors import Vectors
from mindgate.memory.write.corrections import Reviser, Statement
from mindgate.scope import Scope
from mindgate.turn import TurnRequest

Bounds = dict[str, tuple[float | None, float | None]]

_FILES = ("fitting.jsonl", "fitting_chat.jsonl", "fitting_lore.jsonl")
_LIBRARIAN = "librarian"
_READ = 4
_PENALTY, _TOPIC_PENALTY = 0.1, 0.004
_OF_PARAGRAPHS = (
    *("cosine", "covered", "paragraph_covered", "paraphrase", "reader", "reader_found", "rerank"),
    *("answer_echoes", "answer_is_beside", "answer_of_wrong_sort"),
)
_WITHHELD_WEIGHT = 0.3
# So few examples can't be trusted with a feature's sign. Any not named here counts in favour.
_AGAINST = (
    "nothing_shared wrong_sort doubt two_step answer_echoes answer_is_beside "
    "beside_topic beside_rough_topic "
    "off_topic off_rough_topic not_entailed contradicted contradicted_on_topic fluent_off_topic "
    "answer_is_link answer_leads_on answer_of_wrong_sort old_words_lost subjects_differ "
    "other_matter holds_many both_negated past_event other_modifier other_unit only_subject_shared"
)
# These are too rare in the examples to earn their weight, so each has a least one.
_BOUNDS: Bounds = {
    **dict.fromkeys(_AGAINST.split(), (None, 0)),
    **dict.fromkeys(("name_missing", "contrast", "adds_nothing"), (None, -2)),
    **dict.fromkeys(("unreal", "adds", "names_other_value", "other_relation"), (None, -3)),
    **dict.fromkeys(("look_alike", "other_owner", "about_a_relative"), (None, -6)),
    **dict.fromkeys(("thing_missing", "party_missing", "answer_is_no_name"), (None, -2)),
    **dict.fromkeys(("beside_topic", "yes_no_unsettled"), (None, -3)),
    "other_doer": (None, -4),
    "names_old_value": (3, None),
    "known_word_missing": (-1, 0),  # withheld answers are still indexed, which flatters it
}


class Pair(BaseModel):
    old: str
    new: str
    replaces: bool


class Topic(BaseModel):
    topic: str
    tells: list[str]
    asks: list[str]


@dataclass(frozen=True)
class Asked:
    row: Row
    asking: Asking
    found: list[Evidence]
    histories: dict[str, str]
    """By a fact's id, the words of all its versions at the time."""

    def is_answered_by(self, item: Evidence) -> bool:
        text = " ".join(self.histories.get(fact.id, fact.text) for fact in item.facts)
        return self.row.kind == "read" and self.row.is_answered_by(text)


@dataclass(frozen=True)
class Choice:
    """Options, and which are right. With none right, the right choice is to take none."""

    options: Sequence[Features]
    right: list[bool]
    weight: float = 1.0
    source: str = ""


def fit_heads(mind: Mind) -> Heads:
    """`mind` needs the character that `write_librarian` writes. Each stage uses the one before."""
    kit = mind.resources.memory._kit
    topics = read_jsonl(DATA / "topics.jsonl", Topic)
    kit.heads.topics = {v.source: fit_topics(topics, v) for v in (kit.vectors, kit.paraphrases)}
    asked = [one for name in _FILES for one in compared(mind, read_rows(DATA / name))]
    shortlists = fit([c for one in asked for c in _choices(one) if any(c.right)])
    weighed = [read_through(mind, one, shortlists) for one in asked]
    answers, paragraphs = fit_answers(weighed)
    return Heads(
        shortlists=shortlists,
        answers=answers,
        paragraphs=paragraphs,
        replaces=fit(pair_choices(mind, read_jsonl(DATA / "replacements.jsonl", Pair))),
        topics=kit.heads.topics,
    )


def write_librarian(folder: Path) -> None:
    """A character whose lore is the paragraphs that are written for fitting."""
    lore = json.dumps([str(DATA / "fitting_lore.md")])
    text = f'name = "Ida"\npersona = "You are Ida."\nreplies = "brief"\nlore = {lore}\n'
    (folder / f"{_LIBRARIAN}.toml").write_text(text, "utf-8")


def fit_topics(topics: Sequence[Topic], vectors: Vectors) -> Topics:
    """Logistic regression, in which a topic's statements and questions count alike."""
    texts = [[*map(as_sentence, topic.tells), *(f"{q}?" for q in topic.asks)] for topic in topics]
    inputs = vectors.embed([text for group in texts for text in group])
    inputs = np.hstack([inputs, np.full((len(inputs), 1), 0.5, np.float32)])
    wanted = np.repeat(np.eye(len(topics), dtype=np.float32), list(map(len, texts)), axis=0)

    def loss(values: Floats) -> tuple[float, Floats]:
        weights = values.reshape(len(topics), -1).astype(np.float32)
        logs = log_softmax(inputs @ weights.T, axis=1)
        gradient = (np.exp(logs) - wanted).T @ inputs + 2 * _TOPIC_PENALTY * weights
        return float(_TOPIC_PENALTY * values @ values - (logs * wanted).sum()), gradient.ravel()

    start = np.zeros(len(topics) * inputs.shape[1])
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 60})
    weights = found.x.reshape(len(topics), -1)
    return Topics.of(weights[:, :-1], weights[:, -1] / 2)


def compared(mind: Mind, rows: Sequence[Row]) -> Iterator[Asked]:
    """Plays the rows, and yields what retrieval finds for each question at that point."""
    memory = mind.resources.memory
    for row in rows:
        ids = row.ids | ({"agent_id": _LIBRARIAN} if row.category == "lore" else {})
        if row.kind in ("write", "chat"):
            mind.turn(row.prompt, **ids)
            continue
        request = TurnRequest.model_validate({"prompt": row.prompt, **ids})
        asking = memory.reader(mind.resources.storage.space(Scope.of(request)), request).asking
        found = memory._recall.compare(Question(row.prompt), asking)
        yield Asked(row, asking, found, {h.fact.id: _history(h) for i in found for h in i.hits})


def read_through(mind: Mind, asked: Asked, shortlists: Head) -> Asked:
    recall, question = mind.resources.memory._recall, Question(asked.row.prompt)
    found = sorted(asked.found, key=lambda item: -shortlists.logit(item.features))[:_READ]
    weighed = recall.read(question, asked.asking, found)
    for item in weighed:
        if not item.paragraph:
            recall.check(question, item)
    return replace(asked, found=weighed)


def fit_answers(asked: Sequence[Asked]) -> tuple[Head, Head]:
    """The head for single facts, and the one for paragraphs."""
    short = [replace(one, found=[i for i in one.found if not i.paragraph]) for one in asked]
    prose = [replace(one, found=[i for i in one.found if i.paragraph]) for one in asked]
    answers = fit([choice for one in short for choice in _choices(one)])
    paragraphs = fit([choice for one in prose for choice in _choices(one)], _OF_PARAGRAPHS)
    return answers, paragraphs


def pair_choices(mind: Mind, pairs: Sequence[Pair]) -> list[Choice]:
    kit = mind.resources.memory._kit
    choices = []
    for pair, acts in zip(pairs, kit.read_acts([pair.new for pair in pairs]), strict=True):
        old_value = without_old_value(pair.new).old
        new = Statement(unframed(pair.new), pair.new, old_value, acts.get(Act.CORRECT, 0.0))
        choices.append(Choice([Reviser(kit).features(pair.old, new)], [pair.replaces]))
    return choices


def fit(choices: Sequence[Choice], only: Sequence[str] = (), bounds: Bounds | None = None) -> Head:
    """A softmax over each choice's options and "none", whose logit is zero."""
    choices = [choice for choice in choices if choice.options]
    offered = {name for choice in choices for option in choice.options for name in option}
    names = sorted(offered.intersection(only or offered))
    bounds, usual = (_BOUNDS, (0, None)) if bounds is None else (bounds, (None, None))
    limits = [bounds.get(name, usual) for name in names] + [(None, None)]
    found = minimize(_loss(choices, names), np.zeros(len(limits)), jac=True, bounds=limits)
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


def _history(hit: Hit) -> str:
    versions = history.lineage(hit.index, hit.fact)
    return " ".join([*(f.text for f in versions), *(f.formerly for f in only_told(versions))])


def _choices(asked: Asked) -> list[Choice]:
    row, weighed = asked.row, asked.found
    answering = list(filter(asked.is_answered_by, weighed))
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
