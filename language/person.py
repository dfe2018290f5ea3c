"""Turning "I" and "you" to fit who is speaking now."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from mindgate.language import closed_classes as classes
from mindgate.language.agreement import ME, YOU, Edits, Person, in_place_of, rewritten
from mindgate.language.lexicon import tokenize
from mindgate.language.quoting import outside_quotes
from mindgate.text import words

if TYPE_CHECKING:
    from spacy.tokens import Token

_WE = Person("we", "us", "our", "ours", "ourselves", "are", "were")
_SPEAKER = re.compile(r"(?i)\b(?:(my)|i(?: am|['’]?m)|i|me)\b")
# "You need a key to get in" is about anybody.
_MAKES_YOU_GENERAL = classes.word_set("if when whenever once to before after until unless")
_RULE_VERBS = classes.word_set("can can't cannot must need have gotta should get")


def to_listener(
    text: str, speaker: str = "", *, in_group: bool = False, steps: bool = False
) -> str:
    """What a player said, as the character says it back. `speaker` names another player."""
    turns = {ME: Person.named(speaker) if speaker else YOU}
    if not in_group:
        turns[_WE] = replace(YOU, itself="yourselves")
    if not steps and not _is_general(text):
        turns[YOU] = ME
    return _turn(text, turns)


def to_named(text: str, speaker: str, person: Person = ME) -> str:
    """With the speaker's name for "I", so that it means the same from anybody."""
    return _turn(text, {person: Person.named(speaker)})


def roughly_named(text: str, speaker: str) -> str:
    """`to_named` for an index, which mustn't wait for the parser: verbs are left as they are."""

    def name(found: re.Match[str]) -> str:
        return speaker + ("'s" if found[1] else " is" if found[0][-1] in "mM" else "")

    return outside_quotes(text, lambda part: _SPEAKER.sub(name, part))


def to_own(text: str) -> str:
    """What an author wrote to the character, as the character says it."""
    return _turn(text, {YOU: ME})


def _is_general(text: str) -> bool:
    found = ["you" if word == "u" else word for word in words(text)]
    if "you" not in found or not classes.FIRST_PERSON.isdisjoint(found):
        return False
    at = found.index("you")
    return bool(_MAKES_YOU_GENERAL & set(found[:at]) or _RULE_VERBS & set(found[at + 1 : at + 2]))


def _turn(text: str, turns: dict[Person, Person]) -> str:
    forms = ("object", "subject", "owner", "owned", "itself")
    table = {getattr(old, f).lower(): (new, f) for old, new in turns.items() for f in forms}
    typed = {*table, *(("im", "ive", "ill", "id") if ME in turns else ())}
    typed |= {"u", "ur", "youre"} if YOU in turns else set()

    def edit(tokens: list["Token"]) -> Edits:
        edits: Edits = {}
        for token in tokens:
            if token.norm_ in table and _is_pronoun(token):
                person, form = table[token.norm_]
                if form in ("subject", "object"):
                    edits |= in_place_of(token, person)
                else:
                    edits[token.i] = getattr(person, form)
        return edits

    return rewritten(text, lambda part: any(t.bare in typed for t in tokenize(part)), edit)


def _is_pronoun(token: "Token") -> bool:
    """Not a gold mine, Henry I, the US or Among Us."""
    if token.norm_ == "mine":
        is_noun = any(t.dep_ in ("det", "poss", "amod", "compound") for t in token.lefts)
        if is_noun or token.dep_ == "compound":
            return False
    if token.is_sent_start or token.sent.text.isupper():
        return True
    if token.text == "I":
        return token.nbor(-1).pos_ != "PROPN" or token.dep_.startswith("nsubj")
    return token.text.islower() or not token.nbor(-1).text.isalpha()
