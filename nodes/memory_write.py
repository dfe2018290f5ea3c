"""Stores, corrects or erases, and confirms only once that is committed."""

from collections.abc import Sequence

from mindgate.decision import Act, Pending, tells
from mindgate.language.clauses import clauses
from mindgate.language.closed_classes import SECOND_PERSON
from mindgate.language.erasing import beside_the_order, names_one_thing, orders_erasure
from mindgate.language.lexicon import stem, stems, terms, tokenize
from mindgate.language.questions import Question
from mindgate.language.references import resolve
from mindgate.language.statements import statements, unframed
from mindgate.memory import Fact, Target, Told, asks, refs
from mindgate.nodes.brief import Brief
from mindgate.nodes.turn import Branch, Turn
from mindgate.text import sentences
from mindgate.turn import MemoryRef
from mindgate.wording import Line

_SURE_ERASURE = 0.6
_STATES = 0.6
_KEEPING = stems("remember note memorise memorize forget keep bear record jot write save")


def memory_write(turn: Turn) -> Brief:
    act = _act(turn)
    if act in (Act.FORGET, Act.FORGET_ALL) and not turn.character.forgets_on_request:
        return Brief.saying(Line(turn.character.wording.cannot_forget), purpose="refuse")
    if act is Act.FORGET_ALL:
        return _forget_all(turn)
    if act is Act.FORGET:
        return _forget(turn)
    return _tell(turn)


def store_told(turn: Turn) -> list[MemoryRef]:
    """Store the facts that a message states beside what it asks for."""
    memory = turn.resources.memory
    with turn.stopwatch.stage("store_told"):
        told = [fact for part in turn.decision.told for fact in memory.tell(turn.telling, part)]
    return refs(told)


def paper(turn: Turn) -> Brief:
    """The published write. The turn is logged and extracted from, as it is under any label."""
    return Brief.saying(Line(turn.character.wording.remembered))


def _act(turn: Turn) -> Act:
    """Erasing can't be undone, so the classifier and the grammar must both point to it."""
    act = turn.decision.act
    if turn.decision.confirmed and act:
        return act
    if not orders_erasure(turn.text):
        # "I don't want you to keep that" has no such verb: then only a sure classifier decides.
        is_sure = act in (Act.FORGET, Act.FORGET_ALL) and turn.decision.confidence > _SURE_ERASURE
        wants_it_kept = is_sure and (asks_to_remember(turn.text) or turn.confiding.wants_silence)
        return act if act and is_sure and not wants_it_kept else Act.TELL_SEMANTIC
    acts = turn.resources.classifiers.read_acts([turn.text])[0]
    one, everything = acts.get(Act.FORGET, 0.0), acts.get(Act.FORGET_ALL, 0.0)
    is_order = unframed(turn.text).lower().startswith("forget ")
    is_likely = act in (Act.FORGET, Act.FORGET_ALL) or one + everything > tells(acts) / 2
    if not (is_order or is_likely):
        return Act.TELL_SEMANTIC
    return Act.FORGET_ALL if everything > one and not names_one_thing(turn.text) else Act.FORGET


def _tell(turn: Turn) -> Brief:
    memory, wording = turn.resources.memory, turn.character.wording
    answer = None
    # "Whose is it?" has no word of its own, so it isn't among the statements.
    last = [part for part in sentences(turn.text)[1:] if part.endswith("?")][-1:]
    is_asked = any(map(asks, statements(turn.text)))
    if is_asked or any(Question(part).wanted in ("person", "place", "time") for part in last):
        reader = turn.reader
        with turn.stopwatch.stage("memory_read.retrieve"):
            answer = reader.answer(turn.text, turn.decision.act, turn.history)
    with turn.stopwatch.stage("memory_write.store"):
        facts = memory.tell(turn.telling, turn.text)
    if answer:
        return Brief(purpose="answer", answer=answer, memories=refs(facts))
    if not facts and is_asked:
        return Brief.saying(Line(wording.unknown), purpose="admit")
    if not facts and asks_to_remember(turn.text):
        return Brief.saying(Line(wording.nothing_to_remember))
    if not facts:
        return Brief.saying(Line(wording.lost_for_words), purpose="chat")
    return confirm_stored(turn, facts)


def confirm_stored(turn: Turn, facts: Sequence[Fact]) -> Brief:
    wording = turn.character.wording
    lines = wording.corrected if all(fact.supersedes for fact in facts) else wording.remembered
    is_known = all(isinstance(fact, Told) and fact.confirmed_at for fact in facts)
    return Brief.saying(
        Line(wording.already_known if is_known else lines),
        purpose="notice" if asks_to_remember(turn.text) else "react",
        memories=refs(facts),
    )


def asks_to_remember(message: str) -> bool:
    """ "Remember that..." and "could you note..." want a receipt. News wants a reaction."""
    return any(
        stem(clause.root.norm_) in _KEEPING
        and (said.is_negated or clause.is_negated) == (clause.root.norm_ == "forget")
        and (clause.subject is None or clause.subject.text.lower() in SECOND_PERSON)
        for said in clauses(message)
        for clause in filter(None, (said, said.complement))
        if said.mood != "statement" or clause is not said
    )


def ask_before_erasing(turn: Turn, target: Target) -> Brief:
    wording, facts = turn.character.wording, target.facts
    said = facts[0].as_said_to(turn.request.user_id, turn.resources.clock().date())
    lines = wording.confirm_forget_many if facts[1:] else wording.confirm_forget
    return Brief.saying(
        Line(lines, fact=said, count=len(facts)),
        source_turns=[fact.id for fact in facts],
        pending=_consent(turn, Act.FORGET),
        logged_prompt="",
    )


def _forget(turn: Turn) -> Brief:
    """The request may repeat what is to go, so the log never keeps it."""
    memory, wording = turn.resources.memory, turn.character.wording
    if turn.decision.confirmed and turn.own_history:
        facts = memory.stored(turn.space, turn.own_history[-1].sources)
    elif (target := memory.find_to_forget(turn.telling, turn.text)) and not target.is_sure:
        return ask_before_erasing(turn, target)
    else:
        facts = target.facts if target else []
    new_value = _new_value(turn, facts)
    if facts:
        with turn.stopwatch.stage("memory_write.erase"):
            memory.forget(turn.space, facts)
    if new_value and (told := memory.tell(turn.telling, new_value)):
        return Brief.saying(Line(wording.corrected), memories=refs(told), logged_prompt="")
    line = Line(wording.forgotten if facts else wording.nothing_to_forget)
    return Brief.saying(line, logged_prompt="")


def _new_value(turn: Turn, erased: list[Fact]) -> str:
    """The second half of "forget that code, it's 9052 now"."""
    rest = beside_the_order(turn.text)
    old = set(terms(" ".join(fact.text for fact in erased)))
    values = {stem(t.word) for t in tokenize(rest) if t.is_number or t.is_time or t.is_name}
    if not values - old or tells(turn.resources.classifiers.read_acts([rest])[0]) < _STATES:
        return ""
    return resolve(rest, [fact.text for fact in erased[-1:]])[0]


def _forget_all(turn: Turn) -> Brief:
    wording = turn.character.wording
    if not turn.decision.confirmed:
        return Brief.saying(
            Line(wording.confirm_forget_all), pending=_consent(turn, Act.FORGET_ALL)
        )
    turn.resources.memory.forget_speaker(turn.telling)
    return Brief.saying(Line(wording.forgotten_all), logged_prompt="")


def _consent(turn: Turn, act: Act) -> Pending:
    return Pending(waits_for="consent", decision=turn.decision.model_copy(update={"act": act}))


STRATEGIES: dict[str, Branch] = {"default": memory_write, "paper": paper}
