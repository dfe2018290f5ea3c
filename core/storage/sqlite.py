"""SQLite: the three files of a data folder, with its failures turned into our errors."""

import json
import logging
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import RLock
from typing import Any

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.store.base import Op, Result
from langgraph.store.sqlite import SqliteStore

from mindgate.errors import StorageError
from mindgate.files import replacing
from mindgate.storage.checkpoints import Checkpoints
from mindgate.storage.coordination import Coordination, StorageBusyError
from mindgate.storage.generations import Generations
from mindgate.storage.ledger import Ledger

logger = logging.getLogger(__name__)

DAMAGED = "It is damaged: restore the data folder from a backup."

_CURES = {
    sqlite3.SQLITE_FULL: "Free some disk space, then try again.",
    sqlite3.SQLITE_CORRUPT: DAMAGED,
    sqlite3.SQLITE_NOTADB: DAMAGED,
}
_USUAL_CURE = "Check that the disk has space, and that the data folder's files can be written."


def connect(path: Path, busy_wait_s: float) -> sqlite3.Connection:
    with translated(path):
        connection = sqlite3.connect(
            path, timeout=busy_wait_s, isolation_level=None, check_same_thread=False
        )
        try:
            # FULL keeps commits to different files in order through a power cut.
            for pragma in ("journal_mode=WAL", "synchronous=FULL", "secure_delete=ON"):
                connection.execute(f"PRAGMA {pragma}")
        except sqlite3.Error:
            connection.close()
            raise
        return connection


@dataclass(frozen=True)
class SqliteFile:
    path: Path
    connection: sqlite3.Connection
    lock: AbstractContextManager[object]
    """What all users of the connection hold."""

    @contextmanager
    def use(self) -> Iterator[sqlite3.Connection]:
        with self.lock, translated(self.path):
            yield self.connection

    def scrub(self, rebuild_up_to: float) -> bool:
        """Remove deleted text from the file and its log. True when none can be left.

        secure_delete zeroes a deleted row, but not a copy left in a page's free space when the row
        was moved earlier. Only a rebuild removes those, and it takes time in line with the file.
        """
        try:
            with self.use() as connection:
                (size,) = connection.execute(
                    "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
                ).fetchone()
                if rebuilt := bool(size <= rebuild_up_to):
                    connection.execute("VACUUM")
                blocked, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        except StorageError as error:
            logger.warning("Erased text may stay on disk until the next stop or start. %s", error)
            return False
        if blocked:
            logger.warning(
                "Another program is reading %s: erased text stays in its log.", self.path
            )
        return rebuilt and not blocked

    def close(self) -> None:
        with self.lock:
            self.connection.close()


@contextmanager
def translated(path: Path) -> Iterator[None]:
    try:
        yield
    except json.JSONDecodeError:  # it would quote the record
        raise StorageError(f"Can't read a record in {path}. {DAMAGED}") from None
    except (sqlite3.Error, ValueError) as error:
        if (cause := _first_sqlite_error(error)) is None:
            raise
        code = getattr(cause, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            message = f"Another program has locked {path}. Close it, or try again."
            raise StorageBusyError(message) from error
        cure = _CURES.get(code, _USUAL_CURE)
        raise StorageError(f"Can't use {path}: {str(cause).rstrip('.')}. {cure}") from error


def _first_sqlite_error(error: BaseException | None) -> sqlite3.Error | None:
    """Find the cause, which LangGraph may wrap in a ValueError or hide behind a COMMIT."""
    first = None
    while isinstance(error, sqlite3.Error | ValueError):
        if isinstance(error, sqlite3.Error):
            first = error
        error = error.__context__
    return first


class SqliteCoordination(Coordination):
    def __init__(self, path: Path, busy_wait_s: float) -> None:
        self.file = SqliteFile(path, connect(path, busy_wait_s), RLock())

    def run(self, sql: str, *values: object) -> list[Any]:
        with self.file.use() as connection:
            return connection.execute(sql, values).fetchall()

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self.transaction() as connection:
            connection.executemany(sql, rows)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self.file.use() as connection:
            if connection.in_transaction:
                yield connection
                return
            connection.execute("BEGIN IMMEDIATE")
            with connection:
                yield connection


class SqliteRecords(SqliteStore):
    def __init__(self, path: Path, busy_wait_s: float) -> None:
        if not path.exists():
            _create_store(path, busy_wait_s)
        super().__init__(connect(path, busy_wait_s))
        self.file = SqliteFile(path, self.conn, self.lock)
        with translated(path):
            self.setup()

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        with translated(self.file.path):
            return super().batch(ops)


class SqliteCheckpoints(Checkpoints, SqliteSaver):
    def __init__(
        self, path: Path, busy_wait_s: float, generations: Generations, ledger: Ledger
    ) -> None:
        super().__init__(connect(path, busy_wait_s), generations, ledger)
        self.conn.isolation_level = "IMMEDIATE"  # SqliteSaver commits, but never begins
        self.file = SqliteFile(path, self.conn, self.lock)
        with translated(path):
            self.setup()
            # No turn waits for the disk here: a power cut can cost a window, never a record.
            self.conn.execute("PRAGMA synchronous=NORMAL")

    @contextmanager
    def cursor(self, transaction: bool = True) -> Iterator[sqlite3.Cursor]:
        with translated(self.file.path), super().cursor(transaction) as cursor:
            yield cursor

    def _delete(self, condition: str, *values: str) -> None:
        with self.file.use():
            self._delete_rows(condition, values)

    def _erase(self, condition: str, *values: str) -> None:
        with self.file.use() as connection:
            connection.execute("PRAGMA synchronous=FULL")
            try:
                self._delete_rows(condition, values)
            finally:
                connection.execute("PRAGMA synchronous=NORMAL")

    def _delete_rows(self, condition: str, values: Sequence[str]) -> None:
        with self.conn:
            for table in ("writes", "checkpoints"):
                self.conn.execute(f"DELETE FROM {table} WHERE {condition}", values)


def _create_store(path: Path, busy_wait_s: float) -> None:
    """LangGraph's setup can't resume if it is killed midway, so it runs on a file set aside."""
    with (
        replacing(path) as partial,
        closing(connect(partial, busy_wait_s)) as connection,
        translated(path),
    ):
        SqliteStore(connection).setup()
