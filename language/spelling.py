"""Typed and transcribed words, as the parser saw them written when it was trained."""

import re
from collections.abc import Collection, Sequence
from difflib import get_close_matches

from mindgate.language import closed_classes as classes
from mindgate.language.lexicon import lemmas, verb_forms
from mindgate.text import fold

_TEXTED = classes.word_table(
    "i:I u:you ya:you yu:you ur:your yer:your r:are n:and pls:please plz:please thx:thanks "
    "thanx:thanks wat:what wut:what wot:what wher:where abt:about bout:about cuz:because "
    "coz:because cos:because bc:because tho:though thru:through teh:the em:them 'em:them "
    "ppl:people tmrw:tomorrow tmr:tomorrow rn:now b4:before wiv:with hav:have cud:could "
    "shud:should wud:would til:until"
)
# Two words typed as one, beyond those that spaCy parts by itself, and the first one's length.
_JOINED = {"wanna": 3, "gimme": 3, "lemme": 3, "dunno": 3, "outta": 3, "heres": 4, "wats": 3}
_HALVES = classes.word_table(
    "m:'m s:'s re:'re r:'re ve:'ve ll:'ll d:'d nt:n't na:to ta:to gon:going wan:want gim:give "
    "lem:let dun:don't no:know"
)
_A_SLIP = 0.8
_LONG_WORD = re.compile(r"(?<![\w'’])[^\W\d_]{4,20}(?![\w'’])")
_PREDICATES = classes.ARTICLES | classes.POSSESSIVES | classes.word_set("not so very too just")


def parted(words: Sequence[str]) -> list[list[str]]:
    """The parts of each word: two for "gimme", and for an "ill" that stands for "I'll"."""
    lower = ["", *(word.lower() for word in words), "", ""]
    cuts = (_cut(*lower[at : at + 4]) for at in range(len(words)))
    return [[w[:cut], w[cut:]] if cut else [w] for w, cut in zip(words, cuts, strict=True)]


def respelled(words: Sequence[str], joined: Sequence[bool]) -> list[str]:
    """One standard word for each typed one. `joined` marks those with no space before them."""
    folded = [fold(word).strip() or word for word in words]
    is_shouted = len(words) > 1 and all(word == word.upper() for word in words)
    is_careful = is_written_with_care(words)
    tidy: list[str] = []
    for at, word in enumerate(folded):
        halves = [n for n in (at, at + 1) if 0 < n < len(words) and joined[n]]
        is_letter = len(word) == 1 and words[at].isupper() and not is_shouted  # "Hangar R"
        if word in _HALVES and any((folded[n - 1] + folded[n]).isalpha() for n in halves):
            tidy.append(_HALVES[word])
        elif word in _TEXTED and not is_letter:
            tidy.append(_TEXTED[word])
        elif word == "-" and not halves:
            tidy.append("--")  # a dash, and no hyphen
        elif is_shouted or (words[at].islower() and not is_careful):
            tidy.append(word.title() if _is_name(word, tidy) else word)
        else:
            tidy.append(words[at].replace("’", "'"))
    return tidy


def without_slips(message: str, known: Collection[str]) -> str:
    """To an encoder, "dragn" is no dragon."""

    def mended(found: re.Match[str]) -> str:
        word = found[0].lower()
        if word in known or word in classes.FUNCTION_WORDS or lemmas(word):
            return found[0]
        alike = [other for other in known if other[0] == word[0]]
        return next(iter(get_close_matches(word, alike, 1, _A_SLIP)), found[0])

    return _LONG_WORD.sub(mended, message)


def is_written_with_care(words: Sequence[str]) -> bool:
    """Whether a name would have its capital: another has, or there is a capital and a full stop."""
    has_name = any(word.istitle() and len(word) > 1 for word in words[1:])
    return has_name or (words[0].istitle() and words[-1] == ".")


def _cut(before: str, word: str, after: str, then: str) -> int:
    is_verb_next = "VB" in verb_forms(after) or after in ("never", "just", "rather", "not")
    is_modified = before in classes.DETERMINERS | classes.BE | _PREDICATES
    is_predicate_next = after in _PREDICATES or (
        "VBG" in verb_forms(after) and "NOUN" not in lemmas(then)
    )
    match word:
        case "ill" | "id" if is_verb_next and not is_modified and after not in classes.BE:
            return 1
        case "lets" if is_verb_next and (not before.isalpha() or before in classes.INTERJECTIONS):
            return 3
        case "its" if is_predicate_next or not _is_owned(after, then):
            return 2
        case "ur" | "your" if after in _PREDICATES - {"very", "just"}:
            return len(word) - 1
    return _JOINED.get(word, 0)


def _is_owned(word: str, after: str) -> bool:
    """Whether a noun follows "its", as in "its handle" and "its iron handle" but not "its late"."""
    if word in classes.FUNCTION_WORDS or word in classes.NUMBER_WORDS or not word.isalpha():
        return False
    is_noun_next = after in classes.AUXILIARIES or (
        after not in classes.FUNCTION_WORDS and "NOUN" in lemmas(after)
    )
    describes = "ADJ" in lemmas(word) or verb_forms(word) & {"VBN", "VBG"}
    return is_noun_next or ("NOUN" in lemmas(word) and not describes)


def _is_name(word: str, before: Sequence[str]) -> bool:
    """A word in no dictionary that stands without an article, or a noun that follows "called"."""
    if not word.isalpha() or word in classes.FUNCTION_WORDS or word in classes.NUMBER_WORDS:
        return False
    first, second = ["", "", *(each.lower() for each in before[-2:])][-2:]
    is_given = second in ("called", "named") or (first == "name" and second in ("is", "'s"))
    if word in classes.WEEKDAYS or (is_given and lemmas(word).get("NOUN") == word):
        return True
    is_counted = second in classes.NUMBER_WORDS or second.isdigit()
    is_inflected = word.endswith(("ing", "ted", "ly")) and len(word) > 5
    is_common = lemmas(word) or is_inflected or is_counted or second in classes.DETERMINERS
    return not is_common and len(word) > 2
