"""`mindgate backup`, `restore` and `move`."""

from pathlib import Path
from typing import Annotated

import typer

from mindgate.gateway.cli.options import Config, DataDir, console
from mindgate.settings import load_settings


def backup(
    folder: Annotated[Path, typer.Argument(help="A new folder for the backup.")],
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Copy all stored data, from a folder or a database. The gateway may be serving."""
    from mindgate.gateway.operations import backups

    backups.back_up(load_settings(config, data_dir=data_dir), folder.expanduser())
    console.print(f"Backed up to {folder}.")


def restore(
    folder: Annotated[Path, typer.Argument(help="A folder that `mindgate backup` wrote.")],
    yes: Annotated[bool, typer.Option("--yes", help="Don't ask first.")] = False,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Replace all stored data with a backup. The gateway may be serving."""
    from mindgate.gateway.operations import backups

    settings = load_settings(config, data_dir=data_dir)
    place = "the database" if settings.database_url.get_secret_value() else settings.data_dir
    if not yes and backups.holds_data(settings):
        typer.confirm(f"Replace everything in {place} for good?", abort=True)
    backups.restore(settings, folder.expanduser())
    console.print(f"Restored {place} from {folder}.")


def move(data_dir: DataDir = None, config: Config = None) -> None:
    """Copy a stopped gateway's data folder into the empty database that `database_url` names."""
    from mindgate.gateway.operations import backups

    settings = load_settings(config, data_dir=data_dir)
    for name, count in sorted(backups.move(settings).items()):
        console.print(f"{count:>9,} {name}")
    console.print(f"Moved. {settings.data_dir} is unchanged: delete it once the database serves.")
