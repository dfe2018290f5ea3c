"""Browsing and editing facts by id, for a game or a developer."""

from datetime import datetime, timedelta

from pydantic import BaseModel, Field

from mindgate.errors import ConflictError, ForbiddenError, InvalidInputError, NotFoundError
from mindgate.language.lexicon import tokenize
from mindgate.memory import history
from mindgate.memory.fact import Fact, Hearsay, Kind, Origin, Own, Told
from mindgate.memory.index import FactIndex
from mindgate.memory.search import Hit
from mindgate.memory.toolkit import Toolkit
from mindgate.memory.write.corrections import Statement
from mindgate.memory.write.forgetting import Forgetter
from mindgate.memory.write.writer import Telling, Writer
from mindgate.storage import Space
from mindgate.turn import MAX_PROMPT_CHARACTERS, Id, Incoming, Text


class Entry(BaseModel):
    """A fact as clients see it."""

    id: str
    text: str = Field(description='In the speaker\'s words: "I" is the speaker.')
    kind: Kind
    origin: Origin
    current: bool = Field(description="False once it has been corrected, or has expired.")
    supersedes: list[str]
    superseded_by: str
    speaker: str
    speaker_name: str
    teller: str = Field(description="Of hearsay, the name of the character who told it.")
    secret: bool = Field(description="It is a code or a password, or was told in confidence.")
    session_id: str
    turn_ids: list[str] = Field(description="The turns that told it.")
    said_at: str
    confirmed_at: str = Field(description="When it was last said.")
    expires_at: str
    score: float = Field(0.0, description="With `q`, how well it matches.")


class Page(BaseModel):
    memories: list[Entry]
    next_cursor: str = ""


class Edit(Incoming):
    text: Text = Field(max_length=MAX_PROMPT_CHARACTERS, description='"I" is the user.')
    kind: Kind | None = Field(None, description="Unset, the classifier's guess or the old kind.")
    user_name: Id = Field("", description="The speaker's name, in a group.")
    expires_in_s: float = Field(0, ge=0, le=3e9, description="Unset, the kind's own expiry.")


class FactEditor:
    def __init__(self, kit: Toolkit, writer: Writer, forgetter: Forgetter):
        self._kit = kit
        self._writer, self._forgetter = writer, forgetter

    def page(
        self,
        space: Space,
        *,
        q: str = "",
        kind: Kind | None = None,
        with_history: bool = False,
        limit: int = 50,
        cursor: str = "",
        player: str = "",
    ) -> Page:
        """Oldest first or, with `q`, best first. A `player` isn't shown another's secrets."""
        index = self._kit.retrieval.index(space)

        def admit(hit: Hit) -> bool:
            fact = hit.fact
            if player and self._kit.secrets.is_kept_from(player, fact):
                return False
            return kind in (None, fact.kind) and (with_history or self._is_current(index, fact))

        if not q.strip():
            facts = (f for f in index if f.id > cursor and admit(Hit(f, index)))
            found = [fact for fact, _ in zip(facts, range(limit + 1), strict=False)]
            entries = [self._entry(index, fact) for fact in found[:limit]]
            return Page(memories=entries, next_cursor=entries[-1].id if found[limit:] else "")
        if cursor and not (cursor.isdecimal() and len(cursor) < 10):
            raise InvalidInputError("That cursor isn't from this search. Pass its next_cursor.")
        start = int(cursor or 0)
        hits = self._kit.retrieval.search([index], q, start + limit + 1, admit, neighbours=True)
        entries = [self._entry(index, hit.fact, hit.score) for hit in hits[start : start + limit]]
        return Page(
            memories=entries, next_cursor=str(start + limit) if hits[start + limit :] else ""
        )

    def add(self, space: Space, edit: Edit, speaker: str = "") -> Entry:
        """Store the text as one fact. Like a spoken one, it may refresh or replace another."""
        index = self._kit.retrieval.index(space)
        fact = self._new(space, edit, speaker)
        with space.lock():
            index.catch_up()
            fact = self._writer.settle(index, fact, Statement(fact.text))
            self._writer.inherit_secrecy(index, fact)
            index.put([fact])
        return self._entry(index, fact)

    def correct(self, space: Space, fact_id: str, edit: Edit, player: str = "") -> Entry:
        """A `player` may change only those of a group's facts that they told."""
        with space.lock():
            index = self._kit.retrieval.index(space)
            old = self._find(index, fact_id, player)
            if not history.is_current(index, old):
                newer = history.latest(index, old).id
                raise ConflictError(f"That fact has been corrected already. Correct {newer}.")
            fact: Fact = self._new(
                space, edit.model_copy(update={"kind": edit.kind or old.kind}), old.speaker
            )
            has_expired = old.has_expired(fact.said_at)
            is_same = fact.kind == old.kind and old.text in (fact.text, edit.text)
            if is_same and not (has_expired or edit.expires_in_s):
                return self._entry(index, old)
            fact.supersedes = [old.id]
            if isinstance(fact, Told) and isinstance(old, Told):
                fact.speaker_name = old.speaker_name
                self._writer.inherit_secrecy(index, fact)
                fact.expires_at = fact.expires_at or (None if has_expired else old.expires_at)
            elif isinstance(old, Own):
                fact = Own(**fact.model_dump(include=set(Fact.model_fields) - {"origin"}))
            index.put([fact])
        return self._entry(index, fact)

    def erase(self, space: Space, fact_id: str, player: str = "") -> None:
        """Erase the fact, its history, the turns that told it and what was derived from them."""
        index = self._kit.retrieval.index(space)
        fact = self._find(index, fact_id, player)
        for version in history.lineage(index, fact):  # these go too, and may be someone else's
            self._find(index, version.id, player)
        self._forgetter.erase(index, [fact])

    def _new(self, space: Space, edit: Edit, speaker: str) -> Told:
        if not tokenize(edit.text):
            raise InvalidInputError("text: it holds no words. Send the fact as a sentence.")
        telling = Telling(space, speaker=speaker, speaker_name=edit.user_name)
        acts = self._kit.read_acts([edit.text])[0]
        fact = self._writer.new_fact(telling, edit.text, acts, "added", kind=edit.kind)
        if edit.expires_in_s:
            fact.expires_at = fact.said_at + timedelta(seconds=edit.expires_in_s)
        return fact

    def _find(self, index: FactIndex, fact_id: str, player: str) -> Fact:
        index.catch_up()
        if (fact := index.get(fact_id)) is None:
            raise NotFoundError(
                f"These ids own no fact {fact_id!r}. Check the user, agent and world, or list them."
            )
        if player and index.space.scope.kind == "group" and fact.speaker != player:
            raise ForbiddenError("Someone else told that fact. Change it with the admin key.")
        return fact

    def _is_current(self, index: FactIndex, fact: Fact) -> bool:
        return history.is_current(index, fact) and not fact.has_expired(self._kit.clock())

    def _entry(self, index: FactIndex, fact: Fact, score: float = 0.0) -> Entry:
        successors = index.successors(fact)
        return Entry(
            **fact.model_dump(include=set(Fact.model_fields) - {"said_at", "turns", "game_time"}),
            speaker_name=fact.speaker_name if isinstance(fact, Told) else "",
            teller=fact.teller if isinstance(fact, Hearsay) else "",
            secret=self._kit.secrets.covers(fact),
            current=self._is_current(index, fact),
            superseded_by=successors[-1].id if successors else "",
            turn_ids=fact.turns,
            said_at=_written(fact.said_at),
            confirmed_at=_written(fact.last_said_at),
            expires_at=_written(fact.expires_at if isinstance(fact, Told) else None),
            score=round(score, 3),
        )


def _written(moment: datetime | None) -> str:
    return moment.isoformat(timespec="seconds") if moment else ""
