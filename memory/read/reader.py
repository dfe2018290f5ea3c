"""Answers one player's questions from all that a character may draw on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from mindgate.decision import Act
from mindgate.language.questions import Question
from mindgate.language.references import resolve
from mindgate.language.statements import questions
from mindgate.memory import history
from mindgate.memory.read.answer import Answer
from mindgate.memory.read.recall import Asking, Recall
from mindgate.memory.read.summaries import about, most_recent
from mindgate.memory.turn_log import TurnRecord
from mindgate.memory.world.chronicle import Chronicle
from mindgate.memory.world.news import recent_events
from mindgate.memory.write.writer import in_play
from mindgate.turn import MemoryRef

_BEARS_ON = 0.35


@dataclass(frozen=True)
class Reader:
    recall: Recall
    chronicle: Chronicle
    asking: Asking
    today: date

    def answer(self, text: str, act: Act | None, turns: Sequence[TurnRecord]) -> Answer | None:
        """The facts that answer each question in the text, or None when none is known."""
        earlier = [fact.text for fact in in_play(self.asking.indexes[0], turns[-1:])]
        asked = [Question(resolve(part, earlier)[0]) for part in questions(text)]
        answers = [answer for question in asked if (answer := self._answer(question, act))]
        if len(answers) < 2:
            return answers[0] if answers else None
        facts = {fact.id: fact for answer in answers for fact in answer.facts}
        return Answer(list(facts.values()), is_past=all(answer.is_past for answer in answers))

    def news(self, text: str) -> Answer | None:
        events = recent_events(Question(text), self.asking)
        return Answer(events) if events else None

    def summary(self, text: str) -> Answer | None:
        facts = most_recent(self.recall, Question(text), self.asking)
        return Answer(facts, is_summary=True) if facts else None

    def best_logit(self, text: str) -> float:
        """How surely the likeliest fact answers the text."""
        weighed = self.recall.weigh(Question(text), self.asking)
        return weighed[0].logit if weighed else -math.inf

    def relevant(self, text: str, limit: int) -> list[MemoryRef]:
        """Current facts and unlocked lore that bear on the text, worded as notes for a model."""
        asking = replace(self.asking, passing=())
        kept = self.chronicle.at_hand(Question(text), asking)[-limit:]
        if not kept:
            facts = {
                (fact := history.new_value(hit.index, hit.fact)).id: fact
                for hit in self.recall.retrieve(Question(text), asking, limit * 2)
                if hit.score >= _BEARS_ON and hit.fact.certainty >= 0.3
            }
            rivals = {older for fact in facts.values() for older in fact.rivals}
            kept = [f for f in facts.values() if not (f.id in rivals or facts.keys() & f.drew_on)]
        return [MemoryRef(id=f.id, text=f.as_note(asking.asker, self.today)) for f in kept[:limit]]

    def _answer(self, question: Question, act: Act | None) -> Answer | None:
        is_open = question.about and not question.looks_back
        if is_open and (facts := about(self.recall, question, self.asking)):
            return Answer(facts)
        is_history = act is Act.ASK_HISTORY and question.is_past
        looks_back = (question.looks_back or is_history) and not question.wants_present
        return self.chronicle.answer(question, self.asking, looks_back)
