"""Putting a checked backup into a data folder, whether or not a gateway is serving it.

Only the gateway can write to a folder that it serves. So the backup is left in the folder's inbox,
which the gateway watches: whoever may write to the folder may restore it, and no port is needed.
"""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from mindgate.errors import MindgateError, StorageError
from mindgate.files import replacing
from mindgate.nodes.classify.classifiers.lessons import LESSONS_FILE, Lessons
from mindgate.nodes.resources import Resources
from mindgate.storage import Storage, new_id
from mindgate.storage.backup import BACKUPS, DATABASES, LOCK_FILE, copy_folder
from mindgate.storage.folder import VERSION_FILE
from mindgate.storage.transfer import transfer

_ANSWER_S = 120.0
_GLANCE_S = 0.1


class _Inbox:
    def __init__(self, data_dir: Path) -> None:
        self.folder = data_dir / BACKUPS / "incoming"
        self.offered, self.taken = self.folder / "offered", self.folder / "taken"
        self.failure = self.folder / "failure"
        self.lock = data_dir / BACKUPS / "incoming.lock"
        """Held by the command for as long as it wants the restore."""


def restore_folder(backup: Path, data_dir: Path) -> None:
    inbox = _Inbox(data_dir)
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        with _holding(inbox.lock) as is_alone:
            if not (is_alone and _clear(inbox, data_dir)):
                raise StorageError(f"{data_dir} is being restored already. Wait for that to end.")
            try:
                copy_folder(backup, inbox.offered)
                _see_through(inbox, data_dir)
            finally:
                if not _clear(inbox, data_dir):
                    raise StorageError(
                        "The gateway has begun the restore, so it goes on without this command. "
                        "If it fails, the gateway's log says so."
                    )
    except OSError as error:
        raise StorageError(
            f"Can't restore {data_dir}: {error.strerror or error}. Check the disk, and restore "
            "again as the user that serves it."
        ) from error


def take_offered(resources: Resources) -> None:
    """In the gateway: restore a backup that waits in the inbox, and leave the outcome there."""
    data_dir = resources.settings.data_dir
    inbox = _Inbox(data_dir)
    if not inbox.folder.exists():
        return
    with _holding(inbox.lock) as was_abandoned:
        if was_abandoned:
            shutil.rmtree(inbox.folder, ignore_errors=True)
    try:
        inbox.offered.rename(inbox.taken)
    except FileNotFoundError:
        return
    try:
        lessons = Lessons(inbox.taken).read()
        with Storage(inbox.taken) as source:
            transfer(source, resources.storage)
        Lessons(data_dir).write(lessons)
        resources.classifiers.catch_up()
    except Exception as error:
        with replacing(inbox.failure) as partial:
            cause = str(error) if isinstance(error, MindgateError) else "Its log has the cause."
            partial.write_text(cause, "utf-8")
        raise
    inbox.taken.rename(inbox.folder / "done")


def _clear(inbox: _Inbox, data_dir: Path) -> bool:
    """Empty the inbox. False when a gateway is restoring from it, and so it must stay."""
    with suppress(FileNotFoundError):  # in one step, since the gateway may be about to take it
        inbox.offered.rename(inbox.folder / f"withdrawn-{new_id()}")
    if inbox.taken.exists() and not inbox.failure.exists():
        with _holding(data_dir / LOCK_FILE) as is_stopped:
            if not is_stopped:
                return False
    shutil.rmtree(inbox.folder, ignore_errors=True)
    return True


def _see_through(inbox: _Inbox, data_dir: Path) -> None:
    deadline = time.monotonic() + _ANSWER_S
    while not (inbox.folder / "done").exists():
        if inbox.failure.exists():
            raise StorageError(
                f"The gateway couldn't restore it. {inbox.failure.read_text('utf-8')} If that "
                "persists, stop the gateway and restore again."
            )
        with _holding(data_dir / LOCK_FILE) as is_stopped:
            if is_stopped and (left := [p for p in (inbox.offered, inbox.taken) if p.exists()]):
                _swap_files(left[0], data_dir)
                return
        if inbox.offered.exists() and time.monotonic() > deadline:
            raise StorageError(
                f"Something is using {data_dir} and doesn't answer, so nothing was changed. Stop "
                "it, or restore as the user that runs it."
            )
        time.sleep(_GLANCE_S)


def _swap_files(backup: Path, data_dir: Path) -> None:
    """Replace a stopped folder's files. None is opened, so this also mends a damaged one."""
    # Until the last step the folder refuses to open, so a crash can't leave a mix in use.
    with replacing(data_dir / VERSION_FILE) as partial:
        partial.write_text("A restore was cut short.\n", "ascii")
    for pattern in (LESSONS_FILE, *(f"{name}*" for name in DATABASES)):
        for path in data_dir.glob(pattern):
            path.unlink()
    for path in sorted(backup.iterdir(), key=lambda path: path.name == VERSION_FILE):
        if path.is_dir():
            shutil.copytree(path, data_dir / path.name, dirs_exist_ok=True)
        elif path.name != LOCK_FILE:
            path.replace(data_dir / path.name)


@contextmanager
def _holding(path: Path) -> Iterator[bool]:
    """False when another process holds the lock."""
    lock = FileLock(path, timeout=0)
    with suppress(Timeout):
        lock.acquire()
    try:
        yield lock.is_locked
    finally:
        lock.release()
