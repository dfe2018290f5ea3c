"""`mindgate eval goals`."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from mindgate.evals.harness import Misses, no_chat_model, print_json, scratch_mind
from mindgate.gateway.cli.options import Config

app = typer.Typer()


@app.command()
def goals(
    fit: Annotated[bool, typer.Option("--fit", help="Print new weights for hearing.")] = False,
    misses: Misses = False,
    config: Config = None,
) -> None:
    """How well goals hear and manners are read, and what an idle turn costs."""
    from mindgate.evals import goals as measure

    def on_miss(line: str) -> None:
        if misses:
            typer.echo(line, err=True)

    quiet = no_chat_model() | {"memory": {"extraction": "off"}}
    with TemporaryDirectory() as folder:
        measure.write_busy_character(Path(folder))
        with scratch_mind(config, characters=folder, **quiet) as mind:
            if fit:
                print_json(measure.fitted_weights(mind))
                return
            report = {
                "fired": measure.heard(mind, measure.DATA / "heard_check.toml", on_miss),
                "affinity": measure.manners(mind, on_miss),
                "ms": measure.idle_cost(mind),
            }
            print_json(report)
