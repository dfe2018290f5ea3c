"""Putting "I" or "you" in place of a name, for the one who bears it."""

from collections.abc import Sequence
from dataclasses import dataclass

from mindgate.language import closed_classes as classes
from mindgate.language.lexicon import Token, lemmas, tokenize, verb_forms
from mindgate.language.quoting import outside_quotes
from mindgate.language.syntax import verb_at


@dataclass(frozen=True)
class Person:
    subject: str
    object: str
    owner: str
    itself: str
    verbs: dict[str, str]


_AUXILIARIES = {"has": "have", "hasn't": "haven't", "does": "do", "doesn't": "don't"}
ME = Person("I", "me", "my", "myself", _AUXILIARIES | {"is": "am", "isn't": "am not"})
YOU = Person(
    *("you", "you", "your", "yourself"),
    _AUXILIARIES | {"is": "are", "isn't": "aren't", "was": "were", "wasn't": "weren't"},
)

_OPENS_CLAUSE = classes.CONJUNCTIONS | classes.SUBORDINATORS | {"that", "after", "before", "as"}

Span = tuple[int, int]
"""A first token, and the one after the last."""


def to_pronoun(text: str, name: str, person: Person) -> str:
    """For Ann herself, "Ann has lost her key" is "I have lost my key"."""
    return outside_quotes(text, lambda part: _to_pronoun(part, name, person))


def renamed(text: str, old: str, new: str) -> str:
    tokens = tokenize(text)
    for start, end in reversed(_mentions(text, old)):
        owns = "'s" if tokens[end - 1].bare != tokens[end - 1].word else ""
        text = f"{text[: tokens[start].start]}{new}{owns}{text[tokens[end - 1].end :]}"
    return text


def _mentions(text: str, name: str) -> list[Span]:
    tokens, wanted = tokenize(text), tokenize(name)
    return [
        (at, at + len(wanted))
        for at in range(len(tokens) - len(wanted) + 1 if wanted else 0)
        # The capital tells Rose from the rose that she picked.
        if all(
            token.bare == part.bare and (token.text[0].isupper() or not part.text[0].isupper())
            for token, part in zip(tokens[at:], wanted, strict=False)
        )
    ]


def _to_pronoun(text: str, name: str, person: Person) -> str:
    tokens = tokenize(text)
    changes: dict[Span, str] = {}
    for start, end in _mentions(text, name):
        word = person.object
        if tokens[end - 1].bare != tokens[end - 1].word:
            word = person.owner
        elif _is_subject(text, tokens, start, end):
            word = person.subject
            changes |= _own_pronouns(tokens, end, person)
            if verb_at(tokens[:start]) is not None or not start or tokens[start - 1].word != "and":
                changes |= _agreeing_verb(tokens, end, person)
        changes[start, end] = word.capitalize() if tokens[start].opens else word
    for (start, end), word in sorted(changes.items(), reverse=True):
        text = text[: tokens[start].start] + word + text[tokens[end - 1].end :]
    return text


def _is_subject(text: str, tokens: Sequence[Token], start: int, end: int) -> bool:
    if tokens[start].opens:
        return True
    before = tokens[start - 1]
    is_set_off = bool(text[before.end : tokens[start].start].strip())
    following = [token for token in tokens[end:] if not _is_adverb(token)][:1]
    is_finite = any(
        token.word in classes.AUXILIARIES or verb_forms(token.word) & {"VBD", "VBZ"}
        for token in following
    )
    return is_finite and (is_set_off or before.is_time or before.word in _OPENS_CLAUSE)


def _agreeing_verb(tokens: Sequence[Token], at: int, person: Person) -> dict[Span, str]:
    while at < len(tokens) and _is_adverb(tokens[at]):
        at += 1
    word = tokens[at].word if at < len(tokens) else ""
    if word in person.verbs:
        return {(at, at + 1): person.verbs[word]}
    return {(at, at + 1): lemmas(word)["VERB"]} if "VBZ" in verb_forms(word) else {}


def _own_pronouns(tokens: Sequence[Token], start: int, person: Person) -> dict[Span, str]:
    """Pronouns are taken for the subject's, up to the next person that they could stand for."""
    changes = {}
    for at in range(start, len(tokens)):
        token, owns = tokens[at], at + 1 < len(tokens) and tokens[at + 1].is_content
        if token.is_name or token.opens:
            break
        if token.word in ("his", "her", "their") and owns:
            changes[at, at + 1] = person.owner
        elif token.word in ("himself", "herself", "themselves"):
            changes[at, at + 1] = person.itself
        elif token.word in ("he", "she"):
            changes |= {(at, at + 1): person.subject} | _agreeing_verb(tokens, at + 1, person)
    return changes


def _is_adverb(token: Token) -> bool:
    parts = lemmas(token.word)
    return "ADV" in parts and not verb_forms(token.word) & {"VBD", "VBZ"}
