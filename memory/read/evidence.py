"""What speaks for and against a fact's being the answer to a question."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from mindgate.inference.encoders import Floats
from mindgate.inference.encoders.spans import Span
from mindgate.language import closed_classes as classes
from mindgate.language.lexicon import Token, content, lemmas, stem, stems, terms, tokenize
from mindgate.language.questions import Question
from mindgate.language.syntax import is_hedged, names
from mindgate.memory.fact import Fact, only_told
from mindgate.memory.index import FactIndex
from mindgate.memory.search import Hit
from mindgate.memory.vectors import Vectors

# Below even odds: the heads were fitted to more unanswerable questions than players ask, and a
# quoted fact that misses the point shows itself for what it is.
KNOWS = -0.8
_LONG = 24  # words
_PLACE_WORDS = classes.PREPOSITIONS - {"of", "for", "about", "as", "with", "than", "per"}
_TIME_MARKS = classes.SUBORDINATORS | {"after", "before", "during", "every"}


@dataclass
class Evidence:
    """One fact, or two that a shared name or turn joins."""

    hits: tuple[Hit, ...]
    text: str
    paragraph: tuple[Hit, ...] = ()
    """For a sentence of prose, itself and its neighbours, which are read together."""
    features: dict[str, float] = field(default_factory=dict)
    answer: str = ""
    """The words in `text` that the reader takes for the answer."""
    logit: float = 0.0

    @property
    def facts(self) -> list[Fact]:
        return [hit.fact for hit in self.hits]


class Matcher:
    """Compares one question's words with each piece of evidence."""

    def __init__(
        self,
        question: Question,
        indexes: Sequence[FactIndex],
        vectors: Vectors,
        texts: Sequence[str],
    ) -> None:
        """`texts` are all the candidates, which show whether a thing comes in several sorts."""
        self._question, self._vectors = question, vectors
        self._indexes, self._texts = indexes, " ".join(texts)
        self._topic = topic = question.topic
        self._asked = set(terms(question.text))
        stems = [stem(token.word) for token in topic]
        self._is_verb = np.array([token in question.verbs for token in topic], bool)
        self._is_thing = ~self._is_verb & np.array([t not in question.focus for t in topic], bool)
        self._is_exact = np.array([_is_particular(token) for token in topic], bool)
        self._is_known = np.array([any(i.frequency(s) for i in indexes) for s in stems], bool)
        largest = max(indexes, key=len)
        weights = np.array([largest.rarity(s) for s in stems]) * np.where(self._is_thing, 1, 0.5)
        self._weights = weights / (weights.sum() or 1)

    def features(self, evidence: Evidence) -> dict[str, float]:
        text = evidence.text
        found, in_text = self._found(text), set(terms(text))
        things, soft = found[self._is_thing], np.clip((found - 0.3) / 0.5, 0, 1)
        contrasts = self._contrasts(text, found)
        question, vector = self._vectors.embed([self._question.text, text])
        return {
            "cosine": 3 * float(question @ vector),
            "covered": float(self._weights @ soft),
            "things_covered": float(soft[self._is_thing].mean()) if things.size else 0.5,
            "focus_fits": self._focus_fits(text),
            "nothing_shared": self._asked.isdisjoint(in_text),
            "known_word_missing": bool((self._is_known & self._is_thing & (found < 0.6)).any()),
            "name_missing": bool((self._is_exact & self._is_thing & (found < 1)).any()),
            "contrast": max(contrasts.values(), default=0.0),
            "look_alike": max((v for t, v in contrasts.items() if self._has_sorts(t)), default=0.0),
            "other_owner": self._other_owner(text),
            "wrong_sort": not self._has_wanted(text),
            "adds_nothing": in_text <= self._asked and self._question.wanted != "yes_no",
            "unreal": any(is_hedged(fact.text) for fact in evidence.facts),
            "doubt": max((1 - fact.certainty for fact in only_told(evidence.facts)), default=0),
            "two_step": len(evidence.hits) > 1,
            "two_step_asked": len(evidence.hits) > 1 and self._question.describes_someone,
            "second_step_adds": self._second_step_adds(evidence),
        }

    def answer_features(self, evidence: Evidence, span: Span) -> dict[str, float]:
        answer = set(terms(span.text))
        # Two steps are needed only if the answer isn't the name that joins them.
        joins = len(evidence.hits) > 1 and all(answer & set(terms(f.text)) for f in evidence.facts)
        is_yes_no = self._question.wanted == "yes_no"
        return {
            "reader": 0.0 if is_yes_no else float(np.clip(span.margin, -12, 12)) / 5,
            "reader_found": float(np.clip(span.strength, -10, 15)) / 5,
            "paragraph_covered": paragraph_covered(self._question, evidence),
            "answer_echoes": answer <= self._asked and not is_yes_no,
            "answer_is_link": joins,
            "answer_leads_on": self._leads_on(span.text),
            "answer_of_wrong_sort": not self._has_wanted(
                _with_preposition(evidence.text, span.text)
            ),
        }

    def _leads_on(self, answer: str) -> bool:
        """A name that other facts say more about, where no name was asked for."""
        if self._question.wanted == "person" or self._asked & stems("name call who"):
            return False
        named = terms(" ".join(names(answer)))
        return any(index.frequency(term) > 1 for index in self._indexes for term in named)

    def _focus_fits(self, text: str) -> float:
        """Whether the text names the sort of thing wanted, or one of that sort."""
        words = compared_words(text)
        if not (self._question.focus and words):
            return 0.5
        best = self._vectors.likeness(self._question.focus[-1:], words).max()
        return float(np.clip((best - 0.3) / 0.35, 0, 1))

    def _found(self, text: str) -> Floats:
        """How well each of the question's words is matched."""
        found: Floats = np.zeros(len(self._topic), np.float32)
        if self._topic and (words := compared_words(text)):
            found = self._vectors.likeness(self._topic, words).max(axis=1)
        in_text = set(terms(text))
        # Scripts without spaces are matched by pairs of characters.
        found[[in_text.issuperset(terms(t.text) or [""]) for t in self._topic]] = 1
        return found

    def _contrasts(self, text: str, found: Floats) -> dict[Token, float]:
        """By shared word: the question's "north gate", where the fact has "south gate"."""
        contrasts = {}
        for at, (one, other) in enumerate(pairwise(self._topic)):
            if one.end + 1 != other.start or self._is_verb[at : at + 2].any():
                continue
            if self._is_thing[at] and found[at] < 1 and found[at + 1] == 1:
                contrasts[other] = self._differs(at, _beside(text, other, after=False))
            if self._is_exact[at + 1] and found[at + 1] < 1 and found[at] == 1:
                contrasts[one] = self._differs(at + 1, _beside(text, one, after=True))
        return contrasts

    def _has_sorts(self, thing: Token) -> bool:
        sides = (_beside(self._texts, thing, after=after) for after in (False, True))
        return any(len({stem(token.word) for token in side}) > 1 for side in sides)

    def _differs(self, at: int, told: Sequence[Token]) -> float:
        told = [token for token in told if stem(token.word) not in self._asked]
        if not told:
            return 0.0
        if self._is_exact[at]:
            return float(any(t.is_name or t.is_number or t.is_time for t in told))
        alike = self._vectors.likeness([self._topic[at]], told).max()
        return float(np.clip((0.78 - alike) / 0.12, 0, 1))  # "big" is "large", but not "medium"

    def _other_owner(self, text: str) -> bool:
        """The question's "my dog", where the fact has "Ann's dog", or the other way round."""
        asked, told = _owners(self._question.core), _owners(text)
        return any(asked[thing].isdisjoint(told[thing]) for thing in asked.keys() & told.keys())

    def _has_wanted(self, text: str) -> bool:
        new = [t for t in tokenize(text) if stem(t.word) not in self._asked or not t.is_content]
        match self._question.wanted:
            case "number":
                return any(token.is_number for token in new)
            case "time":
                return any(t.is_number or t.is_time or t.word in _TIME_MARKS for t in new)
            case "person":
                return any(_may_be_somebody(token) for token in new)
            case "place":
                return any(token.word in _PLACE_WORDS for token in new)
        return True

    def _second_step_adds(self, evidence: Evidence) -> float:
        """How much of the question only the weaker of two facts covers."""
        if len(evidence.hits) < 2:
            return 0.0
        first, second = (self._found(fact.indexed_text) for fact in evidence.facts)
        return (
            float(
                min(
                    self._weights @ np.maximum(gain, 0) for gain in (first - second, second - first)
                )
            )
            * 4
        )


def paragraph_covered(question: Question, evidence: Evidence) -> float:
    asked = {stem(token.word) for token in question.topic}
    told = terms(" ".join(hit.fact.indexed_text for hit in evidence.paragraph))
    return len(asked.intersection(told)) / (len(asked) or 1)


def is_long(text: str) -> bool:
    return len(text.split()) > _LONG


def compared_words(text: str) -> list[Token]:
    """Those matched by meaning. A long text has a word like any other, so it gets only stems."""
    return [] if is_long(text) else content(text)


def _is_particular(token: Token) -> bool:
    """A name, number or day, which no other word can stand for. "ID" and "HP" are not names."""
    is_day = token.bare.removesuffix("s") in classes.WEEKDAYS + classes.MONTHS
    is_abbreviation = token.text.isupper() and len(token.text) > 1
    return (token.is_name and not is_abbreviation) or token.is_number or is_day


def _may_be_somebody(token: Token) -> bool:
    """Typed in lower case, a name shows only by being in no dictionary."""
    is_unknown = token.is_content and not lemmas(token.bare)
    return token.text[0].isupper() or token.bare in classes.FIRST_PERSON or is_unknown


def _with_preposition(text: str, answer: str) -> str:
    before = tokenize(text[: max(text.find(answer), 0)])
    return " ".join([*(token.text for token in before[-2:] if not token.is_content), answer])


def _beside(text: str, shared: Token, *, after: bool) -> list[Token]:
    """The words that qualify `shared` in the text."""
    pairs = [(a, b) for a, b in pairwise(tokenize(text)) if a.end + 1 == b.start]
    return [
        word
        for pair in pairs
        if stem(pair[not after].word) == stem(shared.word)
        and (word := pair[after]).is_content
        and (
            word.is_name or word.is_number
            if after
            else word.bare == word.word and not word.is_number
        )
    ]


def _owners(text: str) -> dict[str, set[str]]:
    """Each owned thing's owners: "my sister's cat" gives the sister to me, the cat to her."""
    owners: dict[str, set[str]] = {}
    owner = ""
    for token in tokenize(text):
        if owner and token.is_content:
            owners.setdefault(stem(token.word), set()).add(owner)
        if token.word in ("my", "our"):
            owner = "my"
        elif token.is_content and token.word.endswith("'s"):
            owner = stem(token.word)
        elif not token.is_content:
            owner = ""
    return owners
