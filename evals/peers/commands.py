"""`mindgate eval peers`."""

from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from mindgate.errors import ConfigError
from mindgate.evals.harness import print_json, scratch_mind
from mindgate.gateway.cli.options import CatalogFile, Config

app = typer.Typer(help="Measure other libraries beside mindgate.", no_args_is_help=True)

_MESSAGES = Path(__file__).parents[1] / "data" / "messages.jsonl"

Seed = Annotated[int, typer.Option(min=0, help="Decides what a sample holds.")]


class Contender(StrEnum):
    """The quickest come first, so that a run which is cut short has saved the most."""

    MINDGATE = "mindgate"
    MEM0_RAW = "mem0-raw"
    LANGMEM = "langmem"
    MEM0 = "mem0"


@app.command()
def routing(
    file: Annotated[
        Path | None, typer.Argument(help="As for `eval routing`. Unset, the built-in messages.")
    ] = None,
    sample: Annotated[int, typer.Option(min=0, help="Use this many rows.")] = 0,
    seed: Seed = 0,
    out: Annotated[Path | None, typer.Option(help="Also save the result here.")] = None,
    config: Config = None,
    catalog: CatalogFile = None,
) -> None:
    """The classifier against semantic-router, on the same encoder and examples."""
    _require("semantic_router")
    from mindgate.evals.peers.routing import compare
    from mindgate.evals.results import save

    with scratch_mind(config, catalog=catalog) as mind:
        result = compare(mind, file or _MESSAGES, sample, seed)
    print_json(result)
    if out:
        save(out, result)


@app.command()
def memory(
    file: Annotated[
        Path | None, typer.Argument(help="As for `eval memory`. Unset, the built-in ones.")
    ] = None,
    sample: Annotated[
        int, typer.Option(min=0, help="Use at most this many facts, and their questions.")
    ] = 0,
    seed: Seed = 0,
    delayed: Annotated[
        bool, typer.Option("--delayed", help="Ask only after every fact, in a new session.")
    ] = False,
    only: Annotated[
        list[Contender] | None, typer.Option(help="Measure this one, even if --out has it.")
    ] = None,
    context: Annotated[
        int, typer.Option(min=512, help="The chat model's context, where it was trained for it.")
    ] = 12288,
    out: Annotated[
        Path | None, typer.Option(help="Save here after each contender, and resume from here.")
    ] = None,
    config: Config = None,
) -> None:
    """Reads and writes against mem0 and plain LangMem, on the same chat model and encoder."""
    if not only or {Contender.MEM0, Contender.MEM0_RAW} & set(only):
        _require("mem0")
    from mindgate.evals.memory_rows import DATA, read_rows
    from mindgate.evals.peers.memory import compare
    from mindgate.evals.peers.sampling import sample_rows
    from mindgate.settings import load_settings
    from mindgate.settings.models import DEFAULT_NAME

    source = file or DATA / "conversations.jsonl"
    rows = sample_rows(read_rows(source, delayed=delayed), sample, seed)
    model = load_settings(config).chat_model or DEFAULT_NAME
    with scratch_mind(config, models={model: {"context": context}}) as mind:
        about = {"file": source.name, "delayed": delayed, "sample": sample}
        result = compare(mind, rows, only or list(Contender), seed, out, about, again=bool(only))
    print_json(result)


def _require(module: str) -> None:
    if find_spec(module) is None:
        raise ConfigError(f"{module} isn't installed. In a clone, run: pip install '.[peers]'")
