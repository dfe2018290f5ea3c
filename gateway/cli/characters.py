"""`mindgate characters`: bringing in characters that were written for other programs."""

from pathlib import Path
from typing import Annotated

import typer

from mindgate.gateway.cli.options import Config, console
from mindgate.settings import load_settings

app = typer.Typer(help="Import characters.", no_args_is_help=True)


@app.command("import")
def import_(
    card: Annotated[Path, typer.Argument(help="A character card, as JSON, PNG or CHARX.")],
    characters: Annotated[
        Path | None, typer.Option(help="The folder. Unset, that setting, or else ./characters.")
    ] = None,
    agent_id: Annotated[str, typer.Option(help="The file's name. Unset, from the card's.")] = "",
    player: Annotated[str, typer.Option(help="What stands for {{user}}.")] = "the visitor",
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace a character of the same id.")
    ] = False,
    config: Config = None,
) -> None:
    """Write a character file and its lore from a V2 or V3 character card."""
    from mindgate.gateway.cards.importing import import_card

    in_use = load_settings(config).characters
    folder = (characters or in_use or Path("characters")).expanduser()
    files = import_card(card, folder, agent_id=agent_id, player=player, overwrite=overwrite)
    for file in files:
        console.print(f"Wrote {file}", soft_wrap=True)
    if files[1:]:
        console.print("Any player may be told this lore. Give its secrets a `tags` column.")
    setting = "" if folder == in_use else f"set `characters` to {folder}, and "
    console.print(
        f"To meet it, {setting}run: mindgate chat --agent-id {files[0].stem}", soft_wrap=True
    )
