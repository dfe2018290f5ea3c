"""Decides which branch takes the turn."""

from functools import partial
from typing import TYPE_CHECKING, cast

from mindgate.decision import CONVERSATION_ROUTE, MEMORY_WRITE, Act, Decision
from mindgate.nodes.classify.classifiers.base import Classifier, Scoring
from mindgate.nodes.classify.classifiers.registry import NAMES
from mindgate.nodes.classify.context import (
    SETTLED,
    follow_up,
    told_and_asked,
    with_attachments,
    with_habit,
)
from mindgate.nodes.classify.hindsight import hindsight
from mindgate.nodes.classify.open_question import answer
from mindgate.nodes.classify.second_opinion import reconsider
from mindgate.nodes.classify.verdict import cautious_verdict
from mindgate.nodes.turn import Turn

if TYPE_CHECKING:
    from mindgate.settings.nodes import ClassifySettings

# A message less like a request than this has none among its parts.
_MAY_ASK = 0.01


def classify(name: str, turn: Turn) -> Decision:
    settings, request = cast("ClassifySettings", turn.settings), turn.request
    classifier = turn.resources.classifiers.get(
        request.agent_id, name, settings, request.route_only
    )
    scoring = classifier.read(request.prompt, turn.cancel)
    if not settings.follow_context:
        decision = answer(turn, classifier, scoring)
    else:
        scoring = with_attachments(turn, with_habit(turn, scoring))
        decision = (
            hindsight(turn, scoring)
            or answer(turn, classifier, scoring)
            or follow_up(turn, scoring)
            or _telling_and_asking(turn, classifier, scoring, settings.threshold)
        )
    if decision:
        return decision
    may_ask = turn.pending is None
    decision = cautious_verdict(turn.catalog, scoring, request.prompt, settings.threshold, may_ask)
    return reconsider(turn, decision) if settings.follow_context and scoring.acts else decision


def from_the_game() -> Decision:
    return Decision(
        action="converse",
        route=CONVERSATION_ROUTE,
        best_route=CONVERSATION_ROUTE,
        reason="A cue or a written line comes from the game, and is never classified.",
        decided_by="game",
    )


def _telling_and_asking(
    turn: Turn, classifier: Classifier, whole: Scoring, threshold: float
) -> Decision | None:
    best, prompt = whole.best(), turn.request.prompt
    # Scoring the parts takes time, and `route_only` has no use for the fact.
    settled = turn.request.route_only and best.route and whole.score(best) >= SETTLED
    if (
        settled
        or whole.acts.get(Act.REQUEST, 0) < _MAY_ASK
        or not (best.route or best == MEMORY_WRITE)
    ):
        return None
    if (found := told_and_asked(classifier, prompt, whole)) is None:
        return None
    told, asked = found
    scoring = whole if asked is whole else with_attachments(turn, asked)
    decision = cautious_verdict(turn.catalog, scoring, prompt, threshold, turn.pending is None)
    reason = f"It tells a fact and asks for work. {decision.reason}"
    return decision.model_copy(update={"told": [told], "reason": reason})


STRATEGIES = {name: partial(classify, name) for name in NAMES}
