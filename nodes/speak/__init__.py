"""Turns a brief into words. No other node chooses what the character says."""

from collections.abc import Iterable, Iterator

from mindgate.nodes.brief import Brief
from mindgate.nodes.speak import answers
from mindgate.nodes.speak.prompt import generate
from mindgate.nodes.speak.stock_lines import say
from mindgate.nodes.turn import Turn


def speak(turn: Turn) -> str | Iterable[str]:
    brief = turn.brief
    match brief.purpose:
        case "verbatim":
            return brief.response
        case "relay":
            return _relayed(brief, brief.response)
        case "chat":
            return _or_else(generate(turn, brief.notes), say(*brief.lines))
        case "summarise_notes":
            return generate(turn, brief.notes, temperature=0, history=False)
    return answers.tell(turn, brief.answer) if brief.answer else say(*brief.lines)


def _relayed(brief: Brief, pieces: Iterable[str]) -> Iterator[str]:
    yield from pieces
    if brief.status == "unavailable":
        yield say(*brief.lines)


def _or_else(pieces: Iterator[str], stock_line: str) -> Iterator[str]:
    yield next(pieces, stock_line)
    yield from pieces


STRATEGIES = {"default": speak}
