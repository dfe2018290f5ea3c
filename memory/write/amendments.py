"""Corrections that give only the new value: "sorry, I meant blue"."""

from collections.abc import Sequence

from mindgate.language import closed_classes as classes
from mindgate.language.lexicon import Token, content, lemmas, stem, terms, tokenize
from mindgate.language.syntax import subject
from mindgate.memory.fact import Told
from mindgate.memory.vectors import Vectors

_RESEMBLES = 0.22


def amend(
    facts: Sequence[Told], value: str, old_value: str, vectors: Vectors
) -> tuple[Told, str] | None:
    """The fact that the value mends, and its new text. `old_value` is what the speaker rejects."""
    best: tuple[float, Told, str] | None = None
    for fact in facts:
        text = fact.fresh_text or fact.text
        fit, span = _span_of(text, old_value) if old_value else _likest_span(text, value, vectors)
        if span and (best is None or fit >= best[0]):
            best = fit, fact, _replaced(text, span, value)
    return best and (best[1], best[2])


def _span_of(text: str, phrase: str) -> tuple[float, list[Token]]:
    # In "not using Unreal", the verb is no part of the value.
    wanted = {stem(t.word) for t in content(phrase) if not t.word.endswith("ing") or t.is_name}
    found = [token for token in content(text) if stem(token.word) in wanted]
    if not found or len({stem(token.word) for token in found}) * 2 < len(wanted):
        return 0.0, []
    return len(found) / len(wanted), _between(text, found[0], found[-1])


def _likest_span(text: str, value: str, vectors: Vectors) -> tuple[float, list[Token]]:
    old, new = content(text), content(value)
    shared = set(terms(text)) & set(terms(value))
    fresh = [token for token in new if stem(token.word) not in shared]
    going = [token for token in old if stem(token.word) not in shared]
    if not (fresh and going):
        return 0.0, []
    topic_ends = len(subject(text))
    fits = vectors.likeness(going, fresh).max(axis=1)
    for at, token in enumerate(going):
        fits[at] += any(_same_sort(token, other) for other in fresh)
        fits[at] += 0.5 * any(_beside(token, o) for o in old if stem(o.word) in shared)
        fits[at] += 0.1 * (token.start >= topic_ends)
        fits[at] += 0.3 * (_has_determiner(value) and _has_determiner(text, before=token))
        fits[at] -= 0.3 * (set(lemmas(token.word)) == {"VERB"})
    if fits.max() < _RESEMBLES:
        return 0.0, []
    first = last = going[int(fits.argmax())]
    # Take in the rest of a name or a date, and the words that the new value repeats.
    for _ in old:
        for token in old:
            belongs = stem(token.word) in shared or (
                (len(fresh) > 1 or token.is_name) and _is_part(token, fresh, first, last)
            )
            if belongs and token.end + 1 == first.start:
                first = token
            elif belongs and last.end + 1 == token.start:
                last = token
    return float(fits.max()), _between(text, first, last)


def _is_part(token: Token, fresh: Sequence[Token], first: Token, last: Token) -> bool:
    if any(_same_sort(token, other) for other in fresh):
        return True
    is_plain = not any(t.is_name or t.is_number or t.is_time for t in (*fresh, token))
    return is_plain and first is last and bool({"ADJ", "NOUN"} & lemmas(token.word).keys())


def _replaced(text: str, span: Sequence[Token], value: str) -> str:
    start, end = span[0].start, span[-1].end - (len(span[-1].word) - len(span[-1].bare))
    before = list(tokenize(text[:start]))
    # "In the attic" replaces "on the porch" whole; "the attic" keeps its "on".
    for group in (classes.DETERMINERS, classes.PREPOSITIONS):
        opening = [token.word for token in tokenize(value)[:2] if not token.is_content]
        if before and before[-1].word in group and not group.isdisjoint(opening):
            start = before.pop().start
    return text[:start] + value + text[end:]


def _has_determiner(text: str, before: Token | None = None) -> bool:
    """Just before a word or, with none given, at the start."""
    tokens = tokenize(text[: before.start])[-1:] if before else tokenize(text)[:1]
    return any(token.word in classes.DETERMINERS for token in tokens)


def _between(text: str, first: Token, last: Token) -> list[Token]:
    return [token for token in tokenize(text) if first.start <= token.start <= last.start]


def _beside(one: Token, other: Token) -> bool:
    return one.end + 1 == other.start or other.end + 1 == one.start


def _same_sort(one: Token, other: Token) -> bool:
    # A value on its own opens its sentence, where only the capital marks a name.
    both_names = one.is_name and other.text[0].isupper() and not other.is_time
    return both_names or (one.is_number and other.is_number) or (one.is_time and other.is_time)
