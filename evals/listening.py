"""Talks that were written for fitting: what each line is about, and which lore answers it.

They are model-written and model-labelled. NAME.md is a character's lore. NAME.jsonl holds the
character, and then its talks.
"""

from pathlib import Path

import tomli_w
from pydantic import BaseModel

from mindgate.files import read_jsonl

DATA = Path(__file__).parent / "data" / "listening"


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


def exchanges() -> list[Step]:
    return [step for steps in talks().values() for step in steps if step.prompt]
