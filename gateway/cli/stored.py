"""Opening the stored data for a command that serves nobody."""

from pathlib import Path
from typing import TYPE_CHECKING

from mindgate.errors import ConfigError
from mindgate.settings import Settings

if TYPE_CHECKING:
    from mindgate.storage import Storage


def open_stored(settings: Settings, data_dir_flag: Path | None, *, must_exist: bool) -> "Storage":
    from mindgate.storage import Storage

    url = settings.database_url.get_secret_value()
    if url and data_dir_flag:  # or an erasure meant for the folder would reach the database
        raise ConfigError("Both --data-dir and `database_url` are set. Leave one of them out.")
    # A mistyped place would otherwise give an empty save, or an erasure that erased nothing.
    if must_exist and not Storage.exists(settings.data_dir, database_url=url):
        place, cure = (
            ("The database", "`database_url`") if url else (settings.data_dir, "--data-dir")
        )
        raise ConfigError(f"{place} holds no mindgate data. Check {cure}.")
    return Storage(settings.data_dir, database_url=url)
