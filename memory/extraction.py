"""Runs LangMem on a chat model."""

from typing import TypeVar

from langchain_core.messages import HumanMessage
from pydantic import BaseModel

from mindgate.inference.chat import ChatModel, Generation
from mindgate.inference.tool_calling import ToolCallingModel

_Found = TypeVar("_Found", bound=BaseModel)


def extract(
    model: ChatModel, generation: Generation, schema: type[_Found], instructions: str, said: str
) -> list[_Found]:
    """At most two of `schema`, which nothing has checked against what was said."""
    from langmem import create_memory_manager  # takes seconds to import

    manager = create_memory_manager(
        ToolCallingModel(model=model, generation=generation, max_calls=2),
        schemas=[schema],
        instructions=instructions,
        enable_updates=False,
    )
    extracted = manager.invoke(
        {"messages": [HumanMessage(said)]},
        {"recursion_limit": 4, "configurable": {"max_attempts": 1}},
    )
    return [item.content for item in extracted if isinstance(item.content, schema)]
