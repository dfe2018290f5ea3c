"""Reads a short message against the character's last line."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from mindgate.nodes.read import restating
from mindgate.nodes.read.clauses import Clause, read_clauses
from mindgate.nodes.read.pointing import Scene
from mindgate.nodes.read.speech import Speech
from mindgate.text import sentences, words

if TYPE_CHECKING:
    from mindgate.nodes.turn import Turn

_LIKELY = 0.5
_SHORT_ANSWER, _YES_WORDS, _LAST_SENTENCES = 5, 4, 3


def agrees(clauses: Sequence[Clause], parts: list[str], speech: Speech) -> bool:
    if not clauses:
        return False
    first = clauses[0]
    chance = first.heard.chances["yes"]
    if chance < _LIKELY and parts[1:] and len(words(parts[0])) <= _YES_WORDS:
        chance = speech.hear(parts[0]).chances["yes"]  # "Yes, I think it will do."
    takes_back = any(
        (clause.is_negative and clause.act in ("order", "answer"))
        or (clause.act in ("ask", "order") and _follows_but(clause))
        for clause in clauses
    )
    return chance >= _LIKELY and first.act != "ask" and not takes_back


def is_short(clauses: Sequence[Clause]) -> bool:
    if len(clauses) != 1 or clauses[0].text.endswith("?"):
        return False
    return len(words(clauses[0].text)) <= _SHORT_ANSWER and clauses[0].grammar.subject is None


def was_asked(turn: "Turn") -> bool:
    """Whether the character's last line may have asked this speaker something, or made an offer."""
    last = turn.history[-1] if turn.history else None
    if last is None or last.commands or last.job_id:
        return False
    if last.kind == "say":
        return last.speaker == turn.request.user_id and "?" in last.response
    return bool(last.response)


def last_line(turn: "Turn", speech: Speech) -> list[Clause]:
    """The end of what the character has just said."""
    last = turn.history[-1]
    line = " ".join(sentences(last.response)[-_LAST_SENTENCES:])
    before = [*turn.history[:-1], last.model_copy(update={"response": ""})]
    return read_clauses(line, Scene(turn.request.things, before), speech)


def offers(line: list[Clause]) -> list[Clause]:
    """With what a bare "is that right?" asks about."""
    found: list[Clause] = []
    for before, clause in zip([None, *line], line, strict=False):
        if clause.heard.chances["offer"] >= _LIKELY:
            is_tag = _is_tag(clause)
            found += [before] if is_tag and before and before not in found else []
            found.append(clause)
    return found


def taken_up(offered: list[Clause], clauses: Sequence[Clause]) -> str:
    """The order that a bare yes gives."""
    is_bare = all(clause.act in ("answer", "remark") for clause in clauses)
    return restating.as_order(offered[0].grammar) if is_bare else ""


def restated(line: list[Clause], clauses: Sequence[Clause], speech: Speech) -> str:
    """The sentence that a fragment stands for, after a question about the player."""
    question = next((c for c in reversed(line[-2:]) if c.act == "ask"), None)
    answer = clauses[0]
    if question is None or answer.things or not _may_be_a_value(answer):
        return ""
    if question.heard.label == "name":
        return restating.as_name(answer.text)
    if question.heard.label != "ask":
        return ""
    statement = restating.as_statement(question.grammar, answer.text)
    # "What will you have?" "Ale." is an order, and stays one.
    return statement if statement and speech.hear(statement).label == "tell" else ""


def _may_be_a_value(answer: Clause) -> bool:
    """ "Thanks", "no idea" and "follow me" answer nothing."""
    tokens = [token for token in answer.grammar.span if not token.is_punct]
    is_stock = answer.heard.label != "tell" and answer.heard.chances[answer.heard.label] > 0.9
    is_order = answer.grammar.verb is not None and len(tokens) > 1
    has_value = any(token.pos_ in ("NOUN", "PROPN", "NUM", "ADJ") for token in tokens)
    is_chatter = is_stock and answer.act != "order"
    return not (is_order or answer.is_negative or is_chatter) and (has_value or len(tokens) == 1)


def _is_tag(clause: Clause) -> bool:
    subject = clause.grammar.subject
    return subject is not None and subject.text.lower() == "that"


def _follows_but(clause: Clause) -> bool:
    span = clause.grammar.span
    return span.start > 0 and span.doc[span.start - 1].norm_ == "but"
