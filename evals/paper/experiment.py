"""Plans the runs, and measures those that the results folder still lacks."""

import logging
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import get_args

from mindgate.errors import ConfigError, ModelError, suggest
from mindgate.evals.memory_rows import Row
from mindgate.evals.paper import measurement, prompts, setups
from mindgate.evals.paper.commands import Options
from mindgate.evals.paper.journal import Journal, Run
from mindgate.evals.paper.setups import Setup, Task
from mindgate.evals.results import provenance
from mindgate.evals.routing import Case
from mindgate.inference.models import Models
from mindgate.settings import Settings, load_settings
from mindgate.settings.models import DEFAULT_NAME
from mindgate.settings.profiles import PROFILES

log = logging.getLogger(__name__)


class Experiment(Options):
    def run(self) -> None:
        jobs = list(self.jobs())
        for number, job in enumerate(jobs, start=1):
            names = ", ".join(folder.name for folder in job.folders.values())
            log.info("%d of %d: %s", number, len(jobs), names)
            command = [sys.executable, "-P", "-m", measurement.__name__]
            if status := subprocess.run(command, input=job.model_dump_json().encode()).returncode:
                raise ModelError(
                    f"{names} stopped with status {status}. If no cause is shown above, check the "
                    "memory with `mindgate doctor`. The same command goes on from the last row."
                )

    def jobs(self) -> Iterator[measurement.Job]:
        """A job for each setup that has rows left to measure."""
        cases = prompts.sample_cases(self._cases, self.sample, self.seed)
        rows = prompts.sample_pairs(self._rows, self.pairs, self.seed)
        planned: set[Path] = set()
        for setup in self._setups():
            folders = {}
            for task in setup.models:
                run = self._run(setup, task, len(cases if task == "routing" else rows))
                journal = Journal(self.out / run.folder_name)
                journal.open(run)
                if journal.count() < run.rows and journal.folder not in planned:
                    planned.add(journal.folder)
                    folders[task] = journal.folder
            if folders:
                settings = setup.settings(self._user, self.seed, self.temperature)
                yield measurement.Job(
                    settings=settings, seed=self.seed, folders=folders, cases=cases, rows=rows
                )

    @cached_property
    def _user(self) -> Settings:
        return load_settings(self.config)

    @cached_property
    def _tasks(self) -> Sequence[str]:
        if self.only and self.only not in get_args(Task):
            raise ConfigError(f"--only {self.only}: {suggest(self.only, get_args(Task))}")
        return [self.only] if self.only else get_args(Task)

    @cached_property
    def _cases(self) -> list[Case]:
        wanted = "routing" in self._tasks
        return prompts.routing_cases(self.folder or prompts.BUILT_IN) if wanted else []

    @cached_property
    def _rows(self) -> list[Row]:
        wanted = "memory" in self._tasks
        return prompts.memory_rows(self.folder or prompts.BUILT_IN) if wanted else []

    def _setups(self) -> list[Setup]:
        for profile in self.profiles or ():
            if profile not in PROFILES:
                raise ConfigError(f"{profile!r} isn't a profile. {suggest(profile, PROFILES)}")
        models = self.models or [self._user.chat_model or DEFAULT_NAME]
        chosen = [setups.of_profile(p, m) for p in self.profiles or PROFILES for m in models]
        return [
            replace(setup, models={t: m for t, m in setup.models.items() if t in self._tasks})
            for setup in [*chosen, *(setups.variants(models) if self.variants else [])]
        ]

    def _run(self, setup: Setup, task: Task, rows: int) -> Run:
        used = setup.models[task]
        names = [self._fetch(model) for model in used]
        population = self._cases if task == "routing" else self._rows
        content = "".join(row.model_dump_json() for row in population)
        settings = Settings(**setup.settings(self._user, self.seed, self.temperature))
        origin = provenance(names, self.seed)
        return Run(
            task=task,
            setup=setup.name,
            models=names,
            seed=self.seed,
            temperature=self.temperature,
            rows=rows,
            population=len(population),
            started=origin["at"],
            conditions={
                "prompts": sha256(content.encode()).hexdigest()[:16],
                "settings": settings.model_dump(
                    mode="json", include={"threads", "nodes", "memory"}
                ),
                # An address may hold a secret, and results get published.
                "models": [settings.models[name].model_dump(exclude={"url"}) for name in used],
                "machine": origin["machine"],
                "versions": origin["versions"],
            },
        )

    def _fetch(self, model: str) -> str:
        """Fetch a model first, so that a wrong name fails at once and converting isn't measured."""
        weights = Models(self._user).pull(model)
        is_served = model in self._user.models and self._user.models[model].url
        return weights.name if weights and not is_served else model
