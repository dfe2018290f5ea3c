"""What a question asks, as far as its grammar shows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile, zip_longest
from typing import Literal

from mindgate.language import closed_classes as classes
from mindgate.language.lexicon import Token, is_plural, stem, stems, tokenize
from mindgate.language.statements import segments
from mindgate.language.syntax import is_verb_in_question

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
_LONGEST_TOPIC = 24
_ASKS_ALL = classes.word_set("remember know recall tell told said say have got heard")


@dataclass(frozen=True)
class Question:
    text: str

    @cached_property
    def core(self) -> str:
        """Without its lead-in: "packing up, who owns the tablet?" asks only the second part."""
        parts = segments(self.text) or [self.text]
        asking = [at for at, part in enumerate(parts) if _asks(tokenize(part))]
        if not asking:
            return self.text
        core = ", ".join(parts[asking[0] :])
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
        tokens = tokenize(self.core)
        for at, token in enumerate(tokens):
            if token.word in ("what", "which", "many", "much"):
                run = takewhile(lambda t: t.is_content or t.word == "of", tokens[at + 1 :])
                nouns = [t for t in run if t in self.topic and not t.is_name]
                return [t for t in nouns if t not in self.verbs]
        return []

    @cached_property
    def verbs(self) -> list[Token]:
        """Askers reword these most freely."""
        tokens = tokenize(self.core)
        return [
            t for at, t in enumerate(tokens) if t in self.topic and is_verb_in_question(tokens, at)
        ]

    @property
    def tidy(self) -> str:
        """The core, written as the models saw questions in training."""
        core = re.sub(r"\bi\b", "I", self.core).rstrip("?.! ")
        core = re.sub(r"\b(what|who|where|when)s\b", r"\1's", core)
        return f"{core[:1].upper()}{core[1:]}?"

    @cached_property
    def wanted(self) -> Wanted:
        for part in segments(self.core):
            tokens = [t for t in tokenize(part) if t.word not in classes.INTERJECTIONS]
            for token, after in zip_longest(tokens, tokens[1:]):
                word = token.bare.removesuffix("s") if token.bare != "whose" else "whose"
                if word in classes.QUESTION_WORDS:
                    return _wanted_after(word, after.word if after else "")
        opening = self._words[:1]
        return "yes_no" if opening and opening[0] in classes.AUXILIARIES else "thing"

    @property
    def describes_someone(self) -> bool:
        """ "The person who...": finding out who that is takes a step of its own."""
        words = self._words
        return (
            "whoever" in words
            or "who" in words[2:]
            or any(
                before == "the" and word in ("person", "one", "guy", "man", "woman")
                for before, word in pairwise(words)
            )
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
        tokens = tokenize(self.core)
        for at, token in enumerate(tokens[:-1]):
            if token.word in ("what", "which", "who"):
                after = tokens[at + 1]
                return after.word in ("are", "were") or (
                    token.word != "who" and after.is_content and is_plural(after.word)
                )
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
            if token.bare in ("i", "my", "im", "mine"):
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

    @property
    def _words(self) -> list[str]:
        return [t.word for t in tokenize(self.core) if t.word not in classes.INTERJECTIONS]

    @property
    def _all_words(self) -> list[str]:
        return [token.word for token in tokenize(self.text)]


def _asks(tokens: Sequence[Token]) -> bool:
    found = [token for token in tokens if token.word not in classes.INTERJECTIONS | {"and"}]
    if not found:
        return False
    opening = found[1:2] if found[0].word in classes.PREPOSITIONS else found[:1]
    return any(
        token.bare in classes.QUESTION_WORDS
        or token.word in classes.AUXILIARIES - {"can't", "cant"}
        or token.word in ("remind", "tell")
        for token in opening
    )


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
