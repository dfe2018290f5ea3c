"""Chooses what a natural character tells, of its lore and of what has happened."""

from collections.abc import Sequence
from dataclasses import replace

from mindgate.language.lexicon import stem, stems, terms
from mindgate.language.questions import Question
from mindgate.language.syntax import names
from mindgate.memory import INVITING, Answer, Fact, Lead, Lore
from mindgate.nodes.brief import Brief
from mindgate.nodes.converse.topic import Topic
from mindgate.nodes.turn import Turn
from mindgate.text import words

# The chance that a lead is what a person would say.
_OVERRULES, _SURE, _TELLS, _MENTIONS, _BESIDE_THE_POINT = 0.6, 0.5, 0.33, 0.2, 0.15
_INVITES = 0.45
_MOST_WORDS = 36
_GOSSIP_CONSIDERED = 60
_HEARING = stems("hear news word happen deal")
_A_RUMOUR = "Rumour has it that something strange and dangerous has been seen lately."


def to_tell(turn: Turn, brief: Brief, topic: Topic) -> Answer | None:
    """The brief's own answer stands, unless the talk so far points elsewhere."""
    answer, is_invited = brief.answer, topic.chance(*INVITING) > _INVITES
    is_asked = bool(turn.reading.questions) or brief.purpose in ("admit", "answer")
    is_about_them = "i" in Question(turn.text).persons
    if brief.purpose in ("chat", "react") and is_invited and is_asked:
        answer = turn.reader.answer(turn.text, turn.decision.act, turn.history)
    if answer and not _is_from_the_author(answer):
        is_theirs = any(fact.is_personal and not fact.is_authored for fact in answer.facts)
        if is_about_them or not (is_theirs and topic.chance("self", "who") > _OVERRULES):
            return answer
        answer = None  # "you got kids?" isn't about the player's
    if topic.chance("who", "where") > _OVERRULES:
        return None  # the persona says
    if is_about_them and brief.purpose == "admit" and (nearly := turn.reader.nearly(turn.text)):
        return nearly
    is_refused = brief.purpose == "refuse" and turn.decision.action != "converse"
    only_forbids = all(clause.forbids for clause in turn.reading.clauses)
    if not (is_refused or only_forbids) and (answer or is_invited):
        answer = _with_leads(turn, answer, topic)
    if (is_asked or brief.purpose == "refuse") and (news := _news_of(turn, brief, answer)):
        return Answer(news)
    if topic.name == "gossip" and (answer is None or answer.is_unsure):
        return _untold(turn)
    return answer


def _is_from_the_author(answer: Answer) -> bool:
    return all(fact.origin in ("lore", "event") for fact in answer.facts)


def _with_leads(turn: Turn, answer: Answer | None, topic: Topic) -> Answer | None:
    search = turn.reader.leads(turn.text, turn.history, topic.chances, answer)
    if not (leads := search.weighed()):
        return answer
    best = leads[0]
    if best.fact.is_personal and "my" in words(Question(turn.text).core):
        return answer  # the character's mule is not "my dog"
    # Nobody is unsure of their own life.
    may_hedge = topic.name in ("fact", "advice") and not best.fact.is_personal
    if answer:
        ids = {fact.id for fact in answer.facts}
        backing = sum(lead.chance for lead in leads if lead.fact.id in ids)
        # Events have rules of their own, for how things stand and what was done.
        has_event = any(fact.origin == "event" for fact in answer.facts)
        is_backed = backing >= max(best.chance * 2 / 3, _BESIDE_THE_POINT)
        if is_backed or (has_event and best.chance < _OVERRULES):
            return replace(answer, facts=list(map(search.as_told, answer.facts)))
    told = _told_together(leads)
    facts, chance = [lead.fact for lead in told], sum(lead.chance for lead in told)
    if chance > (_SURE if may_hedge or topic.name == "accusation" else _TELLS):
        return Answer(facts)
    is_new = not any(best.fact.id in earlier.sources for earlier in turn.history)
    is_worth_a_mention = chance > _TELLS or (chance > _MENTIONS and is_new)
    return Answer(facts, is_unsure=True) if may_hedge and is_worth_a_mention else None


def _told_together(leads: Sequence[Lead]) -> Sequence[Lead]:
    """Torn between two sentences on one subject, a person says both, in their order."""
    pair = [lead for lead in leads[:2] if lead.chance > _MENTIONS]
    lore = [lead.fact for lead in pair if isinstance(lead.fact, Lore)]
    is_one_subject = len(lore) == 2 and lore[0].heading == lore[1].heading
    if not is_one_subject or sum(len(fact.in_full.split()) for fact in lore) > _MOST_WORDS:
        return leads[:1]
    is_one_passage = lore[0].id[:-4] == lore[1].id[:-4]
    return sorted(pair, key=lambda lead: lead.fact.id) if is_one_passage else pair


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
    return [*answered[:1], events[0]] if asked <= set(terms(events[0].text)) else []


def _untold(turn: Turn) -> Answer | None:
    """What hasn't come up: the latest event, or else a rumour."""
    told = {source for earlier in turn.history for source in earlier.sources}
    fresh = [fact for fact in turn.reader.happenings(_GOSSIP_CONSIDERED) if fact.id not in told]
    if not fresh or fresh[0].origin == "event":
        return Answer(fresh[:1]) if fresh else None
    texts = [fact.indexed_text for fact in fresh]
    return Answer([fresh[turn.resources.memory.nearest(f"{turn.text} {_A_RUMOUR}", texts)]])
