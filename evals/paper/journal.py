"""One run's folder. Each row is saved as it is measured, so that a stopped run can resume."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError

from mindgate.errors import ConfigError
from mindgate.evals.memory_rows import Row
from mindgate.evals.paper.setups import Task
from mindgate.evals.results import save
from mindgate.evals.routing import Case
from mindgate.files import read_text
from mindgate.inference.usage import Usage
from mindgate.memory.saves import Save
from mindgate.turn import TurnReply

Asked = TypeVar("Asked", Case, Row)
Stored = TypeVar("Stored", bound=BaseModel)


class Run(BaseModel):
    task: Task
    setup: str
    models: list[str]
    seed: int
    temperature: float
    rows: int
    """How many are wanted, of the `population` in the file."""
    population: int
    conditions: dict[str, Any]
    """All that must stay the same for a run to go on: prompts, settings, machine and versions."""
    started: str
    peak_mb: int = 0

    @property
    def label(self) -> str:
        return " ".join([self.setup, " + ".join(self.models)]).strip()

    @property
    def folder_name(self) -> str:
        # Decisions don't depend on each other, so a routing run can grow. A memory run can't.
        size = f"-{self.rows}-rows" if self.task == "memory" else ""
        name = f"{self.task}-{self.label}{size}-seed-{self.seed}-t-{self.temperature:g}"
        return re.sub(r"[^\w.]+", "-", name)


class Record(BaseModel, Generic[Asked]):
    asked: Asked
    reply: TurnReply
    first_token_ms: float | None
    stages_ms: dict[str, float]
    generations: int
    usage: Usage


class _Memories(BaseModel):
    after_rows: int
    save: Save


class Journal:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._run, self._rows = folder / "run.json", folder / "rows.jsonl"
        self._memories = folder / "memories.json"

    @classmethod
    def all_in(cls, results: Path) -> list["Journal"]:
        journals = [cls(path.parent) for path in results.glob("*/run.json")]
        return [journal for journal in journals if journal.count()]

    def run(self) -> Run:
        return self._parse(Run, read_text(self._run))

    def open(self, run: Run) -> None:
        if self.count():
            earlier = self.run()
            if changed := [k for k, v in run.conditions.items() if earlier.conditions.get(k) != v]:
                raise ConfigError(
                    f"{self.folder} was measured under other conditions ({', '.join(changed)}). "
                    "Delete it, or choose another --out."
                )
            run = earlier.model_copy(update={"rows": max(run.rows, earlier.rows)})
        save(self._run, run.model_dump())

    def note_peak(self, peak_mb: int) -> None:
        if peak_mb > (run := self.run()).peak_mb:
            save(self._run, run.model_dump() | {"peak_mb": peak_mb})

    def count(self) -> int:
        return len(self._lines())

    def decisions(self) -> list[Record[Case]]:
        return [self._parse(Record[Case], line) for line in self._lines()]

    def turns(self) -> list[Record[Row]]:
        return [self._parse(Record[Row], line) for line in self._lines()]

    def add(self, record: BaseModel) -> None:
        with self._writing(), self._rows.open("ab") as file:
            file.write(f"{record.model_dump_json()}\n".encode())

    def keep_first(self, count: int) -> None:
        """Also drops a row that was half written."""
        size = sum(len(line) + 1 for line in self._lines()[:count])
        with self._writing(), self._rows.open("ab") as file:
            file.truncate(size)

    def keep_memories(self, after_rows: int, memories: Save) -> None:
        save(self._memories, _Memories(after_rows=after_rows, save=memories).model_dump())

    def memories(self) -> tuple[int, Save | None]:
        """The store as it stood after a whole row, and the number of rows up to there."""
        if self._memories.is_file():
            kept = self._parse(_Memories, read_text(self._memories))
            if kept.after_rows <= self.count():
                return kept.after_rows, kept.save
        return 0, None

    def _lines(self) -> list[bytes]:
        return self._rows.read_bytes().split(b"\n")[:-1] if self._rows.is_file() else []

    def _parse(self, model: type[Stored], text: str | bytes) -> Stored:
        try:
            return model.model_validate_json(text)
        except ValidationError as error:
            raise ConfigError(f"{self.folder} is damaged. Delete it, and run again.") from error

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise ConfigError(
                f"Can't write {self._rows}: {error.strerror}. Free some space, and run again."
            ) from error
