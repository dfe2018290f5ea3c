"""Typed and transcribed words, as the parser saw them written when it was trained."""

from collections.abc import Sequence

from mindgate.language import closed_classes as classes
from mindgate.language.lexicon import lemmas, verb_forms
from mindgate.text import fold

JOINED = {
    word.replace("-", ""): word.split("-")
    for word in classes.word_set(
        "wan-na gim-me lem-me dun-no it-s here-s let-s i-d i-ll kin-da out-ta got-cha"
    )
}
"""Two words typed as one, beyond those that spaCy parts by itself."""

_TEXTED = classes.word_table(
    "i:I u:you ya:you yu:you ur:your yer:your r:are n:and pls:please plz:please thx:thanks "
    "thanx:thanks wat:what wut:what wot:what wher:where abt:about bout:about cuz:because "
    "coz:because cos:because bc:because tho:though thru:through teh:the em:them 'em:them "
    "ppl:people tmrw:tomorrow tmr:tomorrow rn:now b4:before wiv:with hav:have cud:could "
    "shud:should wud:would im:him til:until"
)
# The two halves of "im", "dont" or "gonna".
_HALVES = classes.word_table(
    "m:'m s:'s re:'re ve:'ve ll:'ll d:'d nt:n't na:to ta:to gon:going wan:want gim:give lem:let "
    "dun:don't no:know da:of cha:you kin:kind"
)
_NAMING = classes.word_set("called named")


def respelled(words: Sequence[str], joined: Sequence[bool]) -> list[str]:
    """One standard word for each typed one. `joined` marks those with no space before them."""
    folded = [fold(word) or word for word in words]
    is_shouted = len(words) > 2 and all(word == word.upper() for word in words)
    tidy = []
    for at, word in enumerate(folded):
        before, after = folded[at - 1] if at else "", "".join(folded[at + 1 : at + 2])
        is_second_half = joined[at] and before.isalpha()
        is_first_half = after.isalpha() and joined[at + 1]
        if (is_second_half or is_first_half) and word in _HALVES:
            tidy.append(_HALVES[word])
        elif word == "ur" and _follows_be(after):
            tidy.append("you're")
        elif word in _TEXTED and not (len(word) == 1 and words[at].isupper() and word != "i"):
            tidy.append(_TEXTED[word])
        elif is_shouted or words[at].islower():
            tidy.append(word.title() if _is_name(folded, at) else word)
        else:
            tidy.append(words[at].replace("’", "'"))
    return tidy


def _follows_be(word: str) -> bool:
    """Whether "ur" before this word is "you're"."""
    return word in classes.ARTICLES | {"not", "so", "very"} or "VBG" in verb_forms(word)


def _is_name(words: Sequence[str], at: int) -> bool:
    """A word in no dictionary that stands without an article, or one that follows "called"."""
    word, before = words[at], words[at - 1] if at else ""
    if not word.isalpha() or word in classes.FUNCTION_WORDS or word in classes.NUMBER_WORDS:
        return False
    if word in classes.WEEKDAYS:
        return True
    is_given = before in _NAMING or (at > 1 and words[at - 2] == "name" and before in ("is", "'s"))
    if is_given:
        return "NOUN" in lemmas(word) or not lemmas(word)
    return not lemmas(word) and before not in classes.DETERMINERS and len(word) > 2
