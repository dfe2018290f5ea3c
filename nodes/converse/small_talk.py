"""Gives a branch's brief what a person would have in mind: the topic, the things here, the news."""

from dataclasses import replace

from mindgate.language.lexicon import terms
from mindgate.language.parser import parse
from mindgate.language.questions import Question
from mindgate.language.syntax import names
from mindgate.memory import Answer, Fact, Reader
from mindgate.nodes.brief import Brief
from mindgate.nodes.converse.things import about_things, in_mind
from mindgate.nodes.turn import Turn
from mindgate.wording import Line

_TALK = ("chat", "react", "admit", "refuse", "answer")
_WANTS_A_FACT = ("fact", "outside")
_MAY_BE_KNOWN = (*_WANTS_A_FACT, "self", "accusation", "remark")
_DRAWS_ON_FACTS = (*_MAY_BE_KNOWN, "advice", "more")
_BEARS_ON = 0.4  # a small model works in whatever it is shown, so a loose match does harm
_CLEAR, _SURE, _VERY_SURE = 0.35, 0.6, 0.8
_GOSSIP_CONSIDERED = 60
_IN_MIND = 2
_A_RUMOUR = "Rumour has it that something strange and dangerous has been seen lately."


def in_context(turn: Turn, brief: Brief) -> Brief:
    if brief.purpose not in _TALK or brief.pending or turn.resources.settings.profile == "paper":
        return brief
    is_said = turn.request.kind == "say"
    if is_said and (of_things := about_things(turn)):
        return replace(of_things, memories=brief.memories if brief.purpose == "react" else [])
    if brief.purpose == "react" and turn.reading.emotion == "sadness":
        brief.lines = [Line(turn.character.wording.sympathy)]
    if not turn.character.is_natural or brief.quotes:
        return brief
    reader = turn.resources.memory.reader(turn.space, turn.request)
    if not is_said:
        return replace(brief, known=reader.relevant(turn.text, _IN_MIND))
    if news := _news_of_someone(turn, reader, brief):
        return _telling(brief, news)
    return brief if brief.purpose in ("refuse", "answer") else _by_topic(turn, reader, brief)


def _by_topic(turn: Turn, reader: Reader, brief: Brief) -> Brief:
    wording, questions = turn.character.wording, turn.reading.questions
    requests = [clause.text for clause in turn.reading.clauses if clause.act in ("ask", "order")]
    chances = turn.resources.labellers.topics.chances((questions or requests or [turn.text])[-1])
    topic = max(chances, key=chances.__getitem__)
    topic = topic if chances[topic] >= _CLEAR else "remark"
    is_asked = bool(questions or (requests and topic in _WANTS_A_FACT)) or brief.purpose == "admit"
    was_searched = brief.purpose == "admit"
    if topic == "gossip" and not (was_searched and _is_past(turn)):
        news = _untold(turn, reader)
        no_news = replace(brief, purpose="answer", lines=[Line(wording.no_news)])
        return _telling(brief, news) if news else no_news
    may_be_known = is_asked and topic in _MAY_BE_KNOWN and not was_searched
    if may_be_known and (answer := reader.answer(turn.text, turn.decision.act, turn.history)):
        return replace(brief, purpose="answer", answer=answer)
    if not turn.character.general_knowledge or was_searched:
        if topic == "outside" and (is_asked or chances[topic] > _SURE):
            lines = [Line(wording.never_heard_of)]
            return replace(brief, purpose="admit", topic=topic, lines=lines)
        if is_asked and _lacks_a_fact(turn, chances, was_searched):
            return replace(brief, purpose="admit", lines=[Line(wording.unknown)])
    plain = {"greeting": wording.greeting, "farewell": wording.farewell, "thanks": wording.welcome}
    if brief.purpose != "react":
        otherwise = wording.lost_for_words if is_asked else wording.heard
        brief = replace(brief, purpose="chat", lines=[Line(plain.get(topic, otherwise))])
    if topic not in _DRAWS_ON_FACTS and not turn.reading.things:
        return replace(brief, topic=topic)
    # "Why?" is about the character's last line.
    subject = turn.history[-1].response if topic == "more" and turn.history else turn.text
    just_told = {memory.id for memory in brief.memories} if brief.purpose == "react" else set()
    known = [
        fact for fact in reader.relevant(subject, _IN_MIND, _BEARS_ON) if fact.id not in just_told
    ]
    return replace(brief, topic=topic, known=known, notes=in_mind(turn))


def _lacks_a_fact(turn: Turn, chances: dict[str, float], was_searched: bool) -> bool:
    """Whether an unanswered question wants a fact, which the model could only make up."""
    wants_a_fact = sum(chances[topic] for topic in _WANTS_A_FACT)
    is_on_record = "i" in Question(turn.text).persons or _is_past(turn)
    if was_searched and is_on_record and max(chances["advice"], chances["self"]) < _VERY_SURE:
        return True
    return wants_a_fact > (_CLEAR if was_searched else _SURE) and not turn.reading.topic


def _is_past(turn: Turn) -> bool:
    return any(token.tag_ == "VBD" for token in parse(turn.text))


def _news_of_someone(turn: Turn, reader: Reader, brief: Brief) -> list[Fact]:
    """The last event about someone who is asked about or for, which old lore would belie."""
    answered = brief.answer.facts if brief.answer else []
    is_asked = turn.reading.questions or brief.purpose in ("refuse", "admit")
    if not is_asked or any(fact.origin != "lore" for fact in answered):
        return []
    said = set(terms(turn.text))
    events = reader.events_about(turn.text)
    events = [event for event in events if said.intersection(terms(" ".join(names(event.text))))]
    is_yes_or_no = Question(turn.text).wanted == "yes_no"
    return events and [*([] if is_yes_or_no else answered[:1]), events[0]]


def _untold(turn: Turn, reader: Reader) -> list[Fact]:
    """What hasn't come up: on the subject named, else the latest event, else a rumour."""
    told = {source for earlier in turn.history for source in earlier.sources}
    on_point = [f for f in reader.relevant(turn.text, _IN_MIND, _BEARS_ON) if f.is_authored]
    fresh = [f for f in (*on_point, *reader.happenings(_GOSSIP_CONSIDERED)) if f.id not in told]
    if not fresh or fresh[0].origin == "event" or fresh[0] in on_point:
        return fresh[:1]
    texts = [fact.indexed_text for fact in fresh]
    return [fresh[turn.resources.memory.nearest(f"{turn.text} {_A_RUMOUR}", texts)]]


def _telling(brief: Brief, facts: list[Fact]) -> Brief:
    return replace(brief, purpose="answer", answer=Answer(facts), status="ok")
