"""Asks a second classifier only when the first is unsure."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from threading import Event

from mindgate.decision import MEMORY_READ, Act, Choice
from mindgate.nodes.classify.classifiers.base import Classifier, Scoring

# Above this, a small encoder's head is wrong no more often than a large one's.
_CLEAR = 0.98
_CLEAR_ACT = 0.9


@dataclass(frozen=True)
class Cascade:
    first: Classifier
    second: Callable[[], Classifier]
    unsure_below: float

    def read(self, text: str, cancel: Event | None = None) -> Scoring:
        first = self.first.read(text, cancel)
        sureness = first.score(first.best())
        if sureness >= self.unsure_below:
            return first
        second = self.second().read(text, cancel)

        def ground(choice: Choice) -> str:
            return f"{first.decided_by} was only {sureness:.0%} sure. {second.ground(choice)}"

        return replace(second, ground=ground)


@dataclass(frozen=True)
class QuickFirst:
    """One classifier on two encoders: the small one settles what is clear, in a fifth the time."""

    quick: Classifier
    careful: Callable[[], Classifier]

    def read(self, text: str, cancel: Event | None = None) -> Scoring:
        scoring = self.quick.read(text, cancel)
        best = scoring.best()
        is_clear = scoring.score(best) >= _CLEAR and best not in scoring.unfamiliar
        act = scoring.act(best.action)
        # Within these actions the act changes the outcome: what is erased, or now against then.
        if act in (Act.FORGET, Act.FORGET_ALL) or (
            act and best == MEMORY_READ and scoring.acts[act] < _CLEAR_ACT
        ):
            is_clear = False
        return scoring if is_clear else self.careful().read(text, cancel)
