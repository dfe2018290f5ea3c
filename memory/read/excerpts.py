"""Cuts a long sentence of lore down to the part that was asked for."""

import re

from mindgate.language.lexicon import as_sentence
from mindgate.text import sentences

MOST_WORDS = 40

_PAUSE = re.compile(r"(?<=[,;:])\s+|\s*[—–]\s+|—|\s+(?=(?:and|but|while|which|who) )")


def excerpt(text: str, key_words: str) -> str:
    """The sentence that holds the key words or, if that is long, its clauses around them."""
    text = next((sentence for sentence in sentences(text) if key_words in sentence), text)
    if len(text.split()) <= MOST_WORDS:
        return text
    start = max(text.find(key_words), 0)
    end = start + len(key_words)
    pauses = list(_PAUSE.finditer(text))
    spaces = list(re.finditer(r"\s+", text))

    def fits(first: int, last: int) -> bool:
        return len(text[first:last].split()) <= MOST_WORDS

    # What leads up to the answer usually says what it is the answer to, so that comes first.
    for gaps in (pauses, spaces):
        starts = [0, *(gap.end() for gap in gaps if gap.end() <= start)]
        ends = [*(gap.start() for gap in gaps if gap.start() >= end), len(text)]
        if (first := next((at for at in starts if fits(at, ends[0])), None)) is not None:
            last = max(at for at in ends if fits(first, at))
            return f"{'...' if first else ''}{text[first:last].rstrip(',;:.')}."
    return as_sentence(key_words)
