"""Watches every turn for facts said in passing."""

import logging
from threading import Event

from mindgate.errors import ModelError
from mindgate.inference.chat import Priority
from mindgate.language.syntax import is_question
from mindgate.memory.toolkit import Toolkit
from mindgate.memory.turn_log import TurnLog, TurnRecord
from mindgate.memory.write.extraction import MAY_TELL, borne_out, propose, telling_parts
from mindgate.memory.write.writer import Telling, Writer
from mindgate.storage import Claim, Space, Storage, Worker

log = logging.getLogger(__name__)

_LEAD_IN_TELLS = 0.8
_LONGEST_MESSAGE = 1200  # characters; the words of a longer one are still kept as remarks


class Observer:
    def __init__(self, storage: Storage, kit: Toolkit, writer: Writer) -> None:
        self._kit, self._writer = kit, writer
        self.queue = storage.queue("observations", restorable=True)
        self.worker = Worker(self.queue, self._extract)

    def observe(self, space: Space, record: TurnRecord) -> None:
        if record.kind != "say" or not record.prompt:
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
        remarks = self._writer.overhear(_telling(space, record), record.prompt, at_least=at_least)
        is_worth_it = any(
            remark.origin == "remark" and remark.certainty >= MAY_TELL for remark in remarks
        )
        extracts = self._kit.settings.extraction == "background"
        if extracts and is_worth_it and not is_lead_in:
            self.queue.add(space, record.id)

    def _extract(self, claim: Claim) -> None:
        record = TurnLog(claim.space).get(claim.key)
        if record is None:
            return
        kit = self._kit
        message = record.prompt[:_LONGEST_MESSAGE]
        if not (told := telling_parts(kit, message)):
            return
        model = kit.models.chat(kit.settings.extraction_model)
        try:
            proposals = propose(model, told, Priority.OBSERVATION, self.worker.stopping)
        except ModelError as error:
            if self.worker.stopping.is_set():
                raise
            # Decoding is greedy, so another try would end the same way. The remark stays.
            log.warning("Nothing was extracted from turn %s: %s", record.id, error)
            return
        self._keep(claim.space, record, borne_out(kit, message, proposals))

    def _keep(self, space: Space, record: TurnRecord, texts: list[str]) -> None:
        telling = _telling(space, record)
        for text, acts in zip(texts, self._kit.read_acts(texts) if texts else [], strict=True):
            fact = self._writer.new_fact(telling, text, acts, "observed", said_at=record.at)
            with space.lock():
                index = self._kit.retrieval.index(space)
                self._writer.add_observed(index, fact)

    def _extract_unchecked(self, space: Space, record: TurnRecord) -> None:
        """The published method: within the turn, and whatever the model proposes is kept."""
        model = self._kit.models.chat(self._kit.settings.extraction_model)
        try:
            proposals = propose(model, record.prompt[:_LONGEST_MESSAGE], Priority.PLAYER, Event())
        except ModelError as error:
            log.warning("Nothing was extracted from turn %s: %s", record.id, error)
            return
        telling = Telling(space, record.id, record.session_id, record.speaker, record.speaker_name)
        if facts := [self._writer.new_fact(telling, text, {}, "observed") for text in proposals]:
            self._kit.retrieval.index(space).put(facts)


def _telling(space: Space, record: TurnRecord) -> Telling:
    earlier = [turn for turn in TurnLog(space).recent(record.session_id, 4) if turn.id < record.id]
    return Telling(
        space, record.id, record.session_id, record.speaker, record.speaker_name, earlier
    )
