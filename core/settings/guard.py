"""What is flagged to the game, and never spoken."""

from typing import Literal

from pydantic import Field

from mindgate.character import Name
from mindgate.files import Section


class GuardSettings(Section):
    categories: list[Literal["hate", "sexual", "self_harm"]] = Field(
        ["hate", "sexual", "self_harm"],
        description="Any of `hate`, `sexual` and `self_harm`. Unset, all three.",
    )
    words: list[Name] = Field([], description="Words and phrases to flag as `blocked_word`.")
