"""Reflects on each conversation once it has ended, in the background, and finds the notes again."""

import logging
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pydantic import BaseModel, Field

from mindgate.errors import ModelError
from mindgate.inference.chat import Generation, Priority
from mindgate.language.mentions import mentions
from mindgate.memory.extraction import extract
from mindgate.memory.read.asking import Asking
from mindgate.memory.reflection.conversations import Conversation, conversations, has_ended
from mindgate.memory.reflection.notes import Drafter, Note
from mindgate.memory.toolkit import Toolkit
from mindgate.memory.turn_log import TurnLog, TurnRecord
from mindgate.storage import Claim, Space, Storage, Worker
from mindgate.storage.kinds import REFLECTIONS

log = logging.getLogger(__name__)

_TURNS_SEARCHED = 200
_OFFERED, _KEPT = 8, 5  # notes
_TALKS_RECALLED = 5
_DRAFTED_IN_A_TURN = 12  # turns
_INSTRUCTIONS = """Name whom or what the human is most anxious about, in their own words.
"The inn is warm. My son is ill in the city." -> [{"about": "my son"}]
"I bought a hat. The trial starts on Monday." -> [{"about": "the trial"}]"""


class Reflection(NamedTuple):
    notes: list[Note]
    """The weightiest first."""
    since: list[TurnRecord]
    """The player's later turns."""


class Reflector:
    def __init__(self, storage: Storage, kit: Toolkit, drafter: Drafter) -> None:
        self._kit, self._drafter = kit, drafter
        self._is_on = kit.settings.extraction == "background"
        self._gap_s = kit.settings.conversation_gap_s
        self.queue = storage.queue("observations", restorable=True)
        self._worker = Worker(self.queue, self._reflect)

    def start(self) -> None:
        if self._is_on:
            self._drafter.warm_up()
        self._worker.start()

    def stop(self) -> None:
        self._worker.stop()

    def follow(self, space: Space, turn: TurnRecord) -> None:
        """Any turn may prove to be a conversation's last, so each is looked at after the gap."""
        if self._is_on and turn.kind != "scene":
            self.queue.add(space, turn.id, 0 if turn.is_goodbye else self._gap_s)

    def asks_for(self, question: str) -> str:
        return self._drafter.asks_for(question) if self._is_on else ""

    def goes_on(self, turn: TurnRecord, asking: Asking) -> bool:
        """Whether the conversation whose last turn this is hasn't ended yet."""
        return not has_ended(turn, asking.now, asking.game_time, self._gap_s)

    def recent(self, asking: Asking) -> Iterator[Reflection]:
        """Of the asker's last few conversations that have ended, newest first.

        One that LangMem hasn't yet read is drafted from its last turns, with no chat model.
        """
        index = asking.indexes[0]
        turns = TurnLog(index.space).recent(None, _TURNS_SEARCHED) if self._is_on else []
        talks = conversations(turns, asking.asker, self._gap_s)
        own = [talk for talk in talks if talk[-1].session_id == asking.session_id]
        if own and self.goes_on(own[-1][-1], asking):
            talks.remove(own[-1])
        for talk in talks[: -_TALKS_RECALLED - 1 : -1]:
            stored = index.space.get_many(REFLECTIONS, _keys(talk)).values()
            notes = [Note.model_validate(record) for record in stored]
            notes = [note for note in notes if self._drafter.holds(index, note)]
            notes = notes or self._drafter.draft(index, talk[-_DRAFTED_IN_A_TURN:])[:_KEPT]
            since = [t for t in turns if t.id > talk[-1].id and t.speaker == asking.asker]
            if notes:
                yield Reflection(notes, since)

    def _reflect(self, claim: Claim) -> None:
        space = claim.space
        if not self._is_on or not (talk := self._ended_by(space, claim.key)):
            return
        drafted = self._drafter.draft(self._kit.retrieval.index(space), talk)[:_OFFERED]
        notes = self._distilled(drafted)[:_KEPT]
        last = talk[-1].model_dump(mode="json", include={"at", "speaker", "session_id"})
        with space.lock():
            # A turn may have been forgotten or made a secret while the model ran.
            index, secrets = self._kit.retrieval.index(space), self._kit.secrets
            logged = TurnLog(space).get_many(turn.id for turn in talk)
            turns = {turn.id: turn for turn in logged if not secrets.in_turn(turn)}
            notes = [
                note
                for note in notes
                if turns.keys() >= set(note.turns)
                and self._drafter.holds(index, note)
                and (note.by == "player" or note.fact or note.text in turns[note.turns[0]].response)
            ]
            records = {
                key: note.model_dump() | last | {"sources": _sources(note, turns)}
                for key, note in zip(_keys(talk), notes, strict=False)
            }
            # After a load, the first part of the conversation may have been reflected on.
            earlier = space.naming(REFLECTIONS, turns) - records.keys()
            if stale := [key for key in earlier if key.partition("-")[0] in turns]:
                space.delete(REFLECTIONS, *stale)
            space.put_many(REFLECTIONS, records)

    def _ended_by(self, space: Space, turn_id: str) -> Conversation | None:
        turns = TurnLog(space)
        if (turn := turns.get(turn_id)) is None:
            return None
        # Most turns are followed at once by another, which is cheap to see.
        pair = [turn, *turns.page(turn.session_id, 1, turn.id)[0]]
        if conversations(pair, turn.speaker, self._gap_s)[0][-1] is not turn:
            return None
        session = turns.recent(turn.session_id, _TURNS_SEARCHED)
        talks = conversations(session, turn.speaker, self._gap_s)
        return next((talk for talk in talks if talk[-1].id == turn_id), None)

    def _distilled(self, notes: list[Note]) -> list[Note]:
        """LangMem names what matters most. Only words that a note holds are taken."""
        told = [note for note in notes if note.by == "player" and note.kind != "asked"]
        subjects = {note.text: _subjects(note) for note in told}
        if not (offered := sorted({each for found in subjects.values() for each in found})):
            return notes
        said = " ".join(note.text for note in sorted(told, key=lambda note: note.turns[-1]))
        named = self._named(said, offered)
        for note in told:
            note.about = next((each for each in named if each in subjects[note.text]), "")
        return sorted(
            notes, key=lambda note: (note.kind not in ("open", "promised"), not note.about)
        )

    def _named(self, said: str, offered: Sequence[str]) -> list[str]:
        class Matter(BaseModel):
            """Something to ask after next time."""

            about: str = Field(description="Who or what.", json_schema_extra={"enum": [*offered]})

        stopping = self._worker.stopping
        model = self._kit.models.chat(self._kit.settings.extraction_model)
        generation = Generation(max_tokens=40, priority=Priority.OBSERVATION, cancel=stopping)
        try:
            return [m.about for m in extract(model, generation, Matter, _INSTRUCTIONS, said)]
        except ModelError as error:
            if stopping.is_set():
                raise
            # Decoding is greedy, so another try would end the same way.
            log.warning("A conversation's notes are kept as they were drafted: %s", error)
            return []


def _keys(talk: Conversation) -> list[str]:
    return [f"{talk[-1].id}-{place}" for place in range(_KEPT)]


def _subjects(note: Note) -> list[str]:
    """What could follow "any word of": not the sheriff, of "I'll go to the sheriff"."""
    return [
        mention.text
        for mention in mentions(note.text)
        if (first := mention.text.split()[0].lower()) in ("my", "our")
        or (mention.role != "other" and (mention.name or first == "the"))
    ]


def _sources(note: Note, turns: dict[str, TurnRecord]) -> list[str]:
    """A reply is blanked along with what it drew on, and then so is a note of it."""
    drew_on = turns[note.turns[0]].sources if note.by == "character" else []
    return [*note.turns, *filter(None, [note.fact]), *drew_on]
