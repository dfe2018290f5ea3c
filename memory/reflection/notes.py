"""Drafts a conversation's notes. Each is a sentence that was said in it, so none is made up."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from pydantic import BaseModel

from mindgate.decision import Act
from mindgate.inference.models import Models
from mindgate.language.clauses import clauses
from mindgate.language.closed_classes import CONJUNCTIONS, SECOND_PERSON
from mindgate.language.lexicon import as_sentence, terms, tokenize
from mindgate.language.mentions import mentions
from mindgate.language.statements import statements, unframed
from mindgate.language.syntax import is_clause, is_order, is_question, subject
from mindgate.memory import history
from mindgate.memory.fact import Fact, Happening, Told, only_told
from mindgate.memory.index import FactIndex
from mindgate.memory.labellers import fitted, read_examples
from mindgate.memory.reflection.conversations import Conversation
from mindgate.memory.reflection.kinds import (
    LIKELY,
    SURE,
    VAGUE,
    WEIGHED_PER_TURN,
    Chances,
    NoteKind,
    commits,
    kind_of,
    nouns,
    points_back,
    stands,
)
from mindgate.memory.toolkit import Toolkit
from mindgate.memory.turn_log import TurnRecord
from mindgate.memory.write.parts import overheard_parts
from mindgate.settings import Settings
from mindgate.text import sentences

_NEVER_NOTED = (Act.FORGET, Act.FORGET_ALL)
_WORTH: dict[NoteKind, float] = {"open": 3, "promised": 3, "happened": 1, "told": 1, "asked": 0}
_LONGEST = 35  # in words


class Note(BaseModel):
    kind: NoteKind
    text: str
    """Its "I" is whoever said it."""
    by: Literal["player", "character"] = "player"
    turns: list[str]
    """The turns that hold its words."""
    fact: str = ""
    """The stored fact that it is, if any."""
    about: str = ""
    """The words of it that LangMem chose to ask after, such as "my sister"."""

    @property
    def nouns(self) -> set[str]:
        return nouns(self.text)

    def is_worded_as(self, fact: Fact) -> bool:
        return self.text in (fact.text, isinstance(fact, Told) and fact.fresh_text)


class Drafter:
    def __init__(self, kit: Toolkit, settings: Settings, models: Models) -> None:
        examples = read_examples("reflection")
        self._kit = kit
        self._said = lru_cache(1)(lambda: fitted(examples["said"], settings, models))
        self._asked = lru_cache(1)(lambda: fitted(examples["asked"], settings, models))
        asking = [*examples["asked"]["last_time"], *examples["asked"]["promises"]]
        self._of_asking = frozenset(terms(" ".join(asking)))

    def warm_up(self) -> None:
        self._said()
        self._asked()

    def asks_for(self, question: str) -> str:
        """ "last_time", "promises" or, for any question with a subject of its own, ""."""
        if not self._of_asking.issuperset(terms(question)):
            return ""
        label, chance = self._asked().best(question)
        return label if chance >= SURE and label != "other" else ""

    def draft(self, index: FactIndex, talk: Conversation) -> list[Note]:
        """The weightiest first."""
        talk = [turn for turn in talk if not (turn.flags or self._kit.secrets.in_turn(turn))]
        chances = lru_cache(None)(self._said().chances)
        weighed: dict[str, tuple[float, Note]] = {}
        for at in range(len(talk)):
            for note in self._said_in(index, talk, at, chances):
                if len(note.text.split()) <= _LONGEST and self.holds(index, note):
                    weight = _WORTH[note.kind] + chances(note.text).get(note.kind, 0)
                    weighed[note.text] = weight, note
        return [note for _, note in sorted(weighed.values(), key=lambda pair: -pair[0])]

    def holds(self, index: FactIndex, note: Note) -> bool:
        """Whether the facts in it are still believed, and are no secret."""
        if not note.fact:
            return True
        own = set(terms(note.text))
        beside = (f for f in only_told(index.told_in(note.turns[-1])) if own >= set(terms(f.text)))
        return all(self._is_believed(index, fact) for fact in (index.get(note.fact), *beside))

    def _is_believed(self, index: FactIndex, fact: Fact | None) -> bool:
        if fact is None or index.challengers(fact) or not history.is_current(index, fact):
            return False
        return not (fact.has_expired(self._kit.clock()) or self._kit.secrets.covers(fact))

    def _said_in(
        self, index: FactIndex, talk: Conversation, at: int, chances: Chances
    ) -> Iterator[Note]:
        turn, before = talk[at], talk[max(at - 3, 0) : at]
        facts = index.told_in(turn.id)
        for deed in (fact for fact in facts if isinstance(fact, Happening)):
            yield Note(
                kind="happened", text=deed.text, by="character", turns=[turn.id], fact=deed.id
            )
        if turn.kind in ("say", "player_line") and turn.act not in _NEVER_NOTED:
            asked, told = _asked_and_told(turn)
            for part in asked:
                if mentions(part) and not self.asks_for(part):
                    yield Note(kind="asked", text=part, turns=[turn.id])
            for passage in _passages(told, chances):
                note = _note_of(passage, only_told(facts), turn, before)
                kind = kind_of(sentences(note.text)[0], chances(note.text))
                if kind and stands(note.text, kind, talk, at, chances):
                    yield note.model_copy(update={"kind": kind})
        # Elsewhere its "I will" is a stock line, or repeats what it was told.
        if turn.action == "converse" and (turn.kind != "say" or not turn.sources):
            for sentence in filter(commits, sentences(turn.response)[:WEIGHED_PER_TURN]):
                if chances(sentence)["chat"] < LIKELY:
                    yield Note(kind="promised", text=sentence, by="character", turns=[turn.id])


def _asked_and_told(turn: TurnRecord) -> tuple[list[str], list[str]]:
    """A sentence is cut only to part a question from it: other cuts can change what it says."""
    asked, told = [], []
    for sentence in sentences(turn.prompt)[:WEIGHED_PER_TURN]:
        parts = statements(sentence)
        asking = [p for p in parts if _asks(p) or (turn.action == "route" and is_order(p))]
        asked += asking
        if not asking:
            told += [] if turn.commands else [sentence]
        elif stated := list(filter(is_clause, overheard_parts(sentence))):
            # "My son is lost, have you seen him?"
            end = sentence.find(stated[-1])
            opening = sentence[: end + len(stated[-1])]
            told.append(opening if end >= 0 and not is_question(opening) else "")
    return asked, list(filter(None, told))


def _asks(part: str) -> bool:
    """A mark alone may only show surprise, as in "they doubled my rent??"."""
    bare = part.rstrip("?!？ ")
    if is_question(bare) or not is_question(part):
        return is_question(bare)
    is_report = any(clause.mood == "statement" for clause in clauses(bare))
    return not is_report or subject(bare).lower() in SECOND_PERSON


def _passages(told: list[str], chances: Chances) -> list[str]:
    """A sentence that may qualify or reverse the one before stays with it."""
    found: list[str] = []
    for sentence in told:
        opens_joined = any(token.word in CONJUNCTIONS for token in tokenize(sentence)[:1])
        leans = found and (
            opens_joined or points_back(sentence) or nouns(sentence) & nouns(found[-1])
        )
        own = unframed(sentence)
        if found and own and (leans or not kind_of(own, chances(own))):
            found[-1] += f" {sentence}"
        elif own and (len(told) == 1 or points_back(own) or kind_of(own, chances(own))):
            found.append(own)
    return found


def _note_of(said: str, facts: list[Told], turn: TurnRecord, before: Conversation) -> Note:
    """In its fact's words, which have a name for "he", if the turns bear those out."""
    note, words = Note(kind="told", text=as_sentence(said), turns=[turn.id]), set(terms(said))
    fact = max(facts, key=lambda f: len(words.intersection(terms(f.said or f.text))), default=None)
    if fact is None or words.isdisjoint(terms(f"{fact.said} {fact.text}")):
        return note
    note.fact, text = fact.id, fact.fresh_text or fact.text
    if len(statements(said)) > 1:  # the fact is only a part of it
        return note
    # What "it" stands for is often mistaken.
    if words.difference(terms(f"{fact.said} {text}")) or _vague_words(said) > _vague_words(text):
        return note
    missing, cited = set(terms(text)).difference(terms(turn.prompt)), [turn.id]
    for earlier in reversed(before):
        if found := missing.intersection(terms(f"{earlier.prompt} {earlier.response}")):
            missing -= found
            cited.insert(0, earlier.id)
    return note if missing else note.model_copy(update={"text": text, "turns": cited})


def _vague_words(text: str) -> int:
    return sum(token.bare in VAGUE for token in tokenize(text))
