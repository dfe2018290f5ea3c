"""What each `mindgate eval` command needs: a Mind on an empty folder, progress, and output."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer
from rich.console import Console
from rich.progress import track

if TYPE_CHECKING:
    from mindgate.gateway.mind import Mind

Item = TypeVar("Item")
Misses = Annotated[bool, typer.Option("--misses", help="List each wrong row on standard error.")]


@contextmanager
def scratch_mind(config: Path | None, **settings: Any) -> Iterator["Mind"]:
    from mindgate.gateway.mind import Mind

    with (
        TemporaryDirectory() as folder,
        Mind(config, data_dir=folder, database_url="", **settings) as mind,
    ):
        yield mind


def no_chat_model() -> dict[str, Any]:
    from mindgate.inference.scripted import ScriptedModel

    model = ScriptedModel(lambda _, generation: "[]" if generation.schema else "I see.")
    return {"chat_models": {"": model}}


def with_progress(items: Sequence[Item], what: str) -> Iterable[Item]:
    return track(items, what, console=Console(stderr=True), disable=not sys.stderr.isatty())


def print_json(result: object) -> None:
    typer.echo(json.dumps(result, indent=2))
