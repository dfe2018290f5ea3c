"""Takes the answer to a question about an order: which one, how many, or whether to go ahead."""

from mindgate.character import ActionArgument
from mindgate.decision import CONVERSE, Act, Choice, Decision, Order, Pending
from mindgate.language.parser import parse
from mindgate.nodes.classify.classifiers.base import Scoring
from mindgate.nodes.classify.open_question import POSITIONS
from mindgate.nodes.classify.verdict import agreeing, verdict
from mindgate.nodes.read import Clause
from mindgate.nodes.read.pointing import Scene
from mindgate.nodes.route import actions
from mindgate.nodes.turn import Turn
from mindgate.text import words

_LIKELY = 0.5


def settled_order(turn: Turn) -> Decision | None:
    """None when the message is no answer, and so stands alone."""
    if turn.pending is None or not (asked := _with_orders(turn, turn.pending)).orders:
        return None
    if not all(actions.action_named(turn.character, order.action) for order in asked.orders):
        return None  # the character's file has changed since
    reading = turn.reading
    if turn.pending.waits_for == "consent":
        if reading.agrees and not any(_is_new_order(asked, c) for c in reading.clauses):
            return _resumed(asked, "The speaker agreed to what was asked.", confirmed=True)
    elif (orders := _completed(turn, asked.orders)) is not None:
        return _resumed(asked, "It gives what was missing.", orders=orders)
    declines = reading.chance("no", "forbid")
    if declines < _LIKELY or reading.chance("order", "wish", "ask") >= _LIKELY:
        return None
    scores: dict[Choice, float] = {CONVERSE: declines}
    scoring = Scoring(scores, "default", lambda _: "It withdraws the request.")
    return verdict(turn.catalog, scoring, CONVERSE, turn.request.prompt, act=Act.DECLINE)


def _with_orders(turn: Turn, pending: Pending) -> Decision:
    """A question that release 1 left open has only its action and its words."""
    asked = pending.decision
    action = actions.action_named(turn.character, asked.route)
    if asked.orders or not action or pending.waits_for != "input":
        return asked
    said = actions.arguments_of(turn, action).find(parse(asked.text)[:])
    orders = [Order(action=action.name, text=asked.text, values=each.values) for each in said]
    return asked.model_copy(update={"orders": orders or [Order(action=action.name)]})


def _resumed(asked: Decision, reason: str, **changes: object) -> Decision:
    return agreeing(asked.model_copy(update={"told": [], "reason": reason, **changes}))


def _is_new_order(asked: Decision, clause: Clause) -> bool:
    """ "Yes, arrest the butler" doesn't agree to the doctor's arrest."""
    targets = {value for order in asked.orders for value in order.values.values()}
    return clause.act == "order" and clause.names_one and clause.things[0].id not in targets


def _completed(turn: Turn, orders: list[Order]) -> list[Order] | None:
    gaps = ((at, actions.missing(turn, order)) for at, order in enumerate(orders))
    at, argument = next(((at, gap) for at, gap in gaps if gap), (0, None))
    if argument is None or not _may_answer(turn, orders[at]):
        return None
    order = orders[at]
    open_ones = {name: ids for name, ids in order.candidates.items() if name != argument.name}
    answers = [
        order.model_copy(update={"values": order.values | values, "candidates": open_ones})
        for values in _values(turn, order, argument)
    ]
    return [*orders[:at], *answers, *orders[at + 1 :]] if answers else None


def _may_answer(turn: Turn, order: Order) -> bool:
    """A bare value is an answer however it sounds, unlike "how much is ale?" or "I hate ale"."""
    repertoire = turn.resources.classifiers.repertoire(turn.request.agent_id)
    for clause in turn.reading.clauses:
        if clause.act == "ask" and clause.grammar.mood == "question" and clause.grammar.verb:
            return False
        if clause.act == "order" and clause.grammar.verb and len(words(clause.text)) > 1:
            chances = repertoire.which(clause.heard)
            is_other = sum(chances.values()) - chances[order.action] >= _LIKELY
            if clause.is_negative or (is_other and clause.heard.label == "order"):
                return False
        is_statement = clause.act in ("tell", "remark") and clause.grammar.subject is not None
        if is_statement and clause.grammar.root.lemma_ not in ("mean", "say"):
            return False
    return True


def _values(turn: Turn, order: Order, argument: ActionArgument) -> list[dict[str, str | int]]:
    action = next(a for a in turn.character.action if a.name == order.action)
    said = words(turn.request.prompt)
    if argument.type != "integer":
        named = actions.candidates(turn, order, argument)
        places = [POSITIONS[w] for w in said if w in POSITIONS and w not in ("two", "three")]
        is_ordinal = places and not any(word.isdigit() for word in said if len(said) > 1)
        if is_ordinal and places[0] < len(named):
            return [{argument.name: named[places[0]]}]
    # The question itself named the candidates, so "it" must not be read against that line.
    here, span = turn.request.things, parse(turn.request.prompt)[:]
    fitting = [thing for thing in here if thing.id in order.candidates.get(argument.name, ())]
    for things in (fitting, here):
        found = actions.arguments_of(turn, action, Scene(things)).find(span)
        if values := [each.values for each in found if argument.name in each.values]:
            return values
    return []
