"""`mindgate eval people`."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from mindgate.errors import ConfigError
from mindgate.evals.harness import Misses, no_chat_model, print_json, scratch_mind, with_progress
from mindgate.files import read_jsonl, write_text
from mindgate.gateway.cli.options import Config

app = typer.Typer()

_DATA = Path(__file__).parents[1] / "data"
BUILT_IN = {"cases": _DATA / "people", "talks": _DATA / "talks"}

SetName = Literal["facts", "lore", "shop", "orders", "feelings", "abuse", "cases", "talks"]


@app.command()
def people(
    name: Annotated[SetName, Argument(metavar="SET", help="Which set to play.")],
    data: Annotated[
        Path | None,
        Option(help="A folder with SET.jsonl and characters/. Unset, the built-in set."),
    ] = None,
    misses: Misses = False,
    replies: Annotated[
        Path | None, Option(help="Save every turn here as JSON Lines, to read and judge.")
    ] = None,
    scripted: Annotated[
        bool, Option("--scripted", help="Use no chat model. Commands and flags need none.")
    ] = False,
    config: Config = None,
) -> None:
    """Facts, lore, orders, feelings and abuse, in words that people wrote.

    `cases` and `talks` are built in, and model-written. `talks` has no key:
    save it with --replies, for a judge. The rest is other people's data:
    get it, and convert it as docs/experiments.md describes.

    facts: PersonaChat (Zhang et al. 2018) with PersonaExt (Zhu et al. 2023).
    lore: the English part of XQuAD (Artetxe et al. 2020).
    shop: Sony's Commonsense Persona-grounded Dialogue Challenge 2025, task 1.
    orders: HuRIC 2 (Vanzo et al. 2020).
    feelings: GoEmotions (Demszky et al. 2020).
    abuse: HateCheck and XSTest (Röttger et al. 2021, 2024). It is offensive.
    """
    from mindgate.evals.people.sets import SETS, Transcript

    if data is None and name not in BUILT_IN:
        raise ConfigError(f"The set {name} isn't built in. Name its folder with --data.")
    folder, (shape, play) = (data or BUILT_IN[name]).expanduser(), SETS[name]
    if not (rows := read_jsonl(file := folder / f"{name}.jsonl", shape)):
        raise ConfigError(f"{file} has no rows. Write one JSON object on each line.")
    if replies:  # so that a path that can't be written fails before the run
        write_text(replies, "")
    characters = folder / "characters" if (folder / "characters").is_dir() else None
    with scratch_mind(config, characters=characters, **no_chat_model() if scripted else {}) as mind:
        mind.warm_up()
        run = Transcript(mind)
        try:
            figures = play(run, with_progress(rows, name.capitalize()))
        finally:
            if replies:
                lines = (json.dumps(turn, ensure_ascii=False) for turn in run.turns)
                write_text(replies, "".join(f"{line}\n" for line in lines))
    for miss in run.misses if misses else ():
        typer.echo(miss, err=True)
    print_json(figures)
