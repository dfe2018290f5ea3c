"""Keeps facts said in passing. LangMem proposes more, which the speaker must have said."""

import logging
from collections.abc import Sequence
from functools import reduce
from threading import Event

from langchain_core.messages import HumanMessage
from pydantic import BaseModel

from mindgate.decision import tells
from mindgate.errors import ModelError
from mindgate.inference.chat import ChatModel, Generation, Priority
from mindgate.inference.tool_calling import ToolCallingModel
from mindgate.language import closed_classes as classes
from mindgate.language.lexicon import as_sentence, content, terms, tokenize
from mindgate.language.statements import asides
from mindgate.language.syntax import is_clause, is_hedged, is_question, is_supposition
from mindgate.memory.toolkit import Toolkit
from mindgate.memory.turn_log import TurnLog, TurnRecord
from mindgate.memory.write.writer import Telling, Writer
from mindgate.storage import Claim, Space, Storage, Worker

log = logging.getLogger(__name__)

_LEAD_IN_TELLS = 0.8
_LONGEST_MESSAGE = 1200  # characters; the words of a longer one are still kept as remarks
_INSTRUCTIONS = """Copy the fact that the human states, as one short sentence in their own words.
"As a nurse I work nights." -> [{"fact": "I am a nurse."}]
"I love my nephew, he is called Otto." -> [{"fact": "My nephew is called Otto."}]
"Our server runs on Linux if that helps." -> [{"fact": "Our server runs on Linux."}]
"Just home from my job at the zoo." -> [{"fact": "My job is at the zoo."}]"""
MAY_TELL = 0.1
_ENTAILED = 0.5
_STATES_A_FACT = 0.2
# A proposal may supply these: "my cat Tom" is rightly "I have a cat called Tom".
_LINKING = classes.word_set("named called own")


class Memory(BaseModel):
    """A fact that the user stated."""

    fact: str


def telling_parts(kit: Toolkit, message: str) -> str:
    """The parts that may state a fact. Shown the rest, a small model answers or obeys it."""
    parts = asides(message)
    readings = zip(parts, kit.read_acts(parts), strict=True)
    return " ".join(as_sentence(part) for part, acts in readings if tells(acts) >= MAY_TELL)


def propose(model: ChatModel, message: str, priority: Priority, cancel: Event) -> list[str]:
    from langmem import create_memory_manager  # takes seconds to import

    generation = Generation(max_tokens=80, priority=priority, cancel=cancel)
    manager = create_memory_manager(
        ToolCallingModel(model=model, generation=generation, max_calls=2),
        schemas=[Memory],
        instructions=_INSTRUCTIONS,
        enable_updates=False,
    )
    extracted = manager.invoke(
        {"messages": [HumanMessage(message)]},
        {"recursion_limit": 4, "configurable": {"max_attempts": 1}},
    )
    facts = [item.content.fact for item in extracted if isinstance(item.content, Memory)]
    return list(dict.fromkeys(as_sentence(fact) for fact in facts if content(fact)))


def borne_out(kit: Toolkit, message: str, proposals: Sequence[str]) -> list[str]:
    """The proposals that the message states: in its words, entailed by it, and facts at all."""
    worded = [fact for fact in proposals if _is_statement(fact) and _uses_its_words(fact, message)]
    if not worded:
        return []
    inferred = kit.infer([(message, fact) for fact in worded])
    return [
        fact
        for fact, inference, acts in zip(worded, inferred, kit.read_acts(worded), strict=True)
        if inference["entailment"] >= _ENTAILED and tells(acts) >= _STATES_A_FACT
    ]


def _is_statement(text: str) -> bool:
    unsettled = is_question(text) or is_supposition(text) or is_hedged(text)
    is_about_character = tokenize(text)[0].bare in classes.SECOND_PERSON
    return is_clause(text) and not (unsettled or is_about_character)


def _uses_its_words(fact: str, message: str) -> bool:
    needed = " ".join(token.text for token in tokenize(fact) if token.word not in _LINKING)
    return set(terms(needed)) <= set(terms(message))


class Observer:
    def __init__(self, storage: Storage, kit: Toolkit, writer: Writer) -> None:
        self._kit, self._writer = kit, writer
        self.queue = storage.queue("observations", restorable=True)
        self.worker = Worker(self.queue, self._extract)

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
        remarks = self._writer.overhear(_telling(space, record), stated, at_least=at_least)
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
        model = model.for_secrets() if record.is_secret else model
        try:
            proposals = propose(model, record.prompt[:_LONGEST_MESSAGE], Priority.PLAYER, Event())
        except ModelError as error:
            log.warning("Nothing was extracted from turn %s: %s", record.id, error)
            return
        telling = _telling(space, record)
        if facts := [self._writer.new_fact(telling, text, {}, "observed") for text in proposals]:
            self._kit.retrieval.index(space).put(facts)


def _telling(space: Space, record: TurnRecord) -> Telling:
    earlier = [turn for turn in TurnLog(space).recent(record.session_id, 4) if turn.id < record.id]
    who = record.session_id, record.speaker, record.speaker_name
    return Telling(space, record.id, *who, earlier, (), record.game_time, bool(record.is_secret))
