"""Memory's own classifiers of sentences. Their examples are in memory/examples."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mindgate.files import read_toml
from mindgate.inference.classifiers.features import Features
from mindgate.inference.classifiers.labeller import Labeller
from mindgate.inference.models import Models
from mindgate.settings import Settings


def read_examples(name: str) -> dict[str, Any]:
    return read_toml(Path(__file__).parent / "examples" / f"{name}.toml")


def fitted(examples: Mapping[str, Sequence[str]], settings: Settings, models: Models) -> Labeller:
    cache_dir = settings.model_dir / "classifiers"
    features = Features(models.encoder(settings.memory.encoder), cache_dir)
    return Labeller(examples, features, cache_dir)
