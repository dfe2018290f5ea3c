"""Open questions: what is known about something, or about the speaker."""

from itertools import islice

from mindgate.language.lexicon import terms
from mindgate.language.questions import Question
from mindgate.memory import history
from mindgate.memory.fact import Fact
from mindgate.memory.read.recall import Asking, Recall
from mindgate.memory.search import Hit

_MOST = 4
_SCANNED = 200


def about(recall: Recall, question: Question, asking: Asking) -> list[Fact]:
    """The current facts that name the question's whole subject, newest first."""
    subject = {term for token in question.about or () for term in terms(token.text)}
    if not subject:
        return []
    hits = [
        Hit(fact, index)
        for index in asking.indexes
        for fact in index.holding(min(subject, key=index.frequency), _SCANNED)
    ]
    found = {
        (fact := history.new_value(hit.index, hit.fact)).id: fact
        for hit in (*hits, *asking.passing)
        if subject <= set(terms(hit.fact.indexed_text)) and recall.admits(hit, question, asking)
    }
    facts = _without_doubles(sorted(found.values(), key=lambda f: (f.last_said_at, f.id))[::-1])
    return facts[:1] if question.wants_present else facts


def most_recent(recall: Recall, question: Question, asking: Asking) -> list[Fact]:
    """The asker's latest facts, those about themselves first."""
    index = asking.indexes[0]
    current = (
        fact
        for fact in reversed(list(index))
        if fact.origin != "remark"
        and fact.speaker in (asking.asker, "")
        and history.is_current(index, fact)
        and recall.admits(Hit(fact, index), question, asking)
    )
    return _without_doubles(sorted(islice(current, _SCANNED), key=lambda f: not f.is_personal))


def _without_doubles(facts: list[Fact]) -> list[Fact]:
    challenged = {older for fact in facts for older in fact.rivals}
    ids = {fact.id for fact in facts}
    return [
        fact
        for fact in facts
        if fact.id not in challenged and not (fact.origin == "observed" and ids & set(fact.drew_on))
    ][:_MOST]
