"""What a question asks, as far as its grammar shows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile
from typing import TYPE_CHECKING, Literal

from mindgate.language import closed_classes as classes
from mindgate.language.clauses import clauses
from mindgate.language.framing import opens_question
from mindgate.language.lexicon import Token, lemmas, stem, stems, tokenize
from mindgate.language.parser import parse

if TYPE_CHECKING:
    from spacy.tokens import Doc
    from spacy.tokens import Token as Parsed

Wanted = Literal["number", "time", "person", "place", "yes_no", "thing"]

# Words for the telling and the asking, which the answer has no reason to hold.
_ABOUT_ASKING = stems(
    "remember recall remind tell say mention know ask forget kind sort type give happen get one "
    "supposed go make"
)
_BEFORE_CHANGE = classes.word_set(
    "previously previous formerly former earlier old prior originally original initially initial"
)
_AT_FIRST = classes.word_set("originally original initially initial first beginning")
_AT_PRESENT = classes.word_set("now currently current nowadays today latest")
_PAST = classes.word_set("was were did used had")
_MEASURES = classes.word_set("many much long old far tall big heavy high deep wide fast")
_WANTED_BY_WORD: dict[str, Wanted] = {
    "when": "time",
    "who": "person",
    "whom": "person",
    "whose": "person",
    "where": "place",
}
_CHANGES = stems("change correction update switch move")
_SOMEONE = classes.word_set("person one guy man woman")
_LONGEST_TOPIC = 24
_ASKS_ALL = classes.word_set("remember know recall tell told said say have got heard")


@dataclass(frozen=True)
class Question:
    text: str

    @cached_property
    def core(self) -> str:
        """Without its lead-in: "packing up, who owns the tablet?" asks only the second part."""
        starts = [
            token.idx
            for clause in clauses(self.text)
            for token in clause.span
            if token == clause.span[0] or token.nbor(-1).is_punct
            if _asks(token) or (token == clause.span[0] and token.lemma_ in ("remind", "tell"))
        ]
        core = self.text[min(starts, default=0) :]
        leans_back = not classes.THIRD_PERSON.isdisjoint(t.bare for t in tokenize(core))
        return self.text if leans_back or len(_topic(tokenize(core))) < 2 else core

    @cached_property
    def topic(self) -> list[Token]:
        """The words that an answer should bear on."""
        found = _topic(tokenize(self.core))[-_LONGEST_TOPIC:]
        return [
            t for t in found if t.word not in _BEFORE_CHANGE | _AT_PRESENT and t not in self._change
        ] or found

    @cached_property
    def focus(self) -> list[Token]:
        """The sort of thing wanted, which an answer seldom names: "which *town* was it?" """
        asks = ("what", "which", "many", "much")
        asking = next((token for token in self._parsed if token.norm_ in asks), None)
        run = takewhile(_is_nominal, self._parsed[asking.i + 1 :]) if asking is not None else ()
        return [token for token in self._of_topic(run) if not token.is_name]

    @cached_property
    def verbs(self) -> list[Token]:
        """Askers reword these most freely."""
        return self._of_topic(filter(_is_verbal, self._parsed))

    @property
    def tidy(self) -> str:
        """The core, written as the models saw questions in training."""
        core = "".join(_spelled(token) + token.whitespace_ for token in self._parsed).rstrip("?.! ")
        return f"{core[:1].upper()}{core[1:]}?"

    @cached_property
    def wanted(self) -> Wanted:
        for word, after in pairwise([*(token.norm_ for token in self._parsed), ""]):
            if word in classes.QUESTION_WORDS:
                return _wanted_after(word, after)
        opening = self._words[:1]
        return "yes_no" if opening and opening[0] in classes.AUXILIARIES else "thing"

    @property
    def describes_someone(self) -> bool:
        """ "The person who...": finding out who that is takes a step of its own."""
        return any(
            token.norm_ == "whoever"
            or (token.norm_ == "who" and token.head.dep_ == "relcl")
            or (token.norm_ in _SOMEONE and any(t.norm_ == "the" for t in token.lefts))
            for token in self._parsed
        )

    @property
    def is_past(self) -> bool:
        return not _PAST.isdisjoint(self._all_words)

    @property
    def wants_present(self) -> bool:
        since_change = bool(self._change) and not {"after", "since"}.isdisjoint(self._words)
        return since_change or not _AT_PRESENT.isdisjoint(self._words)

    @property
    def looks_back(self) -> bool:
        """Whether it asks for a value that has since been replaced."""
        words = self._all_words
        pairs = set(pairwise(words))
        habit = ("used", "to") in pairs or ("use", "to") in pairs
        marked = habit or not (_BEFORE_CHANGE | {"before", "first", "beginning"}).isdisjoint(words)
        # "What did I say earlier?" dates the telling, not the value.
        dates_telling = any(
            stem(a) in _ABOUT_ASKING or a == "you" for a, b in pairs if b == "earlier"
        )
        return marked and not dates_telling and (self.is_past or bool(_BEFORE_CHANGE & set(words)))

    @property
    def wants_first(self) -> bool:
        return not _AT_FIRST.isdisjoint(self._all_words)

    @property
    def wants_several(self) -> bool:
        """ "What are my hobbies?", "Which pets do I have?", "Who's on art and who's on music?" """
        for token, after in pairwise(self._parsed):
            if token.norm_ in ("what", "which", "who"):
                return after.norm_ in ("are", "were") or after.tag_ == "NNS"
        return False

    @cached_property
    def about(self) -> list[Token] | None:
        """For "what do you know about X?", X's words: none if X is the speaker."""
        tokens = tokenize(self.core)
        at = next((at for at, token in enumerate(tokens) if token.word == "about"), 0)
        frame = {token.word for token in tokens[:at]}
        if not frame & _ASKS_ALL or _topic([t for t in tokens[:at] if t.word not in _ASKS_ALL]):
            return None
        return [token for token in tokens[at + 1 :] if token in self.topic]

    @cached_property
    def persons(self) -> set[str]:
        """Whom it is about, of "i" and "you". "Do you recall what I said" is about neither."""
        tokens = tokenize(self.core)
        found = set()
        for at, token in enumerate(tokens):
            nearby = tokens[max(at - 1, 0) : at + 3]
            is_owner = token.word in classes.POSSESSIVES
            if not is_owner and any(stem(t.word) in _ABOUT_ASKING for t in nearby):
                continue
            has_article = any(t.word in classes.ARTICLES for t in tokens[:at][-2:])
            if token.bare in ("i", "my", "im") or (token.bare == "mine" and not has_article):
                found.add("i")
            elif token.bare in classes.SECOND_PERSON:
                found.add("you")
        return found

    @cached_property
    def _change(self) -> list[Token]:
        """The "change" of "before the change", which dates the value and doesn't describe it."""
        tokens = tokenize(self.core)
        return [
            token
            for mark, _, token in zip(tokens, tokens[1:], tokens[2:], strict=False)
            if mark.word in ("before", "after", "since") and stem(token.word) in _CHANGES
        ]

    @cached_property
    def _parsed(self) -> "Doc":
        return parse(self.core)

    def _of_topic(self, words: Iterable["Parsed"]) -> list[Token]:
        starts = {word.idx for word in words}
        return [token for token in self.topic if token.start in starts]

    @property
    def _words(self) -> list[str]:
        return [t.word for t in tokenize(self.core) if t.word not in classes.INTERJECTIONS]

    @property
    def _all_words(self) -> list[str]:
        return [token.word for token in tokenize(self.text)]


def _asks(token: "Parsed") -> bool:
    """Whether a question opens at this word."""
    return opens_question([each.norm_ for each in token.doc[token.i : token.i + 4]])


def _spelled(token: "Parsed") -> str:
    return "I" if token.norm_ == "i" else token.text if token.norm_ == token.lower_ else token.norm_


def _is_verbal(token: "Parsed") -> bool:
    """A verb, the "back" of "give back", or a participle such as "interested"."""
    if token.dep_ == "prt" or (token.tag_ == "RB" and token.head.pos_ == "VERB"):
        return True
    is_participle = token.pos_ == "ADJ" and token.norm_.endswith("ed")
    return token.pos_ == "VERB" or is_participle or set(lemmas(token.norm_)) == {"VERB"}


def _is_nominal(token: "Parsed") -> bool:
    return token.pos_ in ("NOUN", "PROPN", "ADJ") or token.norm_ in ("of", "-")


def _topic(tokens: Sequence[Token]) -> list[Token]:
    return [
        token
        for before, token in zip([None, *tokens], tokens, strict=False)
        if token.is_content
        and (token.is_name or stem(token.word) not in _ABOUT_ASKING)
        and not (before and before.word == "how" and token.word in _MEASURES)
    ]


def _wanted_after(word: str, after: str) -> Wanted:
    if word == "how" and after in _MEASURES:
        return "number"
    if word in ("what", "which") and after in ("time", "day", "date", "hour", "month", "year"):
        return "time"
    return _WANTED_BY_WORD.get(word, "thing")
