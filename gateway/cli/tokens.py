"""`mindgate token`."""

from typing import Annotated

import typer

from mindgate.gateway.cli.options import Config
from mindgate.settings import load_settings
from mindgate.turn import checked


def token(
    user_id: Annotated[str, typer.Option(help="The player.")],
    user_name: Annotated[str, typer.Option(help="Their name in groups.")] = "",
    world_id: Annotated[str, typer.Option(help="The one world they may use. Unset, any.")] = "",
    group_id: Annotated[
        list[str] | None, typer.Option(help="A group of theirs. Repeat it.")
    ] = None,
    unlocked: Annotated[
        list[str] | None, typer.Option(help="A tag of lore that they may unlock. Repeat it.")
    ] = None,
    plays_alone: Annotated[
        bool, typer.Option("--plays-alone", help="They may set game_time and send written lines.")
    ] = False,
    expires_in_s: Annotated[int, typer.Option(help="Unset, an hour.", show_default=False)] = 0,
    config: Config = None,
) -> None:
    """Print a player token, signed with the admin key."""
    from mindgate.gateway.tokens import TokenRequest, issue

    ids = {"user_id": user_id, "user_name": user_name, "world_id": world_id}
    rights = {"groups": group_id or [], "unlocked": unlocked or [], "plays_alone": plays_alone}
    request = checked(TokenRequest, ids | rights | {"expires_in_s": expires_in_s})
    typer.echo(issue(request, load_settings(config).admin_key).token)
