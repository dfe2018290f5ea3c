"""The models, heads and clock that every part of memory works with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import cast

import numpy as np

from mindgate.decision import Act
from mindgate.inference.encoders.spans import Span
from mindgate.inference.models import Models
from mindgate.language.lexicon import terms, verb_forms
from mindgate.memory.fact import Kind
from mindgate.memory.heads import Heads
from mindgate.memory.search import Retrieval
from mindgate.memory.secrets import Secrets
from mindgate.memory.vectors import Vectors
from mindgate.memory.world.clock import GameClock
from mindgate.settings.memory import MemorySettings

Acts = dict[Act, float]
ReadActs = Callable[[Sequence[str]], list[Acts]]
Pairs = Sequence[tuple[str, str]]

_TELLING = [act for act in Act if act.startswith("tell_")]


@dataclass(frozen=True)
class Toolkit:
    settings: MemorySettings
    models: Models
    vectors: Vectors
    paraphrases: Vectors
    retrieval: Retrieval
    heads: Heads
    read_acts: ReadActs
    clock: Callable[[], datetime]
    game_clock: GameClock
    secrets: Secrets

    @property
    def uses_reranker(self) -> bool:
        """Heads that give it no weight save its time, unless one is named for new heads."""
        return self.heads.answers.uses("rerank") or "reranker" in self.settings.model_fields_set

    def warm_up(self) -> None:
        """Load every model now, so that no player waits for one, and a bad name fails at start."""
        pair = [("Who is here?", "Somebody went away.")]
        terms(pair[0][1])
        verb_forms("went")
        self.vectors.embed(pair[0])
        self.paraphrases.embed(pair[0])
        self.secrets.warm_up()
        for run in (self.read, self.infer, *[self.rerank] * self.uses_reranker):
            run(pair)

    def rerank(self, pairs: Pairs) -> list[float]:
        logits = self.models.cross_encoder(self.settings.reranker).logits(pairs)
        return [float(row[0]) for row in logits]

    def read(self, pairs: Pairs) -> list[Span]:
        return self.models.span_reader(self.settings.reader).read(pairs)

    def infer(self, pairs: Pairs) -> list[dict[str, float]]:
        """The probabilities of "entailment", "neutral" and "contradiction" for each pair."""
        model = self.models.cross_encoder(self.settings.entailment)
        odds = np.exp(model.logits(pairs))
        labels = [label.lower() for label in model.labels]
        return [dict(zip(labels, (row / row.sum()).tolist(), strict=True)) for row in odds]


def kind_of(acts: Acts) -> Kind:
    return cast(Kind, max(_TELLING, key=lambda act: acts.get(act, 0.0)).removeprefix("tell_"))
