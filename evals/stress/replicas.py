"""Plays the same conversations to one gateway on SQLite and to two on one PostgreSQL."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Timer
from typing import Any

import httpx

from mindgate.errors import ConfigError, InvalidInputError
from mindgate.evals.harness import with_progress
from mindgate.evals.memory import DRAIN_LIMIT_S, request_for, score
from mindgate.evals.memory_rows import Row
from mindgate.evals.results import provenance
from mindgate.evals.served import Served, listed, models_served
from mindgate.storage import Storage
from mindgate.turn import TurnReply


class _Pass:
    """One playing of the rows, in a world of its own. Requests go to each gateway in turn."""

    def __init__(
        self, name: str, gateways: Sequence[Served], rows: Sequence[Row], kill_at: int = -1
    ) -> None:
        self._world, self._gateways, self._kill_at = name, list(gateways), kill_at
        self._replies: list[TurnReply] = []
        self.was_cut_off = False
        self.report = score(with_progress(rows, name), self._say, self._drain)
        self._drain()
        self.verdicts = [
            (reply.action, row.kind in ("read", "abstain") and row.is_right(reply.response))
            for row, reply in zip(rows, self._replies, strict=True)
        ]
        users = {row.conversation for row in rows}
        log = {turn["turn_id"]: turn for user in users for turn in self._listed("turns", user)}
        self.turns = Counter((turn["user_id"], turn["prompt"]) for turn in log.values())
        self.unlogged = {n for n, reply in enumerate(self._replies) if reply.turn_id not in log}
        # What a model extracts may vary from run to run. The words that it came from stay.
        self.facts = Counter(
            (user, fact["text"], fact["current"])
            for user in users
            for fact in self._listed("memories", user)
            if fact["origin"] != "observed"
        )

    def summary(self) -> dict[str, Any]:
        held = {"turns": self.turns.total(), "facts": self.facts.total()}
        return self.report.model_dump(include={"measures", "latency"}) | held

    def differences_from(self, one: "_Pass") -> dict[str, int]:
        return {
            "verdicts_changed": sum(map(tuple.__ne__, self.verdicts, one.verdicts)),
            "turns_lost": len(self.unlogged - one.unlogged),  # forgetting erases some in both
            "turns_doubled": (self.turns - one.turns).total(),
            "facts_lost": (one.facts - self.facts).total(),
            "facts_doubled": (self.facts - one.facts).total(),
        }

    def _say(self, row: Row) -> TurnReply:
        number = len(self._replies)
        gateway = self._gateways[number % len(self._gateways)]
        fields = request_for(row) | {"world_id": self._world, "request_id": str(number)}
        if number == self._kill_at:
            self._kill_during(gateway, fields)
            gateway = self._gateways[0]
        self._replies.append(TurnReply.model_validate(gateway.turn(**fields)))
        return self._replies[-1]

    def _kill_during(self, gateway: Served, fields: dict[str, Any]) -> None:
        """The caller then sends the same request to another, as after any lost connection."""
        writes = [reply.latency_ms for reply in self._replies if reply.action == "memory_write"]
        killing = Timer(min(writes, default=0) / 1000 * 0.7, gateway.kill)
        killing.start()
        try:
            gateway.turn(**fields)
        except httpx.TransportError:
            self.was_cut_off = True
        killing.join()
        self._gateways.remove(gateway)

    def _drain(self, row: Row | None = None) -> None:
        """So that no answer depends on how far the background has got."""
        if row and row.kind not in ("read", "abstain"):
            return
        deadline = time.monotonic() + DRAIN_LIMIT_S
        while self._gateways[0].pending_observations() and time.monotonic() < deadline:
            time.sleep(0.05)

    def _listed(self, what: str, user_id: str) -> Iterator[dict[str, Any]]:
        return listed(self._gateways[0].client, what, user_id=user_id, world_id=self._world)


def compare(rows: Sequence[Row], database_url: str, config: Path | None) -> dict[str, Any]:
    writes = [number for number, row in enumerate(rows) if row.kind == "write"]
    if not writes:
        raise InvalidInputError("The file tells no facts. Add rows of the kind `write`.")
    if not database_url or Storage.exists(Path(), database_url=database_url):
        raise ConfigError("mindgate has used this database. Give --database-url an empty one.")
    from mindgate.storage.database import remove_all

    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        with Served(folder / "alone", config) as alone:
            models = models_served(alone.client)
            one = _Pass("sqlite", [alone], rows)
        stack.callback(remove_all, database_url)
        pair = [
            stack.enter_context(Served(folder / name, config, database_url=database_url))
            for name in ("first", "second")
        ]
        two = _Pass("alternating", pair, rows)
        killed = _Pass("one_killed", pair, rows, kill_at=writes[len(writes) // 2])
    differences = [run.differences_from(one) for run in (two, killed)]
    return provenance(models, seed=0) | {
        "sqlite": one.summary(),
        "alternating": two.summary() | differences[0],
        "one_killed": killed.summary() | differences[1] | {"cut_off_mid_turn": killed.was_cut_off},
        "passed": not any(count for found in differences for count in found.values()),
    }
