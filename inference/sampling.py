"""How a reply's tokens are drawn, apart from the temperature, which each caller chooses."""

from dataclasses import dataclass, replace
from typing import Self

from mindgate.inference.chat import Generation
from mindgate.settings.models import ModelSettings


@dataclass(frozen=True)
class Sampling:
    """A model's way of sampling. None leaves the choice to whatever runs the model."""

    top_k: int | None = None
    top_p: float | None = None
    repetition_penalty: float | None = None
    is_fixed: bool = False
    """Neither settings nor callers change it, so that the paper's results stay comparable."""

    def with_settings(self, settings: ModelSettings) -> Self:
        chosen = settings.model_dump(
            include={"top_k", "top_p", "repetition_penalty"}, exclude_none=True
        )
        return self if self.is_fixed else replace(self, **chosen)

    def for_reply(self, generation: Generation) -> "Sampling":
        # JSON must repeat its quotes and keys, and copy the words that it was given.
        if self.is_fixed or generation.schema is not None:
            return Sampling()
        penalty = generation.repetition_penalty or self.repetition_penalty
        return replace(self, repetition_penalty=penalty)
