"""What a character knows of a player without being told: their name, and when they last met."""

from mindgate.language.closed_classes import FIRST_PERSON
from mindgate.language.dates import from_today
from mindgate.language.lexicon import stem, terms
from mindgate.language.questions import Question
from mindgate.memory.fact import Seen, only_told
from mindgate.memory.read.answer import Answer
from mindgate.memory.read.asking import Asking
from mindgate.memory.turn_log import TurnLog
from mindgate.memory.vectors import Vectors
from mindgate.text import words

_ASKS_NAME = (
    "What is my name?",
    "Do you remember my name?",
    "Do you know what I am called?",
    "Who am I?",
    "What do they call me?",
    "Say my name.",
)
_ASKS_IF_MET = (
    "Have we met before?",
    "Do you remember me?",
    "Do you know me?",
    "Do you recognise me?",
    "Don't you recognize me?",
    "Do we know each other?",
    "Have I been here before?",
    "Have you seen me before?",
    "Is this the first time that we have talked?",
    "How long ago did we last speak?",
    "When did we last meet?",
    "When did you last see me?",
    "How long has it been since my last visit?",
    "How long have I been away?",
)
_THEIR_WORDS = frozenset(terms(" ".join(_ASKS_NAME + _ASKS_IF_MET)))
_ALIKE = 0.72
_TURNS_SEARCHED = 200


def own_name(question: Question, asking: Asking, vectors: Vectors) -> Answer | None:
    if not (asking.asker_name and _is_like(question, _ASKS_NAME, vectors)):
        return None
    known = Seen(text=f"Your name is {asking.asker_name}.", said_at=asking.now)
    return Answer([known], key_words=asking.asker_name)


def whether_met(question: Question, asking: Asking, vectors: Vectors) -> Answer | None:
    if not _is_like(question, _ASKS_IF_MET, vectors):
        return None
    when = last_met(asking)
    text = f"I know you. I last spoke with you {when}." if when else "You are new to me."
    return Answer([Seen(text=text, said_at=asking.now)], key_words=when)


def last_met(asking: Asking) -> str:
    """Such as "3 days ago", or blank if this is the player's first conversation."""
    index, log = asking.indexes[0], TurnLog(asking.indexes[0].space)
    turns = [*log.page(None, 1)[0], *log.recent(None, _TURNS_SEARCHED)]
    turns = [turn for turn in turns if turn.kind != "scene"]
    # Retention may have dropped the turns, and kept what was told in them.
    moments = [(t.speaker, t.session_id, t.at, t.game_time) for t in turns] + [
        (f.speaker, f.session_id, f.said_at, f.game_time) for f in only_told(index) if f.session_id
    ]
    days = [
        asking.days_since(at, game_time)
        for speaker, session_id, at, game_time in moments
        if speaker == asking.asker and session_id != asking.session_id
    ]
    return from_today(-min(days)) if days else ""


def _is_like(question: Question, examples: tuple[str, ...], vectors: Vectors) -> bool:
    """ "Have we met Bram?" is close to one of the examples, but names somebody else."""
    is_of_player = not FIRST_PERSON.isdisjoint(words(question.core))
    if not is_of_player or not _THEIR_WORDS.issuperset(stem(t.word) for t in question.topic):
        return False
    others = _ASKS_IF_MET if examples is _ASKS_NAME else _ASKS_NAME
    asked, *known = vectors.embed([question.tidy, *examples, *others])
    likeness = [float(asked @ vector) for vector in known]
    return max(likeness[: len(examples)]) >= max(_ALIKE, *likeness)
