"""Game actions: routes whose back end is the game. They come back as commands."""

from dataclasses import replace

from mindgate.character import ActionArgument, Character, GameAction
from mindgate.decision import Decision, Order, Pending
from mindgate.language.clauses import clauses
from mindgate.language.parser import parse
from mindgate.nodes.brief import Brief, Purpose
from mindgate.nodes.goals.obstacles import in_the_way, setbacks
from mindgate.nodes.goals.planner import planned
from mindgate.nodes.read.pointing import Scene
from mindgate.nodes.read.restating import as_deed
from mindgate.nodes.route.arguments import Arguments
from mindgate.nodes.turn import Turn
from mindgate.text import spoken_list
from mindgate.turn import Argument, Command
from mindgate.wording import Line

MOST_NAMED = 3
"""How many candidates a question back names."""


def action_named(character: Character, name: str) -> GameAction | None:
    return next((action for action in character.action if action.name == name), None)


def arguments_of(turn: Turn, action: GameAction, scene: Scene | None = None) -> Arguments:
    scene = scene or Scene(turn.request.things, turn.history)
    synonyms = turn.resources.classifiers.speech().synonyms
    return Arguments(action, scene, turn.character.name, synonyms)


def with_commands(turn: Turn, decision: Decision) -> Decision:
    """Checks a decision's orders, and makes their commands unless something must be asked first."""
    action = action_named(turn.character, decision.route) if decision.action == "route" else None
    if action is None and not decision.wanted:
        return decision
    orders = [order for order in decision.orders if not order.is_step]  # steps are found anew
    # A lesson, or a classifier of the user's choosing, names the action and no more.
    if action and not decision.orders:
        orders = arguments_of(turn, action).find(parse(decision.text or turn.request.prompt)[:])
    turn = replace(turn, decision=decision)
    orders = [_checked(turn, order) for order in orders]
    if any(missing(turn, order) for order in orders if order.is_doable):
        return decision.model_copy(update={"orders": orders})
    decision = planned(turn, orders)
    if turn.request.route_only or _question(turn, decision):
        return decision
    doable = (order for order in decision.orders if not order.refusal)
    commands = [_command(turn, order, place) for place, order in enumerate(doable)]
    return decision.model_copy(update={"commands": commands})


def act(turn: Turn) -> Brief:
    """After a plan has failed, the character first says how."""
    brief = _acting(turn)
    if failures := setbacks(turn):
        brief.purpose, brief.lines = "notice", [*map(Line.of, failures.values()), *brief.lines]
        brief.source_turns += list(failures)
    return brief


def _acting(turn: Turn) -> Brief:
    decision, wording = turn.decision, turn.character.wording
    doable = [order for order in decision.orders if not order.refusal]
    refusals = [
        line for order in decision.orders if order.refusal for line in _refusals(turn, order)
    ]
    if question := _question(turn, decision):
        pending = turn.waiting_for("input")
        kept = pending.decision.model_copy(update={"orders": doable})
        is_whole = not any(missing(turn, order) for order in doable)
        pending = Pending(waits_for="consent" if is_whole else "input", decision=kept)
        lines = [*refusals, question]
        return Brief(purpose="notice", lines=lines, status="needs_input", pending=pending)
    if not doable:
        # The model would turn any reason into a bare "I can't".
        has_reason = any(order.refusal in ("unwilling", "blocked") for order in decision.orders)
        return Brief(
            purpose="notice" if has_reason else "refuse", lines=refusals, status="unavailable"
        )
    says = [_action(turn, order).says for order in doable]
    lines = [
        Line(own or wording.acting, **_spoken(turn, order))
        for order, own in zip(doable, says, strict=True)
    ]
    # Only a stock line is sure to say which part was left undone.
    purpose: Purpose = "notice" if any(says) or refusals else "acknowledge"
    is_worded = all(_action(turn, order).deed for order in doable)
    return Brief(
        purpose=purpose,
        lines=[*lines, *refusals],
        commands=decision.commands,
        subject=spoken_list([_deed(turn, order) for order in doable]) if is_worded else "",
    )


def missing(turn: Turn, order: Order) -> ActionArgument | None:
    """The first argument that has no allowed value yet."""
    action, values = _action(turn, order), _values(turn, order)
    arguments = arguments_of(turn, action)
    for argument in action.arguments:
        value = values.get(argument.name)
        if argument.type == "integer":
            if value is None or not argument.allows(value):
                return argument
        elif value not in arguments.allowed(argument):
            return argument
    return None


def candidates(turn: Turn, order: Order, argument: ActionArgument) -> list[str]:
    """Those that a question back names."""
    allowed = arguments_of(turn, _action(turn, order)).allowed(argument)
    fitting = [value for value in order.candidates.get(argument.name, []) if value in allowed]
    return (fitting or allowed)[:MOST_NAMED]


def _checked(turn: Turn, order: Order) -> Order:
    request, action = turn.request, action_named(turn.character, order.action)
    if action is None:
        return order.refused("unserved")
    if not request.allows(action.name):
        return order.refused("not_now")
    if not turn.situation.is_willing(action, turn.standing):
        return order.refused("unwilling")
    argument = None if order.refusal else missing(turn, order)
    if argument and argument.type == "thing" and not candidates(turn, order, argument):
        return order.refused("not_now")
    return order


def _action(turn: Turn, order: Order) -> GameAction:
    return next(action for action in turn.character.action if action.name == order.action)


def _values(turn: Turn, order: Order) -> dict[str, str | int]:
    arguments = [a for a in _action(turn, order).arguments if a.name not in order.candidates]
    return {a.name: a.default for a in arguments if a.default is not None} | order.values


def _spoken(turn: Turn, order: Order) -> dict[str, str | int]:
    """Its values, with a thing's name in place of its id."""
    names = {thing.id: thing.name for thing in turn.request.things}
    things = {a.name for a in _action(turn, order).arguments if a.type == "thing"}
    values = _values(turn, order).items()
    return {key: names[str(value)] if key in things else value for key, value in values}


def _question(turn: Turn, decision: Decision) -> Line | None:
    wording, orders = turn.character.wording, [o for o in decision.orders if not o.refusal]
    for order in orders:
        if argument := missing(turn, order):
            return _ask_for(turn, order, argument)
    grave = [order for order in orders if _action(turn, order).confirm or order.is_doubtful]
    if grave and not decision.confirmed:
        return Line(wording.confirm_action, do=spoken_list([_deed(turn, o) for o in grave]))
    return None


def _ask_for(turn: Turn, order: Order, argument: ActionArgument) -> Line:
    wording = turn.character.wording
    if argument.type == "integer":
        return Line(wording.ask_number, minimum=argument.minimum, maximum=argument.maximum)
    names = {thing.id: thing.name for thing in turn.request.things if argument.type == "thing"}
    choices = [names.get(v, v.replace("_", " ")) for v in candidates(turn, order, argument)]
    allowed = arguments_of(turn, _action(turn, order)).allowed(argument)
    if len(order.candidates.get(argument.name) or allowed) > len(choices):
        choices.append(wording.something_else[0])
    name = "one" if argument.type == "thing" else argument.name
    return Line(wording.ask_argument, name=name, choices=spoken_list(choices, "or"))


def _deed(turn: Turn, order: Order) -> str:
    action, values = _action(turn, order), _spoken(turn, order)
    if action.deed:
        return action.deed.format(**values)
    names = [action.name, *(str(values[argument.name]) for argument in action.arguments)]
    return " ".join(names).replace("_", " ")


def _refusals(turn: Turn, order: Order) -> list[Line]:
    return in_the_way(turn, order) if order.refusal == "blocked" else [_refusal(turn, order)]


def _refusal(turn: Turn, order: Order) -> Line:
    wording = turn.character.wording
    if order.refusal == "not_now":
        return Line(wording.cannot_act)
    if order.refusal == "unwilling":
        return Line(wording.unwilling)
    deed = next(filter(None, map(as_deed, clauses(order.text))), "")
    if order.refusal == "absent":
        is_part = sum(other.text == order.text for other in turn.decision.orders) > 1
        takes_things = any(a.type == "thing" for a in _action(turn, order).arguments)
        if is_part or takes_things or not deed:
            return Line(wording.not_here, thing=order.about)
    return Line(wording.cannot_do_part, do=deed) if deed else Line(wording.cannot_do)


def _command(turn: Turn, order: Order, place: int) -> Command:
    values = _values(turn, order)
    arguments = [
        Argument(name=a.name, value=str(values[a.name])) for a in _action(turn, order).arguments
    ]
    # A retry gives the same ids, so that a game which has seen them doesn't act twice.
    located = turn.resources.services.new_job_id(turn.space, seed=f"{turn.id} {place}")
    return Command(id=f"{located}-{turn.id}", name=order.action, args=arguments)
