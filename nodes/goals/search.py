"""Finds the shortest list of steps from one set of flags to a wanted one."""

from collections import deque
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

MOST_STEPS = 12
MOST_STATES = 20_000

FlagSet = frozenset[str]


class Step(NamedTuple):
    """An action with a value for each of its arguments."""

    action: str
    values: tuple[tuple[str, str | int], ...] = ()
    needs: FlagSet = frozenset()
    gives: FlagSet = frozenset()
    takes: FlagSet = frozenset()

    def after(self, flags: FlagSet) -> FlagSet:
        return flags - self.takes | self.gives


def shortest(steps: Sequence[Step], flags: FlagSet, wanted: FlagSet) -> list[Step] | None:
    """None when there is no way within the bounds. Of equally short ways, earlier steps win."""
    if not wanted <= within_reach(steps, flags):
        return None
    useful, matter = _useful(steps, wanted)
    found = _search(useful, flags & matter, wanted)
    return None if found is None else list(found)


def within_reach(steps: Sequence[Step], flags: FlagSet) -> FlagSet:
    """The flags that could be had if no step took any away."""
    while new := {f for step in steps if step.needs <= flags for f in step.gives} - flags:
        flags |= new
    return flags


def obstacle(steps: Sequence[Step], flags: FlagSet, wanted: FlagSet) -> list[str]:
    """A wanted flag that can't be had, then what that one waits for, down to the cause."""
    reachable, chain = within_reach(steps, flags), list[str]()
    lacking = wanted - reachable
    while flag := min(lacking.difference(chain), default=""):
        chain.append(flag)
        lacking = next(
            (step.needs - reachable for step in steps if flag in step.gives), frozenset()
        )
    return chain


def _useful(steps: Sequence[Step], wanted: FlagSet) -> tuple[tuple[Step, ...], FlagSet]:
    """The steps that lead toward what is wanted, and the flags that matter to them."""
    while new := {f for step in steps if step.gives & wanted for f in step.needs} - wanted:
        wanted |= new
    return tuple(step for step in steps if step.gives & wanted), wanted


@lru_cache(512)  # a goal that can't be reached is looked at on every idle turn
def _search(steps: tuple[Step, ...], flags: FlagSet, wanted: FlagSet) -> tuple[Step, ...] | None:
    """Breadth first, with each set of flags as the bits of a number."""
    names = wanted.union(*(step.needs for step in steps))
    bit = {name: 1 << place for place, name in enumerate(names)}

    def bits(some: FlagSet) -> int:
        return sum(bit[name] for name in some & names)

    moves = [(step, bits(step.needs), ~bits(step.takes), bits(step.gives)) for step in steps]
    goal, start = bits(wanted), bits(flags)
    ways: dict[int, tuple[Step, ...]] = {start: ()}
    waiting = deque([start])
    while waiting:
        state = waiting.popleft()
        if state & goal == goal:
            return ways[state]
        if len(ways[state]) == MOST_STEPS or len(ways) > MOST_STATES:
            continue
        for step, needs, keeps, gives in moves:
            if state & needs == needs and (after := state & keeps | gives) not in ways:
                ways[after] = (*ways[state], step)
                waiting.append(after)
    return None
