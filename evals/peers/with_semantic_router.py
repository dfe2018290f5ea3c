"""semantic-router, on our encoder and examples, with the settings that suit them best."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from pydantic import InstanceOf
from semantic_router import IndexedRouter, Route
from semantic_router.calibration import Calibrator
from semantic_router.encoders import DenseEncoder
from semantic_router.routers.indexed import Aggregation

from mindgate.errors import ConfigError
from mindgate.evals.peers.adapters import own_encoder
from mindgate.inference.classifiers.features import Features
from mindgate.inference.encoders import Encoder, Floats, unit
from mindgate.settings import Settings

_TOP_KS = (1, 3, 5, 10, 20, 40)
_AGGREGATIONS: dict[Aggregation, Callable[[list[float]], float]] = {
    "max": max,
    "mean": fmean,
    "sum": sum,
}
_MOST_TRIALS = 3000
_THRESHOLD = 0.5  # the one in its README


class Utterance(NamedTuple):
    text: str
    route: str | None
    """None is an example of what no route should match."""


class _Trial(NamedTuple):
    """An example, left out of the index, and its nearest other examples, nearest first."""

    route: str | None
    nearest: list[tuple[str, float]]

    def choose(self, top_k: int, aggregation: Aggregation) -> tuple[str, float]:
        """The router's own scoring, redone here so that trying a setting takes no search."""
        hits = defaultdict(list)
        for route, similarity in self.nearest[:top_k]:
            hits[route].append(similarity)
        scores = {route: _AGGREGATIONS[aggregation](found) for route, found in hits.items()}
        return max(scores.items(), key=lambda score: score[1])


class _OurEncoder(DenseEncoder):
    encoder: InstanceOf[Encoder]
    examples: dict[str, Any]
    """Vectors that are at hand while the index is built."""

    def __call__(self, docs: list[Any]) -> list[list[float]]:
        rows = [self.examples[doc] for doc in docs] if self.examples else self.encoder.embed(docs)
        return [row.tolist() for row in rows]


def build_router(
    utterances: Sequence[Utterance], settings: Settings, seed: int
) -> tuple[IndexedRouter, dict[str, Any]]:
    """The router, and the settings that were chosen for it."""
    by_route = defaultdict(list)
    for text, route in utterances:
        if route:
            by_route[route].append(text)
    if len(by_route) < 2:
        raise ConfigError("There is nothing to choose between. Give the catalog two routes.")
    encoder = own_encoder(settings, settings.nodes.classify.encoder)
    texts = [utterance.text for utterance in utterances]
    vectors = _example_vectors(encoder, texts, settings)
    trials = _trials(utterances, vectors, seed)
    top_k, aggregation = max(
        ((top_k, aggregation) for top_k in _TOP_KS for aggregation in _AGGREGATIONS),
        key=lambda setting: _mean_recall(trials, *setting),
    )
    dense = _OurEncoder(
        name=encoder.name, encoder=encoder, examples=dict(zip(texts, vectors, strict=True))
    )
    routes = [Route(name=name, utterances=examples) for name, examples in by_route.items()]
    router = IndexedRouter(dense, routes, top_k=top_k, aggregation=aggregation)
    dense.examples.clear()  # a timed call must encode its message, as ours does
    if any(trial.route is None for trial in trials):
        router.calibrator = _calibrator(trials, top_k, aggregation)
        router.confidence_threshold = _THRESHOLD
    return router, {
        "utterances": sum(map(len, by_route.values())),
        "top_k": top_k,
        "aggregation": aggregation,
        "threshold": router.confidence_threshold,
        "recall_on_examples": round(100 * _mean_recall(trials, top_k, aggregation), 1),
    }


def _example_vectors(encoder: Encoder, texts: list[str], settings: Settings) -> Floats:
    """The classifier's cache holds the sentence vectors too, unless they pool the first token."""
    cached = Features(encoder, settings.model_dir / "classifiers").of_examples(texts)[:, 0]
    is_the_same = np.allclose(cached[0], encoder.embed(texts[:1])[0], atol=0.005)
    return unit(cached) if is_the_same else encoder.embed(texts)


def _trials(utterances: Sequence[Utterance], vectors: Floats, seed: int) -> list[_Trial]:
    indexed = np.array([row for row, utterance in enumerate(utterances) if utterance.route])
    unrouted = np.setdiff1d(np.arange(len(utterances)), indexed)
    draw = np.random.default_rng(seed).permutation
    routed = draw(indexed)[:_MOST_TRIALS]
    # Its README calibrates on one unrouted query for every two routed ones.
    rows = np.concatenate([routed, draw(unrouted)[: len(routed) // 2]])
    trials = []
    for row, similarities in zip(rows, vectors[rows] @ vectors[indexed].T, strict=True):
        nearest = [
            (str(utterances[indexed[at]].route), float(similarities[at]))
            for at in np.argsort(-similarities)[: max(_TOP_KS) + 1]
            if indexed[at] != row
        ]
        trials.append(_Trial(utterances[row].route, nearest))
    return trials


def _mean_recall(trials: list[_Trial], top_k: int, aggregation: Aggregation) -> float:
    """Every route counts the same, however many examples it has."""
    routed = [trial for trial in trials if trial.route]
    totals = Counter(str(trial.route) for trial in routed)
    right = Counter(t.route for t in routed if t.choose(top_k, aggregation)[0] == t.route)
    return fmean(right[route] / total for route, total in totals.items())


def _calibrator(trials: list[_Trial], top_k: int, aggregation: Aggregation) -> Calibrator:
    """What `router.fit` does, on queries that are held out one at a time."""
    routes, scores = zip(*(trial.choose(top_k, aggregation) for trial in trials), strict=True)
    right = [route == trial.route for route, trial in zip(routes, trials, strict=True)]
    if not any(right):
        raise ConfigError("semantic-router can't be calibrated. Give each route more examples.")
    return Calibrator.fit(np.array(scores), np.array(right))
