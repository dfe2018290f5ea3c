"""Sends the words to the player as tokens and sentences, with their face and sound."""

import logging
from collections.abc import Iterable
from typing import Any

from langchain_core.messages import AIMessageChunk
from langgraph.graph.message import push_message

from mindgate.errors import ModelError, ServiceError
from mindgate.nodes.channel import Channel, Sentence
from mindgate.nodes.record import sources
from mindgate.nodes.speak.face import PLAYER, face_for, face_of_reply
from mindgate.nodes.speak.screening import screened
from mindgate.nodes.turn import Turn
from mindgate.turn import Asset

logger = logging.getLogger(__name__)

_SHOWN = ("response", "status", "memories", "job_id", "commands")


def deliver(turn: Turn, words: str | Iterable[str], channel: Channel) -> dict[str, Any]:
    """Returns the reply's fields. Afterwards the brief's `response` is what was sent."""
    brief, voice = turn.brief, _Voice(turn)

    def perform(text: str, is_code: bool) -> Sentence:
        if is_code:
            return Sentence(text=text, gaze=PLAYER)
        face = face_for(turn, text, channel.sentences)
        return voice.added_to(Sentence(text=text, **face.model_dump()))

    def publish(piece: str) -> None:
        """For those who stream the graph itself, as Studio does."""
        push_message(AIMessageChunk(content=piece, id=turn.id), state_key=None)

    brief.response = channel.deliver(screened(turn, words), perform, publish)
    shown = {name: getattr(brief, name) for name in _SHOWN}
    shown |= face_of_reply(turn, channel.sentences).model_dump()
    return shown | {"assets": [*brief.assets, *voice.audio], "voice_error": voice.error}


class _Voice:
    """A voice that can't be had leaves the turn silent, and otherwise whole."""

    def __init__(self, turn: Turn) -> None:
        self.audio: list[Asset] = []
        self.error = ""
        self._turn = turn

    def added_to(self, sentence: Sentence) -> Sentence:
        turn, resources = self._turn, self._turn.resources
        if not turn.request.voice or self.error:
            return sentence
        space = resources.storage.space(turn.space.scope)  # the turn may have erased the old one
        drawn_on = [turn.id, *sources(turn, sentence.text)]
        try:
            wav, visemes = resources.services.speak(space, turn.character, sentence.text, drawn_on)
        except (ModelError, ServiceError) as error:
            logger.warning("Turn %s has no voice. %s", turn.id, error)
            self.error = str(error)
            return sentence
        self.audio.append(wav)
        return sentence.model_copy(update={"audio_url": wav.url, "visemes": visemes})
