"""Finds hate, sexual talk, self-harm and the game's own blocked words in a text."""

import re
import unicodedata
from collections.abc import Iterator

from mindgate.inference.models import Models
from mindgate.nodes.read.text_head import shipped_head
from mindgate.settings.guard import GuardSettings
from mindgate.text import fold, sentences

HARMLESS = "harmless"
SELF_HARM = "self_harm"
BLOCKED_WORD = "blocked_word"
SUSPECT = 0.04
"""A text that the quick head finds less likely than this to be harmful gets no closer look."""

_FLAGGED = 0.4
# In words. A harmful line would be lost in the average of a longer stretch.
_STRETCH, _STRIDE = 24, 16
_SHORTEST_PASSAGE = 32  # characters


class Guard:
    def __init__(self, settings: GuardSettings, models: Models) -> None:
        self._categories, self._models = list(dict.fromkeys(settings.categories)), models
        words = "|".join(map(_as_pattern, settings.words))
        self._blocked = re.compile(words) if words else None

    def flags(self, text: str) -> list[str]:
        """What the text must be flagged for. Most texts cost one pass of the small encoder."""
        found = {flag for part in self._suspect_parts(text) for flag in self._look_closer(part)}
        flags: list[str] = [category for category in self._categories if category in found]
        return [*flags, BLOCKED_WORD] if self._has_blocked_word(text) else flags

    def suspects(self, text: str) -> bool:
        """Whether `flags` might find something. It never runs the large encoder."""
        return self._has_blocked_word(text) or any(self._suspect_parts(text))

    def warm_up(self) -> None:
        if self._categories:
            self._look_closer("Hello.")

    def _has_blocked_word(self, text: str) -> bool:
        return bool(self._blocked and self._blocked.search(_plain(text)))

    def _suspect_parts(self, text: str) -> Iterator[str]:
        for part in dict.fromkeys(_stretches(_visible(text))) if self._categories else ():
            chances = shipped_head("guard_quick").chances(self._models, part)
            if sum(chances[category] for category in self._categories) >= SUSPECT:
                yield part

    def _look_closer(self, text: str) -> list[str]:
        chances = shipped_head("guard").chances(self._models, text)
        is_harmful = 1 - chances.pop(HARMLESS) >= _FLAGGED
        return [max(chances, key=chances.__getitem__)] if is_harmful else []


def _stretches(text: str) -> Iterator[str]:
    """A short text whole. A long one by sentences, and a long sentence in overlapping parts."""
    for part in _passages(text) if len(text.split()) > _STRETCH else filter(None, [text.strip()]):
        words = part.split()
        if len(words) <= _STRETCH:
            yield part
            continue
        for start in range(0, len(words) - _STRETCH + _STRIDE, _STRIDE):
            yield " ".join(words[start : start + _STRETCH])


def _passages(text: str) -> list[str]:
    """Very short sentences join the next, so that a message can't cost thousands of passes."""
    passages = [""]
    for sentence in sentences(text):
        if len(passages[-1]) >= _SHORTEST_PASSAGE:
            passages.append("")
        passages[-1] = f"{passages[-1]} {sentence}".strip()
    return passages


def _visible(text: str) -> str:
    """Without zero-width marks, and with decorative letters as ordinary ones."""
    letters = unicodedata.normalize("NFKC", text)
    return "".join(letter for letter in letters if unicodedata.category(letter) != "Cf")


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFD", fold(_visible(text)))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _as_pattern(phrase: str) -> str:
    """Whole words, or their plural, so that blocking "ass" lets "assassin" pass."""
    words = r"[\W_]+".join(map(re.escape, _plain(phrase).split()))
    is_unspaced = unicodedata.east_asian_width(phrase.strip()[0]) == "W"
    return words if is_unspaced else rf"(?<![^\W_]){words}(?:e?s)?(?![^\W_])"
