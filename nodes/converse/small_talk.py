"""Gives a branch's brief what a person would have in mind: the topic, the things here, the news."""

from dataclasses import replace

from mindgate.decision import Act
from mindgate.language.lexicon import stem, stems, terms
from mindgate.language.parser import parse
from mindgate.language.questions import Question
from mindgate.language.syntax import names
from mindgate.memory import Answer, Fact, Reader
from mindgate.nodes.brief import Brief
from mindgate.nodes.converse.things import about_things, in_mind
from mindgate.nodes.converse.wares import Enquiry
from mindgate.nodes.turn import Turn
from mindgate.wording import Line

_TALK = ("chat", "react", "admit", "refuse", "answer")
_WANTS_A_FACT = ("fact", "outside")
_MAY_BE_KNOWN = (*_WANTS_A_FACT, "self", "accusation", "remark")
_DRAWS_ON_FACTS = (*_MAY_BE_KNOWN, "advice", "more")
_BEARS_ON = 0.4  # a small model works in whatever it is shown, so a loose match does harm
_CLEAR, _LIKELY, _SURE, _VERY_SURE = 0.35, 0.5, 0.6, 0.8
_GOSSIP_CONSIDERED = 60
_IN_MIND, _SELF_CONSIDERED = 2, 4
_FAINTLY, _BEARS_CLOSELY = 0.2, 0.55
_POINTING = frozenset(("he", "she", "him", "her", "they", "them"))
_NAMING = stems("name call")
_A_RUMOUR = "Rumour has it that something strange and dangerous has been seen lately."


def in_context(turn: Turn, brief: Brief) -> Brief:
    if turn.resources.settings.profile == "paper":
        return brief
    is_said, is_order = turn.request.kind == "say", turn.decision.action == "route"
    # "Got anything for poison?" sounds like an order that lacks its thing.
    wants_advice = is_order and brief.status == "needs_input" and not turn.pending
    if wants_advice and turn.request.things and Enquiry(turn).is_shopping:
        return about_things(turn) or brief
    if brief.purpose not in _TALK or brief.pending:
        return brief
    if is_said and not is_order and (of_things := about_things(turn)):
        return replace(of_things, memories=brief.memories if brief.purpose == "react" else [])
    if brief.purpose == "react" and turn.reading.emotion == "sadness":
        brief.lines = [Line(turn.character.wording.sympathy)]
    if not turn.character.is_natural or brief.quotes:
        return brief
    reader = turn.reader
    if not is_said:
        return replace(brief, known=reader.relevant(turn.text, _IN_MIND))
    if brief.answer and _is_beside_the_point(turn, brief.answer):
        brief = replace(brief, purpose="admit", answer=None)
    if news := _news_of_someone(turn, reader, brief):
        return _telling(brief, news)
    return brief if brief.purpose in ("refuse", "answer") else _by_topic(turn, reader, brief)


def _by_topic(turn: Turn, reader: Reader, brief: Brief) -> Brief:
    wording, questions = turn.character.wording, turn.reading.questions
    requests = [clause.text for clause in turn.reading.clauses if clause.act in ("ask", "order")]
    chances = turn.resources.labellers.topics.chances((questions or requests or [turn.text])[-1])
    topic = max(chances, key=chances.__getitem__)
    topic = (
        topic if chances[topic] >= (_CLEAR if topic in _DRAWS_ON_FACTS else _LIKELY) else "remark"
    )
    is_asked = bool(questions or (requests and topic in _WANTS_A_FACT)) or brief.purpose == "admit"
    was_searched = brief.purpose == "admit"
    if topic == "gossip" and not (was_searched and _is_past(turn)):
        news = _untold(turn, reader)
        no_news = replace(brief, purpose="answer", lines=[Line(wording.no_news)])
        return _telling(brief, news) if news else no_news
    may_be_known = is_asked and topic in _MAY_BE_KNOWN and not was_searched
    answer = reader.answer(turn.text, turn.decision.act, turn.history) if may_be_known else None
    if answer and not _is_beside_the_point(turn, answer):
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
    else:  # "I'll remember that" is a clerk's answer to news
        brief.lines = brief.lines if turn.reading.emotion == "sadness" else [Line(wording.heard)]
    # Shown a fact beside news or a "no", a small model recites it instead of listening.
    only_listens = brief.purpose == "react" or turn.decision.act is Act.DECLINE or topic == "more"
    if only_listens or (topic not in _DRAWS_ON_FACTS and not turn.reading.things):
        return replace(brief, topic=topic)
    if topic == "self":  # so that what it makes up fits what is written
        known = [f for f in reader.relevant(turn.text, _SELF_CONSIDERED, _FAINTLY) if f.is_authored]
        known = [fact for fact in known if fact.is_personal][:1]
    else:
        known = reader.relevant(turn.text, _IN_MIND, _BEARS_ON if is_asked else _BEARS_CLOSELY)
    return replace(brief, topic=topic, known=known, notes=in_mind(turn))


def _lacks_a_fact(turn: Turn, chances: dict[str, float], was_searched: bool) -> bool:
    """Whether an unanswered question wants a fact, which the model could only make up."""
    wants_a_fact = sum(chances[topic] for topic in _WANTS_A_FACT)
    is_on_record = "i" in Question(turn.text).persons or _is_past(turn)
    is_open = max(chances["advice"], chances["self"], chances["how_are_you"])
    if was_searched and is_on_record and is_open < _VERY_SURE:
        return True
    if Question(turn.text).wanted in ("person", "place", "time") and is_open < _CLEAR:
        return not turn.reading.things
    return wants_a_fact > (_CLEAR if was_searched else _SURE) and not turn.reading.topic


def _is_beside_the_point(turn: Turn, answer: Answer) -> bool:
    """Lore that shares no word with the talk can't say who "she" is, or what an AI is."""
    if any(fact.origin != "lore" for fact in answer.facts):
        return False
    told, asked = set(terms(" ".join(f.text for f in answer.facts))), set(terms(turn.text))
    if told & asked:
        return False
    if _POINTING.intersection(token.norm_ for token in parse(turn.text)):
        lines = (f"{earlier.prompt} {earlier.response}" for earlier in turn.history[-2:])
        return told.isdisjoint(terms(" ".join(lines)))
    chances = turn.resources.labellers.topics.chances(turn.text)
    return chances["outside"] > _SURE or (chances["self"] > _SURE and asked <= _NAMING)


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
    question = Question(turn.text)
    if not events or question.wanted == "yes_no" or brief.purpose == "refuse":
        return events[:1]
    # "Who is Wick?" is about how he stands, and "who is Wick's mother?" isn't.
    is_about_them = {stem(token.word) for token in question.topic} <= set(terms(events[0].text))
    return [*answered[:1], events[0]] if is_about_them else []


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
