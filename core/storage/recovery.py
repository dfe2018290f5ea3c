"""After a crash: finishing the dead process's erasures and loads, and freeing its work."""

from mindgate.storage import erasure, snapshot
from mindgate.storage.backend import Backend
from mindgate.storage.generations import FIRST_GENERATION
from mindgate.storage.queue import free_orphaned_claims


def take_over(backend: Backend) -> None:
    free_orphaned_claims(backend)
    abandoned = [
        row_id
        for row_id, address in backend.generations.spaces("staged").items()
        if backend.locks.is_orphan(
            address.world_generation
            if address.owner_generation == FIRST_GENERATION
            else address.owner_generation
        )
    ]
    backend.generations.move(abandoned, "staged", "retired")
    erasure.finish_interrupted(backend)
    snapshot.sweep(backend)
