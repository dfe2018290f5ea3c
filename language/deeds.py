"""Inflecting the phrase for a game action."""

import lemminflect

from mindgate.language.closed_classes import NUMBER_WORDS

_SPELLED = {int(digits): word for word, digits in NUMBER_WORDS.items() if int(digits) < 100}


def in_past(phrase: str) -> str:
    """From "give you a key", "gave you a key"."""
    verb, space, rest = phrase.partition(" ")
    return f"{_inflected(verb, 'VBD')}{space}{rest}"


def counted(count: int, noun: str) -> str:
    """From 2 and "loaf of bread", "two loaves of bread"."""
    if count != 1:
        head, of, rest = noun.partition(" of ")
        modifiers, space, last = head.rpartition(" ")
        noun = f"{modifiers}{space}{_inflected(last, 'NNS')}{of}{rest}"
    return f"{_SPELLED.get(count, count)} {noun}"


def _inflected(word: str, tag: str) -> str:
    return str(next(iter(lemminflect.getInflection(word, tag)), word))
