"""The kinds of record that mindgate stores.

Storage saves, loads, erases and backs up every collection alike. An entry here says only how a
kind differs from that, and which setting expires it.
"""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class RecordKind:
    is_saved: bool = True
    blanked_in_saves: dict[str, Any] = field(default_factory=dict)
    kept_for: str = ""
    """The `[retention]` setting that drops its records, by the time in their `at` field."""


KINDS: dict[str, RecordKind] = {}


def register(collection: str, **differences: Any) -> str:
    KINDS[collection] = RecordKind(**differences)
    return collection


FACTS = register("facts")
TURNS = register("turns", kept_for="turns_days")
REFLECTIONS = register("reflections", kept_for="turns_days")
GAME_CLOCK = register("game clock")
UNLOCKED = register("unlocked")
FLAGS = register("flags")
STANDING = register("standing")
PLANS = register("plans")
COMMAND_RESULTS = register("command results")
# A job's notes hold its back end's addresses, which may be secret. No load resumes a job.
JOBS = register("jobs", kept_for="jobs_days", blanked_in_saves={"notes": {}})
ASSETS = register("assets", is_saved=False)  # too bulky
REQUESTS = register("requests", is_saved=False)  # one sent after a load is a new request
