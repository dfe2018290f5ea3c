"""Splits a turn's time into stages that don't overlap, from outside the code that it measures."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import partial, wraps
from time import perf_counter
from typing import Any
from unittest.mock import patch

from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from pydantic import BaseModel

from mindgate.inference.local.model import LocalModel
from mindgate.inference.usage import Usage
from mindgate.memory.memory import Memory
from mindgate.nodes.channel import Channel
from mindgate.timing import Stopwatch

STAGES = (
    "prompt",
    "decoding",
    "extraction",
    "classifier",
    "retrieval",
    "memory",
    "sqlite",
    "serialisation",
    "other",
)
_BRANCH_STAGES = {"classify": "classifier", "memory_read": "memory", "memory_write": "memory"}

# LangGraph hands a turn's context to its own threads. Background workers have none.
_running: ContextVar["Meter | None"] = ContextVar("meter", default=None)


class Meter(Stopwatch):
    """One turn's stopwatch. Time inside an inner stage is taken out of the outer one."""

    def __init__(self, usage: Callable[[], Usage]) -> None:
        super().__init__()
        self.first_token_ms: float | None = None
        self.generations = 0
        self._seconds = dict.fromkeys(STAGES, 0.0)
        self._usage, self._charged = usage, usage()

    @contextmanager
    def running(self) -> Iterator[Channel]:
        channel = Channel(lambda name, _: self._hear(name))
        channel.stopwatch = self
        token = _running.set(self)
        try:
            yield channel
        finally:
            _running.reset(token)
        self._charge_model()

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        branch, _, part = name.partition(".")
        own = "retrieval" if part == "retrieve" else _BRANCH_STAGES.get(branch, "other")
        with super().stage(name), self.section(own):
            yield
            self._charge_model()

    @contextmanager
    def section(self, name: str) -> Iterator[None]:
        started, inner = perf_counter(), sum(self._seconds.values())
        try:
            yield
        finally:
            inner = sum(self._seconds.values()) - inner
            self._seconds[name] += max(perf_counter() - started - inner, 0.0)
            if name == "extraction":  # it keeps its own prompt and decoding
                self._charged = self._usage()

    def stages_ms(self, total_ms: float) -> dict[str, float]:
        named = {name: 1000 * s for name, s in self._seconds.items() if name != "other"}
        named["other"] = max(total_ms - sum(named.values()), 0.0)
        return {name: round(ms, 2) for name, ms in named.items()}

    def _hear(self, event: str) -> None:
        if event == "token" and self.first_token_ms is None:
            self.first_token_ms = self.total_ms()

    def _charge_model(self) -> None:
        now = self._usage()
        work, self._charged = now - self._charged, now
        self._seconds["prompt"] += work.prompt_seconds + work.switch_seconds
        self._seconds["decoding"] += work.generation_seconds


@contextmanager
def instrumented() -> Iterator[None]:
    """Open the Mind inside this, so that its SQLite connections are timed ones."""
    timed: dict[str, list[tuple[type, str]]] = {
        "extraction": [(Memory, "observe")],
        "serialisation": [
            (JsonPlusSerializer, "dumps_typed"),
            (JsonPlusSerializer, "loads_typed"),
            (BaseModel, "model_dump"),
            (BaseModel, "model_dump_json"),
        ],
    }
    with ExitStack() as stack:
        for stage, methods in timed.items():
            for owner, name in methods:
                stack.enter_context(patch.object(owner, name, _timed(stage, getattr(owner, name))))
        for name in ("model_validate", "model_validate_json"):
            parse = _timed("serialisation", getattr(BaseModel, name).__func__)
            stack.enter_context(patch.object(BaseModel, name, classmethod(parse)))
        stack.enter_context(patch.object(LocalModel, "stream", _counted(LocalModel.stream)))
        connect = partial(sqlite3.connect, factory=_Connection)
        stack.enter_context(patch.object(sqlite3, "connect", connect))
        yield


def _timed(stage: str, function: Callable[..., Any]) -> Any:
    @wraps(function)
    def timed(*arguments: Any, **named: Any) -> Any:
        if (meter := _running.get()) is None:
            return function(*arguments, **named)
        with meter.section(stage):
            return function(*arguments, **named)

    return timed


def _counted(stream: Callable[..., Any]) -> Any:
    def counted(*arguments: Any, **named: Any) -> Any:
        if meter := _running.get():
            meter.generations += 1
        return stream(*arguments, **named)

    return counted


class _Cursor(sqlite3.Cursor):
    execute = _timed("sqlite", sqlite3.Cursor.execute)
    executemany = _timed("sqlite", sqlite3.Cursor.executemany)
    fetchone = _timed("sqlite", sqlite3.Cursor.fetchone)
    fetchall = _timed("sqlite", sqlite3.Cursor.fetchall)
    __next__ = _timed("sqlite", sqlite3.Cursor.__next__)


class _Connection(sqlite3.Connection):
    commit = _timed("sqlite", sqlite3.Connection.commit)
    __exit__ = _timed("sqlite", sqlite3.Connection.__exit__)

    def cursor(self, factory: Any = _Cursor) -> Any:
        return super().cursor(factory)

    def execute(self, *arguments: Any) -> Any:
        return self.cursor().execute(*arguments)

    def executemany(self, *arguments: Any) -> Any:
        return self.cursor().executemany(*arguments)
