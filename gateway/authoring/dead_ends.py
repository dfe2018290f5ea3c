"""Finds the goals, actions and lore that no player can reach. It loads no model.

It supposes that any words may be said, any affinity earned, and any flag cleared again.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, product

from mindgate.character import Character, GameAction, Goal
from mindgate.memory import read_passages
from mindgate.nodes.goals.search import Step
from mindgate.nodes.goals.steps import MOST_OF_AN_ACTION, step_of
from mindgate.turn import MAX_AFFINITY

_NO_FLAG = "nothing gives the flag {!r}. Put it in an action's `gives`, or in `set_by_game.flags`"
_NO_TAG = "nothing unlocks the tag {!r}. Put it in a goal's `unlock`, or in `set_by_game.tags`"


def dead_ends(cast: Mapping[str, Character], agent_ids: Iterable[str]) -> Iterator[str]:
    """One line for each, with its cause and cure."""
    reach = _Reach(cast)
    for agent_id in agent_ids:
        character = cast[agent_id]
        for goal in character.goal:
            if cause := reach.against_goal(agent_id, goal):
                yield f"{agent_id}: the goal {goal.name} can never fire: {cause}."
            elif slip := reach.slip_in(agent_id, goal):
                yield f"{agent_id}: the goal {goal.name} {slip}."
        for action in character.action:
            causes = [reach.against_step(agent_id, action, step) for step in _ways(action)]
            if all(causes):
                yield f"{agent_id}: the action {action.name} can never be done: {causes[0]}."
        for path in character.lore:
            tags = {tag for each in read_passages(path) for tag in (*each.tags, *each.until)}
            for tag in sorted(tags - reach.tags[agent_id]):
                yield f"{agent_id}: in {path.name}, {_NO_TAG.format(tag)}."


class _Reach:
    """All that can ever come about. In a flag, `*` stands for a thing's id or a number."""

    def __init__(self, cast: Mapping[str, Character]) -> None:
        self._cast = cast
        self._flags = {flag for each in cast.values() for flag in each.set_by_game.flags}
        self._given: dict[str, set[str]] = {agent_id: set() for agent_id in cast}
        games_tags = {tag for each in cast.values() for tag in each.set_by_game.tags}
        self.tags = {agent_id: set(games_tags) for agent_id in cast}
        self._goals = {f"{who}/{goal.name}" for who in cast for goal in cast[who].goal}
        self._fired: set[str] = set()
        while any(map(self._grow, cast)):
            pass

    def against_goal(self, agent_id: str, goal: Goal) -> str:
        when = goal.when
        if cause := _contradiction(goal) or _outranked(goal, self._cast[agent_id]):
            return cause
        for other in when.in_scene_with:
            if other == agent_id or other not in self._cast:
                return f"`in_scene_with` names {other!r}, who isn't one of the other characters"
        for name in when.after:
            if _in_full(agent_id, name) not in self._goals:
                return f"it comes after {name!r}, and no goal has that name"
            if _in_full(agent_id, name) not in self._fired:
                return f"it comes after {name!r}, which can't fire before it"
        return self._lacking(agent_id, when.flags, when.tags)

    def against_step(self, agent_id: str, action: GameAction, step: Step) -> str:
        return self._lacking(agent_id, sorted(step.needs), action.tags)

    def slip_in(self, agent_id: str, goal: Goal) -> str:
        """What is wrong with a goal that can fire."""
        when = goal.when
        for flag in goal.want:
            if not _is_among(flag, self._given[agent_id]):
                return f"wants {flag!r}, which none of its actions can give"
        for name in when.not_after:
            if _in_full(agent_id, name) not in self._goals:
                return f"ends after {name!r}, and no goal has that name"
        if cause := self._lacking(agent_id, when.not_flags, when.not_tags):
            return f"has a condition that always holds: {cause}"
        is_prompted = when.heard or when.in_scene_with or goal.want
        if _repeats(goal) and not is_prompted and (goal.affinity or not goal.is_silent):
            return "fires on every idle turn while it holds. Give it `once` or `cooldown_s`"
        return ""

    def _grow(self, agent_id: str) -> bool:
        character, given = self._cast[agent_id], self._given[agent_id]
        before = len(given), len(self._fired)
        for action in character.action:
            usable = (s for s in _ways(action) if not self.against_step(agent_id, action, s))
            given.update(flag for step in usable for flag in step.gives)
            self._flags |= given
        for goal in character.goal:
            if not self.against_goal(agent_id, goal):
                self._fired.add(_in_full(agent_id, goal.name))
                self.tags[agent_id].update(goal.unlock)
        return before != (len(given), len(self._fired))

    def _lacking(self, agent_id: str, flags: list[str], tags: list[str]) -> str:
        causes = [_NO_FLAG.format(flag) for flag in flags if not _is_among(flag, self._flags)]
        causes += [_NO_TAG.format(tag) for tag in tags if tag not in self.tags[agent_id]]
        return next(iter(causes), "")


def _ways(action: GameAction) -> Iterator[Step]:
    flags = " ".join([*action.needs, *action.gives])
    choices = {
        each.name: each.values if each.values and f"{{{each.name}}}" in flags else ["*"]
        for each in action.arguments
    }
    for values in islice(product(*choices.values()), MOST_OF_AN_ACTION):
        yield step_of(action, dict(zip(choices, values, strict=True)))


def _is_among(flag: str, flags: set[str]) -> bool:
    def covers(pattern: str, other: str) -> bool:
        shape = ".*".join(map(re.escape, pattern.split("*")))
        return "*" in pattern and re.fullmatch(shape, other) is not None

    return flag in flags or any(covers(flag, other) or covers(other, flag) for other in flags)


def _in_full(agent_id: str, name: str) -> str:
    return name if "/" in name else f"{agent_id}/{name}"


def _contradiction(goal: Goal) -> str:
    when = goal.when
    for key in ("flags", "tags", "after"):
        if both := set(getattr(when, key)) & set(getattr(when, f"not_{key}")):
            return f"{min(both)!r} is in both `{key}` and `not_{key}`"
    least = -MAX_AFFINITY if when.affinity_above is None else when.affinity_above + 1
    most = MAX_AFFINITY if when.affinity_below is None else when.affinity_below - 1
    if least > most:
        return "no affinity lies within its bounds"
    if goal.want and set(goal.want) <= set(when.flags):
        return "it waits for the very flags that it wants"
    return ""


def _outranked(goal: Goal, character: Character) -> str:
    if goal.is_silent:
        return ""
    for other in sorted(character.goal, key=lambda each: -each.priority):
        if other is goal:
            break
        is_alike = (other.when, other.threshold) == (goal.when, goal.threshold)
        if is_alike and _repeats(other) and not (other.is_silent or other.want):
            return f"{other.name} has the same conditions, and always wins. Give that one `once`"
    return ""


def _repeats(goal: Goal) -> bool:
    ends_itself = set(goal.unlock) & set(goal.when.not_tags) or goal.name in goal.when.not_after
    return not (goal.once or goal.cooldown_s or ends_itself)
