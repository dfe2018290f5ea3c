"""`mindgate state`: saved games, straight from the folder or database and with no model."""

from pathlib import Path
from typing import Annotated

import typer
from pydantic import ValidationError

from mindgate.files import read_text, write_text
from mindgate.gateway.cli.options import console, with_flags
from mindgate.gateway.cli.owner import Owner

app = typer.Typer(
    help="Export, import or erase all of a user or, with --world-id alone, a whole world.",
    no_args_is_help=True,
)


@app.command()
@with_flags
def export(
    owner: Owner,
    file: Annotated[Path, typer.Argument(help="Where to write the save.", dir_okay=False)],
) -> None:
    """Write a save."""
    from mindgate.memory import Saves

    name = _name(owner)
    with owner.open_storage() as storage:
        save = Saves(storage).export(**owner.ids)
    write_text(file, save.model_dump_json() + "\n")
    console.print(f"Saved {name} to {file}.")


@app.command("import")
@with_flags
def load(
    owner: Owner,
    file: Annotated[Path, typer.Argument(help="A save from `export` or GET /v1/state.")],
) -> None:
    """Replace what is remembered with a save."""
    from mindgate.memory import BadSaveError, Save, Saves

    name = _name(owner)
    try:
        save = Save.model_validate_json(read_text(file))
    except ValidationError as error:
        raise BadSaveError(
            f"{file} isn't a whole save. Give a file that `mindgate state export` wrote."
        ) from error
    with owner.open_storage(must_exist=False) as storage:
        Saves(storage).load(save, **owner.ids)
    console.print(f"Loaded {name} from {file}.")


@app.command()
@with_flags
def erase(
    owner: Owner, yes: Annotated[bool, typer.Option("--yes", help="Don't ask first.")] = False
) -> None:
    """Erase what is remembered, for good."""
    from mindgate.memory import Saves

    name = _name(owner)
    with owner.open_storage() as storage:
        if not yes:
            typer.confirm(f"Erase {name} for good?", abort=True)
        Saves(storage).erase(**owner.ids)
    console.print(f"Erased {name}.")


def _name(owner: Owner) -> str:
    from mindgate.memory import holder_of

    holder = holder_of(**owner.ids)
    if holder.kind is None:
        return f"the whole world {holder.world!r}"
    return f"{holder.kind} {holder.owner!r} of world {holder.world!r}"
