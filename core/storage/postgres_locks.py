"""Locks that hold across replicas: PostgreSQL's advisory locks, which end with their connection.

A long lock would starve the pool if it kept a connection, so all of a replica's are held on one,
and waited for by asking again. A write's lock belongs to its transaction.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from hashlib import sha256
from threading import RLock
from typing import Any

from mindgate.errors import StorageError
from mindgate.storage import clock
from mindgate.storage.coordination import StorageBusyError
from mindgate.storage.locks import PATIENCE_S, STILL_WAITING, Locks
from mindgate.storage.postgres import SILENCE_S, Connection, Postgres, is_open

_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 0.002, 0.05
_COMING_BACK_S = 10.0
_LOST = "The database connection was lost meanwhile, so this wasn't stored. Try again."

# Whoever is next holds the gate, so that a busy replica can't keep a lock among its own threads.
_STEP_FORWARD = """CASE
    WHEN CASE WHEN %(is_next)s THEN false ELSE NOT pg_try_advisory_lock(%(gate)s) END THEN 'behind'
    WHEN NOT pg_try_advisory_lock(%(lock)s) THEN 'next'
    WHEN pg_advisory_unlock(%(gate)s) THEN 'in'
END"""


@dataclass(frozen=True)
class _Line:
    """The one connection on which a replica holds its long locks."""

    connection: Connection
    key: int
    """A lock held for the connection's whole life, so that others can tell that it lives."""


@dataclass
class _Hold:
    line: _Line
    has_ended: bool = False


# A context reaches the threads that LangGraph starts for a turn.
_holds: ContextVar[tuple[_Hold, ...]] = ContextVar("holds", default=())


class ReplicaLocks(Locks):
    def __init__(self, database: Postgres) -> None:
        super().__init__()
        self._database = database
        self._guard = RLock()
        self._held: set[str] = set()
        self._others_back_by = 0.0
        self._line = self._connect()

    def beat(self) -> None:
        """Show the server that this replica lives, and read its clock."""
        self._ask(self._open_line(), "NULL")

    def close(self) -> None:
        with self._guard:
            if is_open(self._line.connection):
                with suppress(StorageError), self._database.translated():
                    self._line.connection.execute("SELECT pg_advisory_unlock_all()")  # at once
            self._line.connection.close()

    @contextmanager
    def _hold_everywhere(self, name: str) -> Iterator[None]:
        if name in self._held:  # by this thread, since it has the local lock
            yield
            return
        line, keys = self._open_line(), {"lock": _key("lock", name), "gate": _key("gate", name)}
        hold, place, pause_s = _Hold(line), "behind", _FIRST_PAUSE_S
        try:
            while (
                place := self._ask(line, _STEP_FORWARD, is_next=place == "next", **keys)
            ) != "in":
                time.sleep(pause_s)
                pause_s = min(2 * pause_s, _LONGEST_PAUSE_S)
            self._held.add(name)
            _holds.set((*(other for other in _holds.get() if not other.has_ended), hold))
            yield
        finally:
            hold.has_ended = True
            self._held.discard(name)
            if place != "behind":
                with suppress(StorageError):  # then the line is closed, and its locks are free
                    key = keys["lock" if place == "in" else "gate"]
                    self._ask(line, "pg_advisory_unlock(%(key)s)", key=key)

    @contextmanager
    def _write_everywhere(self, names: Sequence[str]) -> Iterator[None]:
        with self._database.transaction():
            keys = [_key("write", name) for name in names]
            self._database.run("SELECT pg_advisory_xact_lock(k) FROM unnest(?::bigint[]) k", keys)
            # Another replica may have taken the locks that this work believes it holds.
            lines = {hold.line.key for hold in _holds.get() if not hold.has_ended}
            if not all(map(self._is_held, lines)):
                raise StorageBusyError(_LOST)
            yield

    def _is_alive(self, process: str) -> bool:
        self._open_line()
        # After a restart of the database, the others need a moment to connect again too.
        return time.monotonic() < self._others_back_by or self._is_held(_key("process", process))

    def _is_held(self, key: int) -> bool:
        """Probe a lock. The probe is shared, or two at once would take each other for holders."""
        return not self._database.value("SELECT pg_try_advisory_xact_lock_shared(?)", key)

    def _ask(self, line: _Line, expression: str, **values: object) -> Any:
        query = f"SELECT {expression}, extract(epoch FROM clock_timestamp())::float8"
        with self._guard, self._database.translated():
            try:
                ((answer, database_time),) = line.connection.execute(query, values).fetchall()
            except BaseException:
                line.connection.close()  # nobody knows what it holds now
                raise
            clock.adjust(database_time)
        return answer

    def _open_line(self) -> _Line:
        if not self._guard.acquire(timeout=PATIENCE_S):
            raise StorageBusyError(STILL_WAITING)
        try:
            if not is_open(self._line.connection):
                self._line.connection.close()
                self._line = self._connect()
                self._others_back_by = time.monotonic() + _COMING_BACK_S
            return self._line
        finally:
            self._guard.release()

    def _connect(self) -> _Line:
        with self._database.translated():
            line = _Line(self._database.connect(), _key("line", self.token()))
            line.connection.execute(f"SET idle_session_timeout = '{SILENCE_S}s'")
        self._ask(
            line,
            "pg_advisory_lock(%(own)s)::text || pg_advisory_lock(%(process)s)::text",
            own=line.key,
            process=_key("process", self._process),
        )
        return line


def _key(kind: str, name: str) -> int:
    return int.from_bytes(sha256(f"mindgate/{kind}/{name}".encode()).digest()[:8], signed=True)
