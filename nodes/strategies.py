"""Finds the strategy that the settings name for a node, and runs it."""

import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from mindgate.decision import Action, Decision
from mindgate.errors import ConfigError, suggest
from mindgate.nodes import (
    clarify,
    classify,
    confidences,
    converse,
    flagged,
    memory_read,
    memory_write,
    returning,
    route,
    scene,
)
from mindgate.nodes import read as reading
from mindgate.nodes import speak as speaking
from mindgate.nodes.brief import Brief, Outcome
from mindgate.nodes.converse.small_talk import in_context
from mindgate.nodes.goals.briefs import speaking_goal, with_goal
from mindgate.nodes.goals.reasoner import weigh
from mindgate.nodes.route import actions
from mindgate.nodes.turn import Turn
from mindgate.scene import SceneTurn
from mindgate.settings.nodes import NodeSettings

_BUILT_IN: dict[str, Mapping[str, Callable[[Turn], Any]]] = {
    "read": reading.STRATEGIES,
    "classify": classify.STRATEGIES,
    "converse": converse.STRATEGIES,
    "memory_read": memory_read.STRATEGIES,
    "memory_write": memory_write.STRATEGIES,
    "route": route.STRATEGIES,
    "clarify": clarify.STRATEGIES,
    "speak": speaking.STRATEGIES,
}


def find(node: str, settings: NodeSettings) -> Callable[[Turn], Any]:
    name = settings.strategy
    if callable(name):
        return name
    if ":" in name:
        return _imported(node, name)
    if name not in _BUILT_IN[node]:
        cure = suggest(name, _BUILT_IN[node])
        raise ConfigError(f"nodes.{node}.strategy: {name!r} isn't a strategy. {cure}")
    return _BUILT_IN[node][name]


def built_in(node: str, turn: Turn, strategy: str = "default") -> Any:
    """Run a built-in strategy, for a user's own node to fall back on. A branch's has its words."""
    result = find(node, NodeSettings(strategy=strategy))(turn)
    if isinstance(result, Brief):
        result = in_context(turn, result)
        result.response = speaking.speak(replace(turn, brief=result))
        result.purpose = "verbatim"
    return result


def read(turn: Turn) -> reading.Reading:
    found = find("read", turn.settings)(turn)
    if not isinstance(found, reading.Reading):
        raise ConfigError('nodes.read.strategy returned no reading. Start from built_in("read").')
    return found


def decide(turn: Turn) -> Decision:
    if turn.request.kind != "say":
        return actions.with_commands(turn, weigh(turn, classify.from_the_game()))
    if turn.reading.flags:
        return flagged.decision(turn)
    decision = find("classify", confidences.classifier_for(turn))(turn)
    if not isinstance(decision, Decision):
        raise ConfigError("nodes.classify.strategy returned no Decision. Return mindgate.Decision.")
    if decision.action == "route" and decision.route not in turn.catalog.routes:
        cure = suggest(decision.route, turn.catalog.routes)
        raise ConfigError(f"nodes.classify.strategy chose the unknown {decision.route!r}. {cure}")
    return actions.with_commands(turn, weigh(turn, decision))


def respond(branch: Action, turn: Turn) -> Brief:
    if turn.reading.flags:
        return flagged.brief(turn)
    if turn.request.is_written:
        return Brief(turn.request.prompt if turn.request.kind == "character_line" else "")
    decision, goal = turn.decision, speaking_goal(turn)
    if isinstance(turn.request, SceneTurn):
        return with_goal(turn, goal, Brief()) if goal else scene.brief(turn, turn.request)
    if confidences.only_asks_for_silence(turn) and not (goal or decision.wanted):
        return confidences.promise(turn)
    # Stored first, so that the fact is kept even when the work then fails.
    told = memory_write.store_told(turn) if turn.decision.told else []
    outcome: Outcome
    if (branch == "route" and decision.orders) or decision.wanted or decision.setbacks:
        outcome = actions.act(turn)
    elif branch == "converse" and (goal or turn.request.kind == "idle"):
        outcome = Brief()
    else:
        outcome = find(branch, turn.settings)(turn)
    if not isinstance(outcome, Outcome):
        raise ConfigError(f"nodes.{branch}.strategy returned no Outcome. Return mindgate.Outcome.")
    brief = outcome if isinstance(outcome, Brief) else _as_brief(outcome)
    if goal:
        brief = with_goal(turn, goal, brief)
    elif turn.request.kind != "idle" and not decision.wanted:
        if isinstance(outcome, Brief):  # a user's own node has the last word
            brief = returning.with_last_talk(turn, brief)
        brief = confidences.with_promise(turn, in_context(turn, brief))
    brief.memories = [*told, *brief.memories]
    return brief


def speak(turn: Turn) -> str | Iterable[str]:
    words = find("speak", turn.settings)(turn)
    if not isinstance(words, Iterable):
        raise ConfigError("nodes.speak.strategy returned no words. Return text, or its pieces.")
    return words


def _as_brief(outcome: Outcome) -> Brief:
    """They share their fields, since a user's pieces may set the status as they are read."""
    brief = Brief()
    brief.__dict__ = outcome.__dict__ = vars(brief) | vars(outcome)
    return brief


def _imported(node: str, name: str) -> Callable[[Turn], Any]:
    module, _, function = name.partition(":")
    # A console script doesn't search the working folder, where a game's own module usually is.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        found: Callable[[Turn], Any] = getattr(import_module(module), function)
    except (ImportError, AttributeError, ValueError, TypeError) as error:
        raise ConfigError(
            f"nodes.{node}.strategy: can't load {name!r}: {error}. Write module:function, and "
            "put the module in the working folder or on PYTHONPATH."
        ) from error
    return found
