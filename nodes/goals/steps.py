"""Makes the Planner's steps from a character's actions and the things that are here."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product

from mindgate.character import ActionArgument, GameAction
from mindgate.memory import matching
from mindgate.nodes.goals.search import FlagSet, Step
from mindgate.turn import Thing

MOST_OF_AN_ACTION = 1000


def step_of(action: GameAction, values: Mapping[str, str | int]) -> Step:
    """Its `takes` may still hold patterns."""
    defaults = {a.name: a.default for a in action.arguments if a.default is not None}
    given = {**defaults, **values}
    flags = (action.needs, action.gives, action.takes)
    needs, gives, takes = (frozenset(flag.format_map(given) for flag in some) for some in flags)
    return Step(action.name, tuple(sorted(given.items())), needs, gives, takes)


def steps_of(actions: Sequence[GameAction], things: Sequence[Thing], held: FlagSet) -> list[Step]:
    """Every way in which the actions can give a flag."""
    found = [step for action in actions if action.gives for step in _ways(action, things)]
    known = held.union(*(step.gives for step in found))
    return [spelled_out(step, known) for step in found]


def spelled_out(step: Step, known: FlagSet) -> Step:
    """With the flags that its patterns take."""
    if not any(flag.endswith("*") for flag in step.takes):
        return step
    return step._replace(takes=frozenset(matching(step.takes, known)))


def _ways(action: GameAction, things: Sequence[Thing]) -> Iterator[Step]:
    names = [argument.name for argument in action.arguments]
    choices = product(*(_choices(action, argument, things) for argument in action.arguments))
    for values in islice(choices, MOST_OF_AN_ACTION):
        yield step_of(action, dict(zip(names, values, strict=True)))


def _choices(
    action: GameAction, argument: ActionArgument, things: Sequence[Thing]
) -> Sequence[str | int]:
    """Any value, if the flags have its slot. Otherwise the one that needs no guess, or none."""
    allowed = argument.allowed(things)
    flags = " ".join([*action.needs, *action.gives, *action.takes])
    if f"{{{argument.name}}}" in flags and allowed:
        return allowed
    if argument.default is not None:
        return [argument.default]
    named = set(re.split(r"[. ]", " ".join(action.gives)))
    fitting = [value for value in allowed if value in named] or allowed
    return fitting if len(fitting) == 1 else []
