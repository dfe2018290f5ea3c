"""Answering from events. A later event changes how things stand, but never what was done."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from mindgate.language.lexicon import (
    Token,
    content,
    lemmas,
    stem,
    terms,
    tokenize,
    verb_forms,
)
from mindgate.language.questions import Question
from mindgate.language.syntax import is_question
from mindgate.memory import history
from mindgate.memory.fact import Fact
from mindgate.memory.read.answer import Answer, choose
from mindgate.memory.read.asking import Asking
from mindgate.memory.read.evidence import KNOWS, Evidence
from mindgate.memory.read.recall import Recall
from mindgate.memory.search import Hit
from mindgate.memory.vectors import Vectors
from mindgate.memory.world.news import as_it_stands, bare, holds, naming, recent_events
from mindgate.memory.world.state import only_qualifies, state_of

# In logits.
_AS_GOOD = 1.5
_CLAIM_MARGIN = 3.0

_SAME = 0.55  # the likeness of two words for one thing


class Chronicle:
    """Weighs what the game reported against what the character was told, knows and sees."""

    def __init__(self, recall: Recall, vectors: Vectors) -> None:
        self._recall, self._vectors = recall, vectors

    def answer(self, question: Question, asking: Asking, looks_back: bool) -> Answer | None:
        if state := state_of(question, asking, self._vectors):
            return state
        weighed = self._recall.weigh(question, asking)
        told = [item for item in weighed if all(fact.origin != "event" for fact in item.facts)]
        events = self._likely_events(question, weighed)
        named = naming(_asked(question), asking)
        if named and told and not events:
            # A player who repeats a claim in many ways must not crowd the event out.
            alone = replace(asking, indexes=[named[0].index], passing=())
            events = self._likely_events(question, self._recall.weigh(question, alone))
        other = choose(question, told, asking, looks_back)
        if not events:
            return other or _settling(question, named)
        if other and _outranks(other, told[0].logit - events[0].logit, question, events[0]):
            return other
        return _in_its_time(question, _newest(question, events, asking))

    def at_hand(self, question: Question, asking: Asking) -> list[Fact]:
        """The events that settle a question, where that is plain without reading them."""
        if news := recent_events(question, asking):
            return news
        if not is_question(question.core):
            return []
        found = state_of(question, asking, self._vectors)
        found = found or _settling(question, naming(_asked(question), asking))
        return found.facts if found else []

    def _likely_events(self, question: Question, weighed: Sequence[Evidence]) -> list[Evidence]:
        return [
            item
            for item in weighed
            if item.logit > KNOWS
            and [fact.origin for fact in item.facts] == ["event"]
            and self._is_on_point(question, item)
        ]

    def _is_on_point(self, question: Question, item: Evidence) -> bool:
        nouns = [t for t in bare(question).topic if _is_noun(t)]
        if not (nouns and (words := content(item.text))):
            return True
        if question.wanted == "yes_no":
            # To "did you give me the ale?", an event about bread would sound like a yes.
            return float(self._vectors.likeness(nouns[-1:], words).max()) >= _SAME
        return question.wanted != "place" or not only_qualifies(item.text, stem(nouns[-1].word))


def _asked(question: Question) -> set[str]:
    """An event's text seldom says "today": that is when it was reported."""
    # After "you", "wait" is a verb and no interjection.
    pairs = pairwise(tokenize(question.core))
    verbs = [b for a, b in pairs if a.word == "you" and b.word == "wait"]
    return {stem(t.word) for t in (*bare(question).topic, *verbs) if not t.is_time}


def _is_noun(token: Token) -> bool:
    parts = lemmas(token.word)
    return not token.is_time and (token.is_name or not parts or "NOUN" in parts)


def _settling(question: Question, named: Sequence[Hit]) -> Answer | None:
    """ "Did anyone arrive?" is settled by an event with an arrival, however it is worded."""
    if not named or question.wanted not in ("yes_no", "person"):
        return None
    is_deed = _verb_of(named[0].fact) in _asked(question).union(terms(question.core))
    return _in_its_time(question, named[0]) if is_deed else None


def _outranks(other: Answer, lead: float, question: Question, event: Evidence) -> bool:
    fact = other.facts[0]
    if fact.origin == "seen" and not _is_about_then(question):
        return True
    if fact.is_authored or (fact.is_personal and "i" in question.persons):
        return lead > _AS_GOOD if fact.is_authored else lead > 0
    return lead > _CLAIM_MARGIN and not holds(event.facts[0], _asked(question))


def _newest(question: Question, events: Sequence[Evidence], asking: Asking) -> Hit:
    """Of the events that answer equally well, the last."""
    asked = set(terms(question.core))
    close = [item.hits[0] for item in events if item.logit > events[0].logit - _AS_GOOD]
    best = max(close, key=lambda hit: len(asked & set(terms(hit.fact.text))))
    matched = asked & set(terms(best.fact.text))
    equals = [hit for hit in close if holds(hit.fact, matched)]
    # Only a few events are weighed, and the same deed may have been done a hundred times.
    if (verb := _verb_of(best.fact)) in matched and len(matched) > 1:
        equals += [hit for hit in naming(matched, asking) if _verb_of(hit.fact) == verb][:1]
    return max(equals, key=lambda hit: hit.fact.id)


def _in_its_time(question: Question, hit: Hit) -> Answer:
    looks_back = question.looks_back and not question.wants_present
    if looks_back and (earlier := history.earlier(hit.index, as_it_stands(hit))):
        return Answer(earlier[:1] if question.wants_first else earlier[-1:], is_past=True)
    return Answer([hit.fact if _is_about_then(question) else as_it_stands(hit)])


def _is_about_then(question: Question) -> bool:
    """ "Who opened it?" is, and "is it locked?" isn't."""
    opening = tokenize(question.core)[:3]
    if question.wants_present or any(t.word in ("is", "are") or t.bare != t.word for t in opening):
        return False
    return question.is_past or any(
        verb_forms(t.word) & {"VBD", "VBN"} for t in content(question.core)
    )


def _verb_of(event: Fact) -> str:
    verbs = (t for t in content(event.text) if not t.is_name and "VBD" in verb_forms(t.word))
    return next((stem(token.word) for token in verbs), "")
