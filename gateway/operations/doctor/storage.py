"""Checks the data folder, and the database if there is one."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile

from rich.filesize import decimal

from mindgate.errors import MindgateError
from mindgate.gateway.operations.doctor import Finding
from mindgate.settings import Settings
from mindgate.storage import Storage

_LEAST_FREE_BYTES = 100_000_000


def check_storage(settings: Settings) -> Iterator[Finding]:
    yield _folder(settings.data_dir.absolute())
    if url := settings.database_url.get_secret_value():
        yield _database(url, settings.data_dir)


def _folder(folder: Path) -> Finding:
    try:
        existing = next(path for path in (folder, *folder.parents) if path.exists())
        with TemporaryFile(dir=existing, buffering=0) as file:
            file.write(b"?")
        free = shutil.disk_usage(existing).free
    except OSError as error:
        text = f"Can't write to {folder}: {error.strerror}. Set `data_dir` to a folder of yours."
        return Finding("problem", "Data", text)
    if free < _LEAST_FREE_BYTES:
        text = f"{folder} has only {decimal(free)} free. Free some space, or move `data_dir`."
        return Finding("problem", "Data", text)
    return Finding("ok", "Data", f"{folder} can be written, and has {decimal(free)} free.")


def _database(url: str, folder: Path) -> Finding:
    try:
        is_set_up = Storage.exists(folder, database_url=url)
    except MindgateError as error:
        return Finding("problem", "Database", str(error))
    text = "It answers." if is_set_up else "It answers, and will be set up at the first start."
    return Finding("ok", "Database", text)
