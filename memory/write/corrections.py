"""How a new statement stands to old facts: a repeat, a replacement, or something else."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from mindgate.language import closed_classes as classes
from mindgate.language.lexicon import Token, content, lemmas, stem, terms, tokenize
from mindgate.memory.fact import Told
from mindgate.memory.heads import Features
from mindgate.memory.toolkit import Toolkit
from mindgate.memory.write import alignment
from mindgate.memory.write.alignment import Side, sort_of
from mindgate.text import words

REPLACES = 0.6
MAY_REPLACE = 0.2
_SAME_MEANING = 0.85
_CHANGE_VERBS = tokenize(
    "changed moved switched renamed replaced increased reduced swapped quit extended delayed "
    "postponed pushed"
)
_HOLDS_MANY = tokenize("like love enjoy hate own know play speak bought found met visited allergic")


@dataclass(frozen=True)
class Statement:
    text: str
    said: str = ""
    """As it was worded, with any "actually" or "from X"."""
    old_value: str = ""
    corrects: float = 0.0
    """The classifier's probability that this is a correction."""


@dataclass
class Standing:
    repeats: Told | None = None
    replaces: list[Told] = field(default_factory=list)
    may_replace: list[Told] = field(default_factory=list)
    marks_change: bool = False


class Reviser:
    def __init__(self, kit: Toolkit) -> None:
        self._kit = kit

    def judge(self, new: Statement, olds: Sequence[Told]) -> Standing:
        if repeated := next((old for old in olds if self.means_same(old.text, new.text)), None):
            return Standing(repeats=repeated)
        scored = [(self.replacement(old.text, new), old) for old in olds]
        best = max((chance for chance, _ in scored), default=0.0)
        standing = Standing(marks_change=bool(olds) and self._cue(new) > 0.5)
        for chance, old in scored:
            # Of two look-alikes only one can have been meant.
            if chance >= max(REPLACES, best - 0.02):
                standing.replaces.append(old)
            elif chance >= MAY_REPLACE and (best < REPLACES or chance >= REPLACES):
                standing.may_replace.append(old)
        return standing

    def replacement(self, old: str, new: Statement) -> float:
        told, now = terms(old), terms(new.text)
        if told != now and sorted(told) == sorted(now):
            return 0.0  # "Ann owes Bob" and "Bob owes Ann" can both be true
        head = self._kit.heads.replaces
        features = self._compare(old, new)
        if features.get("other_matter"):
            return 0.0
        # Inference costs more than all the rest of a write: skip it where it can't matter.
        if head.probability({**features, "contradicts": 1.0}) < REPLACES:
            return head.probability({**features, "contradicts": 0.7})
        return head.probability({**features, **self._inferred(old, new)})

    def features(self, old: str, new: Statement) -> Features:
        return {**self._compare(old, new), **self._inferred(old, new)}

    def means_same(self, old: str, new: str) -> bool:
        if words(old) == words(new):
            return True
        if _values(old) != _values(new) or len(set(terms(old)) ^ set(terms(new))) > 3:
            return False
        if self._cosine(old, new) < _SAME_MEANING:
            return False
        # Inference overlooks a changed preposition, as in "under the bed" and "on the bed".
        if terms(old) == terms(new) and _prepositions(old) != _prepositions(new):
            return False
        return all(way["entailment"] > 0.8 for way in self._kit.infer([(old, new), (new, old)]))

    def _inferred(self, old: str, new: Statement) -> Features:
        return {"contradicts": self._kit.infer([(old, new.text)])[0]["contradiction"]}

    def _cosine(self, one: str, other: str) -> float:
        first, second = self._kit.vectors.embed([one, other], "passage")
        return float(first @ second)

    def _compare(self, old_text: str, new: Statement) -> Features:
        old_side, new_side = Side(old_text), Side(new.text)
        if not (old_side.words and new_side.words):
            return {"subjects_differ": 1.0}
        likeness = self._kit.vectors.likeness(old_side.words, new_side.words)
        old_side.match(likeness.max(axis=1))
        new_side.match(likeness.max(axis=0))
        said = set(words(new.said or new.text))
        cue = self._cue(new)
        swap = self._swap(old_side.lost_values, new_side.lost_values)
        subjects_differ = bool(old_side.lost_subject and new_side.lost_subject)
        same_subject = min(old_side.subject_kept, max(new_side.subject_kept, 0.5))
        slot = same_subject * swap * (not subjects_differ)
        negation_flips = old_side.is_negated != new_side.is_negated
        ends_differ = alignment.only_ends_differ(old_side, new_side)
        named_old = set(terms(new.old_value))
        names_old = bool(named_old) and named_old <= set(terms(old_text))
        many = min(self._resembles(side.verb, _HOLDS_MANY) for side in (old_side, new_side))
        is_marked = cue > 0.5
        return {
            "other_matter": not names_old
            and alignment.is_other_matter(old_side, new_side, is_marked),
            "other_relation": alignment.relations_differ(old_side, new_side) and not is_marked,
            "cosine": self._cosine(old_text, new.text),
            "old_kept": old_side.kept,
            "old_words_lost": min(len(old_side.lost), 5) / 5,
            "subject_kept": old_side.subject_kept,
            "subjects_differ": subjects_differ,
            "only_holder_differs": cue * (subjects_differ and not old_side.lost_values),
            "same_slot": slot,
            "same_slot_only": slot * (len(old_side.lost_values) <= 2),
            "predicate_kept": old_side.predicate_kept,
            "holds_many": many * (1 - cue),
            "corrects": new.corrects,
            "cue": cue,
            "cue_on_slot": cue * slot,
            "cue_on_kept": cue * old_side.kept,
            "adds": bool(said & classes.ADDING_WORDS - set(words(old_text))),
            "denies_old": negation_flips * max(old_side.predicate_kept, new_side.predicate_kept),
            "both_negated": old_side.is_negated and new_side.is_negated,
            "names_old_value": names_old and old_side.subject_kept > 0,
            "names_other_value": bool(named_old) and named_old.isdisjoint(terms(old_text)),
            "only_subject_shared": (1 - swap) * (old_side.predicate_kept == 0),
            "past_event": old_side.is_past and new_side.is_past and cue < 0.5,
            "other_unit": alignment.units_differ(old_side, new_side),
            "only_attribute_differs": ends_differ
            and old_side.is_copular
            and not alignment.can_be_both(old_side, new_side),
            "role_changes_hands": alignment.role_changes_hands(old_side, new_side),
            "other_modifier": alignment.modifiers_differ(old_side, new_side),
        }

    def _cue(self, new: Statement) -> float:
        """How clearly the speaker marks this as a change."""
        said = new.said or new.text
        marked = not classes.CHANGE_WORDS.isdisjoint(words(said)) or alignment.HENCEFORTH.match(
            said
        )
        changes = self._resembles(content(said), _CHANGE_VERBS)
        is_marked = bool(marked) or Side(new.text).takes_over
        return max(new.corrects * (new.corrects > 0.2), float(is_marked), changes)

    def _swap(self, lost: Sequence[Token], gained: Sequence[Token]) -> float:
        """How much a word that went is like one that came: a number for a number, say."""
        if not (lost and gained):
            return 0.0
        if {sort_of(token) for token in lost} & {sort_of(token) for token in gained} - {""}:
            return 1.0
        return float(np.clip(self._kit.vectors.likeness(lost, gained).max() * 2.5 - 0.4, 0, 1))

    def _resembles(self, tokens: Sequence[Token], examples: Sequence[Token]) -> float:
        verbs = [token for token in tokens if {"VERB", "ADJ"} & lemmas(token.word).keys()]
        if not verbs:
            return 0.0
        return float(np.clip((self._kit.vectors.likeness(verbs, examples).max() - 0.55) * 4, 0, 1))


def _values(text: str) -> list[str]:
    """In order, since "Ann owes Bob" isn't "Bob owes Ann"."""
    return [stem(t.word) for t in tokenize(text) if sort_of(t) or t.is_negation]


def _prepositions(text: str) -> frozenset[str]:
    return classes.PREPOSITIONS.intersection(words(text)) - {"of", "as", "to"}
