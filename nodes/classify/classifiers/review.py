"""Finds the routes of a catalog that get confused, from leave-one-out scores."""

from collections import defaultdict
from dataclasses import dataclass

from mindgate.decision import CONVERSE
from mindgate.nodes.classify.classifiers.registry import Classifiers

_ENOUGH_FOR_A_ROUTE, _ENOUGH_FOR_AN_ACTION = 10, 5


@dataclass(frozen=True)
class RouteReview:
    route: str
    examples: int
    written: int
    """Without the description, which may count as one."""
    enough: int
    mistaken_for: dict[str, list[str]]
    """The examples that went elsewhere when they were left out, by where they went."""

    @property
    def accuracy(self) -> float:
        return 1 - sum(map(len, self.mistaken_for.values())) / self.examples


def review(classifiers: Classifiers, agent_id: str) -> list[RouteReview]:
    """A review of each of a character's routes and actions, worst first."""
    fitted, repertoire = classifiers.fitted(agent_id), classifiers.repertoire(agent_id)
    routed = [example for example in fitted.examples if example.route]
    taken_for = [fitted.choices[best].name for best in fitted.head.held_out]
    taken_for += [action or CONVERSE.name for action in repertoire.when_left_out()]
    counts: dict[str, int] = defaultdict(int)
    mistakes: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for example, name in zip([*routed, *repertoire.orders], taken_for, strict=True):
        counts[example.route] += 1
        if name != example.route:
            mistakes[example.route][name].append(example.text)
    reviews = [
        RouteReview(
            route.name,
            counts[route.name],
            len(set(route.examples)),
            _ENOUGH_FOR_AN_ACTION if route.name in repertoire.actions else _ENOUGH_FOR_A_ROUTE,
            dict(mistakes[route.name]),
        )
        for route in classifiers.catalog(agent_id).services
    ]
    return sorted(reviews, key=lambda reviewed: reviewed.accuracy)
