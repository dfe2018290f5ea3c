"""Finds the events that name something, and those that answer "what happened?" """

from collections.abc import Collection, Iterator
from itertools import islice, pairwise

from mindgate.language import closed_classes as classes
from mindgate.language.lexicon import content, stem, stems, terms, tokenize
from mindgate.language.parser import parse
from mindgate.language.questions import Question
from mindgate.language.statements import segments
from mindgate.language.syntax import is_question
from mindgate.memory import history
from mindgate.memory.fact import Fact
from mindgate.memory.read.asking import Asking
from mindgate.memory.search import Hit
from mindgate.text import words

_MOST = 3
_NEWS = stems("happen occur become news gossip rumour event miss see notice witness new latest")
_SIGHT = frozenset(("see", "notice", "happening", "going"))
_WHEN_AND_HOW = stems(
    "lately recently last earlier today tonight night morning evening time away go round right "
    "interesting unusual strange odd else look hear"
)
_SCANNED = 200


def bare(question: Question) -> Question:
    """Without the words around it, such as the "Marta" of "Marta, where is the key?" """
    for part in segments(question.text):
        words = [t for t in tokenize(part) if t.word not in classes.INTERJECTIONS]
        if len(words) > 1 and words[0].bare in classes.QUESTION_WORDS | classes.AUXILIARIES:
            leans_back = any(token.bare in classes.THIRD_PERSON for token in words)
            return question if leans_back else Question(f"{part.rstrip('?.!')}?")
    return question


def naming(wanted: Collection[str], asking: Asking) -> list[Hit]:
    """The events that hold all of these terms, newest first."""
    if not wanted:
        return []
    hits = [
        Hit(fact, index)
        for index in asking.indexes
        for fact in index.holding(min(wanted, key=index.frequency), _SCANNED)
        if fact.origin == "event" and holds(fact, wanted)
    ]
    return sorted(hits, key=lambda hit: hit.fact.id, reverse=True)


def holds(fact: Fact, wanted: Collection[str]) -> bool:
    return set(terms(fact.text)).issuperset(wanted)


def as_it_stands(hit: Hit) -> Fact:
    """The last event with the same subject. A player's correction doesn't count."""
    latest = history.latest(hit.index, hit.fact)
    return latest if latest.origin == "event" else hit.fact


def recent_events(question: Question, asking: Asking) -> list[Fact]:
    """The last few that name what the question names, in the order in which they happened."""
    if not asks_for_news(question):
        return []
    named = {stem(token.word) for token in bare(question).topic} - _NEWS - _WHEN_AND_HOW
    in_sight = [hit.fact for hit in asking.passing if holds(hit.fact, named)]
    if in_sight and not question.is_past and not _SIGHT.isdisjoint(words(question.core)):
        return in_sight[:_MOST]
    found = (event for event in latest_events(asking) if holds(event, named))
    return list(islice(found, _MOST))[::-1]


def latest_events(asking: Asking) -> Iterator[Fact]:
    """The world's events that nothing has superseded, newest first."""
    index = asking.indexes[-1]
    return (event for event in reversed(list(index)) if history.is_current(index, event))


def naming_any(text: str, asking: Asking) -> list[Fact]:
    """The current events that share a name or a noun with the text, newest first."""
    said, index = set(terms(text)), asking.indexes[-1]
    found = {event.id: event for term in said for event in index.holding(term, _MOST)}
    return [
        event
        for _, event in sorted(found.items(), reverse=True)
        if history.is_current(index, event) and said & _things(event.text)
    ]


def _things(text: str) -> set[str]:
    nouns = {token.idx for token in parse(text) if token.pos_ in ("NOUN", "PROPN")}
    return {
        stem(t.word) for t in content(text) if t.is_name or (t.start in nouns and not t.is_time)
    }


def asks_for_news(question: Question) -> bool:
    question = bare(question)
    said = words(question.core)
    stemmed = [stem(word) for word in said]
    # "What happens if..." asks for a rule, and "did you miss me?" for a feeling.
    if "happens" in said or ("me" in said[-1:] and "tell" not in said):
        return False
    is_open = ("go", "on") in pairwise(stemmed) or not _NEWS.isdisjoint(stemmed)
    asks = is_question(question.core) or said[:1] in (["any"], ["anything"], ["tell"])
    # "Have you seen Brom?" wants to know where he is.
    is_sighting = "seen" in said and question.wanted == "yes_no" and "anything" not in said
    return is_open and asks and not is_sighting and question.wanted in ("thing", "yes_no")
