"""After a change of encoder, stores each fact's new vector, so that it is made only once."""

from collections.abc import Sequence
from contextlib import suppress
from threading import Event

from pydantic import ValidationError

from mindgate.errors import ConflictError
from mindgate.memory.fact import fact_from
from mindgate.memory.vectors import Vectors
from mindgate.memory.world.blackboard import Event as WorldEvent
from mindgate.storage import Record, Space, Storage
from mindgate.storage.kinds import FACTS

_AT_ONCE = 64  # small, so that a turn waits little for the encoder or the space


class Reencoder:
    def __init__(self, storage: Storage, vectors: Vectors) -> None:
        self._storage, self._vectors = storage, vectors
        self._checked: dict[str, int] = {}

    def run(self, stopping: Event) -> None:
        """Does nothing until an index has met an old vector."""
        if not self._vectors.met_stale.is_set():
            return
        self._vectors.met_stale.clear()  # first, so that one met during the pass gets another
        try:
            self._renew_all(stopping)
        except Exception:
            self._vectors.met_stale.set()
            raise

    def _renew_all(self, stopping: Event) -> None:
        for world in ("", *self._storage.worlds()):  # lore is in the blank world
            for space in self._storage.spaces(world):
                revision, keys = space.changes(FACTS, self._checked.get(space.ref, 0))
                for start in range(0, len(keys), _AT_ONCE):
                    if stopping.is_set():
                        return
                    with suppress(ConflictError, ValidationError):  # gone meanwhile, or malformed
                        self._renew(space, keys[start : start + _AT_ONCE])
                self._checked[space.ref] = revision

    def _renew(self, space: Space, keys: Sequence[str]) -> None:
        vectors = self._vectors
        stale = {k: r for k, r in space.get_many(FACTS, keys).items() if vectors.is_stale(r)}
        if not stale:
            return
        texts = [_text(space, record) for record in stale.values()]
        fresh = dict(zip(stale, vectors.pack(vectors.embed(texts, "passage")), strict=True))
        with space.lock():
            now = space.get_many(FACTS, stale)
            space.put_many(FACTS, {k: r | fresh[k] for k, r in now.items() if r == stale[k]})


def _text(space: Space, record: Record) -> str:
    if space.scope.kind == "world":
        return WorldEvent.model_validate(record).narrated
    return fact_from(record).indexed_text
