"""What a player's talk is about: a greeting, a question of fact, bad news, a threat."""

from dataclasses import dataclass
from typing import Self

from mindgate.memory import INVITING
from mindgate.nodes.read.text_head import shipped_head
from mindgate.nodes.turn import Turn

_CLEAR = 0.3
_WEIGHTY = (*(name for name in INVITING if name not in ("more", "doubt")), "outside", "haggle")


@dataclass(frozen=True)
class Topic:
    chances: dict[str, float]
    """By the labels of evals/data/listening/topics.toml."""

    @classmethod
    def of(cls, turn: Turn) -> Self:
        """In "thanks. who's the mayor", the question is what needs an answer."""
        head, models = shipped_head("topics"), turn.resources.models
        whole, asked = cls(head.chances(models, turn.text)), turn.reading.questions
        if not asked or len(turn.reading.clauses) < 2:
            return whole
        question = cls(head.chances(models, asked[-1]))
        is_weightier = question.name in _WEIGHTY and whole.name not in _WEIGHTY
        return question if is_weightier else whole

    @property
    def name(self) -> str:
        best = max(self.chances, key=self.chances.__getitem__)
        return best if self.chances[best] >= _CLEAR else "remark"

    def chance(self, *names: str) -> float:
        return sum(self.chances[name] for name in names)
