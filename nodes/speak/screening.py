"""Keeps what the guard would flag from being spoken, whoever first said it."""

import re
from collections.abc import Generator, Iterable, Iterator
from itertools import pairwise
from string import Formatter

from mindgate.nodes.brief import Brief
from mindgate.nodes.channel import WholeSentence
from mindgate.nodes.speak.stock_lines import say
from mindgate.nodes.turn import Turn
from mindgate.text import sentence_ends, sentences
from mindgate.wording import Line


def screened(turn: Turn, words: str | Iterable[str]) -> str | Iterable[str]:
    """The same words, up to any flagged sentence. A stock line then ends the reply."""
    if _is_the_games_own(turn.brief):
        return words
    if not isinstance(words, str):
        return _as_it_grows(turn, words)
    if turn.brief.answer and all(fact.is_authored for fact in turn.brief.answer.facts):
        return words
    parts = [_not_written_by_the_author(turn.brief, sentence) for sentence in sentences(words)]
    parts = [part for part in parts if part]
    # Together too: "Those people? They are vermin."
    suspect = [*parts, " ".join(parts)] if len(parts) > 1 else parts
    return _refusal(turn) if any(map(turn.resources.guard.flags, suspect)) else words


def _is_the_games_own(brief: Brief) -> bool:
    """`built_in` hands its words on as verbatim too, but keeps what they were made from."""
    return brief.purpose == "verbatim" and not (brief.lines or brief.answer or brief.notes)


def _not_written_by_the_author(brief: Brief, sentence: str) -> str:
    """Of a stock line, only what fills its slots."""
    templates = (template for line in brief.lines for template in line.templates)
    for written in (part for template in templates for part in sentences(template)):
        pattern = "".join(
            re.escape(text) + ("" if slot is None else "(.*)")
            for text, slot, _, _ in Formatter().parse(written)
        )
        if match := re.fullmatch(pattern, sentence, re.DOTALL):
            return " ".join(match.groups())
    return sentence


def _as_it_grows(turn: Turn, pieces: Iterable[str]) -> Iterator[str]:
    """Pieces pass at once, unless their sentence has grown suspect: then they wait for its end."""
    guard = turn.resources.guard

    def is_flagged(sentence: str) -> bool:
        return bool(guard.flags(_not_written_by_the_author(turn.brief, sentence.strip())))

    sentence, passed = "", 0  # `passed` counts the sentence's characters already sent
    source = iter(pieces)
    try:
        for piece in source:
            if isinstance(piece, WholeSentence):  # a natural reply's, which has been checked
                yield piece
                continue
            sentence += piece
            cuts = [0, *sentence_ends(sentence)]
            if any(is_flagged(sentence[start:end]) for start, end in pairwise(cuts)):
                break
            rest = sentence[cuts[-1] :]
            ready = cuts[-1] if guard.suspects(rest.strip()) else len(sentence)
            if ready > passed:
                yield sentence[passed:ready]
            sentence, passed = rest, max(max(ready, passed) - cuts[-1], 0)
        else:
            if not is_flagged(sentence):
                yield from filter(None, [sentence[passed:]])
                return
    finally:
        if isinstance(source, Generator):
            source.close()
    yield ("... " if passed else "") + _refusal(turn)


def _refusal(turn: Turn) -> str:
    """The reply then names no fact, since the game may show those too."""
    turn.brief.memories = []
    return say(Line(turn.character.wording.will_not_say))
