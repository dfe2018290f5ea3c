"""Backing up, restoring and moving. A backup is a data folder, whichever database it came from."""

import errno
import os
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from mindgate.errors import ConfigError, StorageError
from mindgate.gateway.assembly import open_storage
from mindgate.gateway.operations.restore import restore_folder
from mindgate.nodes.classify.classifiers.lessons import Lessons, SharedLessons
from mindgate.settings import Settings
from mindgate.storage import Storage
from mindgate.storage.backup import LOCK_FILE, copy_folder, damaged_databases, new_backup
from mindgate.storage.transfer import transfer

# By their words, because `copytree` keeps no more of an error. The last are SQLite's.
_NO_ROOM = (os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT), "disk is full")


def holds_data(settings: Settings) -> bool:
    return Storage.exists(settings.data_dir, database_url=_url(settings))


def require_data(settings: Settings) -> None:
    """Refuse a mistyped place, which would give an empty copy or an erasure of nothing."""
    if not holds_data(settings):
        place = "The database" if _url(settings) else settings.data_dir
        raise ConfigError(f"{place} holds no mindgate data. Check --data-dir and `database_url`.")


def back_up(settings: Settings, target: Path) -> None:
    require_data(settings)
    if not _url(settings):
        copy_folder(settings.data_dir, target)
        if damaged := damaged_databases(target):
            shutil.rmtree(target)  # it must not be taken for a good backup
            raise StorageError(
                f"{settings.data_dir / damaged[0]} is damaged, so no backup was made. Restore an "
                "earlier one."
            )
        return
    with open_storage(settings) as source, new_backup(target) as partial:
        with Storage(partial) as copy:
            transfer(source, copy)
        (partial / LOCK_FILE).unlink(missing_ok=True)
        if lessons := SharedLessons(source).read():
            Lessons(partial).write(lessons)


def restore(settings: Settings, backup: Path) -> None:
    if not Storage.exists(backup):
        raise ConfigError(f"{backup} isn't a backup. Give a folder that `mindgate backup` wrote.")
    if not _url(settings):
        with _checked_copy(backup) as copy:
            restore_folder(copy, settings.data_dir)
        return
    with _checked_copy(backup) as copy, Storage(copy) as source, open_storage(settings) as target:
        transfer(source, target)
        SharedLessons(target).write(Lessons(copy).read())


def move(settings: Settings) -> Counter[str]:
    """Copy a data folder into an empty database. One that is being served is refused."""
    if not _url(settings):
        raise ConfigError(
            "There is nowhere to move to. Set database_url, or MINDGATE_DATABASE_URL."
        )
    if not Storage.exists(settings.data_dir):
        raise ConfigError(f"{settings.data_dir} holds no mindgate data. Check --data-dir.")
    lessons = Lessons(settings.data_dir).read()
    with Storage(settings.data_dir) as source, open_storage(settings) as target:
        if target.worlds() or SharedLessons(target).read():
            raise ConfigError(
                "The database holds data already, so nothing was moved. Use an empty one, or "
                f"replace its data with: mindgate restore {settings.data_dir}"
            )
        counts = transfer(source, target)
        SharedLessons(target).write(lessons)
    return counts + Counter({"taught examples": len(lessons)})


@contextmanager
def _checked_copy(backup: Path) -> Iterator[Path]:
    """Yield a checked and upgraded copy of a backup, since opening a folder changes it."""
    with TemporaryDirectory() as scratch:
        copy = Path(scratch, "copy")
        try:
            _copy(backup, copy)
            if damaged := damaged_databases(copy):
                raise StorageError(f"{backup / damaged[0]} is damaged. ")
            Storage(copy).close()
            Lessons(copy).read()
        except (StorageError, ConfigError) as error:
            if any(words in str(error) for words in _NO_ROOM):
                raise StorageError(
                    f"{gettempdir()} has no room for a temporary copy of the backup, so nothing "
                    "was changed. Free some space there, or set TMPDIR to a larger disk."
                ) from error
            cause = str(error).replace(str(copy), str(backup)).partition(". ")[0]
            raise StorageError(
                f"{cause}. Nothing was changed. Restore another backup or, if this one is newer, "
                "upgrade mindgate."
            ) from error
        yield copy


def _copy(backup: Path, copy: Path) -> None:
    if (backup / LOCK_FILE).exists():  # a data folder, which may be in use
        copy_folder(backup, copy)
        return
    with new_backup(copy) as partial:  # a backup may be on a disk that can't be written
        shutil.copytree(backup, partial, copy_function=shutil.copyfile, dirs_exist_ok=True)
        partial.chmod(0o700)


def _url(settings: Settings) -> str:
    return settings.database_url.get_secret_value()
