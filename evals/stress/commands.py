"""`mindgate eval load`, `kills` and `replicas`."""

import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from mindgate.errors import ConfigError
from mindgate.evals.running import Misses
from mindgate.evals.stress import kill_commands, replica_commands
from mindgate.gateway.cli.options import Config
from mindgate.settings import load_settings

if TYPE_CHECKING:
    import httpx
    import psutil

app = typer.Typer()
app.add_typer(kill_commands.app)
app.add_typer(replica_commands.app)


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
    from mindgate.evals.stress.load import Plan, run_load

    turns_each = max(1, round(seconds / every))
    plan = Plan(players, every, turns_each, seed, world_id=f"load-{secrets.token_hex(8)}")
    with _gateway(url, config, plan.world_id) as (client, process):
        models = _models_served(client)
        report = run_load(client, plan, process)
    shown = report.pop("misses")
    for miss in shown if misses else ():
        typer.echo(miss, err=True)
    typer.echo(json.dumps(provenance(models, seed) | report, indent=2))


@contextmanager
def _gateway(
    url: str, config: Path | None, world_id: str
) -> Iterator[tuple["httpx.Client", "psutil.Process | None"]]:
    """A gateway of our own, or the user's, where the test's world is erased afterwards."""
    import httpx

    from mindgate.evals.served import Served

    key = load_settings(config).admin_key.get_secret_value()
    # Past httpx's own cap, turns would queue here and not at the gateway.
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=20)

    def connect(url: str, headers: dict[str, str]) -> httpx.Client:
        return httpx.Client(
            base_url=url, headers=headers, limits=limits, timeout=600, trust_env=False
        )

    if url:
        with connect(url, {"Authorization": f"Bearer {key}"} if key else {}) as client:
            try:
                yield client, None
            finally:
                with suppress(httpx.HTTPError):
                    client.delete("/v1/state", params={"world_id": world_id})
        return
    with (
        TemporaryDirectory() as folder,
        Served(Path(folder), config) as served,
        connect(served.url, served.headers) as client,
    ):
        yield client, served.process


def _models_served(client: "httpx.Client") -> list[str]:
    import httpx

    try:
        client.get("/v1/agents").raise_for_status()  # /health needs no key
        return [model["name"] for model in client.get("/health").json()["models"]]
    except httpx.HTTPError as error:
        cause = str(error).partition("\n")[0]
        raise ConfigError(
            f"The gateway can't be used: {cause}. Check --url and MINDGATE_ADMIN_KEY."
        ) from error
