"""Lets characters share one classifier, though each may use only some of its routes."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from threading import Event

from mindgate.decision import CONVERSE, Act
from mindgate.nodes.classify.classifiers.base import Classifier, Scoring


@dataclass(frozen=True)
class Restricted:
    shared: Classifier
    routes: Collection[str]

    def read(self, text: str, cancel: Event | None = None) -> Scoring:
        """What another route would have served is an errand."""
        scoring = self.shared.read(text, cancel)
        scores = {c: p for c, p in scoring.scores.items() if not c.route or c.route in self.routes}
        unserved = sum(p for choice, p in scoring.scores.items() if choice not in scores)
        scores[CONVERSE] += unserved
        acts = dict(scoring.acts)
        acts[Act.ERRAND] += unserved
        acts[Act.REQUEST] = max(acts[Act.REQUEST] - unserved, 0)
        return replace(scoring, scores=scores, acts=acts)
