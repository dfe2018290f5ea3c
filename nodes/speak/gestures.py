"""Chooses a gesture for a sentence.

One head tells what the sentence does, such as `agree` or `console`. Another tells the same of a
gesture's name, so an author's own `doff_hat` or `ThumbsUp` needs no description.
"""

import re
from collections.abc import Sequence

from mindgate.inference.models import Models
from mindgate.nodes.read.text_head import shipped_head

BUILT_IN = (
    *("nod", "shake_head", "shrug", "wave", "point", "offer", "think"),
    *("bow", "laugh", "cheer", "sigh", "cross_arms", "recoil"),
)

_NO_MEANING = "none"
_SURE = 0.5
_FITS = 0.3
_SAME_TOPIC = 0.45
_WORD = re.compile(r"[A-Z]?[a-z]+|[^\W\d_]+")

# By name. They depend only on the shipped head, and authors have few names.
_meanings: dict[str, dict[str, float]] = {}


def gesture_for(models: Models, sentence: str, gestures: Sequence[str]) -> str:
    """One of `gestures`, or "" when none fits."""
    if not gestures:
        return ""
    chances = shipped_head("gestures").chances(models, sentence)
    meaning = max(chances, key=chances.__getitem__)
    if meaning != _NO_MEANING and chances[meaning] >= _SURE:
        best = max(gestures, key=lambda name: _meaning_of(models, name)[meaning])
        if _meaning_of(models, best)[meaning] >= _FITS:
            return best
    return _on_the_same_topic(models, sentence, [g for g in gestures if g not in BUILT_IN])


def _meaning_of(models: Models, name: str) -> dict[str, float]:
    if name not in _meanings:
        _meanings[name] = shipped_head("gesture_names").chances(models, _as_words(name))
    return _meanings[name]


def _on_the_same_topic(models: Models, sentence: str, gestures: Sequence[str]) -> str:
    """`polish_glass` answers no remark, but goes well with talk of glasses."""
    if not gestures:
        return ""
    encoder = models.encoder(shipped_head("gestures").encoders[0])
    likeness = encoder.embed([_as_words(g) for g in gestures]) @ encoder.embed([sentence])[0]
    return gestures[int(likeness.argmax())] if likeness.max() >= _SAME_TOPIC else ""


def _as_words(name: str) -> str:
    return " ".join(_WORD.findall(name)).lower()
