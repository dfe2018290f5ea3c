"""Opening a PostgreSQL database that replicas share, with LangGraph's store and checkpointer."""

import logging
import math
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext
from typing import Any, cast

import orjson
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.store.base import Item, Op, PutOp, Result
from langgraph.store.postgres import PostgresStore

from mindgate.errors import StorageError
from mindgate.repeating import repeating
from mindgate.storage import clock, recovery
from mindgate.storage.backend import QUICK_TO_REBUILD_BYTES, Backend
from mindgate.storage.checkpoints import Checkpoints
from mindgate.storage.content import Content
from mindgate.storage.generations import Generations
from mindgate.storage.ledger import Ledger
from mindgate.storage.migrations import MIGRATIONS, due_after
from mindgate.storage.postgres import SCHEMA, Postgres
from mindgate.storage.postgres_locks import ReplicaLocks

_WRAPPED = "$json"
_UNUSED_BLOBS = """
DELETE FROM checkpoint_blobs b WHERE thread_id = ? AND NOT EXISTS (
    SELECT 1 FROM checkpoints c WHERE c.thread_id = ? AND c.checkpoint_ns = b.checkpoint_ns
    AND c.checkpoint -> 'channel_versions' ->> b.channel = b.version
)"""
logger = logging.getLogger(__name__)

_POLL_S = 1.0
_SCRUB_EVERY_S = 60.0
_OLDER_TRANSACTIONS_S = 5.0
_SETUP_LOCK = int.from_bytes(b"mindgate")

_FIRST_TOUCHES = [
    "CREATE TABLE format_version (version INTEGER NOT NULL)",
    "INSERT INTO format_version VALUES (0)",
    # Threads are selected by ranges of bytes, and the planner's statistics would quote players.
    """ALTER TABLE checkpoints ALTER thread_id TYPE text COLLATE "C",
        ALTER checkpoint_id TYPE text COLLATE "C" """,
    """ALTER TABLE checkpoint_writes ALTER thread_id TYPE text COLLATE "C",
        ALTER checkpoint_id TYPE text COLLATE "C", ALTER blob SET STATISTICS 0""",
    """ALTER TABLE checkpoint_blobs ALTER thread_id TYPE text COLLATE "C",
        ALTER blob SET STATISTICS 0""",
    "ALTER TABLE store ALTER value SET STATISTICS 0",
]
_SMALL_TABLES = (
    "SELECT oid::regclass::text FROM pg_class WHERE relnamespace = ?::regnamespace "
    "AND relkind = 'r' AND pg_total_relation_size(oid) <= ?"
)


def _transactional(migrations: Iterable[str]) -> list[str]:
    """Make LangGraph's migrations fit in one transaction, which a crash can't half finish."""
    return [migration.replace(" CONCURRENTLY", "") for migration in migrations]


class PostgresRecords(PostgresStore):
    """LangGraph's store, made to join the calling thread's transaction."""

    MIGRATIONS = _transactional(PostgresStore.MIGRATIONS)

    def __init__(self, database: Postgres) -> None:
        super().__init__(cast(Any, None))
        self._database = database

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        wrapped = [_wrap(op) if isinstance(op, PutOp) else op for op in ops]
        writes = any(isinstance(op, PutOp) for op in wrapped)
        with self._database.transaction() if writes else nullcontext():
            results = super().batch(wrapped)
        for result in results:
            for item in result if isinstance(result, list) else [result]:
                if isinstance(item, Item) and _WRAPPED in item.value:
                    item.value = orjson.loads(item.value[_WRAPPED])
        return results

    def _cursor(self, *, pipeline: bool = False) -> Any:
        return self._database.cursor()


class PostgresCheckpoints(Checkpoints, PostgresSaver):
    MIGRATIONS = _transactional(PostgresSaver.MIGRATIONS)

    def __init__(self, database: Postgres, generations: Generations, ledger: Ledger) -> None:
        super().__init__(None, generations, ledger)
        self._database = database

    def keep_newest(self, thread_id: str) -> None:
        with self._database.transaction():
            super().keep_newest(thread_id)
            self._database.run(_UNUSED_BLOBS, thread_id, thread_id)

    def _delete(self, condition: str, *values: str) -> None:
        for table in ("checkpoint_writes", "checkpoints"):
            self._database.run(f"DELETE FROM {table} WHERE {condition}", *values)

    def _erase(self, condition: str, *values: str) -> None:
        with self._database.transaction():
            self._delete(condition, *values)
            self._database.run(f"DELETE FROM checkpoint_blobs WHERE {condition}", *values)

    def _cursor(self, *, pipeline: bool = False) -> Any:
        return self._database.cursor(in_transaction=pipeline)  # LangGraph's word for one


def _wrap(op: PutOp) -> PutOp:
    """jsonb refuses NUL, so a record that holds one is kept as the text of its JSON."""
    if op.value is None:
        return op
    text = orjson.dumps(op.value)
    if b"\\u0000" not in text and _WRAPPED not in op.value:
        return op
    return op._replace(value={_WRAPPED: text.decode()})


@contextmanager
def open_database(url: str, busy_wait_s: float) -> Iterator[Backend]:
    with ExitStack() as stack:
        stack.enter_context(clock.following())
        sql = stack.enter_context(closing(Postgres(url, busy_wait_s)))
        locks = stack.enter_context(closing(ReplicaLocks(sql)))
        stack.enter_context(repeating("heartbeat", lambda _: locks.beat(), _POLL_S))
        store, generations, ledger = PostgresRecords(sql), Generations(sql, locks), Ledger(sql)
        checkpoints = PostgresCheckpoints(sql, generations, ledger)
        backend = Backend(
            *(sql, locks, Content(store), checkpoints, generations, ledger),
            scrub=lambda: None,  # a rewrite locks its table for every replica, so they are batched
            scrub_thoroughly=lambda: _rewrite_small_tables(sql, busy_wait_s),
            poll_s=_POLL_S,
        )
        _set_up(backend, store, checkpoints)
        stack.enter_context(repeating("takeover", lambda _: recovery.take_over(backend), _POLL_S))
        stack.enter_context(repeating("scrub", lambda _: backend.scrub_if_owed(), _SCRUB_EVERY_S))
        yield backend


def is_set_up(url: str) -> bool:
    with closing(Postgres(url, _POLL_S)) as sql:
        return sql.value("SELECT to_regclass('format_version')") is not None


def remove_all(url: str) -> None:
    """Leave the database as it was before mindgate first opened it."""
    with closing(Postgres(url, _SCRUB_EVERY_S)) as sql:
        sql.run(f"DROP SCHEMA IF EXISTS {SCHEMA} CASCADE")


def _set_up(backend: Backend, store: PostgresRecords, checkpoints: PostgresCheckpoints) -> None:
    """Create or migrate the tables, in one transaction and by one replica at a time."""
    sql = backend.sql
    with sql.transaction():
        sql.run("SET LOCAL lock_timeout = 0")
        sql.run("SELECT pg_advisory_xact_lock(?)", _SETUP_LOCK)
        # Not `to_regclass`, whose cache can miss what the replica before this one created.
        is_new = not sql.run(
            "SELECT 1 FROM pg_tables WHERE schemaname = ? AND tablename = 'format_version'", SCHEMA
        )
        version = 0 if is_new else sql.value("SELECT version FROM format_version")
        due = due_after(version, "The database", "set another `database_url`")
        if not sql.run("SELECT 1 FROM pg_namespace WHERE nspname = ?", SCHEMA):
            sql.run(f"CREATE SCHEMA {SCHEMA}")
        store.setup()
        checkpoints.setup()
        for statement in _FIRST_TOUCHES if is_new else ():
            sql.run(statement)
        for version in due:
            MIGRATIONS[version](backend)
            sql.run("UPDATE format_version SET version = ?", version)


def _rewrite_small_tables(sql: Postgres, busy_wait_s: float) -> bool:
    """Wipe erased text from small tables. Rewriting a large one would lock it for too long."""
    try:
        if not _older_transactions_end(sql):
            return False
        with sql.translated(), sql.connect() as connection:
            # Requests queue behind a rewrite that waits, so it gives up well before they do.
            connection.execute(f"SET lock_timeout = {math.ceil(busy_wait_s * 1000 / 5)}")
            for (table,) in sql.run(_SMALL_TABLES, SCHEMA, QUICK_TO_REBUILD_BYTES):
                connection.execute(f"VACUUM FULL {table}")
    except StorageError as error:
        logger.warning("Erased text stays in the database's files for now. %s", error)
        return False
    return True


def _older_transactions_end(sql: Postgres) -> bool:
    """Wait for older transactions: a vacuum keeps the erased rows that they can still see."""
    now, deadline = sql.value("SELECT now()"), time.monotonic() + _OLDER_TRANSACTIONS_S
    older = (
        "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND xact_start < ? "
        "AND backend_type = 'client backend'"
    )
    while sql.run(older, now):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True
