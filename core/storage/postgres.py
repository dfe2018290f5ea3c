"""Connections to PostgreSQL, and its failures as ours."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from threading import BoundedSemaphore, local
from typing import Any

import orjson
import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.pq import TransactionStatus
from psycopg.rows import DictRow, dict_row
from psycopg.types.json import set_json_dumps, set_json_loads

from mindgate.errors import ConfigError, MindgateError, StorageError, TooLargeError
from mindgate.storage.coordination import Coordination, StorageBusyError
from mindgate.storage.locks import PATIENCE_S, STILL_WAITING

Connection = psycopg.Connection[Any]

SCHEMA = "mindgate"
POOL_SIZE = 10
SILENCE_S = 60
"""After this, the server takes a replica that holds locks for dead."""

_OLDEST_SERVER = 14
_DEFAULTS: dict[str, Any] = {
    "application_name": "mindgate",
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
}
_SPELLINGS = {
    "INTEGER PRIMARY KEY": "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY",
    "INTEGER": "BIGINT",
    "REAL": "DOUBLE PRECISION",
    "TEXT": 'TEXT COLLATE "C"',  # keys sort by their bytes, whatever the database's language
    " WITHOUT ROWID": "",
}
_BUSY = ("55P03", "40P01", "40001", "57014")
_DAMAGED = "It is damaged: restore the database from a backup."
_CURES = {
    "53100": "Free some disk space on its server, then try again.",
    "42501": f"Let its user create the schema {SCHEMA}, or own it.",
    "25006": "Point `database_url` at the primary server.",
    "42P01": _DAMAGED,
    "XX001": _DAMAGED,
    "XX002": _DAMAGED,
}
_UNREACHABLE = "Check that PostgreSQL is running, and `database_url`. Then try again."
_BAD_URL = (
    "`database_url` isn't valid. Write it as postgresql://user:password@host:5432/database, "
    "with any @, / or % in the password percent-encoded."
)


class Postgres(Coordination):
    """A small pool. All that a thread does within a transaction shares one connection.

    psycopg's own pool connects in the background, which hides why it can't and retries late.
    """

    def __init__(self, url: str, busy_wait_s: float) -> None:
        options = _parse(url)
        self._conninfo = make_conninfo("", **_DEFAULTS | options | {"client_encoding": "utf8"})
        self._password = str(options.get("password") or "")
        self._busy_wait_ms = max(1, round(busy_wait_s * 1000))
        self._idle: list[Connection] = []
        self._slots = BoundedSemaphore(POOL_SIZE)
        self._thread = local()
        self._is_closed = False

    def run(self, sql: str, *values: object) -> list[Any]:
        with self.connection() as connection:
            cursor = connection.execute(sql.replace("?", "%s"), values or None)
            return cursor.fetchall() if cursor.description else []

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        if rows := list(rows):
            with self.transaction() as connection:
                connection.cursor().executemany(sql.replace("?", "%s"), rows)

    def define(self, sql: str) -> None:
        for sqlite_spelling, own in _SPELLINGS.items():
            sql = sql.replace(sqlite_spelling, own)
        self.run(sql)

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        if outer := getattr(self._thread, "connection", None):
            yield outer
            return
        with self.connection() as connection, connection.transaction():
            self._thread.connection = connection
            try:
                yield connection
            finally:
                self._thread.connection = None

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        with self.translated():
            if outer := getattr(self._thread, "connection", None):
                yield outer
                return
            if not self._slots.acquire(timeout=PATIENCE_S):
                raise StorageBusyError(STILL_WAITING)
            try:
                connection = self._take_idle() or self.connect()
                try:
                    yield connection
                finally:
                    self._give_back(connection)
            finally:
                self._slots.release()

    @contextmanager
    def cursor(self, *, in_transaction: bool = False) -> Iterator[psycopg.Cursor[DictRow]]:
        with (self.transaction if in_transaction else self.connection)() as connection:
            yield connection.cursor(binary=True, row_factory=dict_row)

    def connect(self) -> Connection:
        if self._is_closed:
            raise StorageError("The database has been closed. Open it again.")
        # Unprepared, since a plan made while a table was small would go on scanning all of it.
        connection = psycopg.connect(self._conninfo, autocommit=True, prepare_threshold=None)
        try:
            _check_server(connection)
            connection.execute(
                f"SET search_path = {SCHEMA}; SET lock_timeout = {self._busy_wait_ms}; "
                f"SET idle_in_transaction_session_timeout = '{SILENCE_S}s'; "
                "SET default_transaction_isolation = 'read committed'"
            )
        except BaseException:
            connection.close()
            raise
        set_json_dumps(orjson.dumps, connection)  # as LangGraph's SQLite store does
        set_json_loads(orjson.loads, connection)
        return connection

    def close(self) -> None:
        self._is_closed = True
        while connection := self._take_idle():
            connection.close()

    @contextmanager
    def translated(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            raise self._ours(error) from None  # its details can quote a player's words

    def _take_idle(self) -> Connection | None:
        while True:
            try:
                connection = self._idle.pop()
            except IndexError:
                return None
            if is_open(connection):
                return connection
            connection.close()

    def _give_back(self, connection: Connection) -> None:
        if self._is_closed or connection.info.transaction_status != TransactionStatus.IDLE:
            connection.close()
        else:
            self._idle.append(connection)

    def _ours(self, error: psycopg.Error) -> MindgateError:
        state = error.sqlstate or ""
        if state in _BUSY:
            return StorageBusyError("Something else has locked the database. Try again.")
        if state == "54000":
            return TooLargeError("These ids are too long for PostgreSQL's indexes. Shorten them.")
        said = (error.diag.message_primary or str(error)).partition("\n")[0].rstrip(".")
        if self._password:
            said = said.replace(self._password, "[password]")
        is_outage = isinstance(error, psycopg.OperationalError) and state[:2] in ("", "08", "57")
        cure = _UNREACHABLE if is_outage else _CURES.get(state, "Check the server's log.")
        return StorageError(f"Can't use the database: {said}. {cure}")


def is_open(connection: Connection) -> bool:
    """Whether the server hasn't hung up, as it does on a restart. Costs no round trip."""
    try:
        for _ in ("its farewell", "the end"):
            connection.pgconn.consume_input()
    except psycopg.OperationalError:
        return False
    return True


def _parse(url: str) -> dict[str, Any]:
    """Parse a URL without showing libpq's errors, which can quote its password."""
    try:
        options = conninfo_to_dict(url)
    except (psycopg.Error, ValueError):
        raise ConfigError(_BAD_URL) from None
    places = "".join(str(options.get(part, "")) for part in ("host", "port", "dbname"))
    if not url.startswith(("postgresql://", "postgres://")) or "@" in places:
        raise ConfigError(_BAD_URL)
    return options


def _check_server(connection: Connection) -> None:
    if connection.info.server_version < _OLDEST_SERVER * 10_000:
        raise StorageError(f"mindgate needs PostgreSQL {_OLDEST_SERVER} or later. Upgrade it.")
    if connection.info.parameter_status("server_encoding") != "UTF8":
        raise StorageError("The database can't hold all text. Create one with ENCODING 'UTF8'.")
