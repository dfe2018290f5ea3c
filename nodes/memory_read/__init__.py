"""Answers from what the character was told, knows or sees, or says that it doesn't know."""

from functools import partial

from mindgate.decision import Act
from mindgate.language.questions import Question
from mindgate.nodes.brief import Brief
from mindgate.nodes.memory_read import paper
from mindgate.nodes.memory_read.recent_turns import recall_turn, subject_of
from mindgate.nodes.turn import Branch, Turn
from mindgate.wording import Line


def memory_read(turn: Turn, quotes: bool | None = None) -> Brief:
    wording, question, act = turn.character.wording, Question(turn.text), turn.decision.act
    reader = turn.reader
    if happened := reader.news(turn.text):
        return Brief(purpose="answer", answer=happened, quotes=quotes)
    is_summary = question.about == [] or (
        act is Act.ASK_SUMMARY and not question.about and len(question.topic) < 2
    )
    is_recent = act is Act.ASK_RECENT
    is_about_talk = is_recent and not (is_summary or subject_of(question))
    if is_about_talk and (brief := recall_turn(turn)):
        return brief
    with turn.stopwatch.stage("memory_read.retrieve"):
        answer = (
            reader.summary(turn.text) if is_summary else reader.answer(turn.text, act, turn.history)
        )
    if answer:
        return Brief(purpose="answer", answer=answer, quotes=quotes)
    brief = recall_turn(turn) if is_recent else None
    line = Line(wording.know_nothing if is_summary else wording.unknown)
    return brief or Brief.saying(line, purpose="admit")


STRATEGIES: dict[str, Branch] = {
    "default": memory_read,
    "auto": memory_read,
    "quote": partial(memory_read, quotes=True),
    "generate": partial(memory_read, quotes=False),
    "paper": paper.read,
}
