"""Finding where a new sentence begins, in words that run on with no full stop."""

from collections.abc import Sequence
from itertools import takewhile

from mindgate.language import closed_classes as classes
from mindgate.language.framing import (
    AUXILIARIES,
    FINITE,
    SUBJECTS,
    moved,
    opens_question,
    read_sentence,
    root_of,
)
from mindgate.language.lexicon import lemmas, verb_forms
from mindgate.language.pipeline import Word

_NOMINATIVE = classes.word_set("i he she we they")
_PERSONS = _NOMINATIVE | {"you", "it", "there"}
_DEPENDING = classes.SUBORDINATORS | {"after", "before", "as"}
_LINKING = _DEPENDING | classes.CONJUNCTIONS | classes.word_set("a an the that than like till of :")
_LINKING_TAGS = frozenset({"CC", "TO", "MD", "PRP$", "POS", "``"})
_OPENS_OBJECT = classes.ARTICLES | classes.POSSESSIVES | classes.word_set("me us him them it")
_TAKE_BARE_VERB = classes.word_set("let make help watch hear")
_TELLING = classes.word_set("tell warn promise remind show ask bet")
_IN_SUBJECT = ("DET", "ADJ", "NOUN", "PROPN", "PRON", "NUM")
_MOST_BREAKS = 6


def read_run_on(words: Sequence[str]) -> list[list[Word]]:
    """The sentences in `words`, each parsed by itself."""
    done: list[list[Word]] = []
    rest, is_tidy = read_sentence(words), words[0][0].isupper() and words[-1] in ".!?"
    while len(done) < _MOST_BREAKS and (cut := _first_break(rest, is_tidy)):
        done.append(read_sentence(words[:cut]))
        rest = read_sentence(words := words[cut:])
    done.append(rest)
    for at in reversed(range(len(done) - 1)):
        if _depends(done[at]):
            done[at : at + 2] = [_hung_on(*done[at : at + 2])]
    return done


def _hung_on(first: list[Word], main: list[Word]) -> list[Word]:
    """ "If you see him | tell him" is one sentence after all."""
    root = root_of(first)
    first[root] = first[root]._replace(dep="advcl", head=len(first) + root_of(main))
    return first + moved(main, len(first))


def _depends(words: Sequence[Word]) -> bool:
    core = [word for word in words if word.dep not in ("intj", "cc", "punct")]
    if not core or core[0].norm not in _DEPENDING - {"because"}:
        return False
    has_main = words[core[0].head].dep == "advcl" and any(w.norm == "," for w in words[:-1])
    return not (has_main or opens_question([word.norm for word in core]))


def _first_break(words: Sequence[Word], is_tidy: bool) -> int | None:
    """Where the second sentence begins, given the words as the parser read them all together."""
    for at in range(1, len(words) - 1):
        if _joins_two(words, at):
            return at
        # Whoever writes capitals and full stops would have marked a less obvious break.
        is_marked = words[at - 1].pos == "PUNCT" or words[at].norm in _NOMINATIVE | {"then"}
        if is_tidy and not (is_marked or words[at - 2].pos == "PUNCT" or _asks(words, at)):
            continue
        if _can_end(words, at) and (_asks(words, at) or _states(words, at) or _orders(words, at)):
            # In "I moved, now I live here", the comma shows where "now" belongs.
            start = at
            while start > 1 and words[start - 1].pos in ("ADV", "INTJ"):
                start -= 1
            return start if words[start - 1].pos == "PUNCT" else at
    return None


def _joins_two(words: Sequence[Word], at: int) -> bool:
    """An "and" between statements, misread as joining nouns: "Ivo is on art and Lu writes"."""
    if words[at].tag != "CC" or words[words[at].head].pos not in ("NOUN", "PROPN"):
        return False
    before = [word for word in words[:at] if word.tag in FINITE]
    noun = list(takewhile(lambda word: word.pos in _IN_SUBJECT, words[at + 1 :]))
    verb = words[at + 1 + len(noun) :][:1]
    is_simple = len(before) == 1 and words[root_of(words)].lemma not in classes.REPORTING
    is_simple = is_simple and _is_said(words[:at]) and before[0].dep != "relcl"
    return bool(is_simple and noun and verb and verb[0].tag in FINITE and _can_end(words, at))


def _can_end(words: Sequence[Word], at: int) -> bool:
    """Whether the words before `at` are a clause that needs nothing more."""
    before = [word for word in words[:at] if word.pos != "PUNCT" or word.norm == ":"]
    is_quoted = sum(word.norm in '"“”' for word in words[:at]) % 2
    if (
        not before
        or is_quoted
        or words[at - 1].norm in ("-", "/")
        or not words[at].norm[0].isalnum()
    ):
        return False
    last, is_set_off = before[-1], words[at - 1].norm in (",", ";")
    if last.tag in _LINKING_TAGS or (last.norm in _LINKING and last.dep not in ("dobj", "pobj")):
        return False
    if not is_set_off and (last.norm in AUXILIARIES or (last.tag != "PRP" and "'" in last.norm)):
        return False
    if is_set_off and before[0].norm in _DEPENDING:
        return True
    for word in reversed(before):
        if word.norm in classes.QUESTION_WORDS:  # "what school | I go to"
            return False
        if word.pos in ("VERB", "AUX"):
            break
    return any(map(_heads_clause, before))


def _heads_clause(word: Word) -> bool:
    is_part = word.dep in ("relcl", "acl", "amod") or (
        word.dep == "advcl" and word.tag not in FINITE
    )
    return (word.pos in ("VERB", "AUX") or word.norm == "'s") and not is_part


def _asks(words: Sequence[Word], at: int) -> bool:
    first, second, last = words[at], words[at + 1], words[at - 1]
    if first.norm in classes.QUESTION_WORDS:
        is_inverted = second.norm not in _PERSONS | classes.DETERMINERS and any(
            word.pos == "AUX" and word.tag in FINITE for word in words[at + 1 : at + 4]
        )
        if first.norm in ("when", "where", "why") and second.pos != "AUX":
            return False  # "it locks when alarms are on"
        is_relative = first.norm in ("who", "which", "whose") and words[first.head].dep == "relcl"
        is_embedded = _is_reported(words, at) or last.pos == "ADP"
        asks_of_person = any(word.norm in _PERSONS for word in words[at + 2 : at + 3])
        return is_inverted and not is_embedded and (asks_of_person or not is_relative)
    if first.norm not in AUXILIARIES or last.norm in _NOMINATIVE:
        return False
    if second.norm in _NOMINATIVE | {"you"}:
        # In "all I want is you", the verb's subject came before it.
        has_own_verb = any(word.tag in ("VBZ", "VBD", "MD") for word in words[at + 2 : at + 3])
        return first.norm not in ("is", "was") or (second.norm != "you" and not has_own_verb)
    has_subject = any(w.dep.startswith("nsubj") and w.head in (at, first.head) for w in words[:at])
    return (
        first.norm in ("is", "are", "was", "does", "did", "can")
        and second.norm in _PERSONS | classes.DETERMINERS
        and not (has_subject and (first.dep in ("ROOT", "aux") or last.dep in SUBJECTS))
        and not any(w.dep == "relcl" or w.tag.startswith("W") for w in words[:at])
        and any(word.tag in FINITE and word.dep != "aux" for word in words[:at])
    )


def _states(words: Sequence[Word], at: int) -> bool:
    verb = _verb_of_subject(words, at)
    if verb is None or words[at].tag.startswith("W") or _is_reported(words, at):
        return False
    last = words[at - 1]
    if last.pos in ("VERB", "ADP") and words[at].pos in ("NOUN", "PROPN", "ADJ"):
        return False  # its object, misread: "I drink whey shakes"
    if last.pos not in ("NOUN", "PRON") or last.tag == "PRP":
        return True
    # "The key I gave you": the noun is the missing object of what follows.
    is_full = words[verb].lemma == "be" or any(
        word.dep in ("attr", "acomp", "ccomp") or (word.dep == "dobj" and word.tag != "PRP")
        for word in words[verb + 1 :]
        if word.head == verb
    )
    is_pointed_out = last.pos == "PRON" or any(w.head == at - 1 and w.dep == "det" for w in words)
    return is_full or not (is_pointed_out and words[verb].dep == "relcl")


def _verb_of_subject(words: Sequence[Word], at: int) -> int | None:
    """The verb whose subject begins at `at`."""
    head = at
    while words[head].dep in ("det", "poss", "amod", "compound", "nummod"):
        if words[head].head <= head:
            break
        head = words[head].head
    if at <= words[at - 1].head <= head and words[at - 1].dep != "punct":
        return None
    verb = words[head].head
    helpers = (w for n, w in enumerate(words[: verb + 1]) if n > head and verb in (n, w.head))
    if words[head].dep in SUBJECTS and any(word.tag in FINITE for word in helpers):
        return verb
    is_verb = words[at + 1].pos in ("VERB", "AUX")
    return at + 1 if words[at].norm in _NOMINATIVE and is_verb else None


def _orders(words: Sequence[Word], at: int) -> bool:
    word, after, last = words[at], words[at + 1], words[at - 1]
    if last.norm in _NOMINATIVE | {"you"}:
        return False
    if word.norm == "then":
        return "VB" in verb_forms(after.norm)
    if word.norm == "do" and after.norm == "n't":
        return last.dep not in SUBJECTS and last.pos != "ADV"
    if "VB" not in verb_forms(word.norm) or word.norm in AUXILIARIES or word.tag == "VBD":
        return False
    can_end = last.pos in ("NOUN", "PROPN", "ADV", "PUNCT") or last.norm in _OPENS_OBJECT
    has_object = after.norm in _OPENS_OBJECT and can_end and word.pos != "ADP"
    if not (word.tag == "VB" or has_object) or last.pos in ("VERB", "PART", "INTJ"):
        return False
    if (
        not has_object
        and "NOUN" in lemmas(word.norm)
        and last.pos == "NOUN"
        and _is_said(words[:at])
    ):
        return False  # "it is behind the coat rack"
    verb = next((each for each in reversed(words[:at]) if each.pos in ("VERB", "AUX")), None)
    waits_for_verb = verb and (verb.norm in AUXILIARIES or verb.tag == "MD") and verb.lemma != "be"
    has_subject = word.tag == "VBP" and last.dep in SUBJECTS and last.norm not in ("him", "them")
    return not (waits_for_verb or has_subject or (verb and verb.lemma in _TAKE_BARE_VERB))


def _is_said(words: Sequence[Word]) -> bool:
    return any(word.dep in SUBJECTS for word in words)


def _is_reported(words: Sequence[Word], at: int) -> bool:
    """Whether what begins at `at` is the thing thought or told: "tell Ann | I left"."""
    if words[at - 1].lemma.lower() in classes.REPORTING:
        return True
    verb = next((word for word in words[max(at - 4, 0) : at][::-1] if word.pos == "VERB"), None)
    hearer = words[at - 1].pos in ("PRON", "PROPN", "NOUN")
    return bool(verb and hearer and verb.lemma in _TELLING)
