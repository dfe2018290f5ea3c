"""One thing that a character knows."""

from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel, Field

from mindgate.language.closed_classes import FIRST_PERSON, SECOND_PERSON
from mindgate.language.lexicon import as_sentence, tokenize
from mindgate.language.naming import ME, YOU, Person, to_pronoun
from mindgate.language.person import to_listener, to_named
from mindgate.storage import new_id
from mindgate.turn import MemoryRef

Kind = Literal["semantic", "episodic", "preference", "spatial", "procedural"]
Origin = Literal["told", "added", "observed", "remark", "lore", "seen", "event"]
"""
- told: the speaker stated it, to be kept.
- added: the game or a developer wrote it.
- observed: LangMem drew it from something said in passing.
- remark: the very words said in passing. Found by questions, but not listed as a fact.
- lore: the character's own, in the first person.
- seen: part of a turn's `world_context`. Never stored.
- event: the game reported it, as something that happened or as how a command ended.
"""

_SINGULAR = FIRST_PERSON - {"we", "us", "our", "ours", "ourselves"}


class Fact(BaseModel):
    id: str = Field(default_factory=new_id)
    text: str
    """Stands alone: pronouns are named and dates fixed. "I" is the speaker."""
    fresh_text: str = ""
    """With "tomorrow" and the like as they were said, if it had any."""
    said: str = ""
    """The speaker's own words, where they differ."""
    formerly: str = ""
    """What the speaker said had held before."""
    kind: Kind = "semantic"
    origin: Origin = "told"
    certainty: float = 1.0
    """How likely it is that this was meant as a fact."""
    speaker: str = ""
    speaker_name: str = ""
    """Set in a group only, where others must be told whose "I" this is."""
    known_as: str = ""
    """The name that an event's text has for the `speaker`, the player who took part in it."""
    session_id: str = ""
    said_at: datetime
    confirmed_at: datetime | None = None
    """When it was last said again."""
    expires_at: datetime | None = None
    turns: list[str] = []
    """The turns that told it."""
    drew_on: list[str] = []
    """Facts whose words it borrowed, such as the name for a pronoun."""
    supersedes: list[str] = []
    rivals: list[str] = []
    """Older facts that it may replace. Both stay current, and this one is preferred."""
    marks_change: bool = False
    """It was worded as a change, whether or not what it changes was found."""
    follows: str = ""
    """The step before this one."""
    heading: str = ""
    """What a piece of lore stands under."""
    tags: list[str] = []
    """Lore stays secret until all of these are unlocked."""

    @property
    def is_authored(self) -> bool:
        """Whether its "I" is the character."""
        return self.origin in ("lore", "seen", "event")

    @property
    def is_personal(self) -> bool:
        return self.origin != "event" and any(t.bare in _SINGULAR for t in tokenize(self.text))

    @property
    def last_said_at(self) -> datetime:
        return self.confirmed_at or self.said_at

    @property
    def indexed_text(self) -> str:
        """Means the same whoever reads it."""
        text = self.text
        if self.speaker_name:
            named = to_named(text, self.speaker_name)
            text = named if self.speaker_name in named else f"{self.speaker_name}: {text}"
        return f"{self.heading}: {text}" if self.heading else text

    def has_expired(self, now: datetime) -> bool:
        return self.expires_at is not None and self.expires_at <= now

    def as_asked_by(self, asker: str, today: date) -> str:
        """In the words that the asker would use, for comparing with a question."""
        text = self._text_on(today)
        if self.is_authored:
            text = self._addressed(to_listener(text), asker, ME)
        elif self.speaker_name and self.speaker != asker:
            text = to_named(text, self.speaker_name)
        return f"{self.heading}: {text}" if self.heading and self.heading not in text else text

    def as_said_to(self, listener: str, today: date) -> str:
        """As the character says it."""
        text = self._text_on(today)
        if self.is_authored:
            return as_sentence(self._addressed(text, listener, YOU))
        other = self.speaker_name if self.speaker != listener else ""
        steps = self.kind == "procedural"
        return as_sentence(to_listener(text, other, in_group=bool(self.speaker_name), steps=steps))

    def as_note(self, asker: str, today: date) -> str:
        """Worded so that a model can't mistake whose "I" it is."""
        if self.origin == "event":
            return as_sentence(to_named(self.as_asked_by(asker, today), "the player"))
        if self.is_authored:
            return self.as_asked_by(asker, today)
        text, speaker = self._text_on(today), self.speaker_name or "the player"
        named = to_named(text, speaker)
        if any(token.bare in FIRST_PERSON | SECOND_PERSON for token in tokenize(named)):
            return as_sentence(f'{speaker} said, "{text}"')
        return as_sentence(named)

    def _addressed(self, text: str, user_id: str, person: Person) -> str:
        is_theirs = self.known_as and self.speaker == user_id
        return to_pronoun(text, self.known_as, person) if is_theirs else text

    def _text_on(self, today: date) -> str:
        return self.fresh_text if self.fresh_text and self.said_at.date() == today else self.text


def refs(facts: list[Fact]) -> list[MemoryRef]:
    """The stored ones among these, as a reply lists them."""
    return [MemoryRef(id=fact.id, text=fact.text) for fact in facts if fact.origin != "seen"]
