"""What the character would bring up, given the talk so far.

`Recall` answers a whole question, or stays silent. Players mostly ask less than that ("money
problems?", "what happened to him"), so a head of its own weighs each sentence of lore and each
event against their words, the last exchange and what has been told already.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from mindgate.language import closed_classes as classes
from mindgate.language.lexicon import content, terms, tokenize
from mindgate.language.questions import Question
from mindgate.language.syntax import names
from mindgate.memory import history
from mindgate.memory.fact import Fact, Lore
from mindgate.memory.heads import Features
from mindgate.memory.read.asking import Asking
from mindgate.memory.read.evidence import Evidence, Matcher
from mindgate.memory.search import Hit
from mindgate.memory.toolkit import Toolkit
from mindgate.memory.turn_log import TurnRecord
from mindgate.memory.vectors import Vectors
from mindgate.memory.world.news import latest_events

INVITING = ("fact", "self", "who", "opinion", "advice", "gossip", "more", "doubt", "accusation")
"""The topics of talk that a fact can answer."""

Found = dict[str, float]

_FOR_FOLLOW_UPS = (
    *("is_before", "same_passage", "same_names", "just_told", "covered"),
    *("rough_in_context", "fine_in_context"),
)
_BY_WORDS, _BY_CONTEXT, _LATEST_EVENTS = 8, 4, 2
_TURNS_IN_MIND = 3
_POINTING = classes.THIRD_PERSON | {"that", "there", "this", "those", "then", "else"}


class Lead(NamedTuple):
    fact: Fact
    chance: float


@dataclass(frozen=True)
class Leads:
    kit: Toolkit
    asking: Asking
    text: str
    turns: Sequence[TurnRecord]
    topics: Features
    """How likely each topic is."""
    answered: Sequence[Fact]
    """What `Recall` found, if anything."""

    def weighed(self) -> list[Lead]:
        """Likeliest first. What the chances leave over is that of saying none of them."""
        if (head := self.kit.heads.leads) is None:
            return []
        options = self.options()
        _, *chances = softmax([0.0, *(head.logit(features) for _, features in options)])
        leads = [
            Lead(self._as_told(fact), float(chance))
            for (fact, _), chance in zip(options, chances, strict=True)
        ]
        return sorted(leads, key=lambda lead: -lead.chance)

    def _as_told(self, fact: Fact) -> Fact:
        if isinstance(fact, Lore) and fact.neighbours[0] in (f.id for f in self._just_told):
            fact = fact.model_copy(update={"lead_in": ""})
        return self.asking.as_of_now(fact)

    def options(self) -> list[tuple[Fact, Features]]:
        hits = self._candidates()
        asker, today = self.asking.asker, self.asking.now.date()
        texts = [hit.fact.as_asked_by(asker, today) for hit in hits]
        matcher = Matcher(Question(self.text), self.asking.indexes, self.kit.vectors, texts)
        rough = self._closeness("rough", self.kit.vectors, texts)
        fine = self._closeness("fine", self.kit.paraphrases, texts)
        options: list[tuple[Fact, Features]] = []
        for hit, text, *closeness in zip(hits, texts, rough, fine, strict=True):
            found = matcher.features(Evidence((hit,), text)) | closeness[0] | closeness[1]
            options.append((hit.fact, self._in_context(found | self._standing(hit.fact))))
        return options

    def _in_context(self, found: Found) -> Features:
        """Adds what counts only for some kinds of talk."""
        of_self = sum(self.topics[name] for name in ("self", "who", "accusation"))
        return {
            **found,
            **{f"topic_{name}": self.topics[name] for name in INVITING},
            **{f"{name}_leaning": found[name] * self._leans for name in _FOR_FOLLOW_UPS},
            "asked_of_self": of_self * found["is_personal"],
            "asked_to_go_on": self.topics["more"] * found["is_next"],
            "event_covered": found["is_event"] * found["covered"],
        }

    def _candidates(self) -> list[Hit]:
        asking, unlocked = self.asking, set(self.asking.unlocked)

        def admits(hit: Hit) -> bool:
            if isinstance(hit.fact, Lore):
                return hit.fact.is_known(unlocked, asking.affinity)
            return hit.fact.is_authored and history.is_current(hit.index, hit.fact)

        search = self.kit.retrieval.search
        hits = search(asking.indexes, self.text, _BY_WORDS, admits)
        if self._before:
            hits += search(asking.indexes, f"{self._before} {self.text}", _BY_CONTEXT, admits)
        ids = [fact.id for fact in self.answered]
        ids += [fact.id for fact in islice(latest_events(asking), _LATEST_EVENTS)]
        ids += [i for fact in self._just_told for i in _around(fact)]
        named = (Hit(fact, index) for index in asking.indexes for fact in index.get_many(ids))
        return list({hit.fact.id: hit for hit in (*hits, *filter(admits, named))}.values())

    def _closeness(self, name: str, vectors: Vectors, texts: Sequence[str]) -> list[Found]:
        said, in_context = vectors.embed([self.text, f"{self._before} {self.text}".strip()])
        told = vectors.embed(texts)
        alone, together = told @ said, told @ in_context
        return [
            {
                name: 3 * a,
                f"{name}_behind": 3 * (a - alone.max(initial=0)),
                f"{name}_in_context": 3 * b,
            }
            for a, b in zip(alone.tolist(), together.tolist(), strict=True)
        ]

    def _standing(self, fact: Fact) -> Found:
        told = set(terms(fact.text))
        lore = [other for other in self._just_told if isinstance(other, Lore)]
        found = {
            "answers": any(fact.id == other.id for other in self.answered),
            "just_told": any(fact.id == other.id for other in self._just_told),
            "told_before": any(fact.id in turn.sources for turn in self.turns),
            "is_next": any(fact.id == other.neighbours[-1] for other in lore),
            "is_before": any(fact.id == other.neighbours[0] for other in lore),
            "same_passage": any(fact.id[:-4] == other.id[:-4] for other in lore),
            "same_heading": isinstance(fact, Lore) and any(o.heading == fact.heading for o in lore),
            "same_names": not told.isdisjoint(terms(" ".join(names(self._before)))),
            "is_event": fact.origin == "event",
            "is_personal": fact.is_personal,
        }
        return {name: float(value) for name, value in found.items()}

    @cached_property
    def _just_told(self) -> list[Fact]:
        """What the character last drew on, if that is still in mind."""
        for turn in reversed(self.turns[-_TURNS_IN_MIND:]):
            if facts := [f for i in self.asking.indexes for f in i.get_many(turn.sources)]:
                return facts
        return []

    @cached_property
    def _before(self) -> str:
        return " ".join(f"{turn.prompt}. {turn.response}" for turn in self.turns[-1:])

    @cached_property
    def _leans(self) -> float:
        """How far the words lean on what was said before."""
        points = any(token.bare in _POINTING for token in tokenize(self.text))
        return 1.0 if points else float(np.clip(1 - len(content(self.text)) / 2, 0, 1))


def _around(fact: Fact) -> list[str]:
    return fact.neighbours if isinstance(fact, Lore) else [fact.id]
