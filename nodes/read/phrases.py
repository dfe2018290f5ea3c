"""Cuts a clause into its noun phrases, each with the small words that lead up to it.

Only the parser's word classes are used: in a clipped order it often hangs a phrase on a wrong word.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from mindgate.language import closed_classes as classes
from mindgate.language.lexicon import lemmas
from mindgate.nodes.read.names import Mention

if TYPE_CHECKING:
    from spacy.tokens import Token

PEOPLE = classes.word_set("him her he she his")
POINTERS = PEOPLE | classes.word_set("it them they its that this those these one ones same another")

_AMOUNTS = {"couple": 2, "pair": 2, "brace": 2, "dozen": 12, "single": 1}
_NUMBER = re.compile(r"x?(-?\d{1,9}(?:\.\d+)?)x?")
_DEFINITE = classes.word_set("the this that these those")
_OPENERS = (classes.DETERMINERS | {"another"}) - {"no"}
# Nouns that may stand for anything, as "one" does.
ANYBODY = classes.word_set("person man woman guy girl fellow lady gentleman chap")
_GENERAL = ANYBODY | classes.word_set(
    "something anything thing item piece job task mission request assignment place spot"
)
_NO_NOUNS = classes.word_set("please pls plz thanks thx now today tonight here there")


@dataclass(eq=False)
class Phrase:
    lead: list[str]
    """The words between the phrase before, or the verb, and this one."""
    verb: str
    """The last verb before it."""
    tokens: list["Token"] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)

    @property
    def text(self) -> str:
        return self.tokens[0].doc[self.tokens[0].i : self.tokens[-1].i + 1].text

    @property
    def words(self) -> list[str]:
        return [token.norm_ for token in self.tokens]

    @property
    def preposition(self) -> str:
        return next((word for word in self.lead if word in classes.PREPOSITIONS), "")

    @property
    def nouns(self) -> list["Token"]:
        return [token for token in self.tokens if _is_noun(token) or self._mention_at(token)]

    @property
    def named(self) -> Mention | None:
        """What its last noun names. A "kitchen knife" is no kitchen."""
        return self._mention_at(self.nouns[-1]) if self.nouns else None

    @property
    def name(self) -> str:
        """Its nouns, as typed."""
        return " ".join(token.text for token in self.nouns[-3:])

    @property
    def is_general(self) -> bool:
        return [token.norm_ in _GENERAL for token in self.nouns] == [True] and not self.mentions

    @property
    def is_definite(self) -> bool:
        return self.words[0] in _DEFINITE or self.words[0] in classes.POSSESSIVES

    @property
    def pointer(self) -> str:
        """The "it", "him" or "that" of a phrase that only points."""
        if self.nouns:
            return ""
        words = [w for w in self.words if w in POINTERS and (w != "one" or self.is_definite)]
        return words[0] if words else ""

    @property
    def amount(self) -> float | None:
        total: float | None = None
        for at, token in enumerate(self.tokens):
            is_stand_in = token.norm_ == "one" and at > 0 and total is None
            if self._mention_at(token) or is_stand_in or (value := _value(token)) is None:
                continue
            if total is None or not token.is_alpha:
                total = value
            else:  # "twenty five", "two dozen"
                total = total + value if total > value else total * value
        return (total or 1) / 2 if "half" in self.words else total

    def _mention_at(self, token: "Token") -> Mention | None:
        return next((m for m in self.mentions if m.start <= token.idx < m.end), None)


def phrases(tokens: Sequence["Token"], mentions: Sequence[Mention]) -> list[Phrase]:
    return [p for p in _cut(tokens, mentions) if p.nouns or p.pointer or p.amount is not None]


def is_verb(token: "Token") -> bool:
    """The parser's word for it, mended where a clipped order misleads it."""
    before = token.nbor(-1) if token.i > token.sent.start else None
    if before and (before.norm_ in classes.ARTICLES | {"my", "your"} or _value(before)):
        return False
    if token.norm_ in classes.PREPOSITIONS:
        return False
    if token.pos_ in ("VERB", "AUX"):
        return "VERB" in lemmas(token.norm_) or token.pos_ == "AUX" or token.i + 1 < token.sent.end
    opens = before is None or before.norm_ in ("please", "you", "then")
    after = token.nbor() if token.i + 1 < token.sent.end else None
    takes_object = after is not None and after.norm_ in classes.DETERMINERS | {"me", "it", "him"}
    return opens and takes_object and "VERB" in lemmas(token.norm_)


def _cut(tokens: Sequence["Token"], mentions: Sequence[Mention]) -> Iterator[Phrase]:
    current = Phrase([], "")
    for token in tokens:
        mention = next((m for m in mentions if m.start <= token.idx < m.end), None)
        word = token.norm_
        if mention and token.idx > mention.start:
            current.tokens.append(token)
        elif not mention and is_verb(token):
            yield current
            current = Phrase([], token.lemma_.lower())
        elif mention or _is_inside(token, current):
            opens = word in _OPENERS or word in POINTERS - {"one", "ones"}
            is_whole = current.nouns or current.words[-1:] in (["it"], ["him"], ["them"])
            is_next = opens or (_value(token) is not None and not word.startswith("x"))
            if is_whole and is_next and current.words[-1] != "'s":
                yield current
                current = Phrase([], current.verb)
            current.tokens.append(token)
            current.mentions += [mention] if mention else []
        elif token.dep_ != "prt" or current.tokens or token.norm_ == "out":
            if current.tokens:
                yield current
                is_real = current.nouns or current.pointer or current.amount is not None
                current = Phrase([] if is_real else current.lead, current.verb)
            current.lead = [*current.lead, "," if token.is_punct or token.is_space else word]
    yield current


def _is_inside(token: "Token", current: Phrase) -> bool:
    word = token.norm_
    if word in _OPENERS or word in POINTERS or word == "half" or _value(token) is not None:
        return token.pos_ != "SCONJ"
    if token.tag_ in ("POS", "HYPH") or word == "-":
        return bool(current.tokens) and not token.whitespace_ if word == "-" else True
    is_modifier = token.pos_ in ("ADJ", "VERB") and word not in classes.FUNCTION_WORDS
    return _is_noun(token) or (is_modifier and not current.nouns)


def _is_noun(token: "Token") -> bool:
    word = token.norm_
    if word in _NO_NOUNS or word in POINTERS or word == "half" or _value(token) is not None:
        return False
    if word in ("something", "anything", "thing"):
        return True
    if word in classes.FUNCTION_WORDS or not word[:1].isalpha() or set(lemmas(word)) == {"ADV"}:
        return False
    after = token.nbor() if token.i + 1 < len(token.doc) else None
    ends_phrase = after is None or after.pos_ not in ("NOUN", "PROPN", "ADJ", "NUM", "PRON")
    before = token.nbor(-1) if token.i else None
    follows_article = before is not None and (before.norm_ in classes.ARTICLES or _value(before))
    is_stray = ends_phrase and (follows_article or not lemmas(word)) and token.pos_ != "INTJ"
    return token.pos_ in ("NOUN", "PROPN") or bool(is_stray)


def _value(token: "Token") -> float | None:
    word = token.lower_.replace(",", "").replace("−", "-")
    if number := _NUMBER.fullmatch(classes.NUMBER_WORDS.get(word, word)):
        is_negative = token.i > 0 and token.nbor(-1).lower_ == "minus"
        return -float(number[1]) if is_negative else float(number[1])
    return _AMOUNTS.get(word)
