"""kill -9 at random moments, while players state facts and retry what got no answer."""

import random
import shutil
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any

import httpx

from mindgate.evals.served import Served, listed
from mindgate.storage.backup import damaged_databases

PLAYERS = 8
FAULTS = ("facts_lost", "facts_doubled", "turns_lost", "turns_doubled", "replies_changed")

_LONGEST_LIFE_S = 2.0
_PAUSE_S = 0.05
# Each new value corrects the last, so a kill can also come while a fact is being replaced.
_SUBJECTS = ("locker number", "vault code", "high score", "ticket number", "bounty", "room number")


@dataclass
class Told:
    """One request. No other holds its `value`."""

    user_id: str
    value: str
    prompt: str
    reply: dict[str, Any] | None = None
    cut_off: int = 0
    """How many attempts were under way when the gateway died."""

    def send(self, client: httpx.Client) -> httpx.Response:
        ids = {"session_id": "kills", "user_id": self.user_id, "request_id": self.value}
        return client.post("/v1/turn", json={"prompt": self.prompt, **ids})


def run_kills(served: Served, data_dir: Path, kills: Iterable[int], seed: int) -> dict[str, Any]:
    moments, damaged = random.Random(seed), list[str]()
    answered, finishing, abandoned = Event(), Event(), Event()

    def play(player: int) -> list[Told]:
        told: list[Told] = []
        for line in lines(player, seed):
            told.append(line)
            while not _attempt(served.client, line):
                if abandoned.wait(_PAUSE_S):
                    return told
            answered.set()
            if finishing.is_set():
                break
        return told

    with ThreadPoolExecutor(PLAYERS) as pool:
        playing = [pool.submit(play, player) for player in range(PLAYERS)]
        try:
            for _ in kills:
                while not answered.wait(_PAUSE_S):
                    for player in filter(lambda player: player.done(), playing):
                        player.result()  # raises what ended it
                time.sleep(moments.uniform(0, _LONGEST_LIFE_S))
                served.kill()
                damaged += _damaged_in_copy(data_dir)
                answered.clear()
                served.start()
            finishing.set()
            told = [line for player in playing for line in player.result()]
        finally:
            abandoned.set()
            finishing.set()
    report = audit(served.client, told)
    served.stop()
    damaged += damaged_databases(data_dir)
    passed = not (damaged or any(report[fault] for fault in FAULTS)) and report["facts_confirmed"]
    return report | {"damaged_databases": damaged, "passed": bool(passed)}


def lines(player: int, seed: int) -> Iterator[Told]:
    subjects = random.Random(f"{seed}/{player}")
    for number in count():
        value = str((player + 1) * 10**6 + number)
        prompt = f"Remember that my {subjects.choice(_SUBJECTS)} is {value}."
        yield Told(f"player-{player}", value, prompt)


def audit(client: httpx.Client, told: Sequence[Told]) -> dict[str, Any]:
    """Compare what the gateway holds with what it confirmed, then send every request once more."""
    found = Counter[str]()
    for user_id in {line.user_id for line in told}:
        turns = Counter(turn["prompt"] for turn in listed(client, "turns", user_id=user_id))
        facts = {fact["id"]: fact["text"] for fact in listed(client, "memories", user_id=user_id)}
        values = Counter(word.strip(".") for text in facts.values() for word in text.split())
        for line in told:
            if line.user_id != user_id or line.reply is None:
                continue
            confirmed = [m for m in line.reply["memories"] if line.value in m["text"]]
            found["facts_confirmed"] += len(confirmed)
            found["facts_lost"] += sum(facts.get(m["id"]) != m["text"] for m in confirmed)
            found["facts_doubled"] += values[line.value] > 1
            found["turns_lost"] += turns[line.prompt] == 0
            found["turns_doubled"] += turns[line.prompt] > 1
            again = line.send(client).json()
            found["replies_changed"] += any(
                again.get(field) != line.reply[field] for field in ("turn_id", "response")
            )
    return {
        "turns": len(told),
        "attempts_cut_off": sum(line.cut_off for line in told),
        **{name: found[name] for name in ("facts_confirmed", *FAULTS)},
    }


def _attempt(client: httpx.Client, line: Told) -> bool:
    try:
        line.reply = line.send(client).raise_for_status().json()
    except httpx.TransportError as error:
        line.cut_off += not isinstance(error, httpx.ConnectError)
    return line.reply is not None


def _damaged_in_copy(data_dir: Path) -> list[str]:
    """Opening the files themselves would recover them, which is the gateway's job."""
    with TemporaryDirectory() as scratch:
        return damaged_databases(shutil.copytree(data_dir, Path(scratch, "copy")))
