"""The interface that each peer's memory is wrapped in, and our encoder wrapped for them."""

from typing import Any, Protocol

from langchain_core.embeddings import Embeddings

from mindgate.inference.encoders import Encoder
from mindgate.inference.models import Models
from mindgate.settings import Settings

RESULTS = 5
MOST_TOKENS_A_WRITE = 384
_BOUNDS = {"string": {"maxLength": 200}, "array": {"maxItems": 3}}


class PeerMemory(Protocol):
    settings: dict[str, Any]
    """What a reader of the results should know about its set-up."""

    def write(self, user: str, text: str) -> None: ...

    def search(self, user: str, question: str) -> list[str]:
        """The best `RESULTS` memories, oldest first."""


def bounded(schema: Any) -> Any:
    """Limit a schema's strings and arrays, or a small model runs on until its JSON is cut."""
    if isinstance(schema, list):
        return [bounded(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    bounds = {} if "enum" in schema else _BOUNDS.get(str(schema.get("type")), {})
    return {key: bounded(part) for key, part in schema.items()} | bounds


class OurEmbeddings(Embeddings):
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [vector.tolist() for vector in self._encoder.embed(texts, "passage")]

    def embed_query(self, text: str) -> list[float]:
        vector: list[float] = self._encoder.embed([text])[0].tolist()
        return vector


def own_encoder(settings: Settings, source: str) -> Encoder:
    """An encoder for one contender. A shared one would answer from the other's cache."""
    return Models(settings).encoder(source)
