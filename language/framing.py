"""Parsing one sentence with its capital and mark restored, and an order with a subject."""

from collections.abc import Sequence

from mindgate.language import closed_classes as classes
from mindgate.language.lexicon import verb_forms
from mindgate.language.pipeline import Word, analyse

FINITE = frozenset({"VBZ", "VBP", "VBD", "MD"})
SUBJECTS = frozenset({"nsubj", "nsubjpass", "csubj", "expl"})
AUXILIARIES = classes.AUXILIARIES | {"ca", "wo", "ai"}
_LEAD_INS = (classes.INTERJECTIONS - {"wait", "look", "listen"}) | classes.word_set(
    "and but then now just first next no kindly quick quickly fine good great cool"
)
# Verbs too, but seldom at the start of what somebody says.
_NOT_ORDERS = classes.word_set("last long welcome best better back down up like time till still")


def read_sentence(words: Sequence[str]) -> list[Word]:
    """One `Word` for each of `words`, whose heads count from the first."""
    start = _after_lead_in(words)
    core = list(words[start:])
    found = _framed([], core)
    if "'s" in core[1:2] and not any(word.tag in FINITE for word in found):
        # With no other verb, "name's Corin" and "door's locked" hold an "is".
        found = _framed([], [core[0], "is", *core[2:]]) if len(core) > 2 else found
    if _may_be_order(core, found):
        found = _framed(["You", "must"], [core[0].lower(), *core[1:]])
    root = next(at for at, word in enumerate(found) if word.dep == "ROOT") + start
    lead_in = [_lead_in(word.lower(), root) for word in words[:start]]
    return lead_in + [word._replace(head=word.head + start) for word in found]


def opens_question(words: Sequence[str]) -> bool:
    """Whether the order of the first words is a question's: "where is", "can you", "was Ann"."""
    first, second, third = [*(word.lower() for word in words[:3]), "", "", ""][:3]
    if first in classes.PREPOSITIONS and second in classes.QUESTION_WORDS:
        return True
    if first in classes.QUESTION_WORDS:
        # "When the bell rings, we leave" and "what a day" ask nothing.
        return second not in classes.DETERMINERS | classes.SUBJECT_PRONOUNS
    if first not in AUXILIARIES or not second:
        return False
    subject, after = (third, words[3:4]) if second in ("n't", "not") else (second, words[2:3])
    if first in ("do", "have"):  # "do it", "have a drink" and "don't move" are orders
        is_plural = subject in ("the", "my", "your", "these", "those", "any") and len(words) > 3
        return subject in ("i", "you", "we", "they") or (is_plural and second != "n't")
    is_verb = "VB" in verb_forms(subject) and first in classes.MODALS | {"ca", "wo", "did"}
    return bool(subject) and not (is_verb and not (after and "VB" in verb_forms(after[0])))


def _after_lead_in(words: Sequence[str]) -> int:
    for at, word in enumerate(words):
        lower, after = word.lower(), "".join(words[at + 1 : at + 2]).lower()
        is_set_off = after == "," and lower in classes.INTERJECTIONS
        # "No ale for me", "next week" and "good ale" open with a word of the sentence.
        modifies = lower in ("no", "first", "next", "good", "great", "fine", "cool", "quick") and (
            after.isalnum()
            and after not in classes.FUNCTION_WORDS
            and not _takes_object(words[at + 1 :])
        )
        is_lead_in = is_set_off or (lower in _LEAD_INS and not modifies and after != "-")
        if not is_lead_in and any(map(str.isalnum, word)):
            return at
    return 0


def _takes_object(words: Sequence[str]) -> bool:
    has_object = len(words) > 1 and words[1].lower() in classes.DETERMINERS | classes.PRONOUNS
    return has_object and "VB" in verb_forms(words[0].lower())


def _lead_in(word: str, root: int) -> Word:
    if word in ("and", "but"):
        return Word(word, word, "CC", "CCONJ", "cc", root)
    if word in ("then", "now", "just", "first", "next", "also", "quickly"):
        return Word(word, word, "RB", "ADV", "advmod", root)
    if word.isalnum():
        return Word(word, word, "UH", "INTJ", "intj", root)
    return Word(word, word, ",", "PUNCT", "punct", root)


def _may_be_order(words: Sequence[str], found: Sequence[Word]) -> bool:
    """Whether a first word that can be a verb was read as something else, for want of one."""
    first = words[0].lower()
    if "VB" not in verb_forms(first) or first in _NOT_ORDERS or first in AUXILIARIES:
        return False
    if (found[0].tag == "VB" and found[0].dep == "ROOT") or "'s" in words[1:2]:
        return False
    if _takes_object(words) and words[1].lower() not in ("i", "we", "he", "she", "they"):
        return True
    return not any(word.tag in FINITE for word in found[1:]) and len(words) > 1


def _framed(frame: list[str], words: list[str]) -> list[Word]:
    """Parse `words` behind `frame`, and leave the frame and any added mark out of the result."""
    mark = [] if words[-1][-1] in ".!?…" else ["?" if opens_question(words) else "."]
    first = words[0] if frame or not words[0].islower() else words[0].capitalize()
    found = analyse((*frame, first, *words[1:], *mark))[len(frame) :][: len(words)]
    heads = [word.head - len(frame) for word in found]
    loose = [at for at, head in enumerate(heads) if head == at or not 0 <= head < len(words)]
    root = next((at for at in loose if found[at].dep == "ROOT"), loose[0])
    result = [word._replace(head=head) for word, head in zip(found, heads, strict=True)]
    for at in loose:
        result[at] = found[at]._replace(head=root, dep="ROOT" if at == root else "dep")
    return result
