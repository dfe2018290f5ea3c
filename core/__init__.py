"""mindgate: the brain of a character in a virtual world."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

# Libraries read these on import. Nothing leaves the machine unless the user asks for it.
for _name, _value in {
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "LANGGRAPH_STRICT_MSGPACK": "true",
    "LANGSMITH_TRACING_V2": "false",
    "ORT_DISABLE_TELEMETRY": "1",
    "TOKENIZERS_PARALLELISM": "false",
}.items():
    os.environ.setdefault(_name, _value)

if TYPE_CHECKING:
    from mindgate.decision import Decision
    from mindgate.errors import MindgateError
    from mindgate.gateway.mind import Mind
    from mindgate.nodes.brief import Outcome
    from mindgate.nodes.strategies import built_in
    from mindgate.nodes.turn import Turn
    from mindgate.turn import TurnReply

__all__ = ["Decision", "Mind", "MindgateError", "Outcome", "Turn", "TurnReply", "built_in"]

# Loaded on first use, so that `mindgate --help` doesn't wait for LangGraph.
_HOMES = {
    "Decision": "mindgate.decision",
    "Mind": "mindgate.gateway.mind",
    "MindgateError": "mindgate.errors",
    "Outcome": "mindgate.nodes.brief",
    "Turn": "mindgate.nodes.turn",
    "TurnReply": "mindgate.turn",
    "built_in": "mindgate.nodes.strategies",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'mindgate' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
