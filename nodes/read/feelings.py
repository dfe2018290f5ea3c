"""How a text sounds: one of Ekman's six emotions, or neutral."""

from typing import cast

from mindgate.inference.models import Models
from mindgate.nodes.read.text_head import shipped_head
from mindgate.turn import Emotion, Feeling


def feeling_in(models: Models, text: str) -> Feeling:
    chances = shipped_head("feelings").chances(models, text)
    emotion = cast(Emotion, max(chances, key=chances.__getitem__))
    return Feeling() if emotion == "neutral" else Feeling(emotion, round(chances[emotion], 2))
