"""`mindgate eval paper`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from mindgate.gateway.cli.options import Config, with_flags

app = typer.Typer()


@dataclass(frozen=True)
class Options:
    out: Annotated[
        Path, Option(file_okay=False, help="The results folder. Its runs are resumed and shown.")
    ] = Path("results")
    folder: Annotated[
        Path | None, Argument(help="The paper's files. Unset, a few built-in prompts.")
    ] = None
    models: Annotated[
        list[str] | None,
        Option("--model", help="A chat model. Repeat it, smallest first. Unset, chat_model."),
    ] = None
    profiles: Annotated[
        list[str] | None, Option("--profile", help="default or paper. Unset, both.")
    ] = None
    variants: Annotated[
        bool, Option("--variants", help="Also the other routers, and mixed configurations.")
    ] = False
    only: Annotated[str | None, Option(help="routing or memory. Unset, both.")] = None
    sample: Annotated[int, Option(min=0, help="Routing prompts, evenly by route. 0: all.")] = 0
    pairs: Annotated[int, Option(min=0, help="Facts with their questions. 0: all.")] = 0
    seed: Annotated[int, Option(min=0, max=2**31 - 1, help="For samples and models.")] = 0
    temperature: Annotated[float, Option(min=0, max=2, help="For decisions and replies.")] = 0
    config: Config = None


@app.command()
@with_flags
def paper(options: Options) -> None:
    """The paper's routing and memory tables, with time by stage, tokens and peak memory."""
    from mindgate.evals.paper.experiment import Experiment
    from mindgate.evals.paper.figures import summarise
    from mindgate.evals.paper.tables import tables
    from mindgate.evals.results import save

    Experiment(**vars(options)).run()
    summary, file = summarise(options.out), options.out / "summary.json"
    save(file, summary)
    typer.echo(tables(summary))
    typer.echo(f"Saved in {file}.", err=True)
