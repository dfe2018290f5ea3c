"""What flows through the graph."""

from typing import Annotated, Any

from langchain_core.messages import AnyMessage
from langgraph.channels import UntrackedValue
from langgraph.graph import add_messages
from pydantic import BaseModel, Field
from typing_extensions import TypedDict  # pydantic has no schema for typing's on Python 3.11

from mindgate.decision import Decision
from mindgate.nodes.begin import Session
from mindgate.nodes.brief import Brief
from mindgate.nodes.read import Reading
from mindgate.settings.nodes import NodeSettings
from mindgate.turn import TurnReply, TurnRequest


class Input(TypedDict, total=False):
    """A turn comes as a request or, from a chat window such as Studio's, as a message."""

    request: Annotated[TurnRequest, UntrackedValue]
    messages: Annotated[list[AnyMessage], add_messages]


class Output(TypedDict, total=False):
    reply: Annotated[TurnReply, UntrackedValue]
    messages: Annotated[list[AnyMessage], add_messages]


class State(Input, Output, total=False):
    # What each step hands on. No checkpoint holds these.
    session: Annotated[Session, UntrackedValue]
    reading: Annotated[Reading, UntrackedValue]
    decision: Annotated[Decision, UntrackedValue]
    brief: Annotated[Brief, UntrackedValue]
    # What `record` leaves in the checkpoint for the next turn. It is plain data.
    turn_id: str
    space: str
    window_start: str
    """The id of the oldest turn in the window. The turns themselves are only in the log."""
    pending: dict[str, Any]
    """The question that the character has asked."""


def _node(name: str) -> Any:
    return Field(
        None,
        description="Overrides this node's settings.",
        json_schema_extra={"langgraph_nodes": [name]},
    )


class Context(BaseModel):
    """Settings for one run, which Studio lets you edit."""

    user_id: str = Field("studio", description="Who speaks, for chat input.")
    agent_id: str = Field("default", description="Which character, for chat input.")
    world_id: str = Field("default", description="Which world, for chat input.")
    read: NodeSettings | None = _node("read")
    classify: NodeSettings | None = _node("classify")
    converse: NodeSettings | None = _node("converse")
    memory_read: NodeSettings | None = _node("memory_read")
    memory_write: NodeSettings | None = _node("memory_write")
    route: NodeSettings | None = _node("route")
    clarify: NodeSettings | None = _node("clarify")
    speak: NodeSettings | None = _node("speak")
