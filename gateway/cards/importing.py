"""Writes a card as a character file and a lore file. Nothing in it becomes more than text."""

import csv
import logging
import os
import re
import textwrap
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import tomli_w

from mindgate.character import Exchange
from mindgate.errors import ConfigError
from mindgate.files import replacing
from mindgate.gateway.cards.card import Card, read_card
from mindgate.gateway.cards.text import (
    exchanges,
    filled,
    printable,
    split_off_examples,
    spoken,
    start_of,
)
from mindgate.memory import without_markers
from mindgate.service_catalog.loading import BUILTIN

log = logging.getLogger(__name__)

# A small model reads these before every reply. The whole description goes into the lore.
_PERSONALITY_CHARACTERS, _DESCRIPTION_CHARACTERS, _SCENARIO_CHARACTERS = 250, 600, 250
_MOST_EXCHANGES = 4
_NAME_CHARACTERS = 60
_ROW_CHARACTERS = 10_000
_DECORATOR = re.compile(r"^[ \t]*@@+(\w+).*$", re.MULTILINE)
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


def import_card(
    path: Path, folder: Path, *, agent_id: str = "", player: str, overwrite: bool = False
) -> list[Path]:
    """Return the files written, the character's first. `player` stands for {{user}}."""
    card = read_card(path)
    card.description, examples = split_off_examples(card.description)
    card.mes_example += f"\n<START>\n{examples}"
    name = _as_name(card.name)
    if not name:
        raise ConfigError(f"{path}: the card's name is blank. Give it one.")
    names = [_as_name(card.nickname) or name, name]
    agent_id = _checked_id(agent_id or re.sub(r"[\W_]+", "-", name.lower()).strip("-"))
    lore = list(dict.fromkeys(_lore_rows(card, names[0], player)))
    files = [folder / f"{agent_id}.toml", *([folder / f"{agent_id}-lore.csv"] if lore else [])]
    if not overwrite:
        _refuse_to_replace([*files, BUILTIN / "characters" / files[0].name])
    character = {
        "name": name,
        "persona": _persona(card, names, player),
        "replies": "natural",
        "routes": [],
        "lore": [file.name for file in files[1:]],
        "sample_talk": [exchange.model_dump() for exchange in _sample_talk(card, names)],
    }
    try:
        with replacing(files[0]) as partial:
            partial.write_text(tomli_w.dumps(character, multiline_strings=True), "utf-8")
            if lore:
                _write_lore(files[1], lore)
    except OSError as error:
        raise ConfigError(f"Can't write in {folder}: {error.strerror}. Name another.") from error
    _say_what_to_check(card)
    return files


def _as_name(text: str) -> str:
    return " ".join(re.sub(r"[{}<>]", "", printable(text)).split())[:_NAME_CHARACTERS].strip()


def _checked_id(agent_id: str) -> str:
    if not re.fullmatch(r"\w[\w-]{0,99}", agent_id) or _WINDOWS_DEVICE.fullmatch(agent_id):
        raise ConfigError(
            f"{agent_id!r} can't name a file. Give an --agent-id of letters, digits and hyphens."
        )
    return agent_id


def _refuse_to_replace(files: list[Path]) -> None:
    for file in filter(os.path.lexists, files):
        what = f"The built-in character {file.stem!r}" if file.is_relative_to(BUILTIN) else file
        raise ConfigError(f"{what} exists. Give another --agent-id, or --overwrite to replace it.")


def _persona(card: Card, names: list[str], player: str) -> str:
    def part(label: str, text: str, most: int) -> str:
        text = start_of(filled(text, names[0], player), most)
        return text and f"{label}{text}"

    called = f", called {names[0]}" if names[0] != names[1] else ""
    parts = [
        f"You are {names[1]}{called}.",
        part("", card.description, _DESCRIPTION_CHARACTERS),
        part("Your personality: ", card.personality, _PERSONALITY_CHARACTERS),
        part("The situation: ", card.scenario, _SCENARIO_CHARACTERS),
    ]
    return "\n".join(filter(None, parts))


def _sample_talk(card: Card, names: list[str]) -> list[Exchange]:
    if talk := list(islice(exchanges(card.mes_example, names), _MOST_EXCHANGES)):
        return talk
    greeting = spoken(card.first_mes, names[0])
    return [Exchange(player="Hello.", reply=greeting)] if greeting else []


def _lore_rows(card: Card, name: str, player: str) -> Iterator[tuple[str, str]]:
    texts = [(name, card.description), ("", card.scenario)]
    for entry in card.character_book.entries:
        decorators = _DECORATOR.findall(entry.content)
        if entry.enabled and ("dont_activate" not in decorators or "activate" in decorators):
            # Some editors set `use_regex` on every entry, and write a real pattern as /.../.
            is_word = re.compile(r"[\w\s'’-]+" if entry.use_regex else "[^/].*").fullmatch
            texts.append((next(filter(is_word, entry.keys), ""), _DECORATOR.sub("", entry.content)))
    for topic, text in texts:
        topic = _as_cell(filled(topic, name, player)[:_NAME_CHARACTERS])
        for line in filled(text, name, player).split("\n"):
            cells = map(_as_cell, textwrap.wrap(line, _ROW_CHARACTERS))
            yield from ((topic, cell) for cell in cells if re.search(r"\w", cell))


def _as_cell(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return without_markers(re.sub(r"^[^\w\"'“‘(]+", "", without_markers(text)))


def _write_lore(path: Path, rows: list[tuple[str, str]]) -> None:
    # With the mark by which Excel knows UTF-8.
    with replacing(path) as partial, partial.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows([("topic", "text"), *rows])


def _say_what_to_check(card: Card) -> None:
    if len(card.description) > _DESCRIPTION_CHARACTERS:
        log.warning("The persona holds only the description's start. The lore has all of it.")
    if card.system_prompt or card.post_history_instructions:
        log.warning("The card's instructions to the model are left out.")
    texts = [card.description, card.scenario, *(e.content for e in card.character_book.entries)]
    if any(re.search(r"\byour?\b", text, re.IGNORECASE) for text in texts):
        log.warning('The card says "you", which here is the character. Reword it if it isn\'t.')
