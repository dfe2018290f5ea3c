"""What a character says to a player who has come back, from its notes of their last talks."""

from collections.abc import Sequence

from mindgate.language.dates import has_date
from mindgate.language.lexicon import as_sentence, terms
from mindgate.language.person import to_listener
from mindgate.language.syntax import as_reported, is_question, subject
from mindgate.memory import Note, Reader, Reflection
from mindgate.nodes.brief import Brief
from mindgate.nodes.converse.topic import Topic
from mindgate.nodes.turn import Turn
from mindgate.wording import Line

_LIKELY = 0.5
_RETOLD = 4  # notes


def is_hello(turn: Turn) -> bool:
    return bool(_wanted(turn)) or _chance_of(turn, "greeting") >= _LIKELY


def is_goodbye(turn: Turn) -> bool:
    return _chance_of(turn, "farewell") >= _LIKELY


def with_last_talk(turn: Turn, brief: Brief) -> Brief:
    """In place of the branch's brief, if the player greets the character or asks about it."""
    is_free = turn.decision.action != "route" and not (turn.pending or turn.decision.told)
    if turn.request.kind != "say" or not is_free or brief.logged_prompt is not None:
        return brief
    if not is_hello(turn):
        return brief
    reflector, wanted = turn.resources.memory.reflector, _wanted(turn)
    reader = turn.reader
    if not wanted and any(reflector.goes_on(t, reader.asking) for t in turn.own_history[-1:]):
        return brief
    for reflection in reflector.recent(reader.asking):
        if instead := (
            _recalled(turn, reader, reflection.notes, wanted)
            if wanted
            else _greeting(turn, reader, reflection)
        ):
            return instead
    return brief


def _wanted(turn: Turn) -> str:
    if turn.request.kind != "say" or turn.decision.action == "route":
        return ""
    return turn.resources.memory.reflector.asks_for([turn.text, *turn.reading.questions][-1])


def _chance_of(turn: Turn, topic: str) -> float:
    is_talk = turn.request.kind in ("say", "player_line") and turn.decision.action == "converse"
    if not is_talk or turn.resources.settings.memory.extraction != "background":
        return 0.0
    return Topic.of(turn).chance(topic)


def _recalled(turn: Turn, reader: Reader, notes: list[Note], wanted: str) -> Brief | None:
    if wanted == "promises":
        notes = [note for note in notes if note.kind == "promised"]
    notes = sorted(notes[:_RETOLD], key=lambda note: note.turns[-1])
    lead = [Line(turn.character.wording.last_time)] if wanted == "last_time" else []
    return _saying(reader, notes, *lead, *_retold(turn, reader, notes)) if notes else None


def _greeting(turn: Turn, reader: Reader, reflection: Reflection) -> Brief | None:
    """Asks after the weightiest matter, unless it has come up since."""
    wording, since = turn.character.wording, reflection.since
    raised = {source for later in since for source in later.sources}
    said = set(terms(" ".join([turn.text, *(later.prompt for later in since)])))
    for note in reflection.notes:
        if note.kind not in ("open", "promised") or note.turns[-1] in raised or note.nouns & said:
            continue
        welcome = Line(wording.welcome_back)
        if note.kind == "open" and note.about:
            about = to_listener(note.about, in_group=bool(turn.request.group_id))
            return _saying(reader, [note], welcome, Line(wording.ask_after, subject=about))
        close = Line(wording.any_news if note.kind == "open" else wording.not_forgotten)
        return _saying(reader, [note], welcome, *_retold(turn, reader, [note]), close)
    return None


def _retold(turn: Turn, reader: Reader, notes: Sequence[Note]) -> list[Line]:
    """The player's statements share one sentence. What can't be turned round is quoted."""
    wording, asking = turn.character.wording, reader.asking
    told, others = [], []
    for note in notes:
        stored = [fact for fact in reader.facts([note.fact]) if note.is_worded_as(fact)]
        facts = [asking.as_of_now(fact) for fact in stored]
        said = asking.asker, asking.now.date()
        if note.by == "character":
            deeds = [Line(wording.recalled, fact=fact.as_said_to(*said)) for fact in facts]
            others += deeds or [Line(wording.i_said, words=note.text)]
        elif note.kind == "asked":
            mark = "?" if is_question(note.text) else "."
            others.append(Line(wording.you_asked, words=note.text.rstrip(".?!") + mark))
        elif _opens_with_subject(note.text) and (facts or not has_date(note.text)):
            text = facts[0].as_asked_by(*said) if facts else note.text
            told.append(as_reported(to_listener(text, in_group=bool(turn.request.group_id))))
        else:
            others.append(Line(wording.you_said, words=as_sentence(note.text)))
    return [Line(wording.you_told, facts=", and that ".join(told)), *others] if told else others


def _opens_with_subject(text: str) -> bool:
    """Then it can follow "you told me that"."""
    return bool(opening := subject(text)) and text.startswith(opening)


def _saying(reader: Reader, notes: Sequence[Note], *lines: Line) -> Brief:
    turns = [turn_id for note in notes for turn_id in note.turns]
    brief = Brief(purpose="notice", lines=list(lines), source_turns=turns)
    brief.draw_on(reader.facts(note.fact for note in notes))
    return brief
