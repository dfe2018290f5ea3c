"""Game actions: routes whose back end is the game. They come back as commands."""

import re

from mindgate.character import ActionArgument, Character, GameAction
from mindgate.decision import Choice
from mindgate.language.closed_classes import AUXILIARIES, SUBJECT_PRONOUNS
from mindgate.language.lexicon import tokenize
from mindgate.nodes.brief import Brief
from mindgate.nodes.route.arguments import Values, find_arguments
from mindgate.nodes.turn import Turn
from mindgate.text import sentences, spoken_list
from mindgate.turn import Argument, Command
from mindgate.wording import Line

_PART_BREAK = re.compile(r"[,;]\s+")
# A part this much less like the order than the likeliest one is a remark beside it.
_ASIDE = 0.8


def action_named(character: Character, name: str) -> GameAction | None:
    return next((action for action in character.action if action.name == name), None)


def supplies(action: GameAction, text: str) -> bool:
    return any(find_arguments(action, text))


def act(turn: Turn, action: GameAction) -> Brief:
    request, wording = turn.request, turn.character.wording
    if request.restrict_actions and action.name not in request.allowed_actions:
        return Brief.saying(Line(wording.cannot_act), "unavailable")
    defaults = {a.name: a.default for a in action.arguments if a.default is not None}
    wanted = [defaults | values for values in _arguments(turn, action)]
    for values in wanted:
        for argument in action.arguments:
            if argument.name not in values or not argument.allows(values[argument.name]):
                return _ask(turn, argument)
    commands = [_command(turn, action, values) for values in wanted]
    lines = [Line(action.says or wording.acting, **values) for values in wanted]
    return Brief(purpose="notice", lines=lines, commands=commands)


def _arguments(turn: Turn, action: GameAction) -> list[Values]:
    """From the part that gives the order: in "I lost my key, give me a candle", not the key."""
    if turn.decision.continues:
        return find_arguments(action, turn.text)
    parts = [part for sentence in sentences(turn.text) for part in _PART_BREAK.split(sentence)]
    named = [part for part in parts if supplies(action, part)]
    if len(named) > 1:
        classifier = turn.resources.classifiers.fitted(turn.request.agent_id)
        chances = {
            part: classifier.read(part).score(Choice("route", action.name)) for part in named
        }
        asides = {
            p for p in named if chances[p] < _ASIDE * max(chances.values()) and _is_statement(p)
        }
        parts = [part for part in parts if part not in asides]
    return find_arguments(action, ", ".join(part.rstrip(".!?") for part in parts))


def _is_statement(part: str) -> bool:
    return any(token.bare in SUBJECT_PRONOUNS | AUXILIARIES for token in tokenize(part))


def _ask(turn: Turn, argument: ActionArgument) -> Brief:
    wording = turn.character.wording
    if argument.type == "choice":
        choices = spoken_list([value.replace("_", " ") for value in argument.values], "or")
        question = Line(wording.ask_argument, name=argument.name, choices=choices)
    else:
        question = Line(wording.ask_number, minimum=argument.minimum, maximum=argument.maximum)
    return Brief.saying(question, "needs_input", pending=turn.waiting_for("input"))


def _command(turn: Turn, action: GameAction, values: Values) -> Command:
    arguments = [Argument(name=a.name, value=str(values[a.name])) for a in action.arguments]
    command_id = f"{turn.resources.services.new_job_id(turn.space)}-{turn.id}"
    return Command(id=command_id, name=action.name, args=arguments)
