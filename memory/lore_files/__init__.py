"""Reads lore files into passages. A marker is honoured, or else its line is named."""

import logging
from pathlib import Path

from mindgate.files import read_text
from mindgate.memory.lore_files.markers import without_markers
from mindgate.memory.lore_files.passage import Passage
from mindgate.memory.lore_files.prose import read_prose
from mindgate.memory.lore_files.tables import is_spreadsheet, read_spreadsheet

__all__ = ["Passage", "read_passages", "without_markers"]

log = logging.getLogger(__name__)


def read_passages(path: Path) -> list[Passage]:
    text = read_text(path)
    if path.suffix.lower() in (".csv", ".tsv") or is_spreadsheet(text):
        passages = list(read_spreadsheet(path))
    else:
        passages = read_prose(path, text)
    if not passages:
        log.warning("%s holds no lore. Check that it was saved.", path)
    return passages
