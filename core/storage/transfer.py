"""Copying all data from one Storage into another, for a backup, a restore or a move."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from langchain_core.runnables import RunnableConfig

from mindgate.errors import StorageError
from mindgate.storage import clock, snapshot
from mindgate.storage.backend import Backend
from mindgate.storage.generations import Address
from mindgate.storage.ids import decode
from mindgate.storage.queue import enqueue
from mindgate.storage.snapshot import Holder, Snapshot
from mindgate.storage.space import Space
from mindgate.storage.storage import Storage

_ENTRIES = (
    "SELECT name, key, restorable, ready_at, claim FROM queue "
    "WHERE space = (SELECT id FROM spaces WHERE ref = ?) ORDER BY id"
)

_Entry = tuple[str, str, int, float, str | None]


@dataclass(frozen=True)
class _Staged:
    origin: Address
    address: Address
    entries: list[_Entry]


def transfer(source: Storage, target: Storage) -> Counter[str]:
    """Replace the target's worlds, and count the records of each collection. Both may be in use.

    Everything is written aside and read back first. Each world then changes over in one step.
    Authored lore isn't copied: a start reads it from its files.
    """
    backend = target._backend
    generation = backend.locks.token()
    worlds: dict[str, dict[int, _Staged]] = defaultdict(dict)
    counts = Counter[str]()
    try:
        for origin, copy, entries in _copies(source):
            address = Address(copy.scope, world_generation=generation)
            row_id = backend.generations.register(address, "staged")
            worlds[copy.scope.world][row_id] = _Staged(origin, address, entries)
            counts += _stage(backend, address, row_id, copy)
            counts["queue entries"] += len(entries)
        _merge_directories(source, target)
        for world in sorted({*worlds, *target.worlds()}):
            _flip(backend, world, generation, worlds[world])
        moved = {x.origin: x.address for staged in worlds.values() for x in staged.values()}
        counts["checkpoints"] = _copy_checkpoints(source, target, moved)
    finally:
        backend.generations.move([i for ids in worlds.values() for i in ids], "staged", "retired")
        backend.wake_workers()
        snapshot.sweep(backend)
    backend.scrub()
    return +counts


def _copies(source: Storage) -> Iterator[tuple[Address, Snapshot, list[_Entry]]]:
    """Snapshot the source one owner at a time, so that little is held in memory."""
    for world in source.worlds():
        for kind, owner in sorted({(s.scope.kind, s.scope.owner) for s in source.spaces(world)}):
            # Queues are read on both sides of the snapshot, as work may end or begin meanwhile.
            before = {s.address: _queued(s) for s in source.spaces(world, kind, owner)}
            for copy in source.snapshot(Holder(world, kind, owner)):
                space = source.space(copy.scope)
                entries = before.get(space.address, {}) | _queued(space)
                yield space.address, copy, list(entries.values())


def _queued(space: Space) -> dict[tuple[str, str], _Entry]:
    return {(row[0], row[1]): row for row in space._backend.sql.run(_ENTRIES, space.ref)}


def _stage(backend: Backend, address: Address, row_id: int, copy: Snapshot) -> Counter[str]:
    for name, records in copy.collections.items():
        snapshot.stage(backend, address, row_id, name, records)
        arrived = backend.content.read(address, name, backend.ledger.changed_keys(address, name, 0))
        if len(arrived) != len(records):
            raise StorageError(
                f"Only {len(arrived):,} of {len(records):,} {name} arrived, so nothing was "
                "changed. Check the database, and try again."
            )
    return Counter({name: len(records) for name, records in copy.collections.items()})


def _merge_directories(source: Storage, target: Storage) -> None:
    """Copy the gateway's own notes, such as where ids lead: lore spaces with an owner."""
    for space in source.spaces("", "lore"):
        for name in space.collections() if space.scope.owner else ():
            target.space(space.scope).put_many(name, space.all(name))


def _flip(backend: Backend, world: str, generation: str, staged: dict[int, _Staged]) -> None:
    spaces = {i: (x.address, Snapshot(x.address.scope)) for i, x in staged.items()}
    with backend.generations.still(world), backend.sql.transaction():
        snapshot.flip(backend, Holder(world), generation, spaces)
        for row_id, space in staged.items():
            for name, key, restorable, ready_at, claim in space.entries:
                delay_s = 0 if claim else max(0, ready_at - clock.now())
                enqueue(backend, name, row_id, decode(key), bool(restorable), delay_s)


def _copy_checkpoints(source: Storage, target: Storage, moved: dict[Address, Address]) -> int:
    """Copy each session's newest checkpoint, for its open question, under its new address."""
    seen = set[str]()
    for saved in source.checkpointer.list(None):  # newest first
        thread_id = saved.config["configurable"]["thread_id"]
        origin = Address.of_thread(thread_id)
        if thread_id in seen or origin is None or origin not in moved:
            continue
        seen.add(thread_id)
        old, new = origin.ref, moved[origin].ref
        checkpoint = saved.checkpoint
        checkpoint["channel_values"] = {
            name: new if value == old else value
            for name, value in checkpoint["channel_values"].items()
        }
        place = {"thread_id": new + thread_id.removeprefix(old), "checkpoint_ns": ""}
        config: RunnableConfig = {"configurable": place}
        with target.session_lock(place["thread_id"]):
            # The world is live already, so an erasure or a turn may have come first.
            has_erased = target._backend.ledger.count(moved[origin], "erasures")
            if not has_erased and target.checkpointer.get(config) is None:
                versions = checkpoint["channel_versions"]
                target.checkpointer.put(config, checkpoint, saved.metadata, versions)
    return len(seen)
