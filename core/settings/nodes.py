"""Each node's strategy and model."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import Field, WithJsonSchema

from mindgate.files import Section

# A built-in name, "module:function", or, from Python, the function itself.
Strategy = Annotated[str | Callable[..., Any], WithJsonSchema({"type": "string"})]
ClassifierName = Literal["default", "keyword", "similarity", "generative"]

_ENCODER = "sentence-transformers/all-mpnet-base-v2"
_QUICK_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


class NodeSettings(Section):
    strategy: Strategy = Field("default", description="A built-in name or `module:function`.")
    model: str = Field("", description="The chat model. Unset, `chat_model`.")
    temperature: float | None = Field(None, ge=0, le=2, description="Unset, the node's own.")


class ClassifySettings(NodeSettings):
    encoder: str = Field(_ENCODER, description="A hub name or a folder.")
    quick_encoder: str = Field(
        "",
        description="A smaller encoder that settles clear messages alone, or `none`. Unset, "
        "MiniLM beside the default `encoder`, and none beside another.",
    )
    threshold: float = Field(
        0.4, ge=0, le=1, description="A route less sure than this isn't called. Routes may differ."
    )
    cascade: tuple[ClassifierName, ClassifierName] = Field(
        ("default", "generative"), description="The cascade's first and second classifier."
    )
    unsure_below: float = Field(0.5, ge=0, le=1, description="When the cascade asks its second.")
    follow_context: bool = Field(
        True, description="Weigh earlier turns, attachments and a message's parts."
    )

    @property
    def first_encoder(self) -> str:
        """The quick encoder, or "" when there is none."""
        usual = _QUICK_ENCODER if self.encoder == _ENCODER else ""
        return "" if self.quick_encoder == "none" else self.quick_encoder or usual

    @property
    def clause_encoder(self) -> str:
        """Each clause is encoded apart, so a small encoder does it where there is one."""
        return self.first_encoder or (_QUICK_ENCODER if self.encoder == _ENCODER else self.encoder)


class NodesSettings(Section):
    read: NodeSettings = NodeSettings()
    classify: ClassifySettings = ClassifySettings()
    converse: NodeSettings = NodeSettings()
    memory_read: NodeSettings = NodeSettings()
    memory_write: NodeSettings = NodeSettings()
    route: NodeSettings = NodeSettings()
    clarify: NodeSettings = NodeSettings()
    speak: NodeSettings = NodeSettings()
