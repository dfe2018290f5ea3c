"""The syntax of a text as people type it, from spaCy's English parser."""

import re
from bisect import bisect_right
from functools import lru_cache
from itertools import groupby
from typing import TYPE_CHECKING

from mindgate.language.framing import read_sentence
from mindgate.language.pipeline import Word, annotated, split_words
from mindgate.language.run_ons import first_break
from mindgate.language.spelling import respelled
from mindgate.text import sentence_ends

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

LONGEST_TEXT = 4000
_LONGEST_SENTENCE = 80
_MOST_BREAKS = 6
_SURROGATE = re.compile("[\ud800-\udfff]")


def parse(text: str) -> "Doc":
    """The first `LONGEST_TEXT` characters, parsed. The result is shared, so don't change it.

    Tokens keep the text and offsets as typed, and `norm_` is the standard spelling in lower case:
    "whats ur" is "what", "'s", "your". Sentences that run on are apart in `sents`.
    """
    return _parse(_SURROGATE.sub("\ufffd", text[:LONGEST_TEXT]))


@lru_cache(1024)
def _parse(text: str) -> "Doc":
    doc, ends = split_words(text), sentence_ends(text)
    found: dict[int, Word] = {}
    typed = [token for token in doc if not token.is_space]
    for _, group in groupby(typed, lambda token: bisect_right(ends, token.idx)):
        sentence = list(group)
        for start in range(0, len(sentence), _LONGEST_SENTENCE):
            tokens = sentence[start : start + _LONGEST_SENTENCE]
            for token, word in zip(tokens, _read(tokens), strict=True):
                found[token.i] = word._replace(head=tokens[word.head].i)
    words = [found.get(token.i) or _space(token, typed) for token in doc]
    return annotated(doc, words)


def _read(tokens: list["Token"]) -> list[Word]:
    joined = [
        at > 0 and t.idx == tokens[at - 1].idx + len(tokens[at - 1]) for at, t in enumerate(tokens)
    ]
    spelled = respelled([token.text for token in tokens], joined)
    done: list[Word] = []
    rest = read_sentence(spelled)
    for _ in range(_MOST_BREAKS):
        if (cut := first_break(rest)) is None:
            break
        start = len(done)
        done += _moved(read_sentence(spelled[start : start + cut]), start)
        rest = read_sentence(spelled[len(done) :])
    return done + _moved(rest, len(done))


def _moved(words: list[Word], by: int) -> list[Word]:
    return [word._replace(head=word.head + by) for word in words]


def _space(token: "Token", typed: list["Token"]) -> Word:
    head = token.i - 1 if token.i else min(1, len(typed))
    return Word(token.text, token.text, "_SP", "SPACE", "dep" if typed else "ROOT", head)
