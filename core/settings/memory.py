"""How facts are kept and found."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from mindgate.files import Section


class MemorySettings(Section):
    window: int = Field(8, ge=1, description="How many recent turns a session keeps at hand.")
    encoder: str = Field(
        "sentence-transformers/all-MiniLM-L6-v2", description="Finds facts by meaning."
    )
    reranker: str = Field(
        "cross-encoder/qnli-distilroberta-base",
        description="Tells whether a fact holds the answer.",
    )
    reader: str = Field(
        "deepset/tinyroberta-squad2", description="Finds the answer's own words in a fact."
    )
    paraphrase: str = Field(
        "sentence-transformers/all-mpnet-base-v2",
        description="A larger encoder, for the few facts on a question's shortlist.",
    )
    entailment: str = Field(
        "cross-encoder/nli-MiniLM2-L6-H768", description="Tells a repeat from a contradiction."
    )
    heads: Path | None = Field(
        None,
        description="Weights from `mindgate eval fit-memory`, for other models than those "
        "above. Unset, the built-in ones.",
    )
    extraction: Literal["background", "every_turn", "off"] = Field(
        "background",
        description="When LangMem runs. `background`: it reflects on a conversation that has "
        "ended. `every_turn`: it extracts facts within each turn, unchecked, and nothing is "
        "retired. With `every_turn` or `off`, nothing is reflected on.",
    )
    conversation_gap_s: float = Field(
        300, gt=0, le=1e7, description="The silence that ends a conversation."
    )
    extraction_model: str = Field("", description="LangMem's chat model. Unset, `chat_model`.")
    expire_after_days: dict[
        Literal["semantic", "episodic", "preference", "spatial", "procedural"], float
    ] = Field({}, description="How long facts of a kind are recalled. Unset, for ever.")
