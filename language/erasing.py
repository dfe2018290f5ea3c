"""The grammar of a request to forget."""

from itertools import pairwise

from mindgate.language import closed_classes as classes
from mindgate.language.lexicon import lemmas, stem, stems, tokenize
from mindgate.language.statements import segments

_ERASING = stems(
    "forget delete erase remove wipe scrub drop disregard ignore purge strike scratch scrap clear "
    "discard unlearn rid"
)
# Words about the forgetting itself, which say nothing of what is to go.
_ABOUT_ERASING = classes.word_set(
    "remember memory mind tell say mention give note record information info detail fact save "
    "store keep want need know get earlier last bit part entry anywhere private"
)


def orders_erasure(message: str) -> bool:
    """Whether it has a verb of erasing that isn't denied, as in "don't forget"."""
    tokens = tokenize(message)
    return any(
        stem(token.word) in _ERASING and not any(t.is_negation for t in tokens[max(at - 2, 0) : at])
        for at, token in enumerate(tokens)
    )


def names_one_thing(message: str) -> bool:
    """ "Forget my address" and "forget everything about Kit" do. "Wipe your memory" doesn't."""
    tokens = tokenize(erased_subject(message))
    if any(token.is_name for token in tokens):
        return True
    is_sweeping = any(token.word in ("everything", "all", "whole", "entire") for token in tokens)
    return not is_sweeping and any(
        owner.word == "my" and thing.is_content and thing.word not in ("data", "history", "profile")
        for owner, thing in pairwise(tokens)
    )


def beside_the_order(message: str) -> str:
    return ", ".join(part for part in segments(message) if not orders_erasure(part))


def erased_subject(text: str) -> str:
    """The text without its words about forgetting."""
    for token in reversed(tokenize(text)):
        forms = {token.word, *lemmas(token.word).values()}
        is_about_erasing = stem(token.word) in _ERASING or forms & _ABOUT_ERASING
        if is_about_erasing and (token.opens or not token.is_name):
            text = text[: token.start] + text[token.end :]
    return text
