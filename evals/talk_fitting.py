"""Fits the heads that hear what talk is about."""

from collections.abc import Iterator

from mindgate.evals import listening
from mindgate.evals.face_examples import Labelled
from mindgate.evals.face_fitting import LARGE, SMALL, fit
from mindgate.inference.models import Models
from mindgate.nodes.read.text_head import TextHead


def fit_heads(models: Models) -> Iterator[tuple[str, TextHead]]:
    """Each head and its name."""
    said = [Labelled(step.prompt, step.topic) for step in listening.exchanges()]
    yield "topics", fit(models, [SMALL, LARGE], [*_examples("topics"), *said], 12, 15, balance=0.3)
    yield "wares", fit(models, [SMALL, LARGE], _examples("wares"), 20, 20, balance=0.3)


def _examples(name: str) -> list[Labelled]:
    examples = listening.examples(name)
    return [Labelled(text, label) for label, texts in examples.items() for text in texts]
