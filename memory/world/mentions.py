"""Finding the events that name something, on the blackboard and among a player's commands."""

from collections.abc import Collection

from mindgate.language import closed_classes as classes
from mindgate.language.lexicon import terms, tokenize
from mindgate.language.questions import Question
from mindgate.language.statements import segments
from mindgate.memory import history
from mindgate.memory.fact import Fact
from mindgate.memory.read.recall import Asking
from mindgate.memory.search import Hit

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
