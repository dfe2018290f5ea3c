"""What all back ends have in common: their settings, a job's input and result, and {{slots}}."""

import re
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import Annotated, ClassVar, Self

from pydantic import AfterValidator, Field

from mindgate.files import Section
from mindgate.scope import Scope
from mindgate.service_catalog.jobs import Job
from mindgate.service_catalog.media import File, family
from mindgate.service_catalog.voice import Voices

_SLOT = re.compile(r"\{\{\s*(\w+)\s*\}\}")


@dataclass(frozen=True)
class Work:
    job: Job
    scope: Scope
    files: Sequence[File]
    notes: dict[str, str]
    save_notes: Callable[[dict[str, str]], object]
    polling: Event
    """Set once the back end has the work, and its result can be collected after a restart."""
    voices: Voices
    max_bytes: int

    def note(self, key: str, value: str) -> None:
        """Record progress durably."""
        self.notes[key] = value
        self.save_notes(self.notes)

    def attached(self, kind: str) -> File | None:
        return next((file for file in self.files if family(file.media_type) == kind), None)


@dataclass(frozen=True)
class Result:
    text: str = ""
    files: Sequence[File] = ()


class BaseBackend(Section):
    deadline: float = Field(
        600, gt=0, le=604_800, description="Seconds from the request until the job fails."
    )

    @property
    def too_late(self) -> str:
        return (
            f"No result came within {self.deadline:g} s. Check the back end, or raise `deadline`."
        )

    @property
    def requires(self) -> list[str]:
        """The attachments without which it can't work, beside those that its route asks for."""
        return []

    def is_usable(self) -> bool:
        return True

    def located(self, folder: Path) -> Self:
        """This back end with its files, named relative to the catalog, found and checked."""
        return self


class JobBackend(BaseBackend):
    speaks: ClassVar[bool] = False
    """Whether it takes the words to say, in place of the whole request."""

    wait: float | None = Field(
        None, ge=0, le=600, description="Seconds that the turn waits. Unset, `services.wait`."
    )
    concurrency: int = Field(4, ge=1, le=64, description="How many of its jobs run at once.")

    @abstractmethod
    async def run(self, work: Work) -> Result:
        """Do the work, or go on from `work.notes`. It is cancelled at any `await`."""

    async def abandon(self, work: Work) -> None:
        """Ask the server to drop work that nobody waits for any more, where it can."""


def slots(template: str) -> set[str]:
    return set(_SLOT.findall(template))


def filled(template: str, values: Mapping[str, str]) -> str:
    """In one pass, so that a slot typed by the player stays text."""
    return _SLOT.sub(lambda slot: values[slot[1]], template)


def _has_the_prompt(template: str) -> str:
    if slots(template) != {"prompt"}:
        raise ValueError("its one slot is {{prompt}}. Put that where the request goes")
    return template


PromptTemplate = Annotated[str, AfterValidator(_has_the_prompt)]
