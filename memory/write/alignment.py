"""Two statements side by side: which words they share, and where they part."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise, takewhile
from typing import TYPE_CHECKING

from mindgate.language import closed_classes as classes
from mindgate.language.clauses import Clause, clauses, finite_verb
from mindgate.language.lexicon import Token, content, stem, tokenize
from mindgate.language.mentions import is_person
from mindgate.language.syntax import verb_at

if TYPE_CHECKING:
    from spacy.tokens import Token as Parsed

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
        whole = [clause for clause in clauses(text) if clause.verb and clause.subject]
        main = min(whole, key=lambda clause: clause.is_subordinate, default=None)
        self._subject = self._among(main.subject if main else None)
        self.verb = self._among([main.root] if main else None)
        self.is_past = bool(main and main.root.tag_ == "VBD" and self.verb)
        self.is_copular = bool(main and finite_verb(main.root).lemma_ == "be")
        self.takes_over = bool(main and _takes_over(main.root))
        self.is_conditional = any(
            clause.is_subordinate and clause.span[0].norm_ in ("if", "when", "whenever")
            for clause in clauses(text)[:1]
        )
        self._parties = self._among(_other_party(main) if main and not self.is_copular else None)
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

    @property
    def lost_party(self) -> list[Token]:
        return [token for token in self._parties if self._found[token] < 1]

    def _among(self, parsed: "Iterable[Parsed] | None") -> list[Token]:
        starts = {token.idx for token in parsed or ()}
        return [token for token in self.words if token.start in starts]

    def _share(self, tokens: Sequence[Token], empty: float = 0.0) -> float:
        return sum(self._found[token] for token in tokens) / len(tokens) if tokens else empty


def is_other_matter(old: Side, new: Side, is_marked: bool) -> bool:
    """Whether they are about different people, so that neither can replace the other.

    One that `is_marked` as a change may hand the same thing on: "Hodge has the key now".
    """
    if new.is_conditional and not old.is_conditional and old.subject_kept == 0:
        return True  # what to do in some case says nothing new about a subject that it leaves out
    lost_names = (any(token.is_name for token in side.lost_subject) for side in (old, new))
    # The parser may miss a party in one of the two, which then shows as any other lost word.
    lost_words = (any(not t.is_number for t in side.lost) for side in (old, new))
    has_other_party = bool(old.lost_party or new.lost_party) and all(lost_words)
    if not (has_other_party or all(lost_names)):
        return False
    numbers = [{stem(t.word) for t in side.words if t.is_number} for side in (old, new)]
    is_handed_on = is_marked or role_changes_hands(old, new)
    return numbers[0] != numbers[1] or units_differ(old, new) or not is_handed_on


def relations_differ(old: Side, new: Side) -> bool:
    """Owing Bram and trusting Bram are two facts."""
    is_unlike = all(side.verb and side.verb[0] in side.lost for side in (old, new))
    return is_unlike and not (old.is_copular or new.is_copular) and old.is_negated == new.is_negated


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
    """ "Ana is the cook", and then "Bo is the cook" or "Bo has taken over as cook"."""
    if new.takes_over:
        role = [t for t in new.words if not t.is_name and t not in new.verb]
        has_holder = any(token.is_name for token in old.lost) and not old.is_past
        return has_holder and bool(role) and set(role).isdisjoint(new.lost)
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


def _takes_over(verb: "Parsed") -> bool:
    after = [token.norm_ for token in verb.doc[verb.i + 1 :]]
    if verb.lemma_ == "take":
        return after[:1] == ["over"]
    return verb.lemma_ in ("replace", "succeed") and "as" in after


def _other_party(clause: Clause) -> list["Parsed"]:
    """Bram, in "I owe Bram 20 gold" and in "I owe 20 gold to Bram"."""
    if clause.recipient is not None:
        return list(clause.recipient)
    after = list(clause.span.doc[clause.root.i + 1 : clause.span.end])
    # The parser often takes a name that it doesn't know for part of the amount.
    first = list(takewhile(lambda t: t.pos_ in ("PROPN", "NOUN", "ADJ") or t == after[0], after))
    is_before_amount = any(token.like_num for token in after[len(first) :][:1])
    if is_before_amount and first[0].pos_ not in ("ADP", "ADV", "NUM"):
        return first
    named = [noun for word, noun in clause.prepositions if word in ("to", "from", "for", "with")]
    has_object = bool(clause.objects)
    return [t for noun in named for t in noun if has_object and is_person(noun.root)]


def sort_of(token: Token) -> str:
    """Blank for an ordinary word."""
    return "number" if token.is_number else "time" if token.is_time else "name" * token.is_name
