"""`mindgate eval`'s commands for memory."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from pydantic import BaseModel

from mindgate.errors import ConfigError
from mindgate.evals.harness import Misses, no_chat_model, scratch_mind, with_progress
from mindgate.files import read_jsonl, replacing
from mindgate.gateway.cli.options import Config, Profile

app = typer.Typer()


@app.command()
def memory(
    file: Annotated[
        Path | None, typer.Argument(help="Conversations as JSON Lines. Unset, the built-in ones.")
    ] = None,
    delayed: Annotated[
        bool, typer.Option("--delayed", help="Ask only after every fact, in a new session.")
    ] = False,
    drain: Annotated[
        bool, typer.Option("--drain", help="Let observation finish before each question.")
    ] = False,
    scripted: Annotated[
        bool, typer.Option("--scripted", help="Use no chat model. Quoted reads need none.")
    ] = False,
    misses: Misses = False,
    config: Config = None,
    profile: Profile = None,
) -> None:
    """Answers, abstention, write labels, leakage and latency, and each stage behind them."""
    from mindgate.evals.memory import evaluate
    from mindgate.evals.memory_rows import DATA, read_rows

    rows = read_rows(file or DATA / "conversations.jsonl", delayed=delayed)
    with scratch_mind(config, profile=profile, **(no_chat_model() if scripted else {})) as mind:
        mind.warm_up()
        report = evaluate(mind, with_progress(rows, "Talking"), drain=drain)
    for miss in report.misses if misses else ():
        typer.echo(" | ".join(miss.model_dump().values()), err=True)
    _print(report, without="misses")


@app.command()
def locomo(
    file: Annotated[Path, typer.Argument(help="LoCoMo's locomo10.json.")], config: Config = None
) -> None:
    """How often retrieval finds a question's evidence in long conversations."""
    from mindgate.evals.locomo import evaluate, read_samples

    samples = read_samples(file)
    with scratch_mind(config, **no_chat_model()) as mind:
        resources = mind.resources
        _print(evaluate(resources.storage, resources.memory, with_progress(samples, "Searching")))


@app.command()
def passing(
    file: Annotated[Path | None, typer.Argument(help="Remarks. Unset, the built-in ones.")] = None,
    show: Annotated[bool, typer.Option("--show", help="List what each message gave.")] = False,
    config: Config = None,
) -> None:
    """What is kept of facts said in passing, and of messages that state none."""
    from mindgate.evals.memory_passing import Remark, evaluate
    from mindgate.evals.memory_rows import DATA

    remarks = read_jsonl(file or DATA / "passing.jsonl", Remark)
    with scratch_mind(config, **no_chat_model()) as mind:
        report = evaluate(mind, with_progress(remarks, "Observing"))
    for row in report.rows if show else ():
        typer.echo(f"{row.prompt} | {' '.join(row.facts)}", err=True)
    _print(report, without="rows")


@app.command()
def reflections(
    file: Annotated[Path | None, typer.Argument(help="Talks. Unset, the built-in ones.")] = None,
    scripted: Annotated[
        bool, typer.Option("--scripted", help="Give LangMem no chat model.")
    ] = False,
    config: Config = None,
) -> None:
    """Print each talk with its reflection and what is said on return, for a judge to read."""
    from mindgate.evals.memory_reflections import Talk, report, settings_for
    from mindgate.evals.memory_rows import DATA

    talks = read_jsonl(file or DATA / "reflections.jsonl", Talk)
    with scratch_mind(config, **settings_for(scripted=scripted)) as mind:
        mind.warm_up()
        for section in report(mind, talks):
            typer.echo(section)


@app.command()
def retrieval(
    facts: Annotated[int, typer.Option(min=1, help="How many facts one user has.")] = 100_000,
    config: Config = None,
) -> None:
    """Retrieval time with very many facts."""
    from mindgate.evals.memory_scale import retrieval_at

    with scratch_mind(config, **no_chat_model()) as mind:
        _print(retrieval_at(mind, facts))


@app.command()
def disk(
    turns: Annotated[
        list[int] | None, typer.Option(min=1, help="When to measure. Unset, 1,000 and 10,000.")
    ] = None,
    config: Config = None,
) -> None:
    """Disk use as turns accumulate."""
    from mindgate.evals.memory_scale import disk_after

    with scratch_mind(config, **no_chat_model()) as mind:
        _print(disk_after(mind, turns or [1000, 10_000]))


@app.command()
def fit_memory(
    out: Annotated[Path, typer.Argument(help="Where to write the heads.", dir_okay=False)],
    config: Config = None,
) -> None:
    """Fit memory's heads to the configured encoders. Name the file in `memory.heads`."""
    from mindgate.evals.lead_fitting import with_leads
    from mindgate.evals.listening import write_characters
    from mindgate.evals.memory_fitting import fit_heads, write_librarian

    with TemporaryDirectory() as folder:
        write_librarian(Path(folder))
        write_characters(Path(folder))
        with scratch_mind(config, characters=folder, **no_chat_model()) as mind:
            heads = with_leads(mind, fit_heads(mind))
    try:
        with replacing(out) as partial:
            partial.write_text(heads.model_dump_json(indent=2) + "\n", "utf-8")
    except OSError as error:
        raise ConfigError(f"Can't write {out}: {error.strerror}. Choose another path.") from error
    typer.echo(f"Wrote {out}.")


def _print(report: BaseModel, without: str = "") -> None:
    typer.echo(report.model_dump_json(indent=2, exclude={without}))
