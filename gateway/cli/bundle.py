"""`mindgate bundle`."""

from pathlib import Path
from typing import Annotated

import typer
from rich.filesize import decimal

from mindgate.gateway.cli.options import CatalogFile, Config, Profile, console
from mindgate.settings import load_settings


def bundle(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.", show_default=False)],
    config: Config = None,
    catalog: CatalogFile = None,
    profile: Profile = None,
    voice: Annotated[
        bool, typer.Option("--voice", help="Include speech by Piper, which is under the GPL.")
    ] = False,
) -> None:
    """Make a folder that runs on players' computers, with no Python or network."""
    settings = load_settings(config, catalog=catalog, profile=profile)

    from mindgate.gateway.bundle.build import build_bundle
    from mindgate.gateway.bundle.runtime import PROGRAM

    build_bundle(folder, settings, voice)
    size = decimal(sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()))
    console.print(f"Made {folder} ({size}). Run: {folder / PROGRAM} serve", soft_wrap=True)
