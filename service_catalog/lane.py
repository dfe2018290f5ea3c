"""Runs one route's jobs. Each route has its own queue and threads, so none holds up another."""

import asyncio
import logging
import time
from contextlib import suppress
from threading import Event

from mindgate.errors import ConflictError, MindgateError, ServiceError, StorageError
from mindgate.service_catalog.assets import Assets
from mindgate.service_catalog.backends.base import JobBackend, Result, Work
from mindgate.service_catalog.jobs import Job, load_job, save_job, update_job
from mindgate.service_catalog.voice import Voices
from mindgate.settings.services import ServicesSettings
from mindgate.storage import Claim, Space, Storage, Worker

logger = logging.getLogger(__name__)

_GLANCE_S = 0.1
_ABANDON_S = 3.0
_COLLECT_S = 30.0


class _ShutdownError(Exception):
    """Raised on a stop, so that the job stays in its queue for the next start."""


class Lane:
    def __init__(
        self,
        route: str,
        backend: JobBackend,
        storage: Storage,
        assets: Assets,
        voices: Voices,
        settings: ServicesSettings,
    ) -> None:
        self._backend = backend
        self._assets = assets
        self._voices = voices
        self._settings = settings
        self.queue = storage.queue(f"jobs/{route}")
        self._worth_answering: dict[str, Event] = {}
        self.worker = Worker(
            self.queue, self._handle, give_up=self._give_up, threads=backend.concurrency
        )

    def submit(self, space: Space, job: Job, cancel: Event) -> Job:
        """Queue a job, and return it once it is over, is known to be slow, or the wait is up."""
        wait = self._settings.wait if self._backend.wait is None else self._backend.wait
        until = time.monotonic() + wait
        worth_answering = self._worth_answering[job.id] = Event()
        try:
            save_job(space, job)
            self.queue.add(space, job.id)
            while (left := until - time.monotonic()) > 0 and not cancel.is_set():
                if worth_answering.wait(min(left, _GLANCE_S)):
                    break
                latest = load_job(space, job.id)  # another replica may be running it
                if latest is None or latest.is_over or latest.is_slow:
                    break
        finally:
            del self._worth_answering[job.id]
        return load_job(space, job.id) or job

    def _handle(self, claim: Claim) -> None:
        space = claim.space
        job = update_job(space, claim.key, state="running")
        worth_answering = self._worth_answering.get(job.id) or Event()
        try:
            if result := asyncio.run(
                self._supervise(space, self._work(space, job, worth_answering))
            ):
                self._succeed(space, job, result)
        except (ConflictError, StorageError):
            raise
        except MindgateError as error:
            # The cause stays out of the log: a back end's message may quote the player.
            logger.warning("Job %s for %s failed. Its `error` says why.", job.id[-8:], job.route)
            update_job(space, job.id, state="failed", error=str(error))
        worth_answering.set()

    def _work(self, space: Space, job: Job, worth_answering: Event) -> Work:
        return Work(
            job=job,
            scope=space.scope,
            files=[self._assets.read(space, asset.id) for asset in job.inputs],
            notes=dict(job.notes),
            save_notes=lambda notes: update_job(space, job.id, notes=notes),
            polling=worth_answering,
            voices=self._voices,
            max_bytes=self._settings.max_result_mb * 2**20,
        )

    async def _supervise(self, space: Space, work: Work) -> Result | None:
        """The back end's result, or None when the job was cancelled or forgotten first."""
        try:
            result = None if work.job.is_over else await self._run_in_time(space, work)
        except TimeoutError:
            await self._abandon(work)
            raise ServiceError(self._backend.too_late) from None
        if result is None:
            await self._abandon(work)
        return result

    async def _run_in_time(self, space: Space, work: Work) -> Result | None:
        deadline = self._backend.deadline
        left = deadline - work.job.age_s
        if any(work.notes.values()):  # the back end may have finished while the gateway was off
            left = max(left, min(deadline, _COLLECT_S))
        if left <= 0:
            raise TimeoutError
        return await asyncio.wait_for(self._run_while_wanted(space, work), left)

    async def _run_while_wanted(self, space: Space, work: Work) -> Result | None:
        running = asyncio.create_task(self._backend.run(work))
        drain_left = self._settings.drain
        try:
            while not (await asyncio.wait([running], timeout=_GLANCE_S))[0]:
                if (job := load_job(space, work.job.id)) is None or job.is_over:
                    return None
                if work.polling.is_set() and not job.is_slow:
                    with suppress(ConflictError):  # forgotten, as the next glance will see
                        update_job(space, job.id, is_slow=True)
                if self.worker.stopping.is_set():
                    drain_left -= _GLANCE_S
                    if drain_left <= 0 or work.polling.is_set():
                        raise _ShutdownError
            return running.result()
        finally:
            running.cancel()

    async def _abandon(self, work: Work) -> None:
        with suppress(ServiceError, TimeoutError):
            await asyncio.wait_for(self._backend.abandon(work), _ABANDON_S)

    def _succeed(self, space: Space, job: Job, result: Result) -> None:
        if not (result.files or result.text.strip()):
            raise ServiceError("The back end finished with no text and no file. Check its log.")
        assets = [self._assets.add(space, file, [job.id]) for file in result.files]
        job = update_job(space, job.id, state="succeeded", response=result.text, assets=assets)
        if job.assets != assets:  # it was cancelled, or another replica finished it first
            for asset in assets:
                self._assets.delete(space, asset.id)

    def _give_up(self, claim: Claim, error: Exception) -> None:
        cause = "The gateway couldn't run this job. Its log says why."
        update_job(claim.space, claim.key, state="failed", error=cause)
