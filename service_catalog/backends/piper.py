"""Speech on this machine."""

import asyncio
from pathlib import Path
from threading import Event
from typing import ClassVar, Literal, Self

from pydantic import Field

from mindgate.errors import ConfigError, ModelError
from mindgate.service_catalog.backends.base import JobBackend, Result, Work
from mindgate.service_catalog.voice import fetch_voice, is_voice_name, piper_is_installed


class Piper(JobBackend):
    speaks: ClassVar[bool] = True

    kind: Literal["piper"]
    voice: str = Field("", description="A voice's name or .onnx file. Unset, the character's.")
    speed: float = Field(1, ge=0.25, le=4)
    wait: float | None = Field(10, ge=0, le=600)
    concurrency: int = Field(2, ge=1, le=64)

    def is_usable(self) -> bool:
        return piper_is_installed()

    def located(self, folder: Path) -> Self:
        if not self.voice or is_voice_name(self.voice):
            return self
        try:
            model = fetch_voice(str(folder / Path(self.voice).expanduser()), folder)
        except ModelError as error:
            raise ConfigError(str(error)) from error
        return self.model_copy(update={"voice": str(model.resolve())})

    async def run(self, work: Work) -> Result:
        voice, speed, stop = self.voice or work.job.voice, self.speed * work.job.pace, Event()
        try:
            speech = await asyncio.to_thread(work.voices.speak, work.job.text, voice, speed, stop)
        finally:
            stop.set()  # a thread can't be cancelled
        return Result(files=[speech.wav])
