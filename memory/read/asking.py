"""Who asks and when, and what the character may draw on."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from mindgate.language.dates import SECONDS_A_DAY, from_today, has_date, retell_dates
from mindgate.memory.fact import Fact, Happening, Lore, Told
from mindgate.memory.index import FactIndex
from mindgate.memory.search import Hit


@dataclass(frozen=True)
class Asking:
    indexes: Sequence[FactIndex]
    """The asker's own, then lore, then the world's events."""
    now: datetime
    game_time: float = 0.0
    asker: str = ""
    asker_name: str = ""
    session_id: str = ""
    unlocked: Sequence[str] = ()
    """In the order in which they were unlocked."""
    passing: Sequence[Hit] = ()
    """What the character knows for this turn only."""
    affinity: int = 0

    def days_since(self, at: datetime, game_time: float) -> int:
        """By the game's time where both moments have one, and otherwise by the clock."""
        if game_time and self.game_time:
            return max(0, int(self.game_time // SECONDS_A_DAY - game_time // SECONDS_A_DAY))
        return max(0, (self.now.date() - at.astimezone(self.now.tzinfo).date()).days)

    def freshness(self, fact: Fact) -> int:
        """How lately it was unlocked: 0 for what never was secret, and most for the last."""
        tags = fact.tags if isinstance(fact, Lore) else []
        return max((at for at, tag in enumerate(self.unlocked, 1) if tag in tags), default=0)

    def as_of_now(self, fact: Fact, *, says_when: bool = False) -> Fact:
        """With its "today" counted from the game's present. An event can also say when it was."""
        if isinstance(fact, Happening) and self.asker_name and not fact.known_as:
            fact = fact.model_copy(update={"known_as": self.asker_name, "speaker": self.asker})
        days, text = self.days_since(fact.said_at, fact.game_time), fact.text
        if says_when and isinstance(fact, Happening) and not has_date(text):
            text = f"{text.rstrip('.!')} {from_today(-days)}."
        elif fact.game_time and days:
            text = retell_dates(text, days)
        if text == fact.text:
            return fact
        undated = {"fresh_text": ""} if isinstance(fact, Told) else {}
        return fact.model_copy(update={"text": text, **undated})
