"""Sends the words to the player as tokens and sentences, with their sound."""

from collections.abc import Iterable
from typing import Any

from langchain_core.messages import AIMessageChunk
from langgraph.graph.message import push_message

from mindgate.nodes.channel import Channel
from mindgate.nodes.record import sources
from mindgate.nodes.turn import Turn
from mindgate.turn import Asset

_SHOWN = ("response", "status", "memories", "job_id", "commands")


def deliver(turn: Turn, words: str | Iterable[str], channel: Channel) -> dict[str, Any]:
    """Returns the reply's fields. Afterwards the brief's `response` is what was sent."""
    resources, brief = turn.resources, turn.brief

    def voice(sentence: str) -> Asset | None:
        space = resources.storage.space(turn.space.scope)  # the turn may have erased the old one
        drawn_on = [turn.id, *sources(turn, sentence)]
        return resources.services.speak(space, turn.character, sentence, drawn_on)

    def publish(piece: str) -> None:
        """For those who stream the graph itself, as Studio does."""
        push_message(AIMessageChunk(content=piece, id=turn.id), state_key=None)

    brief.response = channel.deliver(words, voice if turn.request.voice else None, publish)
    shown = {name: getattr(brief, name) for name in _SHOWN}
    return shown | {"assets": [*brief.assets, *channel.audio]}
