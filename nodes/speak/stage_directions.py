"""Keeps only what the character says aloud, as the text streams by."""

import re
from collections.abc import Iterable, Iterator

from mindgate.text import fold

_CLOSERS = {"*": "*", "_": "_", "(": ")", "[": "]", "<": ">", "（": "）"}
_LONGEST_ASIDE = 200
_OTHER_SPEAKERS = ("player", "user", "you", "human", "system", "narrator")
_STRESSED_WORD = re.compile(r"\w+")


def spoken(pieces: Iterable[str], name: str, listener: str = "") -> Iterator[str]:
    """Drop gestures, markup and speaker labels, and stop where the model speaks for another."""
    speech = _Speech(name, listener)
    for piece in pieces:
        if text := speech.feed(piece, final=False):
            yield text
        if speech.over:
            return
    if text := speech.feed("", final=True):
        yield text


class _Speech:
    def __init__(self, name: str, listener: str) -> None:
        self.over = False
        self._own = {f"{fold(label)}:" for label in (name, "assistant")}
        self._others = {f"{fold(label)}:" for label in (*_OTHER_SPEAKERS, listener) if label}
        self._waiting = ""
        self._last = ""
        self._gap = self._quoted = False
        self._at_line_start = True

    def feed(self, piece: str, final: bool) -> str:
        self._waiting += piece
        said = []
        while self._waiting and not self.over:
            step = self._next(self._waiting, final)
            if step is None:
                break
            used, text = step
            self._waiting = self._waiting[used:]
            if text:
                spaced = self._gap and self._last and text[0] not in ".,!?;:"
                said.append(f" {text}" if spaced else text)
                self._last, self._gap, self._at_line_start = text[-1], False, False
        return "".join(said)

    def _next(self, rest: str, final: bool) -> tuple[int, str] | None:
        """How much of `rest` is settled and what it says, or None until more text comes."""
        first = rest[0]
        if first.isspace():
            self._gap = True
            self._at_line_start |= first == "\n"
            return 1, ""
        if first in '"“”' and (self._quoted or not self._last):  # as a novel would print it
            self._quoted = True
            return 1, ""
        if first == "`" or (self._at_line_start and first in "#>•"):
            return 1, ""
        if first == "-" and self._at_line_start:  # a bullet, or a minus
            return None if rest == "-" and not final else (1, "-" if rest[1:2].isdigit() else "")
        if first == "_" and self._last.isalnum() and not self._gap:  # inside a name
            return 1, first
        if self._starts_sentence():
            for label in sorted(self._own | self._others):
                start = fold(rest[: len(label)])
                if start == label:
                    self.over = label not in self._own
                    return len(label), ""
                if label.startswith(start) and not final:
                    return None
        if first in _CLOSERS:
            return self._aside(rest, final)
        return 1, first

    def _starts_sentence(self) -> bool:
        return self._at_line_start or (self._gap and self._last in '.!?…"”')

    def _aside(self, rest: str, final: bool) -> tuple[int, str] | None:
        opener = rest[0]
        if len(rest) == 1:
            return (1, "") if final else None
        if rest.startswith("**"):
            return 2, ""
        if rest[1].isspace() or rest[1].isdigit():  # a bullet, a sum or a figure
            return 1, "" if opener == "*" and self._at_line_start else opener
        end = rest.find(_CLOSERS[opener], 1, _LONGEST_ASIDE)
        if end < 0:
            if len(rest) >= _LONGEST_ASIDE:
                return 1, ""
            # A gesture that the token limit cut off is dropped, but "x<y" is no tag.
            return None if not final else (1, opener) if opener == "<" else (len(rest), "")
        inside = rest[1:end]
        stressed = opener in "*_" and self._last.isalnum() and _STRESSED_WORD.fullmatch(inside)
        return end + 1, inside if stressed else ""
