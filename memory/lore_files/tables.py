"""Lore in rows: a spreadsheet, or a table in Markdown."""

import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import cast, get_args

from mindgate.errors import ConfigError, suggest
from mindgate.files import read_rows
from mindgate.language.lexicon import as_sentence
from mindgate.memory.fact import Kind
from mindgate.memory.lore_files.markers import lock_named, resembles_lock_word, take_markers
from mindgate.memory.lore_files.passage import OPEN, Lock, Passage

log = logging.getLogger(__name__)

_COLUMNS = {
    "text": ["text", "fact", "lore"],
    "topic": ["topic", "title", "heading"],
    "tags": ["tags", "tag", "secret", "unlock", "unlocked_by", "requires"],
    "until": ["until"],
    "affinity": ["affinity", "min_affinity"],
    "kind": ["kind"],
}
_ROLES = {heading: role for role, headings in _COLUMNS.items() for heading in headings}
_LOCKS = ("tags", "until", "affinity")
_FOR_THE_AUTHOR = ("id", "no", "note", "comment", "remark", "source", "author")
_NO_LOCK = ("", "-", "–", "—", "no", "none", "n/a", "false")
_TITLE_LINES = 5


def role_of(heading: str) -> str:
    """What a column is for, such as `tags` for "Tags (optional)", if anything."""
    return _ROLES.get("_".join(_words(re.sub(r"\(.*?\)", "", heading))), "")


def resembles_lock(heading: str) -> bool:
    return any(map(resembles_lock_word, _words(heading)))


def is_spreadsheet(text: str) -> bool:
    """Whether it starts with a CSV's header, whatever the file is called."""
    headers = (re.split("[,;\t]", line) for line in text.split("\n", _TITLE_LINES)[:_TITLE_LINES])
    roles = ({role_of(cell) for cell in header} - {""} for header in headers)
    return any("text" in found and len(found) > 1 for found in roles)


def refuse_stray_header(line: str, place: str) -> None:
    """A table that wasn't recognised would be read as prose, with its tags as mere words."""
    cells = [cell for cell in re.split(r"[,;\t|]| {2,}", line.strip()) if cell.strip()]
    is_header = len(cells) > 1 and all(len(cell.split()) <= 3 for cell in cells)
    if is_header and not line.endswith(".") and any(role_of(cell) in _LOCKS for cell in cells):
        raise ConfigError(
            f"{place} looks like the header of a table that can't be read here. Save the table "
            "as a .csv file with a `text` column, or write it as a Markdown table."
        )


def read_spreadsheet(path: Path) -> Iterator[Passage]:
    titles, (line, header), rows = read_rows(path, _COLUMNS, [*_COLUMNS][1:])
    above = [(f"{path}, line {at}", cells) for at, cells in [*titles, (line, header)]]
    lock = sum((take_markers(" ".join(cells), place)[1] for place, cells in above), OPEN)
    table = Table(header, f"{path}, line {line}")
    for column, heading in enumerate(header):
        is_filled = any(not cells[column].isdigit() for _, cells in rows if cells[column])
        if (
            is_filled
            and not role_of(heading)
            and heading.lower().rstrip("s.") not in _FOR_THE_AUTHOR
        ):
            log.warning(
                "%s, line %d: column %d (%r) is ignored, and locks nothing. Lore's columns are %s.",
                *(path, line, column + 1, heading, ", ".join(_COLUMNS)),
            )
    for line, cells in rows:
        place = f"{path}, line {line}"
        if sum(map(bool, header)) == 1:  # what was taken for the header may be only a title
            refuse_stray_header("\t".join(cells).strip(), place)
        texts, locks = zip(*(take_markers(cell, place) for cell in cells), strict=True)
        yield from table.passages(texts, sum(locks, lock), "", place)


class Table:
    def __init__(self, header: Sequence[str], place: str):
        self._header = header
        self._roles = [role_of(heading) for heading in header]
        self._columns: dict[str, int] = {
            role: self._roles.index(role)
            for role in ("text", "topic", "kind")
            if role in self._roles
        }
        # Beside a `text` column, one called `lore` is something else.
        self._columns |= {
            h.lower(): at for at, h in enumerate(header) if h.lower() in self._columns
        }
        for heading, role in zip(header, self._roles, strict=True):
            if not role and resembles_lock(heading):
                raise ConfigError(
                    f"{place}: the column {heading!r} would lock nothing. Call it tags, until or "
                    "affinity. If it isn't a lock, give it another name."
                )

    def passages(
        self, cells: Sequence[str], lock: Lock, heading: str, place: str
    ) -> Iterator[Passage]:
        """A row's facts. `lock` and `heading` are those that it stands under."""
        told: list[tuple[str, str]] = []
        row = {role: cells[column] for role, column in self._columns.items()}
        for name, role, cell in zip(self._header, self._roles, cells, strict=True):
            if role not in _LOCKS:
                told.append((name, cell))
            elif cell.lower() not in _NO_LOCK:
                lock += lock_named(role, cell, place)
        if "text" not in row:
            yield from (lock.passage(text, heading, place) for text in _as_sentences(told))
            return
        if lock and not row["text"]:
            raise ConfigError(f"{place} locks no text. Put the marker in each row that it is for.")
        if (kind := row.get("kind", "").lower()) and kind not in get_args(Kind):
            raise ConfigError(f"{place}: {kind!r} isn't a kind. {suggest(kind, get_args(Kind))}")
        yield lock.passage(
            row["text"], row.get("topic") or heading, place, cast(Kind, kind) or None
        )


def _as_sentences(told: list[tuple[str, str]]) -> list[str]:
    """A row of names and values, such as a price list's. Its first cell is what it is about."""
    subject = told[0][1] if told else ""
    sentences = [
        f"The {name.lower()} of {subject} is {value}"
        if subject and name.isalpha()
        else ": ".join(filter(None, [", ".join(filter(None, [subject, name.lower()])), value]))
        for name, value in told[1:]
        if value.strip("-–—")
    ]
    return [as_sentence(sentence) for sentence in sentences or [subject] if sentence]


def _words(heading: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", heading.lower())
