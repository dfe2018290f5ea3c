"""A data folder: its format version, and the lock that keeps a second process out."""

import logging
import math
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from mindgate.errors import StorageError
from mindgate.files import replacing
from mindgate.storage.backend import QUICK_TO_REBUILD_BYTES, Backend
from mindgate.storage.backup import BACKUPS, DATABASES, LOCK_FILE, copy_folder
from mindgate.storage.content import Content
from mindgate.storage.generations import Generations
from mindgate.storage.ledger import Ledger
from mindgate.storage.locks import Locks
from mindgate.storage.migrations import MIGRATIONS, due_after
from mindgate.storage.sqlite import SqliteCheckpoints, SqliteCoordination, SqliteFile, SqliteRecords

logger = logging.getLogger(__name__)

VERSION_FILE = "format_version"

_COORDINATION, _STORE, _CHECKPOINTS = DATABASES
_RESTORE = "Restore the data folder from a backup."


@contextmanager
def open_folder(folder: Path, busy_wait_s: float) -> Iterator[Backend]:
    with ExitStack() as stack:
        try:
            backend = _open(folder, busy_wait_s, stack)
        except Timeout as error:
            raise StorageError(
                f"Another mindgate is using {folder}. Stop it, go through its HTTP API, or choose "
                "another folder with --data-dir."
            ) from error
        except OSError as error:
            raise StorageError(
                f"Can't keep data in {folder}: {error.strerror}. Choose a folder that you can "
                "write to with --data-dir."
            ) from error
        yield backend


def wait_until_free(folder: Path, timeout_s: float) -> None:
    """Wait for another process to leave the folder. If it stays, opening it will say so."""
    if (folder / LOCK_FILE).exists():
        with suppress(OSError), FileLock(folder / LOCK_FILE, timeout=timeout_s):
            pass


def _open(folder: Path, busy_wait_s: float, stack: ExitStack) -> Backend:
    _migrations_due(folder)  # before anything is created, so that a newer folder stays untouched
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    stack.enter_context(FileLock(folder / LOCK_FILE, timeout=0, thread_local=False))
    due = _migrations_due(folder)
    if old_version := due.start - 1:
        _check_whole(folder)
        if due:
            _back_up(folder, old_version)
    backend = _connect(folder, busy_wait_s, stack)
    for version in due:
        MIGRATIONS[version](backend)
        with replacing(folder / VERSION_FILE) as partial:
            partial.write_text(f"{version}\n", encoding="ascii")
    return backend


def _connect(folder: Path, busy_wait_s: float, stack: ExitStack) -> Backend:
    sql = SqliteCoordination(folder / _COORDINATION, busy_wait_s)
    stack.callback(sql.file.close)
    store = SqliteRecords(folder / _STORE, busy_wait_s)
    stack.callback(store.file.close)
    locks = Locks()
    generations, ledger = Generations(sql, locks), Ledger(sql)
    checkpoints = SqliteCheckpoints(folder / _CHECKPOINTS, busy_wait_s, generations, ledger)
    stack.callback(checkpoints.file.close)
    files = (store.file, checkpoints.file, sql.file)
    return Backend(
        *(sql, locks, Content(store), checkpoints, generations, ledger),
        scrub=lambda: _scrub(folder, files, QUICK_TO_REBUILD_BYTES),
        scrub_thoroughly=lambda: _scrub(folder, files, math.inf),
    )


def _migrations_due(folder: Path) -> range:
    path = folder / VERSION_FILE
    text = path.read_bytes().strip() if path.exists() else b"0"
    if not text.isdigit():
        raise StorageError(f"{path} should hold a number. {_RESTORE}")
    return due_after(int(text), str(folder), "choose another folder with --data-dir")


def _check_whole(folder: Path) -> None:
    """Refuse a folder that lacks a file, or SQLite would make it anew and all seem forgotten."""
    for path in (folder / _COORDINATION, folder / _STORE):
        if not path.exists() or not path.stat().st_size:
            raise StorageError(f"{path} is missing or empty. {_RESTORE}")


def _back_up(folder: Path, version: int) -> None:
    target = folder / BACKUPS / f"format-{version}"
    if not target.exists():  # else it is from before an upgrade that was cut short
        copy_folder(folder, target)
    logger.warning(
        "Upgrading the data's format. The old data is in %s until anything is next erased or a "
        "save is loaded. Move it elsewhere to keep it.",
        target,
    )


def _scrub(folder: Path, files: Sequence[SqliteFile], rebuild_up_to: float) -> bool:
    backups = list((folder / BACKUPS).glob("format-*"))  # they hold the erased text too
    for backup in backups:
        shutil.rmtree(backup, ignore_errors=True)
    clean = [file.scrub(rebuild_up_to) for file in files]
    return all(clean) and not any(backup.exists() for backup in backups)
