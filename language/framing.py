"""Parsing one sentence with the help that a small model needs.

Its capital and mark are restored, an order gets a subject, and the words around it, such as "ok"
and "please", are kept from the model. Where the dictionary shows a verb that the model missed, the
model reads the sentence again.
"""

from collections.abc import Sequence
from itertools import takewhile

from mindgate.language import closed_classes as classes
from mindgate.language.lexicon import lemmas, verb_forms
from mindgate.language.pipeline import Word, analyse

FINITE = frozenset({"VBZ", "VBP", "VBD", "MD"})
SUBJECTS = frozenset({"nsubj", "nsubjpass", "csubj", "expl"})
AUXILIARIES = classes.AUXILIARIES | {"ca", "wo", "ai"}
_ADVERBS = classes.word_set("then now just first next also quickly kindly")
# These may belong to the sentence: "no ale for me", "next week", "good stew".
_MODIFIERS = classes.word_set("no first next good great fine cool quick right")
_LEAD_INS = (classes.INTERJECTIONS | _ADVERBS | _MODIFIERS | {"and", "but", "omg"}) - {
    *("wait", "look", "listen")
}
_TAILS = classes.word_set("please thanks lol lmao haha btw , ;")
# Verbs too, but seldom at the start of what somebody says.
_NOT_ORDERS = classes.word_set("last long welcome best better back down up like time till still")
_HELPING = classes.MODALS | {"do", "does", "did"}
_IN_NOUNS = ("compound", "acl", "relcl")
_WHOLE_ORDERS = classes.word_set("stop come go run help halt hurry stay move sit")


def read_sentence(words: Sequence[str]) -> list[Word]:
    """One `Word` for each of `words`, whose heads count from the first."""
    start, end = _after_lead_in(words), len(words)
    while end > start + 1 and words[end - 1].lower() in _TAILS:
        end -= 1
    core = list(words[start:end])
    found = _read(core)
    root = root_of(found) + start
    return [
        *(_aside(word.lower(), root) for word in words[:start]),
        *moved(found, start),
        *(_aside(word.lower(), root) for word in words[end:]),
    ]


def root_of(words: Sequence[Word]) -> int:
    return next(at for at, word in enumerate(words) if word.dep == "ROOT")


def moved(words: Sequence[Word], by: int) -> list[Word]:
    return [word._replace(head=word.head + by) for word in words]


def opens_question(words: Sequence[str]) -> bool:
    """Whether the order of the first words is a question's: "where is", "can you", "was Ann"."""
    first, second, third, fourth = [*(word.lower() for word in words[:4]), "", "", "", ""][:4]
    if first in classes.PREPOSITIONS and second in classes.QUESTION_WORDS:
        return True
    if first in classes.QUESTION_WORDS:
        if first == "when" and third in AUXILIARIES and "NOUN" in lemmas(second):
            return second in AUXILIARIES
        # "When the bell rings, we leave" and "what a day" ask nothing.
        return second not in classes.DETERMINERS | classes.SUBJECT_PRONOUNS
    subject, after = (third, fourth) if second in ("n't", "not") else (second, third)
    if first not in AUXILIARIES or not subject.isalnum():
        return False
    if first in ("do", "have"):  # "do it", "have a drink" and "don't move" are orders
        is_plural = any(lemmas(word).get("NOUN", word) != word for word in (second, third, fourth))
        has_subject = subject in ("i", "you", "we", "they")
        return has_subject or (is_plural and subject == second and first == "do" and bool(fourth))
    # "Can't find it" and "was robbed" have only dropped their "I".
    follows = {"VBN", "VBG"} if first in classes.BE | {"has", "had"} else {"VB"}
    return not verb_forms(subject) & follows or bool(verb_forms(after) & follows)


def _read(words: list[str]) -> list[Word]:
    found = _framed([], words)
    if _may_be_order(words, found):
        return _framed(["You", "must"], [words[0].lower(), *words[1:]])
    # Each word that was misread is replaced by one that can't be.
    stand_ins = {at: "John" for at in range(1, len(words)) if _is_missed_name(words[at], found[at])}
    if (verb := _missed_verb(words, found)) is not None:
        forms = verb_forms(words[verb])
        stand_in = "requires" if "VBZ" in forms else "require" if "VB" in forms else "took"
        stand_ins[verb] = stand_in if forms else "is"
    if stand_ins:
        found = _framed([], [stand_ins.get(at, word) for at, word in enumerate(words)])
    for at in stand_ins:
        lemma = lemmas(words[at]).get("VERB", "be") if at == verb else words[at]
        found[at] = found[at]._replace(norm=words[at].lower(), lemma=lemma)
    return found


def _is_missed_name(word: str, found: Word) -> bool:
    """As in "was Edmund there", but not in "is it Spanish"."""
    is_adjective = "ADJ" in lemmas(found.norm) or word.endswith(("ish", "ese", "an", "ch"))
    return word.istitle() and found.pos == "ADJ" and found.dep != "amod" and not is_adjective


def _after_lead_in(words: Sequence[str]) -> int:
    for at, word in enumerate(words):
        lower, rest = word.lower(), words[at + 1 :]
        after = "".join(rest[:1]).lower()
        modifies = after.isalnum() and after not in classes.FUNCTION_WORDS
        if lower in _MODIFIERS and modifies and not _takes_object(rest):
            return at
        is_set_off = after == "," and lower in classes.INTERJECTIONS
        is_lead_in = is_set_off or (lower in _LEAD_INS and after != "-") or _is_called(word, rest)
        if not is_lead_in and any(map(str.isalnum, word)):
            return at
    return 0


def _is_called(word: str, rest: Sequence[str]) -> bool:
    """Whether it names who is spoken to: "Bram open the door", "guard, where is he"."""
    parts = lemmas(word.lower())
    is_name = not parts and word.istitle()
    if not rest or word.lower() in classes.FUNCTION_WORDS | _WHOLE_ORDERS:
        return False
    if rest[0] == ",":
        opens = _takes_object(rest[1:]) or opens_question(rest[1:])
        return (is_name or "NOUN" in parts) and opens and rest[1].lower() not in ("who", "which")
    is_asked = rest[0] in AUXILIARIES and "you" in rest[1:2]
    return is_name and (is_asked or (_takes_object(rest) and "VBD" not in verb_forms(rest[0])))


def _takes_object(words: Sequence[str]) -> bool:
    objects = (classes.DETERMINERS | classes.PRONOUNS) - {"i", "we", "he", "she", "they"}
    return len(words) > 1 and words[1].lower() in objects and "VB" in verb_forms(words[0].lower())


def _aside(word: str, root: int) -> Word:
    if word in ("and", "but"):
        return Word(word, word, "CC", "CCONJ", "cc", root)
    if word in _ADVERBS:
        return Word(word, word, "RB", "ADV", "advmod", root)
    if not any(map(str.isalnum, word)):
        return Word(word, word, ",", "PUNCT", "punct", root)
    if word in classes.INTERJECTIONS | _LEAD_INS | _TAILS:
        return Word(word, word, "UH", "INTJ", "intj", root)
    tag, pos = ("NN", "NOUN") if lemmas(word) else ("NNP", "PROPN")
    return Word(word, word, tag, pos, "intj", root)


def _may_be_order(words: Sequence[str], found: Sequence[Word]) -> bool:
    """Whether a first word that can be a verb was read as something else, for want of a subject."""
    first, second = words[0].lower(), "".join(words[1:2])
    if "VB" not in verb_forms(first) or first in _NOT_ORDERS or first in AUXILIARIES:
        return False
    if (found[0].tag == "VB" and found[0].dep == "ROOT") or not second.isalnum():
        return False
    if _takes_object(words):
        return True
    is_described = second in classes.TIME_WORDS or second in classes.NUMBER_WORDS
    if is_described and found[0].pos != "VERB" and len(words) < 5:  # "quiet night", "table four"
        return "NOUN" not in lemmas(first)
    return not any(word.tag in FINITE for word in found[1:])


def _missed_verb(words: Sequence[str], found: Sequence[Word]) -> int | None:
    """With no verb found, a word that can be one: "the gate *shuts* at dusk", "name*'s* Corin"."""
    verbs = [word for word in found if word.pos in ("VERB", "AUX") and word.dep not in _IN_NOUNS]
    is_helped = len(verbs) == 1 and verbs[0].norm in _HELPING and opens_question(words)
    if not is_helped and any(word.tag in FINITE or word.tag == "VB" for word in verbs):
        return None
    may_end = is_helped or words[0].lower() in classes.SUBORDINATORS
    places = range(1, sum(1 for word in words if word not in ".!?") - (not may_end))
    for at in reversed(places) if is_helped else places:
        before, word, after = found[at - 1], words[at], "".join(words[at + 1 : at + 2]).lower()
        if before.pos not in ("NOUN", "PROPN") or after in ("of", "and", ",", "-"):
            continue
        subject = found[min(root_of(found), at - 1)]
        forms = {"VB"} if is_helped else {"VBD", "VB" if subject.tag == "NNS" else "VBZ"}
        agrees = forms & verb_forms(word) and word not in ("called", "named")
        if (word == "'s" and not _is_owned(found, at)) or (
            agrees and word not in classes.FUNCTION_WORDS
        ):
            return at
    return None


def _is_owned(found: Sequence[Word], at: int) -> bool:
    """Whether a noun follows the "'s": "Noor's new role", but not "name's Corin"."""
    run = takewhile(lambda word: word.norm not in classes.FUNCTION_WORDS, found[at + 1 :])
    nouns = [w for w in run if w.pos in ("NOUN", "PROPN") and "VBG" not in verb_forms(w.norm)]
    return bool(nouns) and found[at - 1].norm != "name"


def _framed(frame: list[str], words: list[str]) -> list[Word]:
    """Parse `words` behind `frame`, and leave the frame and any added mark out of the result."""
    mark = [] if words[-1][-1] in ".!?…" else ["?" if opens_question(words) else "."]
    first = words[0] if frame or not words[0].islower() else words[0].capitalize()
    whole = analyse((*frame, first, *words[1:], *mark))
    found = moved(whole[len(frame) :][: len(words)], -len(frame))
    inside = range(len(words))
    loose = [at for at, word in enumerate(found) if word.head == at or word.head not in inside]
    root = next((at for at in loose if found[at].dep == "ROOT"), loose[0])
    for at in loose:
        found[at] = found[at]._replace(head=root, dep="ROOT" if at == root else "dep")
    return found
