"""Speech and pictures from an OpenAI-compatible server."""

from typing import ClassVar, Literal

from pydantic import BaseModel, Field

from mindgate.errors import ServiceError
from mindgate.service_catalog.backends.base import PromptTemplate, Result, Work, filled
from mindgate.service_catalog.backends.server import ServerBackend
from mindgate.service_catalog.media import File, decode, family

_LONGEST_SPEECH = 4096


class OpenAISpeech(ServerBackend):
    speaks: ClassVar[bool] = True

    kind: Literal["openai_speech"]
    model: str = "tts-1"
    voice: str = "alloy"
    speed: float = Field(1, ge=0.25, le=4)
    wait: float | None = Field(5, ge=0, le=600)
    idempotent: bool = True

    async def run(self, work: Work) -> Result:
        if len(work.job.text) > _LONGEST_SPEECH:
            raise ServiceError(
                f"The server speaks at most {_LONGEST_SPEECH:,} characters. Send shorter parts."
            )
        body = {
            "model": self.model,
            "voice": self.voice,
            "input": work.job.text,
            "speed": min(max(self.speed * work.job.pace, 0.25), 4),
            "response_format": "wav",
        }
        reply = await self.submit(work, self.at("/audio/speech"), json=body)
        speech = File.of(reply.body, reply.headers.get("content-type", ""))
        if not reply.body or family(speech.media_type) != "audio":
            raise self.misunderstood()
        return Result(files=[speech])


class _Picture(BaseModel):
    b64_json: str | None = None
    url: str | None = None


class _Pictures(BaseModel):
    data: list[_Picture]


class OpenAIImages(ServerBackend):
    kind: Literal["openai_images"]
    model: str = Field("", description="Unset, the server's default.")
    size: str = "1024x1024"
    prompt: PromptTemplate = "{{prompt}}"

    async def run(self, work: Work) -> Result:
        body = {"prompt": filled(self.prompt, {"prompt": work.job.text}), "size": self.size}
        if self.model:
            body["model"] = self.model
        if "gpt-image" not in self.model:  # these always send base64, and refuse to be asked
            body["response_format"] = "b64_json"
        reply = await self.submit(work, self.at("/images/generations"), json=body)
        pictures = self.parse(reply, _Pictures).data
        return Result(files=[await self._file(work, picture) for picture in pictures])

    async def _file(self, work: Work, picture: _Picture) -> File:
        data = decode(picture.b64_json or "")
        if not data and picture.url:
            data = (await self.call(work, "GET", self.linked(picture.url))).body
        file = File.of(data or b"")
        if family(file.media_type) != "image":
            raise self.misunderstood()
        return file
