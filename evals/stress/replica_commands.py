"""`mindgate eval replicas`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from mindgate.gateway.cli.options import Config

app = typer.Typer()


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
    typer.echo(json.dumps(report, indent=2))
    if not report["passed"]:
        raise typer.Exit(1)
