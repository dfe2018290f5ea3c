"""LangGraph's checkpointers, extended to prune old checkpoints and never save erased text."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
)

from mindgate.storage.generations import Address, Generations
from mindgate.storage.ledger import Ledger

_OLDER = (
    "thread_id = ? AND checkpoint_id < "
    "(SELECT max(checkpoint_id) FROM checkpoints WHERE thread_id = ? AND checkpoint_ns = '')"
)


class Checkpoints(BaseCheckpointSaver[str], ABC):
    """A mixin. List it before one of LangGraph's savers among a class's bases."""

    def __init__(self, connection: Any, generations: Generations, ledger: Ledger) -> None:
        saver: Any = super()
        saver.__init__(connection)
        self._generations = generations
        self._ledger = ledger
        self._erasures_at_start: dict[str, int] = {}

    @contextmanager
    def turn(self, thread_id: str) -> Iterator[None]:
        if address := Address.of_thread(thread_id):
            self._erasures_at_start[thread_id] = self._ledger.count(address, "erasures")
        try:
            yield
        finally:
            self._erasures_at_start.pop(thread_id, None)

    def put(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        with self._unless_stale(config) as fresh:
            if not fresh:
                return config
            # Every version, in case the thread was deleted since the unchanged ones were read.
            saved = super().put(config, checkpoint, metadata, checkpoint["channel_versions"])
            # Ids follow the writer's own clock, and one from a faster clock would hide this.
            place = saved["configurable"]
            self._delete(
                "thread_id = ? AND checkpoint_ns = ? AND checkpoint_id > ?",
                *(place["thread_id"], place["checkpoint_ns"], checkpoint["id"]),
            )
            return saved

    def put_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        with self._unless_stale(config) as fresh:
            if fresh:
                super().put_writes(config, writes, task_id, task_path)

    def keep_newest(self, thread_id: str) -> None:
        self._delete(_OLDER, thread_id, thread_id)

    def delete_space(self, address: Address) -> None:
        # ";" follows ":" in ASCII
        self._erase("thread_id BETWEEN ? AND ?", f"{address.ref}:", f"{address.ref};")

    @abstractmethod
    def _delete(self, condition: str, *values: str) -> None:
        """Delete these checkpoints, and what belongs to them."""

    @abstractmethod
    def _erase(self, condition: str, *values: str) -> None:
        """Delete these threads, so that not even a power cut brings them back."""

    @contextmanager
    def _unless_stale(self, config: RunnableConfig) -> Iterator[bool]:
        """Yield whether to save: a turn that began before an erasure may hold erased text."""
        thread_id = str(config["configurable"]["thread_id"])
        if (address := Address.of_thread(thread_id)) is None:
            yield True
            return
        with self._generations.still_at(address):
            erasures = self._ledger.count(address, "erasures")
            unerased = self._erasures_at_start.get(thread_id, erasures) == erasures
            if fresh := unerased and self._generations.is_current(address):
                self._generations.register(address, "live")  # so that a sweep finds the thread
            yield fresh
