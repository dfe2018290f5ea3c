"""Two statements side by side: which words they share, and where they part."""

import re
from collections.abc import Sequence
from itertools import pairwise

from mindgate.language import closed_classes as classes
from mindgate.language.lexicon import Token, content, stem, tokenize
from mindgate.language.syntax import subject, verb_at

HENCEFORTH = re.compile(
    r"(?i)(?:these days,? |(?:from|since|starting|as of) [\w ]+?,? (?=(?:my|our|we|i)\b))"
)
_ALIKE = 0.62  # two words that can stand for each other


class Side:
    """One statement of a pair, and which of its words the other has."""

    def __init__(self, text: str) -> None:
        if lead := HENCEFORTH.match(text):
            text = text[lead.end() :]
        self.tokens = tokenize(text)
        self.words = [t for t in content(text) if t.word not in classes.CHANGE_WORDS]
        self.is_negated = any(token.is_negation for token in self.tokens)
        at = verb_at(text)
        verb = self.tokens[at] if at is not None else None
        topic = subject(text)
        start = text.find(topic)
        self._subject = [t for t in self.words if start <= t.start < start + len(topic)]
        after = [t for t in self.words if verb and t.start >= verb.start and t not in self._subject]
        self.verb = [t for t in after[:1] if t is verb or t.word.endswith(("ing", "ed", "ic"))]
        self.is_past = bool(verb and verb.is_content and verb.word.endswith("ed"))
        self.is_copular = bool(verb and (verb.word in classes.BE or verb.bare != verb.word))
        kept = [t.word for t in self.tokens if t.word not in classes.CHANGE_WORDS]
        self.head, self.tail = (kept[: at + 1], kept[at + 1 :]) if at is not None else ([], kept)
        self._found: dict[Token, float] = {}

    def match(self, likeness: Sequence[float]) -> None:
        # Names, numbers and days resemble each other without being each other.
        self._found = {
            token: float(value == 1 or (value > _ALIKE and not sort_of(token) and 0.7))
            for token, value in zip(self.words, likeness, strict=True)
        }

    @property
    def lost(self) -> list[Token]:
        return [token for token, found in self._found.items() if not found]

    @property
    def lost_subject(self) -> list[Token]:
        return [token for token in self._subject if self._found[token] < 1]

    @property
    def lost_values(self) -> list[Token]:
        elsewhere = self._subject + self.verb
        return [t for t, found in self._found.items() if found < 1 and t not in elsewhere]

    @property
    def kept(self) -> float:
        return self._share(self.words)

    @property
    def subject_kept(self) -> float:
        return self._share(self._subject, empty=0.7)

    @property
    def predicate_kept(self) -> float:
        return self._share([token for token in self.words if token not in self._subject])

    def modifiers(self) -> dict[str, str]:
        """For each word that both statements have, the unshared word just before it."""
        return {
            stem(word.word): before.word
            for before, word in pairwise(self.words)
            if before.end + 1 == word.start
            and self._found[word] == 1
            and self._found[before] < 1
            and not before.is_number
            and before not in self.verb
            and word not in self.verb
        }

    def _share(self, tokens: Sequence[Token], empty: float = 0.0) -> float:
        return sum(self._found[token] for token in tokens) / len(tokens) if tokens else empty


def only_ends_differ(old: Side, new: Side) -> bool:
    """The same subject and verb, and then a short value."""
    is_short = 0 < len(old.lost_values) <= 2 and 0 < len(new.lost_values) <= 2
    return bool(old.head) and old.head == new.head and is_short


def can_be_both(old: Side, new: Side) -> bool:
    """Something can be "a nurse" and "a runner" at once, and "tall" as well."""
    is_about_speaker = (
        old.head[0] in classes.FIRST_PERSON - classes.POSSESSIVES or "'" in old.head[0]
    )
    return is_about_speaker or any(side.tail[:1] in (["a"], ["an"]) for side in (old, new))


def role_changes_hands(old: Side, new: Side) -> bool:
    return old.is_copular and old.tail[:1] == ["the"] and old.tail == new.tail


def units_differ(old: Side, new: Side) -> bool:
    """ "4 chests" and "2 bosses" count different things."""
    old_units, new_units = (
        {stem(b.word) for a, b in pairwise(side.tokens) if a.is_number and b.is_content}
        for side in (old, new)
    )
    return bool(old_units and new_units) and old_units.isdisjoint(new_units)


def modifiers_differ(old: Side, new: Side) -> bool:
    return not old.modifiers().keys().isdisjoint(new.modifiers())


def sort_of(token: Token) -> str:
    """Blank for an ordinary word."""
    return "number" if token.is_number else "time" if token.is_time else "name" * token.is_name
