"""Measures one setup, in a process of its own, so that the peak of memory is its own."""

import random
import sys
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil
from filelock import FileLock, Timeout
from pydantic import BaseModel

from mindgate import Outcome, Turn
from mindgate.errors import ConfigError, MindgateError
from mindgate.evals.harness import with_progress
from mindgate.evals.memory import DRAIN_LIMIT_S
from mindgate.evals.memory_rows import Row
from mindgate.evals.paper.journal import Asked, Journal, Record
from mindgate.evals.paper.meter import Meter, instrumented
from mindgate.evals.paper.setups import Task
from mindgate.evals.results import peak_mb
from mindgate.evals.routing import Case
from mindgate.files import validate
from mindgate.gateway.mind import Mind
from mindgate.inference.chat import ChatModel
from mindgate.settings import Settings
from mindgate.turn import TurnRequest

_WARM_UP_REQUEST = "Make a texture of old bark."
_WARM_UP_TURNS = ("Our mascot is a heron.", "What is our mascot?")


class Job(BaseModel):
    settings: dict[str, Any]
    seed: int
    folders: dict[Task, Path]
    cases: list[Case]
    rows: list[Row]


def no_service(_: Turn) -> Outcome:
    return Outcome("That service is off.", "unavailable")


def measure(job: Job, chat_models: Mapping[str, ChatModel] | None = None) -> None:
    with TemporaryDirectory() as empty, instrumented():
        settings = validate(Settings, job.settings | {"data_dir": empty}, "The settings")
        with Mind(settings, chat_models=chat_models) as mind:
            _warm_up_decisions(mind)
            for task, folder in job.folders.items():
                try:
                    with FileLock(folder / "lock", timeout=0):
                        (_route if task == "routing" else _remember)(mind, job, Journal(folder))
                except Timeout as error:
                    raise ConfigError(
                        f"Another process is measuring into {folder}. Wait, or use another --out."
                    ) from error


def _route(mind: Mind, job: Job, journal: Journal) -> None:
    done = journal.count()
    journal.keep_first(done)
    for case in with_progress(job.cases[done:], "Routing"):
        _play(mind, journal, case, {"session_id": "routing", "route_only": True})


def _remember(mind: Mind, job: Job, journal: Journal) -> None:
    _warm_up_memory(mind)
    done, memories = journal.memories()
    journal.keep_first(done)
    if memories:
        mind.saves.load(memories, world_id="default")
    for number, row in enumerate(with_progress(job.rows[done:], "Talking"), start=done + 1):
        random.seed(f"{job.seed} {number}")  # the character's choice among its stock lines
        _play(mind, journal, row, row.ids)
        journal.keep_memories(number, mind.saves.export(world_id="default"))


def _play(mind: Mind, journal: Journal, asked: Asked, fields: Mapping[str, Any]) -> None:
    request = validate(TurnRequest, {"prompt": asked.prompt, **fields}, repr(asked.prompt[:40]))
    usage = mind.resources.models.usage
    before, meter = usage(), Meter(usage)
    with meter.running() as channel:
        reply = mind.turns.run(request, channel)
    record = Record(
        asked=asked,
        reply=reply,
        first_token_ms=meter.first_token_ms,
        stages_ms=meter.stages_ms(reply.latency_ms),
        generations=meter.generations,
        usage=usage() - before,
    )
    # Off the clock, as in a player's pause, so that no row pays for the one before.
    mind.resources.memory.wait_for_observations(DRAIN_LIMIT_S)
    journal.note_peak(peak_mb(psutil.Process()))
    journal.add(record)


def _warm_up_decisions(mind: Mind) -> None:
    """Loads the router, and puts a generative one's long prompts in the prefix cache."""
    settings = mind.resources.settings.nodes.classify
    mind.resources.classifiers.warm_up()
    mind.turn(_WARM_UP_REQUEST, route_only=True)
    if settings.strategy == "cascade":
        second = mind.resources.classifiers.get("default", settings.cascade[1], settings, True)
        second.read(_WARM_UP_REQUEST)


def _warm_up_memory(mind: Mind) -> None:
    """Does the same for the persona's prompt and LangMem's, and leaves the store empty."""
    elsewhere: dict[str, Any] = {"world_id": "warm-up", "max_tokens": 2}
    mind.turn("Say hello.", kind="cue", **elsewhere)
    for prompt in _WARM_UP_TURNS:
        mind.turn(prompt, **elsewhere)
    mind.resources.memory.wait_for_observations(DRAIN_LIMIT_S)
    mind.saves.erase(world_id="warm-up")


if __name__ == "__main__":
    try:
        measure(Job.model_validate_json(sys.stdin.buffer.read()))
    except MindgateError as failure:
        sys.exit(f"mindgate: {failure}")
    except KeyboardInterrupt:
        sys.exit(130)
