"""Durable queues of work, and the threads that work through them. An entry is a record's key."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from threading import Event, Thread

from mindgate.errors import ConflictError, StorageError
from mindgate.storage import clock
from mindgate.storage.backend import Backend
from mindgate.storage.generations import Address
from mindgate.storage.ids import decode, encode
from mindgate.storage.space import Space

_HELD = "id = ? AND claim = ?"
_ENTRY = "name = ? AND key = ? AND space = (SELECT id FROM spaces WHERE ref = ?)"
logger = logging.getLogger(__name__)

_IDLE_S = 5.0


@dataclass(frozen=True)
class Claim:
    space: Space
    key: str
    attempts: int
    """1 the first time. A claim that died with its process counts."""
    entry: int
    token: str


class Queue:
    """Entries come out in the order that they become ready, at least once each.

    An entry vanishes when its key is erased or its generation replaced. `renew`, `done` and
    `release` then do nothing, as they do after a lease has run out and been claimed again.
    """

    def __init__(self, backend: Backend, name: str, restorable: bool) -> None:
        self.name = name
        self._backend = backend
        self._sql = backend.sql
        self._restorable = restorable
        self._bell = backend.bells[name]

    def add(self, space: Space, key: str, delay_s: float = 0) -> None:
        """Queue a key, unless it is queued already or erased. Store its record first."""
        with self._backend.generations.writing(space.address) as row_id:
            if not self._backend.ledger.erased_among(row_id, [key]):
                enqueue(self._backend, self.name, row_id, key, self._restorable, delay_s)
        self.wake()

    def has(self, space: Space, key: str) -> bool:
        found = self._sql.run(
            f"SELECT 1 FROM queue WHERE {_ENTRY}", self.name, encode(key), space.ref
        )
        return bool(found)

    def remove(self, space: Space, key: str) -> None:
        """Drop an entry, claimed or not."""
        self._sql.run(f"DELETE FROM queue WHERE {_ENTRY}", self.name, encode(key), space.ref)
        self.wake()

    def pending(self, *, due_only: bool = False) -> int:
        """How many entries aren't done. `due_only` leaves out those that await their first try."""
        count = "SELECT count(*) FROM queue WHERE name = ?"
        if due_only:
            due = f"{count} AND (ready_at <= ? OR attempts > 0)"
            return int(self._sql.value(due, self.name, clock.now()))
        return int(self._sql.value(count, self.name))

    def claim(self, lease_s: float) -> Claim | None:
        """Take the next ready entry, which nobody else gets until the lease runs out."""
        while self._seconds_until_ready() <= 0:  # a read, so an idle worker takes no write lock
            now, token = clock.now(), self._backend.locks.token()
            # Of two replicas that choose the same entry, the second no longer finds it ready.
            rows = self._sql.run(
                "UPDATE queue SET claim = ?, ready_at = ?, attempts = attempts + 1 "
                "WHERE ready_at <= ? AND id = (SELECT id FROM queue WHERE name = ? "
                "ORDER BY ready_at, id LIMIT 1) RETURNING id, key, attempts, "
                "(SELECT ref FROM spaces WHERE spaces.id = queue.space)",
                *(token, now + lease_s, now, self.name),
            )
            for entry, key, attempts, ref in rows:
                if address := Address.parse(ref):
                    return Claim(Space(address, self._backend), decode(key), attempts, entry, token)
                return None
        return None

    def renew(self, claim: Claim, lease_s: float) -> bool:
        """Extend a lease. False means that the work is no longer wanted from this claimant."""
        renewal = f"UPDATE queue SET ready_at = ? WHERE {_HELD} RETURNING id"
        return bool(self._sql.run(renewal, clock.now() + lease_s, claim.entry, claim.token))

    def done(self, claim: Claim) -> None:
        self._sql.run(f"DELETE FROM queue WHERE {_HELD}", claim.entry, claim.token)
        self.wake()

    def release(self, claim: Claim, delay_s: float = 0, *, attempted: bool = True) -> None:
        """Give an entry back for later. With `attempted=False` the claim doesn't count."""
        self._sql.run(
            f"UPDATE queue SET claim = NULL, ready_at = ?, attempts = attempts - ? WHERE {_HELD}",
            *(clock.now() + delay_s, int(not attempted), claim.entry, claim.token),
        )
        self.wake()

    def wait(self, timeout_s: float, unless: Callable[[], bool] = lambda: False) -> None:
        """Sleep until an entry may be ready, `wake` is called or the time is up."""
        rings = self._bell.rings
        if not unless() and (idle_s := self._seconds_until_ready()) > 0:
            self._bell.wait(rings, min(timeout_s, idle_s, self._backend.poll_s))

    def wait_until_empty(self, timeout_s: float, *, due_only: bool = False) -> bool:
        deadline, rings = time.monotonic() + timeout_s, self._bell.rings
        while self.pending(due_only=due_only):
            if (left_s := deadline - time.monotonic()) <= 0:
                return False
            self._bell.wait(rings, min(left_s, self._backend.poll_s))
            rings = self._bell.rings
        return True

    def wake(self) -> None:
        self._bell.ring()

    def _seconds_until_ready(self) -> float:
        ready_at = self._sql.value("SELECT min(ready_at) FROM queue WHERE name = ?", self.name)
        return float("inf") if ready_at is None else float(ready_at - clock.now())


def enqueue(
    backend: Backend, name: str, space: int, key: str, restorable: bool, delay_s: float = 0
) -> None:
    backend.sql.run(
        "INSERT INTO queue (name, space, key, restorable, ready_at) VALUES (?, ?, ?, ?, ?) "
        "ON CONFLICT DO NOTHING",
        *(name, space, encode(key), int(restorable), clock.now() + delay_s),
    )


def free_orphaned_claims(backend: Backend) -> None:
    """Make a dead process's entries ready again, without waiting for their leases."""
    for entry, token in backend.sql.run("SELECT id, claim FROM queue WHERE claim IS NOT NULL"):
        if backend.locks.is_orphan(token):
            freeing = f"UPDATE queue SET claim = NULL, ready_at = 0 WHERE {_HELD}"
            backend.sql.run(freeing, entry, token)
            backend.wake_workers()


class Worker:
    """Calls `handle(claim)` for each entry, keeping its lease alive meanwhile.

    | `handle` | the entry |
    |---|---|
    | returns, or raises ConflictError (its source is gone) | is done |
    | calls `queue.release` itself, then returns | comes back when it asked |
    | raises while `stopping` is set | waits for the next start, uncounted |
    | raises otherwise | is retried after `retry_delay_s`, doubled each time |

    After `max_attempts`, crashes included, `give_up(claim, error)` is called and the entry is
    dropped. A long handler should watch `stopping`. Stop the worker before closing the storage.
    """

    def __init__(
        self,
        queue: Queue,
        handle: Callable[[Claim], object],
        *,
        give_up: Callable[[Claim, Exception], object] = lambda claim, error: None,
        threads: int = 1,
        max_attempts: int = 3,
        retry_delay_s: float = 1.0,
        lease_s: float = 60.0,
    ) -> None:
        self.stopping = Event()
        self._queue = queue
        self._handle = handle
        self._give_up = give_up
        self._max_attempts = max_attempts
        self._retry_delay_s = retry_delay_s
        self._lease_s = lease_s
        self._held: set[Claim] = set()
        self._threads = [
            Thread(target=target, name=f"mindgate-{queue.name}", daemon=True)
            for target in [self._keep_leases, *[self._work] * threads]
        ]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def stop(self, timeout_s: float = 10.0) -> bool:
        """Take no more work, and wait for what is running. False if some of it still is."""
        self.stopping.set()
        self._queue.wake()
        deadline = time.monotonic() + timeout_s
        for thread in self._threads:
            if thread.is_alive():
                thread.join(max(0.0, deadline - time.monotonic()))
        return not any(thread.is_alive() for thread in self._threads)

    def _work(self) -> None:
        while not self.stopping.is_set():
            try:
                if claim := self._queue.claim(self._lease_s):
                    self._attempt(claim)
                else:
                    self._queue.wait(_IDLE_S, unless=self.stopping.is_set)
            except StorageError as error:
                logger.warning("The %s queue is held up: %s", self._queue.name, error)
                self.stopping.wait(self._retry_delay_s)

    def _attempt(self, claim: Claim) -> None:
        if claim.attempts > self._max_attempts:
            self._abandon(claim, RuntimeError("The work was cut short too many times."))
            return
        self._held.add(claim)
        try:
            with suppress(ConflictError):
                self._handle(claim)
        except Exception as error:  # one bad entry must not end the thread
            self._failed(claim, error)
        else:
            self._queue.done(claim)
        finally:
            self._held.discard(claim)

    def _failed(self, claim: Claim, error: Exception) -> None:
        if self.stopping.is_set():
            self._queue.release(claim, attempted=False)
        elif claim.attempts < self._max_attempts:
            logger.info("Will retry %s %s: %s", self._queue.name, claim.key, type(error).__name__)
            self._queue.release(claim, self._retry_delay_s * 2 ** (claim.attempts - 1))
        else:
            self._abandon(claim, error)

    def _abandon(self, claim: Claim, error: Exception) -> None:
        logger.error("Gave up on %s %s.", self._queue.name, claim.key, exc_info=error)
        try:
            with suppress(ConflictError):
                self._give_up(claim, error)
        except Exception:
            logger.exception("Couldn't record the failure of %s %s.", self._queue.name, claim.key)
        self._queue.done(claim)

    def _keep_leases(self) -> None:
        while not self.stopping.wait(self._lease_s / 3):
            for claim in self._held.copy():
                with suppress(StorageError):  # two more chances come before the lease ends
                    self._queue.renew(claim, self._lease_s)
