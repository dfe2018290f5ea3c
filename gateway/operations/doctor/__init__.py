"""The checks behind `mindgate doctor`. None downloads, stores or starts anything."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    level: Literal["ok", "note", "problem"]
    subject: str
    text: str
    """For a note or a problem, it ends with the cure."""
