"""Named locks between threads, and tokens that tell whether their process still lives."""

import secrets
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from threading import Condition, Lock, RLock
from typing import Protocol
from weakref import WeakValueDictionary

from mindgate.storage.coordination import StorageBusyError
from mindgate.storage.ids import RANDOM_DIGITS, new_id

PATIENCE_S = 15.0  # writers behind a locked database would otherwise wait out each other's turn
STILL_WAITING = "Earlier writes are still waiting for the database. Try again."


class Locks:
    """For a process that has the data to itself. `ReplicaLocks` extends them to several."""

    def __init__(self) -> None:
        self._process = secrets.token_hex(RANDOM_DIGITS // 2)
        self._reentrant, self._plain = _NamedLocks(RLock), _NamedLocks(Lock)
        self._writing = _NamedLocks(RLock, PATIENCE_S)

    @contextmanager
    def hold(self, name: str, *, reentrant: bool = True) -> Iterator[None]:
        """Lock a name for work of any length. If not re-entrant, any thread may release it."""
        local = self._reentrant if reentrant else self._plain
        with local.hold(name), self._hold_everywhere(name):
            yield

    @contextmanager
    def writing(self, names: Sequence[str]) -> Iterator[None]:
        """Lock names, in order, for a few SQL statements. Take no other lock meanwhile."""
        with ExitStack() as stack:
            for name in names:
                stack.enter_context(self._writing.hold(name))
            with self._write_everywhere(names):
                yield

    def token(self) -> str:
        """A new id that names this process."""
        return new_id()[:-RANDOM_DIGITS] + self._process

    def is_orphan(self, token: str) -> bool:
        """Whether the process that made a token has ended."""
        process = token[-RANDOM_DIGITS:]
        return process != self._process and not self._is_alive(process)

    def _hold_everywhere(self, name: str) -> AbstractContextManager[None]:
        return nullcontext()

    def _write_everywhere(self, names: Sequence[str]) -> AbstractContextManager[None]:
        return nullcontext()

    def _is_alive(self, process: str) -> bool:
        return False


class Bell:
    """Wakes this process's sleepers. Read `rings` before looking, and no ring is missed."""

    def __init__(self) -> None:
        self.rings = 0
        self._rung = Condition()

    def ring(self) -> None:
        with self._rung:
            self.rings += 1
            self._rung.notify_all()

    def wait(self, rings: int, timeout_s: float) -> None:
        with self._rung:
            self._rung.wait_for(lambda: self.rings != rings, timeout_s)


class _Lockable(Protocol):
    def acquire(self, blocking: bool = ..., timeout: float = ...) -> bool: ...
    def release(self) -> None: ...


class _NamedLocks:
    """Each exists only while someone holds or awaits it."""

    def __init__(self, make: Callable[[], _Lockable], patience_s: float = -1) -> None:
        self._make = make
        self._patience_s = patience_s
        self._guard = Lock()
        self._locks: WeakValueDictionary[Hashable, _Lockable] = WeakValueDictionary()

    @contextmanager
    def hold(self, name: Hashable) -> Iterator[None]:
        with self._guard:
            lock = self._locks.setdefault(name, self._make())
        if not lock.acquire(timeout=self._patience_s):
            raise StorageBusyError(STILL_WAITING)
        try:
            yield
        finally:
            lock.release()
