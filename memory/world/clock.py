"""Each world's own time, which is the last `game_time` that its game gave."""

from mindgate.scope import Scope
from mindgate.storage import Space, Storage
from mindgate.storage.kinds import GAME_CLOCK


def world_space(storage: Storage, world_id: str) -> Space:
    return storage.space(Scope(world_id, "world", "", ""))


class GameClock:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage

    def now(self, world_id: str, given: float = 0.0) -> float:
        """Seconds since the world began, or 0 in a world whose game keeps no time."""
        if given:
            return given
        last = world_space(self._storage, world_id).get(GAME_CLOCK, "now") or {}
        seconds = last.get("seconds")
        return seconds if isinstance(seconds, float) else 0.0

    def set(self, world_id: str, given: float) -> None:
        if given and given != self.now(world_id):
            world_space(self._storage, world_id).put(GAME_CLOCK, "now", {"seconds": float(given)})
