"""Quoted words are somebody else's, or a name: no rewriting may touch them."""

import re
from collections.abc import Callable

QUOTED = re.compile(r"""("[^"]*"|“[^”]*”|`[^`]*`|(?<!\w)'(?:[^']|(?<=\w)'(?=\w))*'(?!\w))""")


def outside_quotes(text: str, rewrite: Callable[[str], str]) -> str:
    parts = QUOTED.split(text)
    return "".join(part if at % 2 else rewrite(part) for at, part in enumerate(parts))


def masked(text: str) -> str:
    """The same length, with nothing to match inside the quotes."""
    return QUOTED.sub(lambda quoted: "X" * len(quoted[0]), text)
