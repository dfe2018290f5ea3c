"""The flags that hold in each world, such as `gate.open`."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from mindgate.errors import TooLargeError
from mindgate.memory.world.clock import world_space
from mindgate.storage import Space, Storage
from mindgate.storage.kinds import FLAGS

MAX_FLAGS = 10_000

_KEY = "now"


class Flags(NamedTuple):
    held: frozenset[str]
    revision: int
    """How often they have changed."""


def matching(patterns: Iterable[str], flags: Collection[str]) -> set[str]:
    """The flags that the patterns name. `at.*` names every flag that starts with `at.`."""
    named = set(patterns)
    starts = tuple(pattern[:-1] for pattern in named if pattern.endswith("*"))
    return {flag for flag in flags if flag in named or flag.startswith(starts)}


class FlagBoard:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage

    def of(self, world_id: str) -> Flags:
        return _read(world_space(self._storage, world_id))

    def change(self, world_id: str, sets: Collection[str], clears: Collection[str]) -> None:
        """A flag that is both cleared and set holds."""
        if not (sets or clears):
            return
        space = world_space(self._storage, world_id)
        with space.lock():
            before = _read(space)
            held = before.held.difference(matching(clears, before.held)).union(sets)
            if len(held) > MAX_FLAGS:
                raise TooLargeError(f"A world holds at most {MAX_FLAGS:,} flags. Clear some.")
            if held != before.held:
                space.put(FLAGS, _KEY, {"held": sorted(held), "revision": before.revision + 1})


def _read(space: Space) -> Flags:
    record = space.get(FLAGS, _KEY) or {}
    return Flags(frozenset(record.get("held", ())), record.get("revision", 0))
