"""The record of each request to a service. A job's first ending is its last."""

from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

from mindgate.errors import ConflictError
from mindgate.storage import Space
from mindgate.storage.kinds import JOBS
from mindgate.turn import Asset

State = Literal["queued", "running", "succeeded", "failed", "cancelled"]


class JobReply(BaseModel):
    id: str
    route: str
    state: State = "queued"
    response: str = Field("", description="The service's answer, when it has words.")
    assets: list[Asset] = []
    error: str = Field("", description="Why the job failed, and the cure.")
    created_at: datetime = Field(default_factory=lambda: datetime.now(UTC))


class Job(JobReply):
    text: str
    """What the service is asked."""
    session_id: str
    speaker: str = ""
    voice: str = ""
    pace: float = 1.0
    inputs: list[Asset] = []
    notes: dict[str, str] = {}
    """How far the back end has got, so that a restart repeats nothing."""
    is_slow: bool = False
    """The back end has said "later", so its turn need wait no longer."""
    sources: list[str]

    @property
    def is_over(self) -> bool:
        return self.state not in ("queued", "running")

    @property
    def age_s(self) -> float:
        return (datetime.now(UTC) - self.created_at).total_seconds()

    def reply(self) -> JobReply:
        return JobReply.model_validate(self.model_dump())


def save_job(space: Space, job: Job) -> None:
    space.put(JOBS, job.id, job.model_dump(mode="json"))


def load_job(space: Space, job_id: str) -> Job | None:
    record = space.get(JOBS, job_id)
    return Job.model_validate(record) if record else None


def update_job(space: Space, job_id: str, **changes: Any) -> Job:
    """Change a job unless it is over, and return it as it then stands."""
    with space.lock():
        if (job := load_job(space, job_id)) is None:
            raise ConflictError("The job has been forgotten meanwhile. Ask again.")
        if not job.is_over:
            job = job.model_copy(update=changes)
            save_job(space, job)
        return job
