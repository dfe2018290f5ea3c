"""`mindgate eval`'s command for the heads behind the face and the guard."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from mindgate.errors import ConfigError
from mindgate.gateway.cli.options import Config

app = typer.Typer()


@app.command()
def fit_face(
    folder: Annotated[Path, typer.Argument(help="Holds feelings_train.jsonl: prompt, emotion.")],
    out: Annotated[
        Path | None, typer.Option(help="Where to write them. Unset, over the built-in ones.")
    ] = None,
    config: Config = None,
) -> None:
    """Fit the heads for feelings, gestures and the guard."""
    from mindgate.evals.face_examples import comments
    from mindgate.evals.face_fitting import fit_heads, save
    from mindgate.inference.models import Models
    from mindgate.nodes.read.text_head import SHIPPED
    from mindgate.settings import load_settings

    labelled = comments(folder)
    with closing(Models(load_settings(config))) as models:
        for name, head in fit_heads(models, labelled):
            path = (out or SHIPPED) / f"{name}.npz"
            try:
                save(head, path)
            except OSError as error:
                raise ConfigError(f"Can't write {path}: {error.strerror}. Set --out.") from error
            typer.echo(f"Wrote {path}.")
