"""Chooses what a natural character tells, of its lore and of what has happened."""

from dataclasses import replace

from mindgate.language.lexicon import stem, terms
from mindgate.language.questions import Question
from mindgate.language.syntax import names
from mindgate.memory import INVITING, Answer, Fact, Reader
from mindgate.nodes.brief import Brief
from mindgate.nodes.converse.topic import Topic
from mindgate.nodes.turn import Turn

# The chance that a lead is what a person would say.
_OVERRULES, _TELLS, _MENTIONS, _BESIDE_THE_POINT = 0.6, 0.4, 0.2, 0.05
_GOSSIP_CONSIDERED = 60
_A_RUMOUR = "Rumour has it that something strange and dangerous has been seen lately."


def to_tell(turn: Turn, reader: Reader, brief: Brief, topic: Topic) -> Answer | None:
    """The brief's own answer stands, unless the talk so far points elsewhere."""
    answer, is_invited = brief.answer, topic.chance(*INVITING) > _TELLS
    if answer and not all(fact.origin in ("lore", "event") for fact in answer.facts):
        return answer
    is_asked = bool(turn.reading.questions) or brief.purpose in ("admit", "answer")
    if brief.purpose in ("chat", "react") and is_invited and is_asked:
        answer = reader.answer(turn.text, turn.decision.act, turn.history)
        if answer and not all(fact.is_authored for fact in answer.facts):
            return answer
    if brief.purpose != "refuse" and (answer or is_invited):
        answer = _with_leads(turn, reader, answer, topic)
    if (is_asked or brief.purpose == "refuse") and (news := _news_of(turn, reader, brief, answer)):
        return Answer(news)
    if topic.name == "gossip" and (answer is None or answer.is_unsure):
        return _untold(turn, reader)
    return answer


def _with_leads(turn: Turn, reader: Reader, answer: Answer | None, topic: Topic) -> Answer | None:
    leads = reader.leads(turn.text, turn.history, topic.chances, answer).weighed()
    if not leads:
        return answer
    best = leads[0]
    if answer:
        ids = {fact.id for fact in answer.facts}
        backing = sum(lead.chance for lead in leads if lead.fact.id in ids)
        is_lore = all(fact.origin == "lore" for fact in answer.facts)
        is_overruled = best.chance > _OVERRULES and best.fact.id not in ids
        if not is_overruled and (backing > _BESIDE_THE_POINT or not is_lore):
            return answer
    if best.chance > _TELLS:
        return Answer([best.fact])
    is_new = not any(best.fact.id in earlier.sources for earlier in turn.history)
    is_worth_a_mention = best.chance > _MENTIONS and is_new and topic.name == "fact"
    return Answer([best.fact], is_unsure=True) if is_worth_a_mention else None


def _news_of(turn: Turn, reader: Reader, brief: Brief, answer: Answer | None) -> list[Fact]:
    """The last event about someone who is asked about or for, which old lore would belie."""
    answered = answer.facts if answer else []
    if any(fact.origin != "lore" for fact in answered):
        return []
    said = set(terms(turn.text))
    events = reader.events_about(turn.text)
    events = [event for event in events if said.intersection(terms(" ".join(names(event.text))))]
    question = Question(turn.text)
    if not events or question.wanted == "yes_no" or brief.purpose == "refuse":
        return events[:1]
    # "Who is Wick?" is about how he stands, and "who is Wick's mother?" isn't.
    is_about_them = {stem(token.word) for token in question.topic} <= set(terms(events[0].text))
    return [*answered[:1], events[0]] if is_about_them else []


def _untold(turn: Turn, reader: Reader) -> Answer | None:
    """What hasn't come up: the latest event, or else a rumour."""
    told = {source for earlier in turn.history for source in earlier.sources}
    fresh = [fact for fact in reader.happenings(_GOSSIP_CONSIDERED) if fact.id not in told]
    if not fresh or fresh[0].origin == "event":
        return Answer(fresh[:1]) if fresh else None
    texts = [fact.indexed_text for fact in fresh]
    return Answer([fresh[turn.resources.memory.nearest(f"{turn.text} {_A_RUMOUR}", texts)]])
