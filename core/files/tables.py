"""CSV, with any common separator, and with titles, gaps and columns of the writer's own."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from mindgate.errors import ConfigError
from mindgate.files.checking import refuse_misspelt
from mindgate.files.text import read_text

Columns = Mapping[str, Sequence[str]]
_Lines = list[tuple[int, list[str]]]

# Added as a last line. A quote that is never closed swallows it, as it does the rows before.
_END = "\uffff"
_TITLE_ROWS = 5
_REMARK = re.compile(r"\(.*\)$|[*:]$")  # as in "Tags (optional)"


class Rows(NamedTuple):
    """A CSV's cells. Each row comes with the number of its line."""

    titles: _Lines
    header: tuple[int, list[str]]
    body: _Lines


def read_table(path: Path, columns: Columns, optional: Sequence[str] = ()) -> list[dict[str, str]]:
    """The rows of a CSV. `columns` maps each wanted column to the headings that it may have."""
    _, (_, header), body = read_rows(path, columns, optional)
    places = _places(header, columns)
    return [
        {name: cells[places[name]] if name in places else "" for name in columns}
        for _, cells in body
    ]


def read_rows(path: Path, columns: Columns, optional: Sequence[str] = ()) -> Rows:
    """As `read_table`, for a caller that wants every column, and to name a row's line."""
    text = read_text(path)
    required = [name for name in columns if name not in optional]
    readings = [_split(path, text, separator) for separator in ",;\t|"]
    tables = [table for lines in readings if (table := _under_header(lines, columns, required))]
    if not tables:
        _check_headings(path, max((lines[0][1] for lines in readings), key=len), columns)
        wanted = " and ".join(repr(columns[name][0]) for name in required)
        raise ConfigError(f"{path} has no header row that names {wanted}. Add one.")
    table = max(tables, key=lambda table: _fit(table, columns))
    header, body = table.header[1], table.body
    places = _places(header, columns)
    _check_headings(path, header, columns)
    if body and body[-1][1] != [_END]:
        raise ConfigError(f"{path}, line {body[-1][0]}: a quote is never closed. Close it.")
    rows = []
    for line, cells in body[:-1]:
        if not any(cells) or cells == header:
            continue
        if any(cells[len(header) :]):
            raise ConfigError(
                f"{path}, line {line}: more cells than headings. Put quotes around text that "
                "holds the separator."
            )
        cells += [""] * (len(header) - len(cells))
        if empty := [name for name in required if not cells[places[name]]]:
            raise ConfigError(
                f"{path}, line {line}: {empty[0]!r} is empty. Fill or delete the row."
            )
        rows.append((line, cells[: len(header)]))
    return table._replace(body=rows)


def _fit(table: Rows, columns: Columns) -> tuple[float, int, int, bool]:
    """With one required column, any separator finds a header. The right one fits best."""
    line, header = table.header
    known = len(_places(header, columns))
    # The first row that names two columns is the header, whatever the text below it resembles.
    earliness = 1 / line if known > 1 else 0
    has_room = not any(any(cells[len(header) :]) for _, cells in table.body)
    return earliness, known, sum(map(bool, header)), has_room


def _split(path: Path, text: str, separator: str) -> _Lines:
    """Each row's cells, with the number of its first line."""
    reader = csv.reader(io.StringIO(f"{text}\n{_END}"), delimiter=separator, skipinitialspace=True)
    lines, start = [], 1
    try:
        for cells in reader:
            lines.append((start, [cell.strip() for cell in cells]))
            start = reader.line_num + 1
    except csv.Error as error:
        raise ConfigError(f"{path}, line {start}: {error}. Check the quotes.") from error
    return lines


def _under_header(lines: _Lines, columns: Columns, required: list[str]) -> Rows | None:
    """A title may itself be a column's name, such as "Lore". The header is then just below it."""
    filled = [at for at, (_, cells) in enumerate(lines) if any(cells)]
    headers = [at for at in filled if _places(lines[at][1], columns).keys() >= set(required)]
    if not headers:
        return None
    chosen = headers[0]
    for above, at in pairwise(filled[filled.index(chosen) :][:_TITLE_ROWS]):
        if sum(map(bool, lines[above][1])) > 1:
            break
        if at in headers and (above == chosen or sum(map(bool, lines[at][1])) > 1):
            chosen = at
    return Rows(lines[:chosen], lines[chosen], lines[chosen + 1 :])


def _places(header: list[str], columns: Columns) -> dict[str, int]:
    bare = (_REMARK.sub("", cell).casefold().replace("-", " ") for cell in header)
    headings = ["_".join(cell.split()) for cell in bare]
    return {
        name: headings.index(heading)
        for name, accepted in columns.items()
        for heading in reversed(accepted)
        if heading in headings
    }


def _check_headings(path: Path, header: list[str], columns: Columns) -> None:
    """A misspelt optional column would be ignored: for lore's `tags`, giving secrets away."""
    places = _places(header, columns)
    unknown = [cell for place, cell in enumerate(header) if place not in places.values()]
    absent = [heading for name in columns if name not in places for heading in columns[name]]
    refuse_misspelt(unknown, absent, f"{path}, in the header")
