"""Reads lore files into passages. A marker is honoured, or else its line is named."""

from collections.abc import Iterator
from pathlib import Path

from mindgate.files import read_text
from mindgate.memory.lore_files.markers import without_markers
from mindgate.memory.lore_files.passage import Passage
from mindgate.memory.lore_files.prose import read_prose
from mindgate.memory.lore_files.tables import is_spreadsheet, read_spreadsheet

__all__ = ["Passage", "read_passages", "without_markers"]


def read_passages(path: Path) -> Iterator[Passage]:
    text = read_text(path)
    if path.suffix.lower() in (".csv", ".tsv") or is_spreadsheet(text):
        return read_spreadsheet(path)
    return read_prose(path, text)
