"""Something that happened in a world, as the game reports it and as it is kept."""

from datetime import datetime

from pydantic import BaseModel, Field, field_validator

from mindgate.language.lexicon import as_sentence, tokenize, verb_forms
from mindgate.language.naming import ME, renamed, to_pronoun
from mindgate.language.person import to_named, to_own
from mindgate.language.syntax import verb_at
from mindgate.memory.fact import Fact
from mindgate.turn import Id, IdList, Incoming, Text

MAX_EVENT_CHARACTERS = 1000

_UNNAMED_PLAYER = "someone else"


class EventReport(Incoming):
    text: Text = Field(max_length=MAX_EVENT_CHARACTERS, description="What happened.")
    world_id: Id = Field("default", description="Which world or playthrough.")
    witnesses: IdList = Field([], description="Who saw it, by agent_id. Unset, every character.")
    subject: Id = Field("", description='The thing whose state this sets, as in "key.location".')
    user_id: Id = Field("", description="The player who did it.")
    user_name: Id = Field("", description="That player's name, as `text` has it.")

    @field_validator("text")
    @classmethod
    def _has_words(cls, text: str) -> str:
        if not tokenize(text):
            raise ValueError('it holds no words. Say what happened, as in "Brom opened the gate"')
        return text.strip()


class Event(BaseModel):
    id: str
    at: datetime
    text: str
    witnesses: list[str] = Field(description="Empty for every character.")
    subject: str
    user_id: str
    user_name: str
    supersedes: list[str] = Field(description="The subject's last event, for each witness.")

    def was_seen_by(self, agent_id: str) -> bool:
        return not self.witnesses or agent_id in self.witnesses

    @property
    def narrated(self) -> str:
        """With the player who did it under one name, however the game put it."""
        text = self.text
        if self.user_id or self.user_name:
            first = tokenize(text)[0]
            if "VBD" in verb_forms(first.word) and verb_at(tokenize(text)) != 1:
                text = f"{self._player} {first.word}{text[first.end :]}"  # "Opened the gate"
            text = renamed(to_named(text, self._player), "the player", self._player)
        return as_sentence(text)

    def as_known_by(self, character_name: str) -> Fact:
        return Fact(
            id=self.id,
            text=to_pronoun(to_own(self.narrated), character_name, ME),
            kind="episodic",
            origin="event",
            speaker=self.user_id,
            known_as=self._player if self.user_id else "",
            said_at=self.at,
            supersedes=self.supersedes,
        )

    @property
    def _player(self) -> str:
        return self.user_name or _UNNAMED_PLAYER


class EventPage(BaseModel):
    events: list[Event]
    next_cursor: str = ""
