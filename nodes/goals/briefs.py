"""Puts a goal's own line, or its direction, into the turn's brief."""

from dataclasses import replace

from mindgate.character import Goal
from mindgate.nodes.brief import Brief
from mindgate.nodes.turn import Turn
from mindgate.scene import SceneTurn
from mindgate.wording import Line

_IN_MIND = 2


def speaking_goal(turn: Turn) -> Goal | None:
    """The goal whose words this turn is to say."""
    fired = (goal for goal in turn.character.goal if goal.name in turn.decision.fired)
    return next((goal for goal in fired if goal.say or goal.direction), None)


def with_goal(turn: Turn, goal: Goal, done: Brief) -> Brief:
    """`done` is the branch's work. A question or a refusal of its own follows the goal's line."""
    if turn.decision.orders and (done.pending or any(o.refusal for o in turn.decision.orders)):
        return replace(
            done, purpose="notice", lines=[*[Line.of(goal.say)] * bool(goal.say), *done.lines]
        )
    work = Brief(goal.say, memories=done.memories, commands=done.commands)
    if not goal.direction:
        return work
    plain = [Line.of(goal.say)] if goal.say else done.lines * bool(done.commands)
    is_overheard = isinstance(turn.request, SceneTurn)  # so locked lore must stay out of mind
    return replace(
        work,
        purpose="chat",
        direction=goal.direction,
        lines=plain or [Line(turn.character.wording.lost_for_words)],
        known=[] if is_overheard else turn.reader.relevant(goal.direction, _IN_MIND),
    )
