"""Finding where a new sentence begins, in words that run on with no full stop."""

from collections.abc import Sequence

from mindgate.language import closed_classes as classes
from mindgate.language.framing import AUXILIARIES, FINITE, SUBJECTS, opens_question
from mindgate.language.lexicon import verb_forms
from mindgate.language.pipeline import Word

_NOMINATIVE = classes.word_set("i he she we they")
_PERSONS = _NOMINATIVE | {"you", "it", "there"}
_LINKING_TAGS = frozenset({"CC", "TO", "WDT", "WP", "WP$", "WRB", "MD", "PRP$", "POS", "``"})
_LINKING = (classes.SUBORDINATORS | classes.CONJUNCTIONS | classes.ARTICLES) | classes.word_set(
    "that as than like after before till of :"
)
_TAKE_BARE_VERB = classes.word_set("let make help have see watch hear go come do")


def first_break(words: Sequence[Word]) -> int | None:
    """Where the second sentence begins, given the words as the parser read them all together."""
    for at in range(1, len(words) - 1):
        if _can_end(words, at) and (_asks(words, at) or _states(words, at) or _orders(words, at)):
            return at
    return None


def _can_end(words: Sequence[Word], at: int) -> bool:
    """Whether the words before `at` are a sentence that needs nothing more."""
    before = [word for word in words[:at] if word.pos != "PUNCT" or word.norm == ":"]
    if not before or not words[at].norm[0].isalnum():
        return False
    last = before[-1]
    if last.tag in _LINKING_TAGS or (last.norm in _LINKING and last.dep not in ("dobj", "pobj")):
        return False
    if last.norm in AUXILIARIES or last.norm in ("'s", "'m", "'re", "n't"):
        return False
    if sum(word.norm in '"“”' for word in words[:at]) % 2:
        return False
    opening = next((word for word in before if word.dep not in ("intj", "cc")), last)
    depends = opening.norm in classes.SUBORDINATORS | {"after", "before", "as"}
    if depends and not opens_question([word.norm for word in before[before.index(opening) :]]):
        return False
    return any(word.pos in ("VERB", "AUX") or word.norm == "'s" for word in before)


def _asks(words: Sequence[Word], at: int) -> bool:
    first, second = words[at : at + 2]
    if first.norm in classes.QUESTION_WORDS:
        verb = next((word for word in words[at + 1 : at + 4] if word.tag in FINITE), None)
        subject_first = second.norm in _PERSONS | classes.DETERMINERS
        is_relative = first.norm in ("who", "which", "whose") and words[at - 1].pos in (
            "NOUN",
            "PROPN",
            "PUNCT",
        )
        is_inverted = verb is not None and verb.pos == "AUX" and not subject_first
        is_embedded = _is_reported(words, at) or words[at - 1].pos == "ADP"
        asks_of_person = any(word.norm in _PERSONS for word in words[at + 2 : at + 3])
        return is_inverted and not is_embedded and (asks_of_person or not is_relative)
    if first.norm not in AUXILIARIES or words[at - 1].norm in _NOMINATIVE:
        return False
    has_wh = any(word.norm in classes.QUESTION_WORDS for word in words[max(at - 4, 0) : at])
    has_subject = any(word.dep in SUBJECTS and word.head in (at, first.head) for word in words[:at])
    is_whole = any(word.tag in FINITE | {"VB"} for word in words[:at])
    if second.norm in _NOMINATIVE | {"you"}:
        return is_whole and not (has_wh and words[at - 1].pos != "VERB" and not _said(words, at))
    return (
        second.norm in _PERSONS | classes.DETERMINERS
        and not (has_wh or has_subject)
        and (first.norm in ("is", "are", "was", "does", "did", "can") and _said(words, at))
        and not any(word.dep == "relcl" for word in words[:at])
    )


def _said(words: Sequence[Word], at: int) -> bool:
    return any(word.tag in FINITE for word in words[:at])


def _states(words: Sequence[Word], at: int) -> bool:
    verb = _verb_of_subject(words, at)
    if verb is None or _is_reported(words, at):
        return False
    last = words[at - 1]
    if last.pos not in ("NOUN", "PRON") or last.tag == "PRP":
        return True
    # "The key I gave you": the noun is the missing object of what follows.
    owner = next((w for w in words[:at] if w.head == at - 1 and w.dep in ("det", "poss")), None)
    rest = [word for word in words[verb + 1 :] if word.head == verb]
    is_full = words[verb].lemma == "be" or any(
        word.dep in ("attr", "acomp", "ccomp") or (word.dep == "dobj" and word.tag != "PRP")
        for word in rest
    )
    is_pointed_out = last.pos == "PRON" or (owner is not None and owner.dep == "det")
    return is_full or not (is_pointed_out and words[verb].dep == "relcl")


def _verb_of_subject(words: Sequence[Word], at: int) -> int | None:
    """The verb whose subject begins at `at`."""
    head = at
    while words[head].dep in ("det", "poss", "amod", "compound", "nummod") and (
        words[head].head > head
    ):
        head = words[head].head
    if any(at <= word.head <= head and word.dep != "punct" for word in words[at - 1 : at]):
        return None
    verb = words[head].head
    if words[head].dep in SUBJECTS and verb > head:
        helpers = [n for n in range(verb + 1) if n == verb or words[n].head == verb]
        if any(words[n].tag in FINITE and n > head for n in helpers):
            return verb
    is_verb = words[at + 1].pos in ("VERB", "AUX")
    return at + 1 if words[at].norm in _NOMINATIVE and is_verb else None


def _orders(words: Sequence[Word], at: int) -> bool:
    word, after, last = words[at], words[at + 1], words[at - 1]
    if word.norm == "then":
        return "VB" in verb_forms(after.norm) and last.norm not in _PERSONS - {"it"}
    if word.norm == "do" and after.norm == "n't":
        return last.dep not in SUBJECTS and last.norm not in _PERSONS and last.pos != "ADV"
    if "VB" not in verb_forms(word.norm) or word.norm in AUXILIARIES:
        return False
    has_object = after.norm in classes.ARTICLES | classes.POSSESSIVES | {"me", "us", "him", "them"}
    if not (word.tag == "VB" or (has_object and last.pos in ("NOUN", "PROPN", "ADV", "PUNCT"))):
        return False
    verbs = [other for other in words[:at] if other.pos in ("VERB", "AUX")]
    if not verbs or last.norm in _NOMINATIVE | {"you"} or last.pos in ("VERB", "PART", "INTJ"):
        return False
    waits_for_verb = verbs[-1].pos == "AUX" and verbs[-1].lemma != "be"
    return not (waits_for_verb or verbs[-1].lemma in _TAKE_BARE_VERB - {"go", "come", "have"})


def _is_reported(words: Sequence[Word], at: int) -> bool:
    """Whether what begins at `at` is the thing thought or told: "tell Ann | I left"."""
    before = list(words[:at])
    while before and (
        before[-1].tag in ("PRP", "NNP") or before[-1].dep in ("dobj", "det", "poss")
    ):
        if before[-1].pos == "NOUN" and words[before[-1].head].lemma not in ("tell", "warn"):
            break
        before.pop()
    if len(before) < at and before:
        return before[-1].lemma in ("tell", "warn", "promise", "remind", "show", "ask", "bet")
    return bool(before) and before[-1].lemma.lower() in classes.REPORTING
