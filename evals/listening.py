"""Talks that were written for fitting: what each line is about, and which lore answers it.

They are model-written and model-labelled. NAME.md is a character's lore. NAME.jsonl holds the
character, and then its talks.
"""

from pathlib import Path

import tomli_w
from pydantic import BaseModel

from mindgate.files import read_jsonl, read_table, read_toml

DATA = Path(__file__).parent / "data" / "listening"
_LINES = ("first", "second", "third")


class Step(BaseModel):
    """An exchange, or an event that the game reports."""

    talk: int = 0
    event: str = ""
    prompt: str = ""
    reply: str = ""
    topic: str = ""
    evidence: list[str] = []
    """Words from each sentence that the reply draws on."""


class _Header(BaseModel):
    name: str = ""
    persona: str = ""


def write_characters(folder: Path) -> None:
    for file in DATA.glob("*.jsonl"):
        keys = read_jsonl(file, _Header)[0].model_dump()
        keys |= {"replies": "natural", "routes": [], "lore": [str(file.with_suffix(".md"))]}
        (folder / f"{file.stem}.toml").write_text(tomli_w.dumps(keys), "utf-8")


def talks() -> dict[str, list[Step]]:
    """By character."""
    return {file.stem: read_jsonl(file, Step)[1:] for file in sorted(DATA.glob("*.jsonl"))}


def examples(name: str) -> dict[str, list[str]]:
    """By label."""
    return read_toml(DATA / f"{name}.toml")


def vague_lines() -> dict[str, list[str]]:
    """By the sentence of lore that answers them."""
    rows = read_table(DATA / "leads.csv", {name: (name,) for name in ("lore", *_LINES)})
    return {row["lore"]: [row[column] for column in _LINES] for row in rows}


def harmless_lines() -> list[str]:
    """Plain rudeness is among them."""
    groups = [*examples("topics").values(), *examples("wares").values()]
    asked = [lines[0] for lines in vague_lines().values()]
    return [*(line for lines in groups for line in lines), *asked]


def exchanges() -> list[Step]:
    return [step for steps in talks().values() for step in steps if step.prompt]
