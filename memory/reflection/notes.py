"""Drafts a conversation's notes. Each is a sentence that was said in it, so none is made up."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from pydantic import BaseModel

from mindgate.decision import Act
from mindgate.inference.models import Models
from mindgate.language.clauses import clauses
from mindgate.language.closed_classes import FIRST_PERSON, SECOND_PERSON
from mindgate.language.lexicon import as_sentence, content, lemmas, terms, tokenize
from mindgate.language.mentions import mentions
from mindgate.language.parser import parse
from mindgate.language.statements import segments, statements
from mindgate.language.syntax import is_clause, is_hedged, is_order, is_question
from mindgate.memory import history
from mindgate.memory.fact import Fact, Happening, Told, only_told
from mindgate.memory.index import FactIndex
from mindgate.memory.labellers import fitted, read_examples
from mindgate.memory.reflection.conversations import Conversation
from mindgate.memory.toolkit import Toolkit
from mindgate.memory.turn_log import TurnRecord
from mindgate.memory.write.parts import overheard_parts
from mindgate.settings import Settings
from mindgate.text import sentences

NoteKind = Literal["open", "promised", "happened", "asked"]
Chances = Callable[[str], dict[str, float]]

_NEVER_NOTED = (Act.FORGET, Act.FORGET_ALL)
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
                kind: NoteKind | None = note.kind
                if note.kind == "happened" and note.by == "player":
                    kind = _in_the_end(note, talk[at:], chances)
                elif note.kind == "promised" and chances(note.text)["chat"] >= _LIKELY:
                    kind = None
                if kind:
                    note.kind = kind
                    weighed[note.text] = _WORTH[kind] + chances(note.text).get(kind, 0), note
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
        for deed in (fact for fact in facts if isinstance(fact, Happening)):
            yield Note(
                kind="happened", text=deed.text, by="character", turns=[turn.id], fact=deed.id
            )
        is_spoken = turn.kind in ("say", "player_line") and turn.act not in _NEVER_NOTED
        for part in _parts(turn.prompt) if is_spoken else ():
            if is_question(part) or (turn.action == "route" and is_order(part)):
                if mentions(part) and not self.asks_for(part):
                    yield Note(kind="asked", text=part, turns=[turn.id])
                told = overheard_parts(part)  # "My son is lost, have you seen him?"
            else:
                told = [] if turn.commands else [part]
            yield from (_note_of(text, only_told(facts), turn, before) for text in told)
        # Elsewhere its "I will" is a stock line, or repeats what it was told.
        if turn.action == "converse" and (turn.kind != "say" or not turn.sources):
            for sentence in filter(_commits, sentences(turn.response)[:_WEIGHED_PER_TURN]):
                yield Note(kind="promised", text=sentence, by="character", turns=[turn.id])


def _parts(message: str) -> list[str]:
    """Its statements. A bare "I think" or "I swear" stays with the one that it qualifies."""
    found: list[str] = []
    for part in statements(message)[:_WEIGHED_PER_TURN]:
        if found and len(tokenize(part)) == 2 and is_clause(part) and part[:2].lower() == "i ":
            found[-1] += f", {part}"
        else:
            found.append(part)
    return found


def _note_of(said: str, facts: list[Told], turn: TurnRecord, before: Conversation) -> Note:
    """In its fact's words, which have a name for "he", if the turns bear those out."""
    note, words = Note(kind="happened", text=as_sentence(said), turns=[turn.id]), set(terms(said))
    fact = max(facts, key=lambda f: len(words.intersection(terms(f.said or f.text))), default=None)
    if fact is None or words.isdisjoint(terms(f"{fact.said} {fact.text}")):
        return note
    note.fact, text = fact.id, fact.fresh_text or fact.text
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
    return sum(token.bare in _VAGUE for token in tokenize(text))


def _in_the_end(note: Note, turns: Conversation, chances: Chances) -> NoteKind | None:
    """Its kind, given what the player went on to say. `turns` begin with its own."""
    kind, own = _kind(note.text, chances(note.text)), set(terms(note.text))
    if kind and chances(turns[0].prompt)["takes_back"] >= _SURE:
        return None
    for distance, turn in enumerate(turns if kind else ()):
        parts = segments(turn.prompt) if turn.kind in ("say", "player_line") else []
        parts += [clause.text for part in parts for clause in clauses(part)]
        for part in list(dict.fromkeys(parts))[:_WEIGHED_PER_TURN]:
            nouns = _nouns(part)
            is_about_it = nouns & note.nouns or distance <= (1 if nouns else 2)
            if not is_about_it or (not distance and own.intersection(terms(part))):
                continue
            if chances(part)["takes_back"] >= _SURE:
                return None
            is_denied = any(clause.is_negated for clause in clauses(part))
            if chances(part)["settles"] >= _LIKELY and not (is_denied or is_question(part)):
                kind = "happened"
    return kind


def _kind(text: str, chances: dict[str, float]) -> NoteKind | None:
    """None for small talk, and for what states nothing that can stand alone."""
    if chances["chat"] + chances["takes_back"] >= _LIKELY or len(content(text)) < 2:
        return None
    if chances["promised"] >= _LIKELY and _commits(text):
        return "promised"
    said = [token.bare for token in tokenize(text)]
    is_of_character = FIRST_PERSON.isdisjoint(said) and not SECOND_PERSON.isdisjoint(said)
    is_unsure = is_order(text) or any(clause.is_supposed for clause in clauses(text)[:1])
    if not _nouns(text) or said[0] in _POINTING or is_of_character or is_unsure:
        return None
    return "open" if chances["open"] + chances["promised"] > chances["happened"] else "happened"


def _commits(text: str) -> bool:
    """Whether the speaker says what they will do, as in "I'll pay you back"."""
    return not (is_question(text) or is_hedged(text)) and any(
        first.norm_ in ("i", "we") and second.norm_ in _COMMITTING
        for first, second in pairwise(parse(text.lower()))
    )


def _nouns(text: str) -> set[str]:
    """Names, and the nouns that a dictionary has: the parser takes "lmao" for one too."""
    heads = (m.text.split()[-1] for m in mentions(text))
    return {term for head in heads if head.istitle() or lemmas(head) for term in terms(head)}
