"""Drafts a conversation's notes. Each is a sentence that was said in it, so none is made up."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal

from pydantic import BaseModel

from mindgate.inference.models import Models
from mindgate.language.clauses import clauses
from mindgate.language.lexicon import as_sentence, content, terms, tokenize
from mindgate.language.mentions import mentions
from mindgate.language.statements import segments, statements
from mindgate.language.syntax import is_order, is_question
from mindgate.memory import history
from mindgate.memory.fact import Fact, Happening, Told
from mindgate.memory.index import FactIndex
from mindgate.memory.labellers import fitted, read_examples
from mindgate.memory.reflection.conversations import Conversation
from mindgate.memory.toolkit import Toolkit
from mindgate.memory.turn_log import TurnRecord
from mindgate.memory.write.parts import overheard_parts
from mindgate.settings import Settings
from mindgate.text import sentences

NoteKind = Literal["open", "promised", "happened", "asked"]

_WORTH: dict[NoteKind, int] = {"open": 3, "promised": 3, "happened": 1, "asked": 0}
_LIKELY, _SURE = 0.5, 0.7
_LONGEST = 35  # in words
_WEIGHED_PER_TURN = 4
_VAGUE = frozenset(("it", "its", "they", "them", "their", "that"))
_POINTING = _VAGUE | {"he", "she", "his", "her"}
_COMMITTING = frozenset(("will", "'ll", "shall", "promise", "swear"))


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
        return _nouns(self.text)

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
        return label if chance >= _SURE and label != "other" else ""

    def draft(self, index: FactIndex, talk: Conversation) -> list[Note]:
        """The weightiest first."""
        talk = [turn for turn in talk if not (turn.flags or self._kit.secrets.in_turn(turn))]
        chances = lru_cache(None)(self._said().chances)
        weighed: dict[str, tuple[float, Note]] = {}
        for at, turn in enumerate(talk):
            for note in self._said_in(index, turn, talk[max(at - 3, 0) : at]):
                if len(note.text.split()) > _LONGEST or not self.holds(index, note):
                    continue
                if note.kind == "happened" and note.by == "player":
                    kind = _kind(note.text, chances(note.text))
                    sequels = [(text, chances(text)) for text in _sequels(note, talk[at:])]
                    if not kind or any(c["takes_back"] >= _LIKELY for _, c in sequels):
                        continue
                    is_settled = any(c["settles"] >= _LIKELY for _, c in sequels)
                    note.kind = "happened" if is_settled else kind
                elif note.kind == "promised" and chances(note.text)["promised"] < _LIKELY:
                    continue
                sureness = 0 if note.kind == "asked" else chances(note.text)[note.kind]
                weighed[note.text] = _WORTH[note.kind] + sureness, note
        return [note for _, note in sorted(weighed.values(), key=lambda pair: -pair[0])]

    def holds(self, index: FactIndex, note: Note) -> bool:
        """Whether its fact is still believed, and is no secret."""
        if not note.fact:
            return True
        fact = index.get(note.fact)
        if fact is None or index.challengers(fact) or not history.is_current(index, fact):
            return False
        return not (fact.has_expired(self._kit.clock()) or self._kit.secrets.covers(fact))

    def _said_in(self, index: FactIndex, turn: TurnRecord, before: Conversation) -> Iterator[Note]:
        facts = index.told_in(turn.id)
        for fact in facts[:_WEIGHED_PER_TURN]:
            if isinstance(fact, Happening):
                yield Note(
                    kind="happened", text=fact.text, by="character", turns=[turn.id], fact=fact.id
                )
            elif note := _borne_out(fact, turn, before):
                yield note
        if turn.kind in ("say", "player_line"):
            # What leads up to a question is seldom stored: "my son is lost, have you seen him?"
            unstored = [] if facts or turn.action != "memory_read" else overheard_parts(turn.prompt)
            for part in unstored[:_WEIGHED_PER_TURN]:
                yield Note(kind="happened", text=as_sentence(part), turns=[turn.id])
            for part in statements(turn.prompt)[:_WEIGHED_PER_TURN]:
                is_request = is_question(part) or (turn.action == "route" and is_order(part))
                if is_request and mentions(part) and not self.asks_for(part):
                    yield Note(kind="asked", text=part, turns=[turn.id])
        # Elsewhere its "I will" is a stock line, or repeats what it was told.
        if turn.action == "converse" and (turn.kind != "say" or not turn.sources):
            for sentence in filter(_commits, sentences(turn.response)[:_WEIGHED_PER_TURN]):
                yield Note(kind="promised", text=sentence, by="character", turns=[turn.id])


def _borne_out(fact: Fact, turn: TurnRecord, before: Conversation) -> Note | None:
    """The fact with the turns that hold its words. A name may come from an earlier one."""
    if not isinstance(fact, Told) or fact.origin not in ("told", "remark") or fact.follows:
        return None
    text, cited = fact.fresh_text or fact.text, [turn.id]
    if _vague_words(fact.said) > _vague_words(text):  # what "it" stands for is often mistaken
        text = as_sentence(fact.said)
    missing = set(terms(text)).difference(terms(turn.prompt))
    for earlier in reversed(before):
        if found := missing.intersection(terms(f"{earlier.prompt} {earlier.response}")):
            missing -= found
            cited.insert(0, earlier.id)
    return None if missing else Note(kind="happened", text=text, turns=cited, fact=fact.id)


def _vague_words(text: str) -> int:
    return sum(token.bare in _VAGUE for token in tokenize(text))


def _kind(text: str, chances: dict[str, float]) -> NoteKind | None:
    """None for small talk, and for what states nothing that can stand alone."""
    if tokenize(text)[0].bare in _POINTING or is_order(text):
        return None
    if chances["chat"] + chances["takes_back"] >= _LIKELY or len(content(text)) < 2:
        return None
    if chances["promised"] >= _LIKELY and _commits(text):
        return "promised"
    if any(clause.is_supposed for clause in clauses(text)[:1]):
        return None
    return "open" if chances["open"] + chances["promised"] >= _LIKELY else "happened"


def _commits(text: str) -> bool:
    """Whether the speaker says what they will do, as in "I'll pay you back"."""
    return any(
        clause.mood == "statement"
        and (clause.subject and clause.subject[0].norm_ in ("i", "we"))
        and any(token.norm_ in _COMMITTING for token in clause.span)
        for clause in clauses(text)
    )


def _sequels(note: Note, turns: Sequence[TurnRecord]) -> Iterator[str]:
    """What the player went on to say that may undo it: at once, or about the same thing."""
    own = set(terms(note.text))
    for distance, turn in enumerate(turns):
        parts = segments(turn.prompt) if turn.kind in ("say", "player_line") else []
        parts += [clause.text for part in parts for clause in clauses(part)]
        for part in list(dict.fromkeys(parts))[:_WEIGHED_PER_TURN]:
            nouns = _nouns(part)
            is_itself = not distance and bool(own.intersection(terms(part)))
            if not is_itself and (nouns & note.nouns or (distance <= 2 and not nouns)):
                yield part


def _nouns(text: str) -> set[str]:
    return {term for mention in mentions(text) for term in terms(mention.text)[-1:]}
