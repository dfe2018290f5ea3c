"""Keeps the facts that a player says in passing."""

import logging
from collections.abc import Sequence
from functools import reduce

from pydantic import BaseModel

from mindgate.errors import ModelError
from mindgate.inference.chat import Generation
from mindgate.language.lexicon import as_sentence, content
from mindgate.language.syntax import is_question
from mindgate.memory.extraction import extract
from mindgate.memory.toolkit import Toolkit
from mindgate.memory.turn_log import TurnLog, TurnRecord
from mindgate.memory.write.writer import Telling, Writer
from mindgate.storage import Space

log = logging.getLogger(__name__)

_LEAD_IN_TELLS = 0.8
_LONGEST_MESSAGE = 1200  # characters
_INSTRUCTIONS = """Copy the fact that the human states, as one short sentence in their own words.
"As a nurse I work nights." -> [{"fact": "I am a nurse."}]
"I love my nephew, he is called Otto." -> [{"fact": "My nephew is called Otto."}]
"Our server runs on Linux if that helps." -> [{"fact": "Our server runs on Linux."}]
"Just home from my job at the zoo." -> [{"fact": "My job is at the zoo."}]"""


class Memory(BaseModel):
    """A fact that the user stated."""

    fact: str


class Observer:
    def __init__(self, kit: Toolkit, writer: Writer) -> None:
        self._kit, self._writer = kit, writer

    def observe(self, space: Space, record: TurnRecord, orders: Sequence[str]) -> None:
        if record.kind not in ("say", "player_line") or not record.prompt:
            return
        if self._kit.settings.extraction == "every_turn":
            self._extract_unchecked(space, record)
            return
        # "Two loaves, please", kept as a remark, would answer "did you give me the bread?"
        if record.action == "memory_write" or record.commands:
            return
        # What leads up to a question is mostly its occasion: "I can't find my keys, where..."
        is_lead_in = record.action == "memory_read" and is_question(record.prompt)
        at_least = _LEAD_IN_TELLS if is_lead_in else 0.0
        stated = reduce(lambda text, order: text.replace(order, ""), orders, record.prompt)
        self._writer.overhear(_telling(space, record), stated, at_least=at_least)

    def _extract_unchecked(self, space: Space, record: TurnRecord) -> None:
        """The published method: within the turn, and whatever the model proposes is kept."""
        model = self._kit.models.chat(self._kit.settings.extraction_model)
        model = model.for_secrets() if record.is_secret else model
        message = record.prompt[:_LONGEST_MESSAGE]
        try:
            found = extract(model, Generation(max_tokens=80), Memory, _INSTRUCTIONS, message)
        except ModelError as error:
            log.warning("Nothing was extracted from turn %s: %s", record.id, error)
            return
        telling = _telling(space, record)
        proposals = dict.fromkeys(as_sentence(each.fact) for each in found if content(each.fact))
        if facts := [self._writer.new_fact(telling, text, {}, "observed") for text in proposals]:
            self._kit.retrieval.index(space).put(facts)


def _telling(space: Space, record: TurnRecord) -> Telling:
    earlier = [turn for turn in TurnLog(space).recent(record.session_id, 4) if turn.id < record.id]
    who = record.session_id, record.speaker, record.speaker_name
    return Telling(space, record.id, *who, earlier, (), record.game_time, bool(record.is_secret))
