"""The Planner: puts the steps that an order or a wanted state needs among a decision's orders."""

from collections.abc import Sequence

from mindgate.decision import CONVERSATION_ROUTE, Decision, Order
from mindgate.memory import Agenda, Plan
from mindgate.nodes.goals.search import FlagSet, Step, obstacle, shortest
from mindgate.nodes.goals.situation import Situation
from mindgate.nodes.goals.steps import spelled_out, step_of
from mindgate.nodes.turn import Turn


def planned(turn: Turn, ordered: Sequence[Order]) -> Decision:
    """`ordered` are the player's own orders, each with all its values."""
    decision, actions = turn.decision, {action.name: action for action in turn.character.action}
    has_flags = any(actions[order.action].has_flags for order in ordered if order.is_doable)
    if not (has_flags or decision.wanted or decision.setbacks):
        return decision.model_copy(update={"orders": list(ordered)})
    way = _Way(turn)
    for order in ordered:
        way.carry_out(order)
    way.reach(frozenset(decision.wanted), Order(is_step=True))
    # A yes covers what was asked about, and the world may have changed since.
    asked = [(order.action, order.values) for order in decision.orders]
    steps = [order for order in way.orders if order.is_step and order.is_doable]
    is_new = any(actions[s.action].confirm and (s.action, s.values) not in asked for s in steps)
    update = {"orders": way.orders, "confirmed": decision.confirmed and not is_new}
    if not ordered:
        route = steps[-1].action if steps else CONVERSATION_ROUTE
        update |= {"action": "route" if steps else "converse", "route": route, "best_route": route}
    if steps:
        update["reason"] = f"{decision.reason} Planned: {', '.join(s.action for s in steps)}."
    decision = decision.model_copy(update=update)
    if decision.is_blocked:  # it isn't used up, and fires once there is a way
        decision.fired = [name for name in decision.fired if name != decision.goal]
    return decision


def after_a_failure(situation: Situation) -> Decision | None:
    """What is left of a plan that has failed, to be planned again without the steps that did."""
    if not (situation.has_failed and (plan := situation.agenda.plan)):
        return None
    left = [order for order, outcome, _ in situation.progress if outcome != "succeeded"]
    failed = [(order, fact) for order, outcome, fact in situation.progress if outcome == "failed"]
    route = next((order.action for order in left if not order.is_step), left[0].action)
    return Decision(
        action="route",
        route=route,
        best_route=route,
        reason=f"The step {failed[0][0].action} failed, so the Planner looked for another way.",
        decided_by="planner",
        confirmed=True,
        orders=left,
        goal=plan.goal,
        wanted=plan.wanted,
        avoided=[*plan.avoided, *(order for order, _ in failed)],
        setbacks=[fact for _, fact in failed],
    )


def agenda_after(situation: Situation, decision: Decision) -> Agenda | None:
    """None when the turn leaves it as it was."""
    actions = {action.name: action for action in situation.character.action}
    doable = [order for order in decision.orders if order.is_doable]
    is_plan = bool(decision.commands) and any(actions[o.action].has_flags for o in doable)
    if not (is_plan or decision.wanted or decision.setbacks):
        return None
    agenda = situation.agenda.model_copy(deep=True)
    if decision.setbacks:
        agenda.plan = None
    if is_plan:
        # Without the player's words, which a request to forget would otherwise have to reach.
        wordless = (order.model_copy(update={"text": ""}) for order in doable)
        agenda.plan = Plan(
            began=situation.now,
            steps=list(zip((command.id for command in decision.commands), wordless, strict=True)),
            goal=decision.goal if decision.wanted else "",
            wanted=decision.wanted,
            avoided=decision.avoided,
        )
    if decision.wanted:
        agenda.blocked = [goal for goal in agenda.blocked if goal != decision.goal]
        agenda.blocked += [decision.goal] * decision.is_blocked
        if decision.setbacks or not decision.is_blocked:
            agenda.tried[decision.goal] = situation.flags.revision
    return agenda


class _Way:
    """Orders in the order of doing them, and the flags that will hold once they are done."""

    def __init__(self, turn: Turn) -> None:
        situation, standing, avoided = turn.situation, turn.standing, turn.decision.avoided
        self.orders: list[Order] = []
        self._flags = situation.flags.held
        self._actions = {action.name: action for action in situation.character.action}
        failed = (self._step(order) for order in avoided if order.action in self._actions)
        self._avoided = {(step.action, step.values) for step in failed}
        self._steps = [step for step in situation.steps(standing) if not self._has_failed(step)]
        self._declined = [
            step
            for step in situation.every_step
            if not situation.is_willing(self._actions[step.action], standing)
        ]

    def carry_out(self, order: Order) -> None:
        if not order.is_doable:
            self.orders.append(order)
        elif self._has_failed(step := self._step(order)):  # another action may do as well
            self.reach(step.gives, order)
        elif self.reach(step.needs, order):
            self.orders.append(order)
            self._flags = spelled_out(step, self._flags).after(self._flags)

    def reach(self, wanted: FlagSet, purpose: Order) -> bool:
        """Adds the steps or, when there is no way, the purpose as refused."""
        steps = shortest(self._steps, self._flags, wanted)
        if steps is None and shortest([*self._steps, *self._declined], self._flags, wanted):
            self.orders.append(purpose.refused("unwilling"))
        elif steps is None:
            update = {"refusal": "blocked", "lacks": obstacle(self._steps, self._flags, wanted)}
            self.orders.append(purpose.model_copy(update=update))
        for step in steps or ():
            self.orders.append(Order(action=step.action, values=dict(step.values), is_step=True))
            self._flags = step.after(self._flags)
        return steps is not None

    def _step(self, order: Order) -> Step:
        return step_of(self._actions[order.action], order.values)

    def _has_failed(self, step: Step) -> bool:
        return (step.action, step.values) in self._avoided
