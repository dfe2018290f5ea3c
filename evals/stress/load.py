"""Many players at a steady pace, against a real gateway.

Each turn is sent when it is due, whether or not earlier ones have come back, and is timed from
that moment. So a slow gateway can't lighten its own load.
"""

import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx
import numpy as np
import psutil

from mindgate.evals.harness import with_progress
from mindgate.evals.memory_rows import Share
from mindgate.evals.metrics import latency
from mindgate.evals.served import Served, connect
from mindgate.evals.stress.players import Line, Script
from mindgate.settings import load_settings

TIMEOUT_S = 30
_SETTLED_S = 120
_TURNS_A_SESSION = 20
_MOST_IN_FLIGHT = 2000
_MISSES_SHOWN = 20


@dataclass(frozen=True)
class Plan:
    players: int
    every_s: float
    turns_each: int
    seed: int
    world_id: str


@dataclass(frozen=True)
class Outcome:
    line: Line
    ms: float
    failure: str = ""
    action: str = ""
    response: str = ""
    memories: str = ""

    @property
    def is_right(self) -> bool:
        if self.line.kind == "write":
            return self.action == "memory_write"
        return self.line.value in _words(self.response)


class _Gauge:
    """Readings of the gateway's process. There are none of a remote or dead one."""

    def __init__(self, process: psutil.Process | None) -> None:
        self._process = process
        self._readings: list[tuple[float, float, float]] = []

    def read(self) -> None:
        if self._process:
            with suppress(psutil.Error):
                cpu_s, resident = sum(self._process.cpu_times()[:2]), self._process.memory_info()[0]
                self._readings.append((time.perf_counter(), cpu_s, resident / 1e6))

    def report(self) -> dict[str, Any]:
        if not self._readings:
            return {}
        times, cpu_s, resident_mb = (np.array(self._readings) - [self._readings[0][0], 0, 0]).T
        settled = int(np.searchsorted(times, min(_SETTLED_S, times[-1] / 5)))
        return {
            "cores_used": round(float((cpu_s[-1] - cpu_s[0]) / times[-1]), 2),
            "settled_at_s": round(times[settled]),
            "resident_mb_settled": round(resident_mb[settled]),
            "resident_mb_at_end": round(resident_mb[-1]),
            "resident_mb_peak": round(resident_mb.max()),
            "growth_percent": round(float(100 * (resident_mb[-1] / resident_mb[settled] - 1)), 1),
        }


@contextmanager
def gateway_under_load(
    url: str, config: Path | None, world_id: str
) -> Iterator[tuple[httpx.Client, psutil.Process | None]]:
    """A gateway of our own, or the user's, where the test's world is erased afterwards."""
    key = load_settings(config).admin_key.get_secret_value()
    if not url:
        with TemporaryDirectory() as folder, Served(Path(folder), config) as served:
            yield served.client, served.process
        return
    with connect(url, key) as client:
        try:
            yield client, None
        finally:
            with suppress(httpx.HTTPError):
                client.delete("/v1/state", params={"world_id": world_id})


def run_load(client: httpx.Client, plan: Plan, process: psutil.Process | None) -> dict[str, Any]:
    script, gauge = Script(plan.seed), _Gauge(process)
    players = [script.lines(player) for player in range(plan.players)]
    lines = [next(player) for _ in range(plan.turns_each) for player in players]
    sent: list[Future[Outcome]] = []
    gauge.read()
    started, cpu_at_start = time.perf_counter(), time.process_time()
    with ThreadPoolExecutor(_MOST_IN_FLIGHT) as pool:
        for number, line in enumerate(with_progress(lines, "Playing")):
            due = started + number * plan.every_s / plan.players
            time.sleep(max(0.0, due - time.perf_counter()))
            ids = {
                "world_id": plan.world_id,
                "user_id": f"player-{line.player}",
                "session_id": f"visit-{number // plan.players // _TURNS_A_SESSION}",
                "request_id": str(number),
            }
            sent.append(pool.submit(_send, client, line, ids, due))
            if line.player == 0:
                gauge.read()
    gauge.read()
    seconds = time.perf_counter() - started
    return {
        "players": plan.players,
        "every_s": plan.every_s,
        "seconds": round(seconds, 1),
        **summarise([future.result() for future in sent], script.owners),
        "gateway": gauge.report(),
        "generator_cores_used": round((time.process_time() - cpu_at_start) / seconds, 2),
    }


def summarise(outcomes: Sequence[Outcome], owners: Mapping[str, int]) -> dict[str, Any]:
    """A failed turn counts in the overall times, and as a wrong one."""
    actions = sorted({outcome.action for outcome in outcomes if outcome.action})
    leaks = [
        outcome
        for outcome in outcomes
        if any(
            owners.get(word, outcome.line.player) != outcome.line.player
            for word in _words(f"{outcome.response} {outcome.memories}")
        )
    ]

    def right(kind: str) -> dict[str, Any]:
        return Share.of([o.is_right for o in outcomes if o.line.kind == kind]).model_dump()

    return {
        "succeeded": Share.of([not outcome.failure for outcome in outcomes]).model_dump(),
        "failures": dict(Counter(outcome.failure for outcome in outcomes if outcome.failure)),
        "latency": _times(outcomes),
        "by_action": {name: _times(o for o in outcomes if o.action == name) for name in actions},
        "writes_taken_as_writes": right("write"),
        "reads_right": right("read"),
        "replies_with_anothers_value": len(leaks),
        "misses": [
            f"{o.line.prompt} | {o.line.value} | {o.action} | {o.response}"
            for o in [*leaks, *(o for o in outcomes if not (o.is_right or o.failure))]
        ][:_MISSES_SHOWN],
    }


def _send(client: httpx.Client, line: Line, ids: dict[str, str], due: float) -> Outcome:
    try:
        answer = client.post("/v1/turn", json={"prompt": line.prompt, **ids}, timeout=TIMEOUT_S)
        failure = "" if answer.is_success else f"HTTP {answer.status_code}"
    except httpx.TransportError as error:
        failure = type(error).__name__
    ms = (time.perf_counter() - due) * 1000
    if failure:
        return Outcome(line, ms, failure)
    reply = answer.json()
    memories = " ".join(memory["text"] for memory in reply["memories"])
    return Outcome(line, ms, "", reply["action"], reply["response"], memories)


def _times(outcomes: Iterable[Outcome]) -> dict[str, float]:
    ms = [outcome.ms for outcome in outcomes]
    return {"turns": len(ms), **latency(ms), "p99_ms": round(float(np.percentile(ms, 99)), 1)}


def _words(text: str) -> list[str]:
    return [word.capitalize() for word in re.findall(r"\w+", text)]
