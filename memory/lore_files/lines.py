"""Tells a paragraph that is wrapped over several lines from one fact a line."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from mindgate.memory.lore_files.passage import OPEN, Lock

_STOP = re.compile(r"[.!?…。！？][\"'”’)」]*$")
_GOES_ON = re.compile(r"(?:[,;:(–—-]|\b(?:a|an|the|and|or|of|to|by|from|with|is|was|called))$")
_NARROWEST_WRAP = 60


@dataclass(frozen=True)
class Line:
    """Plain text, and the lock that its markers set. A marker on its own has no text."""

    number: int
    text: str
    lock: Lock

    @property
    def has_stop(self) -> bool:
        return bool(_STOP.search(self.text))

    @property
    def is_lower_case(self) -> bool:
        return self.text[:1].islower()


def lock_of(lines: Sequence[Line]) -> Lock:
    return sum((line.lock for line in lines), OPEN)


def facts_in(paragraph: Sequence[Line]) -> list[Line]:
    """Each line, if they are facts with no full stops. Otherwise a marker locks them all."""
    if not (lines := [line for line in paragraph if line.text]):
        return []
    is_wrapped = lines[-1].has_stop and any(
        line.is_lower_case or (len(line.text) >= _NARROWEST_WRAP and not line.has_stop)
        for line in lines
    )
    parts = [lines[0].text]
    for above, line in pairwise(lines):
        if is_wrapped or _GOES_ON.search(above.text) or line.is_lower_case > lines[0].is_lower_case:
            parts[-1] += f" {line.text}"
        else:
            parts.append(line.text)
    if len(parts) == len(paragraph) and sum(line.has_stop for line in lines) * 2 <= len(lines):
        return lines
    ended = [part if _STOP.search(part) else f"{part}." for part in parts[:-1]]
    return [Line(lines[0].number, " ".join([*ended, parts[-1]]), lock_of(paragraph))]
