"""`mindgate eval load`, `kills` and `replicas`."""

import secrets
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from mindgate.errors import ServiceError
from mindgate.evals.harness import Misses, print_json, with_progress
from mindgate.gateway.cli.options import Config

app = typer.Typer()


@app.command()
def load(
    players: Annotated[int, typer.Option(min=1, help="How many play at once.")] = 200,
    every: Annotated[float, typer.Option(min=0.01, help="Seconds between a player's turns.")] = 10,
    seconds: Annotated[float, typer.Option(min=0, help="How long they play.")] = 600,
    url: Annotated[
        str, typer.Option(help="A running gateway, called with `admin_key`. Unset, one is started.")
    ] = "",
    seed: Annotated[int, typer.Option(help="Chooses what the players say.")] = 0,
    misses: Misses = False,
    config: Config = None,
) -> None:
    """Success, latency, privacy, CPU and memory while many players write and read facts."""
    from mindgate.evals.results import provenance
    from mindgate.evals.served import models_served
    from mindgate.evals.stress.load import Plan, gateway_under_load, run_load

    turns_each = max(1, round(seconds / every))
    plan = Plan(players, every, turns_each, seed, world_id=f"load-{secrets.token_hex(8)}")
    with gateway_under_load(url, config, plan.world_id) as (client, process):
        models = models_served(client)
        report = run_load(client, plan, process)
    shown = report.pop("misses")
    for miss in shown if misses else ():
        typer.echo(miss, err=True)
    print_json(provenance(models, seed) | report)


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
    print_json(provenance([chat_model], seed) | plan | report)
    if not report["passed"]:
        raise typer.Exit(1)


@app.command()
def replicas(
    database_url: Annotated[
        str, typer.Option(help="An empty PostgreSQL database, which is left empty.")
    ],
    file: Annotated[
        Path | None, typer.Argument(help="Conversations as JSON Lines. Unset, the built-in ones.")
    ] = None,
    config: Config = None,
) -> None:
    """The memory eval on SQLite, on two replicas in turn, and with one of them killed midway."""
    from mindgate.evals.memory_rows import DATA, read_rows
    from mindgate.evals.stress.replicas import compare

    report = compare(read_rows(file or DATA / "conversations.jsonl"), database_url, config)
    print_json(report)
    if not report["passed"]:
        raise typer.Exit(1)
