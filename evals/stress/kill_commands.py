"""`mindgate eval kills`."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from mindgate.errors import ServiceError
from mindgate.evals.running import with_progress
from mindgate.gateway.cli.options import Config

app = typer.Typer()


@app.command()
def kills(
    kills: Annotated[int, typer.Option(min=1, help="How many times the gateway dies.")] = 50,
    seed: Annotated[int, typer.Option(help="Chooses the moments and what is said.")] = 0,
    chat_model: Annotated[
        str, typer.Option(help="A write needs none, and a small one restarts sooner.")
    ] = "smollm2-135m",
    config: Config = None,
) -> None:
    """Whether kill -9 under eight writing players loses, doubles or damages anything."""
    import httpx

    from mindgate.evals.results import provenance
    from mindgate.evals.served import Served
    from mindgate.evals.stress.kills import PLAYERS, run_kills

    with (
        TemporaryDirectory() as folder,
        Served(Path(folder), config, chat_model=chat_model) as served,
    ):
        try:
            report = run_kills(served, Path(folder), with_progress(range(kills), "Killing"), seed)
        except httpx.HTTPStatusError as error:
            raise ServiceError(f"The gateway refused a request: {error.response.text}") from error
    plan = {"kills": kills, "players": PLAYERS}
    typer.echo(json.dumps(provenance([chat_model], seed) | plan | report, indent=2))
    if not report["passed"]:
        raise typer.Exit(1)
