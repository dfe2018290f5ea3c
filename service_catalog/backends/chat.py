"""Back ends that answer in words. They run within the turn, so that the answer is streamed."""

from abc import abstractmethod
from functools import cached_property
from typing import Literal

from pydantic import Field

from mindgate.inference.chat import ChatModel
from mindgate.inference.models import Models
from mindgate.inference.remote import RemoteModel
from mindgate.service_catalog.backends.base import BaseBackend
from mindgate.service_catalog.backends.server import Url
from mindgate.settings.models import ModelSettings


class ChatBackend(BaseBackend):
    instructions: str = Field("", description="The system prompt. Unset, from the description.")
    temperature: float = Field(0.2, ge=0, le=2)

    @abstractmethod
    def chat_model(self, models: Models, node_model: str) -> ChatModel: ...


class Chat(ChatBackend):
    kind: Literal["chat"]
    model: str = Field("", description="A name under `[models]`, or a source. Unset, the node's.")

    def chat_model(self, models: Models, node_model: str) -> ChatModel:
        return models.chat(self.model or node_model)


class OpenAIChat(ChatBackend):
    kind: Literal["openai_chat"]
    url: Url
    model: str = Field("default", description="The model's name on the server.")
    api_key_variable: str = Field("", description="The environment variable that holds its key.")
    context: int = Field(8192, ge=512, description="The model's context size in tokens.")
    reasoning_effort: str = Field("none", description="How much the model may think first.")
    timeout: float = Field(60, gt=0, description="Seconds that the server may stay silent.")

    def chat_model(self, models: Models, node_model: str) -> ChatModel:
        return self.remote

    @cached_property
    def remote(self) -> RemoteModel:
        timeout = min(self.timeout, self.deadline)
        shared = self.model_dump(include={"url", "api_key_variable", "context", "reasoning_effort"})
        return RemoteModel(self.model, ModelSettings(timeout=timeout, **shared))
