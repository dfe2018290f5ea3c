"""`mind.memories`: lists and edits facts. `fields` are those of `/v1/memories`, ids included."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mindgate.memory import Edit, Entry, FactEditor, Page
from mindgate.storage import Space
from mindgate.turn import Ids, checked


@dataclass(frozen=True)
class Memories:
    _facts: FactEditor
    _space_of: Callable[[Ids], Space]

    def page(self, q: str = "", *, history: bool = False, **fields: Any) -> Page:
        """A `player` isn't shown the secrets of a group's other members."""
        names = ("kind", "limit", "cursor", "player")
        filters = {name: fields[name] for name in names if fields.get(name)}
        return self._facts.page(self._space(fields), q=q, with_history=history, **filters)

    def add(self, text: str, **fields: Any) -> Entry:
        edit = checked(Edit, {"text": text, **fields})
        return self._facts.add(self._space(fields), edit, fields.get("user_id", ""))

    def correct(self, fact_id: str, text: str, *, player: str = "", **fields: Any) -> Entry:
        """A `player` may change only those of a group's facts that they told."""
        edit = checked(Edit, {"text": text, **fields})
        return self._facts.correct(self._space(fields), fact_id, edit, player)

    def erase(self, fact_id: str, *, player: str = "", **ids: str) -> None:
        self._facts.erase(self._space(ids), fact_id, player)

    def _space(self, fields: dict[str, Any]) -> Space:
        return self._space_of(checked(Ids, fields))
