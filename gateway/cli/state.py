"""`mindgate state`: saved games, straight from the folder or database and with no model."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from pydantic import ValidationError

from mindgate.errors import ConfigError
from mindgate.files import read_text, replacing
from mindgate.gateway.cli.options import (
    Config,
    DataDir,
    GroupId,
    SessionId,
    UserId,
    WorldId,
    console,
)
from mindgate.gateway.cli.stored import open_stored
from mindgate.settings import load_settings

if TYPE_CHECKING:
    from mindgate.storage import Storage

app = typer.Typer(
    help="Export, import or erase all of a user or, with --world-id alone, a whole world.",
    no_args_is_help=True,
)


@app.command()
def export(
    file: Annotated[Path, typer.Argument(help="Where to write the save.", dir_okay=False)],
    user_id: UserId = "",
    world_id: WorldId = "",
    group_id: GroupId = "",
    session_id: SessionId = "",
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Write a save."""
    from mindgate.memory import Saves

    ids, name = _whose(world_id=world_id, user_id=user_id, group_id=group_id, session_id=session_id)
    with _open(config, data_dir, must_exist=True) as storage:
        save = Saves(storage).export(**ids)
    try:
        with replacing(file) as partial:
            partial.write_text(save.model_dump_json() + "\n", encoding="utf-8")
    except OSError as error:
        raise ConfigError(f"Can't write {file}: {error.strerror}. Choose another path.") from error
    console.print(f"Saved {name} to {file}.")


@app.command("import")
def load(
    file: Annotated[Path, typer.Argument(help="A save from `export` or GET /v1/state.")],
    user_id: UserId = "",
    world_id: WorldId = "",
    group_id: GroupId = "",
    session_id: SessionId = "",
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Replace what is remembered with a save."""
    from mindgate.memory import BadSaveError, Save, Saves

    ids, name = _whose(world_id=world_id, user_id=user_id, group_id=group_id, session_id=session_id)
    try:
        save = Save.model_validate_json(read_text(file))
    except ValidationError as error:
        raise BadSaveError(
            f"{file} isn't a whole save. Give a file that `mindgate state export` wrote."
        ) from error
    with _open(config, data_dir, must_exist=False) as storage:
        Saves(storage).load(save, **ids)
    console.print(f"Loaded {name} from {file}.")


@app.command()
def erase(
    user_id: UserId = "",
    world_id: WorldId = "",
    group_id: GroupId = "",
    session_id: SessionId = "",
    yes: Annotated[bool, typer.Option("--yes", help="Don't ask first.")] = False,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Erase what is remembered, for good."""
    from mindgate.memory import Saves

    ids, name = _whose(world_id=world_id, user_id=user_id, group_id=group_id, session_id=session_id)
    with _open(config, data_dir, must_exist=True) as storage:
        if not yes:
            typer.confirm(f"Erase {name} for good?", abort=True)
        Saves(storage).erase(**ids)
    console.print(f"Erased {name}.")


def _open(config: Path | None, data_dir: Path | None, *, must_exist: bool) -> "Storage":
    return open_stored(load_settings(config, data_dir=data_dir), data_dir, must_exist=must_exist)


def _whose(**ids: str) -> tuple[dict[str, str], str]:
    from mindgate.memory import holder_of

    holder = holder_of(**ids)
    if holder.kind is None:
        return ids, f"the whole world {holder.world!r}"
    return ids, f"{holder.kind} {holder.owner!r} of world {holder.world!r}"
