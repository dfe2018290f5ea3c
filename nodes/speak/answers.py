"""Telling an answer: by quoting its facts, or in the chat model's checked words."""

from dataclasses import replace

from mindgate.errors import ModelError, TooLargeError
from mindgate.language.lexicon import stem, terms, tokenize
from mindgate.language.statements import has_steps, segments
from mindgate.language.syntax import as_reported
from mindgate.memory import Answer, Fact
from mindgate.nodes.speak.prompt import generate
from mindgate.nodes.speak.stock_lines import say
from mindgate.nodes.turn import Turn
from mindgate.text import sentences
from mindgate.wording import Line

MOST_WORDS = 58
_MOST_TOKENS = 80


def tell(turn: Turn, answer: Answer) -> str:
    brief = turn.brief
    # A quotation would have to cut a rambling fact short.
    fits = _is_procedure(answer) or len(_spoken(turn, answer.facts[0]).split()) <= MOST_WORDS
    words = "" if (fits if brief.quotes is None else brief.quotes) else _reworded(turn, answer)
    if not words:
        return quote(turn, answer)
    brief.draw_on(answer.facts)
    return words


def quote(turn: Turn, answer: Answer) -> str:
    wording = turn.character.wording

    def line(facts: str) -> str:
        if answer.is_summary:
            return say(Line(wording.summary, facts=facts))
        if answer.is_unsure:
            return say(Line(wording.unsure, fact=f"{as_reported(facts)}."))
        return say(Line(wording.recalled_past if answer.is_past else wording.recalled, fact=facts))

    room = MOST_WORDS - len(line("").split())
    count = len(answer.facts)
    is_procedure = _is_procedure(answer)
    text = _together(turn, answer.facts)
    while count > 1 and len(text.split()) > room and not is_procedure:
        count -= 1
        text = _together(turn, answer.facts[:count])
    if not is_procedure:
        text = _excerpt(text, answer.key_words, room)
    turn.brief.draw_on(answer.facts[:count])
    return line(text)


def _reworded(turn: Turn, answer: Answer) -> str:
    """Blank unless the whole reply passes its check."""
    asker, today = turn.request.user_id, turn.resources.clock().date()
    lead = "You remember that this was so before" if answer.is_past else "You remember"
    notes = [f"{lead}: {fact.as_note(asker, today)}" for fact in answer.facts]
    cap = min(turn.request.max_tokens, _MOST_TOKENS)
    short = replace(
        turn, request=turn.request.model_copy(update={"max_tokens": cap, "world_context": ""})
    )
    try:
        with turn.stopwatch.stage("memory_read.generate"):
            instruction = "Answer the player from what you remember."
            reply = "".join(generate(short, [*notes, instruction], temperature=0, history=False))
    except (ModelError, TooLargeError):
        reply = ""  # the fact is known, so the player still gets it
    evidence = " ".join([*notes, turn.text, turn.character.name, turn.request.user_name])
    return reply.strip() if _is_faithful(reply, evidence, answer, turn.text) else ""


def _is_procedure(answer: Answer) -> bool:
    """Half of the steps would mislead, so these are said in full."""
    text = " ".join(fact.text for fact in answer.facts)
    return answer.facts[0].kind == "procedural" and (has_steps(text) or len(sentences(text)) > 1)


def _spoken(turn: Turn, fact: Fact) -> str:
    return fact.as_said_to(turn.request.user_id, turn.resources.clock().date())


def _together(turn: Turn, facts: list[Fact]) -> str:
    """Claims in a row share one "You told me that"."""
    text = before = ""
    for fact in facts:
        lead, spoken = fact.attribution(turn.request.user_id), _spoken(turn, fact)
        if lead and lead == before:
            text = f"{text.removesuffix('.')}, and that{spoken.removeprefix(lead)}"
        else:
            new = [part for part in sentences(spoken) if part not in text]  # a lead-in may repeat
            text = " ".join([text, *new]).strip() if text else spoken
        before = lead
    return text


def _is_faithful(reply: str, evidence: str, answer: Answer, question: str) -> bool:
    known, said = set(terms(evidence)), set(terms(reply))
    particulars = [t for t in tokenize(reply) if t.is_name or t.is_number or t.is_time]
    if not said or any(stem(token.word) not in known for token in particulars):
        return False
    told = " ".join(fact.text for fact in answer.facts)
    if _denies(reply) != _denies(told) or len(reply.split()) > MOST_WORDS:
        return False
    # The character must not take the player's "I" for its own.
    is_players = any(fact.is_personal and not fact.is_authored for fact in answer.facts)
    if is_players and any(token.word in ("my", "mine") for token in tokenize(reply)):
        return False
    needed = set(terms(answer.key_words or told)) - set(terms(question))
    return len(needed & said) >= len(needed) * (1 if answer.key_words else 0.6)


def _denies(text: str) -> bool:
    return any(token.is_negation for token in tokenize(text))


def _excerpt(text: str, key_words: str, room: int) -> str:
    """As much as fits, starting from the part that holds the answer."""
    if len(text.split()) <= room:
        return text
    parts = segments(text)
    start = next((at for at, part in enumerate(parts) if key_words in part), 0)
    words = ", ".join(parts[start:]).split()
    return " ".join(words[:room]) + ("..." if len(words) > room else "")
