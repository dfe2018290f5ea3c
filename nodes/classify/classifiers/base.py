"""What every classifier gives: a score for each way to read one message, with no context."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from threading import Event
from typing import Protocol

from mindgate.decision import Act, Action, Choice


@dataclass(frozen=True)
class Scoring:
    scores: Mapping[Choice, float]
    decided_by: str
    ground: Callable[[Choice], str]
    """Says what speaks for a choice."""
    calibrated: bool = False
    acts: Mapping[Act, float] = field(default_factory=dict)
    """Empty when the classifier tells only the five actions apart."""
    intent: str = ""
    best_route: str = ""
    """Set by a classifier that names one without scoring the rest."""
    unfamiliar: frozenset[Choice] = frozenset()
    """The routes that are further from the message than from their own examples."""

    def ranked(self) -> list[Choice]:
        return sorted(self.scores, key=self.score, reverse=True)

    def best(self) -> Choice:
        return max(self.scores, key=self.score)

    def routes(self) -> list[Choice]:
        return [choice for choice in self.ranked() if choice.route]

    def score(self, choice: Choice) -> float:
        return self.scores.get(choice, 0.0)

    def act(self, action: Action) -> Act | None:
        """The likeliest act that the action handles."""
        fitting = [act for act in self.acts if act.action == action]
        return max(fitting, key=self.acts.__getitem__, default=None)


class Classifier(Protocol):
    def read(self, text: str, cancel: Event | None = None) -> Scoring: ...
