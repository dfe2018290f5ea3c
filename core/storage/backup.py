"""Copying a data folder as it stood at one instant, even while another process serves it."""

import shutil
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from mindgate.errors import StorageError
from mindgate.files.text import flush, new_folder
from mindgate.storage.coordination import StorageBusyError
from mindgate.storage.sqlite import translated

# Coordination first: its transactions may wait for the others, never the other way round.
DATABASES = ("coordination.sqlite", "store.sqlite", "checkpoints.sqlite")
LOCK_FILE, BACKUPS = "lock", "backups"

_NOT_DATA = (BACKUPS, LOCK_FILE, "*.partial", *(f"{name}*" for name in DATABASES))
_GLANCE_S = 0.25  # the longest that one database is held while another is awaited
_PATIENCE_S = 60.0


def copy_folder(folder: Path, target: Path) -> None:
    """Make `target` what a crash at this instant would leave of `folder`: whole, or not at all."""
    databases = [folder / name for name in DATABASES if (folder / name).exists()]
    with new_backup(target) as partial:
        with _frozen(databases) as readers:
            for path, reader in zip(databases, readers, strict=True):
                with translated(path), closing(sqlite3.connect(partial / path.name)) as copy:
                    reader.backup(copy)
        ignore = shutil.ignore_patterns(*_NOT_DATA)
        shutil.copytree(folder, partial, ignore=ignore, dirs_exist_ok=True)


def damaged_databases(folder: Path) -> list[str]:
    """The files that fail SQLite's integrity check, which reads all of each."""
    return [name for name in DATABASES if (folder / name).exists() and not _is_sound(folder / name)]


@contextmanager
def new_backup(target: Path) -> Iterator[Path]:
    """Yield a private folder to fill. It becomes `target` only once it is whole and on disk."""
    try:
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise StorageError(f"{target} exists already. Give the path of a new folder.")
        with new_folder(target.absolute(), mode=0o700) as partial:
            yield partial
            for path in filter(Path.is_file, partial.rglob("*")):
                flush(path)
    except OSError as error:
        raise StorageError(
            f"Can't write {target}: {error.strerror or error}. Free some space, or choose another "
            "path."
        ) from error


def _is_sound(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(path)) as connection:
            return connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    except sqlite3.DatabaseError:
        return False


@contextmanager
def _frozen(databases: Sequence[Path]) -> Iterator[list[sqlite3.Connection]]:
    """Readers that all see the same instant. Writers wait only while the readers are opened."""
    deadline = time.monotonic() + _PATIENCE_S
    while True:
        with ExitStack() as reading:
            try:
                with ExitStack() as pause:
                    for path in databases:
                        pause.enter_context(_begun(path, "BEGIN IMMEDIATE"))
                    readers = [reading.enter_context(_begun(path, "BEGIN")) for path in databases]
            except StorageBusyError:
                if time.monotonic() > deadline:
                    raise
            else:
                yield readers
                return
        time.sleep(_GLANCE_S)


@contextmanager
def _begun(path: Path, begin: str) -> Iterator[sqlite3.Connection]:
    with translated(path):
        connection = sqlite3.connect(path, timeout=_GLANCE_S, isolation_level=None)
    with closing(connection):
        with translated(path):
            connection.execute(begin)
            connection.execute("SELECT count(*) FROM sqlite_master").fetchall()  # fixes the view
        yield connection
