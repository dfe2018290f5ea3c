"""Putting names in place of pronouns, so that a statement means the same next week."""

from collections.abc import Sequence

from mindgate.language import closed_classes as classes
from mindgate.language.lexicon import (
    Token,
    as_clause,
    is_plural,
    lemmas,
    tokenize,
    verb_forms,
)
from mindgate.language.quoting import masked
from mindgate.language.syntax import names, subject, verb_at

_PEOPLE = classes.word_set("he him his she her hes shes")
_THINGS = classes.word_set("it its")
_MANY = classes.word_set("they their theyre")
_UNMARKED_CONTRACTIONS = {"hes": " is", "shes": " is", "theyre": " are"}


def resolve(text: str, earlier: Sequence[str]) -> tuple[str, int | None]:
    """Replace the first pronoun that points outside `text`, given earlier ones, oldest first.

    Also returns which of them it points to.
    """
    tokens = tokenize(masked(text))
    at = next((at for at, t in enumerate(tokens) if t.bare in _PEOPLE | _THINGS | _MANY), None)
    if at is None or not _points_outside(tokens, at):
        return text, None
    pronoun = tokens[at]
    reach = 3 if pronoun.bare in _PEOPLE else 1
    for source in reversed(range(len(earlier))[-reach:]):
        if antecedent := _antecedent(pronoun.bare, earlier[source]):
            new = antecedent + _ending(tokens, at)
            return text[: pronoun.start] + new + text[pronoun.end :], source
    return text, None


def _points_outside(tokens: Sequence[Token], at: int) -> bool:
    pronoun, before = tokens[at], tokens[:at]
    if pronoun.bare in _PEOPLE:
        # Any noun before it, as in "my aunt lost her hat", may be the one that it stands for.
        return not any(token.is_name or _is_noun(token) for token in before)
    if any(token.is_content for token in before if not verb_forms(token.word)):
        return False
    rest = {token.word for token in tokens[at + 1 :]}
    if pronoun.bare in _MANY:
        # "They moved my exam" is about nobody in particular.
        return classes.FIRST_PERSON.isdisjoint(rest) and not any(t.is_content for t in before)
    return len([token for token in before if token.is_content]) <= 1


def _is_noun(token: Token) -> bool:
    parts = lemmas(token.bare)
    return token.is_content and not token.is_time and (not parts or "NOUN" in parts)


def _antecedent(pronoun: str, text: str) -> str:
    topic = topic_of(text)
    if pronoun in _PEOPLE:
        people = [name for name in names(text) if not _follows_place_word(text, name)]
        in_topic = [name for name in people if name in topic]
        return next(iter(in_topic + people), topic if topic.startswith(("my ", "our ")) else "")
    tokens = tokenize(topic)
    if not tokens or (is_plural(tokens[-1].word) or " and " in topic) != (pronoun in _MANY):
        return ""
    return topic


def topic_of(text: str) -> str:
    """The subject or, when that is the speaker, the first thing mentioned."""
    words = as_clause(subject(text))
    if any(token.is_content for token in tokenize(words)):
        return words
    tokens = tokenize(text)
    for at in range(verb_at(tokens) or 0, len(tokens) - 1):
        if tokens[at].word in classes.DETERMINERS and tokens[at + 1].is_content:
            end = at + 1
            while end + 1 < len(tokens) and _continues_phrase(text, tokens[end], tokens[end + 1]):
                end += 1
            article = "the" if tokens[at].word in classes.ARTICLES else tokens[at].word
            return article + text[tokens[at].end : tokens[end].end]
    return ""


def _continues_phrase(text: str, last: Token, token: Token) -> bool:
    return text[last.end : token.start] in (" ", "-") and _is_noun(token)


def _follows_place_word(text: str, name: str) -> bool:
    before = tokenize(text[: text.index(name)])
    return bool(before) and before[-1].word in ("in", "at", "on", "the", "near", "into")


def _ending(tokens: Sequence[Token], at: int) -> str:
    pronoun = tokens[at]
    owns = at + 1 < len(tokens) and tokens[at + 1].is_content
    if pronoun.word == "its":
        return " is" if verb_at(tokens[at + 1 :]) is None else "'s"
    if pronoun.word in ("his", "their") or (pronoun.word == "her" and owns):
        return "'s"
    if pronoun.word.endswith("'s"):
        perfect = owns and tokens[at + 1].word in ("got", "worked", "lived", "had")
        return (
            " has" if perfect or (tokens[at + 1 :][:1] and tokens[at + 1].word == "been") else " is"
        )
    spelled_out = {"'re": " are", "'ll": " will", "'d": " would", "'ve": " have", "": ""}
    clitic = pronoun.word[len(pronoun.bare) :]
    return _UNMARKED_CONTRACTIONS.get(pronoun.word, spelled_out.get(clitic, ""))
