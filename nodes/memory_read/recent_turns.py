"""Questions about the conversation itself: "what did I just ask for?" """

from itertools import pairwise
from textwrap import shorten

from mindgate.language.lexicon import stem, stems, terms, tokenize
from mindgate.language.questions import Question
from mindgate.memory import TurnLog, TurnRecord
from mindgate.nodes.brief import Brief
from mindgate.nodes.turn import Turn
from mindgate.wording import Line

_SEARCHED = 40
_QUOTED_CHARACTERS = 240
_REQUESTING = stems("ask request order want")
_ABOUT_TALK = _REQUESTING | stems(
    "last talk discuss message moment ago time second minute repeat previous earlier question "
    "chat conversation make word"
)


def subject_of(question: Question) -> set[str]:
    return {stem(token.word) for token in question.topic} - _ABOUT_TALK


def recall_turn(turn: Turn) -> Brief | None:
    question = Question(turn.text)
    said = [token.bare for token in tokenize(question.core)]
    if "why" in said[:1]:  # no quotation answers that
        return None
    wants_reply = _is_about_character(said)
    turns = turn.resources.memory.secrets.open_to(turn.request.user_id, _turns(turn, said))
    turns = [t for t in turns if t.kind == "say" and t.act != "ask_recent"]
    turns = [t for t in turns if (t.response if wants_reply else t.prompt)]
    if "i" in said and not wants_reply:
        turns = [t for t in turns if t.speaker == turn.request.user_id]
    if subject := subject_of(question):
        turns = [
            t for t in turns if subject <= set(terms(f"{t.prompt} {t.route}".replace("_", " ")))
        ]
    elif not wants_reply and _REQUESTING & set(map(stem, said)) and "for" in said:
        turns = [t for t in turns if t.action == "route"] or turns
    if not turns:
        return None
    return Brief.saying(_quoted(turn, turns[-1], wants_reply), source_turns=[turns[-1].id])


def _is_about_character(said: list[str]) -> bool:
    """ "What did you just say?", but not "do you recall what I said?" """
    return not {"i", "we", "my"} & set(said) and bool({"you", "your", "repeat"} & set(said))


def _turns(turn: Turn, said: list[str]) -> list[TurnRecord]:
    log, session = TurnLog(turn.space), turn.request.session_id
    this_session = log.recent(session, _SEARCHED)
    if this_session and ("last", "time") not in pairwise(said):
        return this_session
    return [t for t in log.recent(None, _SEARCHED) if t.session_id != session] or this_session


def _quoted(turn: Turn, record: TurnRecord, reply: bool) -> Line:
    wording = turn.character.wording
    text = record.response if reply else record.prompt
    words = shorten(text, _QUOTED_CHARACTERS, placeholder="...")
    if reply:
        return Line(wording.i_said, words=words)
    if record.speaker != turn.request.user_id:
        return Line(wording.they_said, name=record.speaker_name or record.speaker, words=words)
    return Line(wording.you_said, words=words)
