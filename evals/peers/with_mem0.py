"""mem0 with its default local Qdrant store, on our chat model and encoder."""

import json
import logging
import os
import re
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from langchain_core.language_models import SimpleChatModel
from langchain_core.messages import BaseMessage, SystemMessage
from pydantic import InstanceOf

from mindgate.errors import ConfigError, ModelError
from mindgate.evals.peers.adapters import MOST_TOKENS_A_WRITE, RESULTS, OurEmbeddings, bounded
from mindgate.inference.chat import ChatModel, Generation
from mindgate.inference.encoders import Encoder

# For the ten last messages and the ten nearest memories that follow its instructions.
_ROOM_TOKENS = 768
_WORKED_EXAMPLE = re.compile(r"^## Example \d+.*?(?=^#{1,2} (?:Example \d|CRITICAL))", re.M | re.S)
_MEMORY = {
    "type": "object",
    "properties": {"id": {"enum": list("012")}, "text": {"type": "string"}},
    "required": ["id", "text"],
}
_MEMORIES = {"type": "array", "items": _MEMORY, "minItems": 1}
_REPLY = {"type": "object", "properties": {"memory": _MEMORIES}, "required": ["memory"]}


class _Extractor(SimpleChatModel):
    """Holds the model to the reply that mem0's prompt describes."""

    model: InstanceOf[ChatModel]
    left_out: list[str]

    @property
    def _llm_type(self) -> str:
        return "mindgate"

    def _call(self, messages: list[BaseMessage], *_: Any, **__: Any) -> str:
        instructions = str(messages[0].text)
        for example in self.left_out:
            instructions = instructions.replace(example, "")
        reply = self.model.complete(
            [SystemMessage(instructions), *messages[1:]],
            Generation(max_tokens=MOST_TOKENS_A_WRITE, schema=bounded(_REPLY)),
        )
        try:
            json.loads(reply)
        except ValueError as error:  # mem0 would take it for "nothing to remember"
            raise ModelError("The model's JSON was cut short.") from error
        return reply


class Mem0:
    def __init__(self, memory: Any, infers: bool, settings: dict[str, Any]) -> None:
        self._memory, self._infers = memory, infers
        self.settings = {"infer": infers, **settings}

    def write(self, user: str, text: str) -> None:
        self._memory.add([{"role": "user", "content": text}], user_id=user, infer=self._infers)

    def search(self, user: str, question: str) -> list[str]:
        found = self._memory.search(question, filters={"user_id": user}, top_k=RESULTS)["results"]
        return [item["memory"] for item in sorted(found, key=lambda item: item["created_at"])]


@contextmanager
def open_mem0(model: ChatModel, encoder: Encoder, *, infers: bool) -> Iterator[Mem0]:
    with TemporaryDirectory() as folder, _kept_local(folder):
        from mem0 import Memory
        from mem0.configs.prompts import ADDITIVE_EXTRACTION_PROMPT

        left_out, settings = _fit(ADDITIVE_EXTRACTION_PROMPT, model) if infers else ([], {})
        store = {"path": str(Path(folder, "qdrant")), "embedding_model_dims": encoder.dimensions}
        config = {
            "llm": _through_langchain(_Extractor(model=model, left_out=left_out)),
            "embedder": _through_langchain(OurEmbeddings(encoder)),
            "vector_store": {"provider": "qdrant", "config": store},
            "history_db_path": str(Path(folder, "history.db")),
        }
        with Memory.from_config(config) as memory, closing(memory.vector_store.client):
            yield Mem0(memory, infers, settings)


def _through_langchain(model: object) -> dict[str, Any]:
    return {"provider": "langchain", "config": {"model": model}}


def _fit(prompt: str, model: ChatModel) -> tuple[list[str], dict[str, Any]]:
    """The worked examples that must go, last first, for its prompt to fit the model's context."""
    examples, left_out = _WORKED_EXAMPLE.findall(prompt), []
    reserved = _ROOM_TOKENS + MOST_TOKENS_A_WRITE
    while (tokens := model.count_tokens(prompt)) + reserved > model.context_size:
        if not examples:
            raise ConfigError(
                f"mem0's prompt needs a context of {tokens + reserved} tokens, and {model.name} "
                f"has {model.context_size}. Raise --context, or use another model."
            )
        left_out.append(examples.pop())
        prompt = prompt.replace(left_out[-1], "")
    return left_out, {"prompt_tokens": tokens, "worked_examples_left_out": len(left_out)}


@contextmanager
def _kept_local(folder: str) -> Iterator[None]:
    # It reads these on import, and would otherwise report its use and write to ~/.mem0.
    os.environ.update(MEM0_TELEMETRY="false", MEM0_DIR=folder)
    # Its failures are in the results, and its other warnings are about the two libraries below.
    logging.getLogger("mem0").setLevel(logging.CRITICAL)
    from mem0.utils import spacy_models

    # Where it finds spaCy or fastembed, it downloads models for them.
    spacy_models._load_failed_full = spacy_models._load_failed_lemma = True
    modules: dict[str, Any] = sys.modules
    hidden = {"fastembed"} - modules.keys()
    modules.update(dict.fromkeys(hidden))
    try:
        yield
    finally:
        for name in hidden:
            del modules[name]
