"""Makes a decision from a scoring, and says on what ground."""

from itertools import dropwhile
from typing import Any

from mindgate.decision import CLARIFY, CONVERSATION_ROUTE, CONVERSE, Candidate, Choice, Decision
from mindgate.language.closed_classes import ARTICLES, INTERJECTIONS, word_set
from mindgate.nodes.classify.classifiers.base import Scoring
from mindgate.service_catalog.catalog import Catalog
from mindgate.text import fold, sentences

_CANDIDATES = 5
_INTENT_WORDS = 8
_LEAD_INS = (
    INTERJECTIONS
    | ARTICLES
    | word_set("and can could will would i i'd we we'd you u just kindly like need want to now")
)
# Between them, the readings offered in a question should hold at least this much.
_WORTH_OFFERING = 0.6


def verdict(
    catalog: Catalog, scoring: Scoring, choice: Choice, message: str, rule: str = "", **fields: Any
) -> Decision:
    """`rule` says why the choice isn't simply the scoring's best. `fields` override the rest."""
    ranked = scoring.ranked()
    reasons = [rule, scoring.ground(ranked[0])]
    if len(ranked) > 1:
        reasons.append(f"Runner-up: {ranked[1].name} ({scoring.score(ranked[1]):.0%}).")
    values = {
        "action": choice.action,
        "route": CONVERSATION_ROUTE if choice == CONVERSE else choice.route,
        "act": scoring.act(choice.action),
        "intent": scoring.intent or _gist(fields.get("text") or message),
        "confidence": round(scoring.score(choice), 4),
        "reason": " ".join(filter(None, reasons)),
        "decided_by": scoring.decided_by,
        "calibrated": scoring.calibrated,
        "candidates": [
            Candidate(name=candidate.name, score=round(scoring.score(candidate), 4))
            for candidate in ranked[:_CANDIDATES]
        ],
        "best_route": choice.route or _best_route(catalog, scoring, choice),
    }
    return agreeing(Decision.model_validate(values | fields))


def agreeing(decision: Decision) -> Decision:
    """Where context decided, the message's own scores share what its confidence leaves."""
    name = decision.route if decision.action == "route" else decision.action
    chosen = Candidate(name=name, score=decision.confidence)
    if chosen in decision.candidates:
        return decision
    others = [candidate for candidate in decision.candidates if candidate.name != name]
    scale = (1 - chosen.score) / (sum(candidate.score for candidate in others) or 1)
    others = [Candidate(name=c.name, score=round(c.score * scale, 4)) for c in others]
    return decision.model_copy(update={"candidates": [chosen, *others][:_CANDIDATES]})


def cautious_verdict(
    catalog: Catalog, scoring: Scoring, message: str, threshold: float, may_ask: bool
) -> Decision:
    """The scoring's best choice, unless that would call a service on a guess."""
    best = scoring.best()
    if best == CLARIFY:
        offered, doubt = _likely_routes(scoring), "It wants something, but doesn't say what."
    elif doubt := _doubt(catalog, scoring, best, threshold):
        offered = _close_readings(scoring)
        may_ask = may_ask and bool(offered)
    else:
        return verdict(catalog, scoring, best, message)
    if not may_ask:
        return verdict(catalog, scoring, CONVERSE, message, f"{doubt} No question is asked.")
    return verdict(catalog, scoring, CLARIFY, message, doubt, readings=[c.name for c in offered])


def _doubt(catalog: Catalog, scoring: Scoring, best: Choice, threshold: float) -> str:
    if not best.route:
        return ""
    own = catalog.routes[best.route].threshold
    # The general threshold is a probability, which only the default classifier's scores are.
    limit = threshold * bool(scoring.acts) if own is None else own
    if scoring.score(best) < limit:
        return f"{best.route} is under its threshold ({scoring.score(best):.0%} < {limit:.0%})."
    if best in scoring.unfamiliar and own is None:
        return f"It is far from the examples of {best.route}."
    return ""


def _close_readings(scoring: Scoring) -> list[Choice]:
    first, *rest = (choice for choice in scoring.ranked() if choice != CLARIFY)
    offered = [first, *(choice for choice in rest[:1] if scoring.score(choice) >= 0.05)]
    share = sum(map(scoring.score, [*offered, CLARIFY]))
    return offered if share >= _WORTH_OFFERING else []


def _likely_routes(scoring: Scoring) -> list[Choice]:
    routes = scoring.routes()
    total = sum(map(scoring.score, routes))
    for count, share in ((2, _WORTH_OFFERING), (3, 1 / 3)):
        if total and sum(map(scoring.score, routes[:count])) >= share * total:
            return routes[:count]
    return []


def _best_route(catalog: Catalog, scoring: Scoring, choice: Choice) -> str:
    if scoring.best_route:
        return scoring.best_route
    routes = scoring.routes()
    if not routes:
        return CONVERSATION_ROUTE if choice == CONVERSE else ""
    talks = CONVERSATION_ROUTE in catalog.routes
    if talks and scoring.score(CONVERSE) > scoring.score(routes[0]):
        return CONVERSATION_ROUTE
    return routes[0].route


def _gist(text: str) -> str:
    """The start of the longest sentence, without the politeness before it."""
    spoken = max(sentences(text), key=len, default=text).split()
    kept = list(dropwhile(lambda word: fold(word).strip(",.!") in _LEAD_INS, spoken))
    return " ".join((kept if len(kept) > 1 else spoken)[:_INTENT_WORDS])[:80].rstrip(".,;:!?")
