"""Chooses what a natural character tells, of its lore and of what has happened."""

from mindgate.language.lexicon import stem, stems, terms
from mindgate.language.questions import Question
from mindgate.language.syntax import names
from mindgate.memory import INVITING, Answer, Fact
from mindgate.nodes.brief import Brief
from mindgate.nodes.converse.topic import Topic
from mindgate.nodes.turn import Turn

# The chance that a lead is what a person would say.
_OVERRULES, _TELLS, _MENTIONS, _BESIDE_THE_POINT = 0.6, 0.4, 0.2, 0.05
_MOST_WORDS = 36
_GOSSIP_CONSIDERED = 60
_HEARING = stems("hear news word happen deal")
_A_RUMOUR = "Rumour has it that something strange and dangerous has been seen lately."


def to_tell(turn: Turn, brief: Brief, topic: Topic) -> Answer | None:
    """The brief's own answer stands, unless the talk so far points elsewhere."""
    answer, is_invited = brief.answer, topic.chance(*INVITING) > _TELLS
    is_asked = bool(turn.reading.questions) or brief.purpose in ("admit", "answer")
    if brief.purpose in ("chat", "react") and is_invited and is_asked:
        answer = turn.reader.answer(turn.text, turn.decision.act, turn.history)
    if answer and not _is_from_the_author(answer):
        is_theirs = any(fact.is_personal and not fact.is_authored for fact in answer.facts)
        if not (is_theirs and topic.chance("self", "who") > _OVERRULES):
            return answer
        answer = None  # "you got kids?" isn't about the player's
    if topic.chance("who") > _OVERRULES:
        return None  # the persona says
    is_refused = brief.purpose == "refuse" and turn.decision.action != "converse"
    if not is_refused and (answer or is_invited):
        answer = _with_leads(turn, answer, topic)
    if (is_asked or brief.purpose == "refuse") and (news := _news_of(turn, brief, answer)):
        return Answer(news)
    if topic.name == "gossip" and (answer is None or answer.is_unsure):
        return _untold(turn)
    return answer


def _is_from_the_author(answer: Answer) -> bool:
    return all(fact.origin in ("lore", "event") for fact in answer.facts)


def _with_leads(turn: Turn, answer: Answer | None, topic: Topic) -> Answer | None:
    leads = turn.reader.leads(turn.text, turn.history, topic.chances, answer).weighed()
    if not leads:
        return answer
    best = leads[0]
    if answer:
        ids = {fact.id for fact in answer.facts}
        backing = sum(lead.chance for lead in leads if lead.fact.id in ids)
        # Events have rules of their own, for how things stand and what was done.
        has_event = any(fact.origin == "event" for fact in answer.facts)
        if (
            best.fact.id in ids
            or backing >= best.chance / 2
            or (has_event and best.chance < _OVERRULES)
        ):
            return answer if has_event or backing > _BESIDE_THE_POINT else None
    # Torn between two, a person says both.
    facts = [lead.fact for lead in leads[:2] if lead.chance > _MENTIONS]
    if sum(len(fact.text.split()) for fact in facts) > _MOST_WORDS:
        facts = facts[:1]
    if sum(lead.chance for lead in leads[: len(facts)]) > _TELLS:
        return Answer(_in_order(facts))
    is_new = not any(best.fact.id in earlier.sources for earlier in turn.history)
    is_wanted = topic.name in ("fact", "advice")
    return Answer(facts, is_unsure=True) if facts and is_new and is_wanted else None


def _in_order(facts: list[Fact]) -> list[Fact]:
    """Sentences of one passage keep its order, since the later may lean on the earlier."""
    is_one_passage = len({fact.id.rpartition("-")[0] for fact in facts}) == 1
    return sorted(facts, key=lambda fact: fact.id) if is_one_passage else facts


def _news_of(turn: Turn, brief: Brief, answer: Answer | None) -> list[Fact]:
    """The last event about someone who is asked about or for, which old lore would belie."""
    answered = answer.facts if answer else []
    if any(fact.origin != "lore" for fact in answered):
        return []
    said = set(terms(turn.text))
    events = turn.reader.events_about(turn.text)
    events = [event for event in events if said.intersection(terms(" ".join(names(event.text))))]
    question = Question(turn.text)
    if not events or question.wanted == "yes_no" or brief.purpose == "refuse":
        return events[:1]
    # "Who is Wick?" is about how he stands, and "who is Wick's mother?" isn't.
    asked = {stem(token.word) for token in question.topic} - _HEARING
    is_about_them = asked <= set(terms(events[0].text))
    return [*answered[:1], events[0]] if is_about_them else []


def _untold(turn: Turn) -> Answer | None:
    """What hasn't come up: the latest event, or else a rumour."""
    told = {source for earlier in turn.history for source in earlier.sources}
    fresh = [fact for fact in turn.reader.happenings(_GOSSIP_CONSIDERED) if fact.id not in told]
    if not fresh or fresh[0].origin == "event":
        return Answer(fresh[:1]) if fresh else None
    texts = [fact.indexed_text for fact in fresh]
    return Answer([fresh[turn.resources.memory.nearest(f"{turn.text} {_A_RUMOUR}", texts)]])
