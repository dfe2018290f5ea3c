"""Turns a brief into words. No other node chooses what the character says."""

from collections.abc import Iterable, Iterator

from mindgate.nodes.brief import Brief
from mindgate.nodes.speak import answers
from mindgate.nodes.speak.natural import naturally
from mindgate.nodes.speak.prompt import generate
from mindgate.nodes.speak.stock_lines import say
from mindgate.nodes.turn import Turn
from mindgate.wording import Line


def speak(turn: Turn) -> str | Iterable[str]:
    brief = turn.brief
    if brief.known and turn.resources.models.chat(turn.settings.model).is_remote:
        brief.known = [f for f in brief.known if not turn.resources.memory.secrets.covers(f)]
    brief.draw_on(brief.known)
    match brief.purpose:
        case "verbatim":
            return brief.response
        case "notice":
            return say(*brief.lines)
        case "relay":
            return _relayed(brief, brief.response)
        case "summarise_notes":
            words = generate(turn, brief.notes, temperature=0, history=False)
            return _or_else(words, say(Line(turn.character.wording.unknown)))
    if (
        turn.character.is_natural
        and not brief.quotes
        and turn.resources.settings.profile != "paper"
    ):
        plain = answers.quote(turn, brief.answer) if brief.answer else say(*brief.lines)
        return naturally(turn, plain)
    if brief.purpose == "chat":
        asker, today = turn.request.user_id, turn.resources.clock().date()
        notes = [f"You remember: {fact.as_note(asker, today)}" for fact in brief.known]
        return _or_else(generate(turn, notes), say(*brief.lines))
    return answers.tell(turn, brief.answer) if brief.answer else say(*brief.lines)


def _relayed(brief: Brief, pieces: Iterable[str]) -> Iterator[str]:
    yield from pieces
    if brief.status == "unavailable":
        yield say(*brief.lines)


def _or_else(pieces: Iterator[str], stock_line: str) -> Iterator[str]:
    yield next(pieces, stock_line)
    yield from pieces


STRATEGIES = {"default": speak}
