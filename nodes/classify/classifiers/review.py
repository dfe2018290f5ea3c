"""Finds the routes of a catalog that get confused, from leave-one-out scores."""

from collections import defaultdict
from dataclasses import dataclass

from mindgate.decision import Choice
from mindgate.nodes.classify.classifiers.fitted import FittedClassifier


@dataclass(frozen=True)
class RouteReview:
    route: str
    examples: int
    mistaken_for: dict[str, list[str]]
    """The examples that went elsewhere when they were left out, by where they went."""

    @property
    def accuracy(self) -> float:
        return 1 - sum(map(len, self.mistaken_for.values())) / self.examples


def review(classifier: FittedClassifier) -> list[RouteReview]:
    """A review of each route, worst first."""
    counts: dict[str, int] = defaultdict(int)
    mistakes: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    routed = [example for example in classifier.examples if example.route]
    for example, best in zip(routed, classifier.head.held_out, strict=True):
        counts[example.route] += 1
        if (choice := classifier.choices[best]) != Choice.of(example):
            mistakes[example.route][choice.name].append(example.text)
    reviews = [RouteReview(route, count, dict(mistakes[route])) for route, count in counts.items()]
    return sorted(reviews, key=lambda reviewed: reviewed.accuracy)
