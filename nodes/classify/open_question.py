"""Takes the answer to the question that the character asked in the turn before."""

from mindgate.decision import CLARIFY, CONVERSE, OWN_CHOICES, Act, Choice, Decision, Pending
from mindgate.language.closed_classes import QUESTION_WORDS
from mindgate.language.lexicon import tokenize
from mindgate.nodes.clarify import reading_name
from mindgate.nodes.classify.classifiers.base import Classifier, Scoring
from mindgate.nodes.classify.context import joined
from mindgate.nodes.classify.verdict import verdict
from mindgate.nodes.route.actions import action_named
from mindgate.nodes.turn import Turn
from mindgate.text import words

POSITIONS = {
    **dict.fromkeys(("first", "1st", "1", "former"), 0),
    **dict.fromkeys(("second", "2nd", "2", "two"), 1),
    **dict.fromkeys(("third", "3rd", "3", "three"), 2),
    **dict.fromkeys(("last", "latter"), -1),
}
_POINTING = ("one", "option", "number", "choice", "mean", "meant", "want", "take", "go")
_SHORT_ANSWER = 6
_SURE = 0.8


def answer(turn: Turn, classifier: Classifier, scoring: Scoring) -> Decision | None:
    """None when the message is no answer, and so stands alone."""
    if turn.pending is None or action_named(turn.character, turn.pending.decision.route):
        return None
    if turn.pending.waits_for == "consent":
        return _consent(turn, turn.pending)
    if turn.pending.waits_for == "input":
        return _input(turn, turn.pending, scoring)
    return _choice(turn, turn.pending, classifier, scoring)


def _consent(turn: Turn, pending: Pending) -> Decision | None:
    acts = _fitted_scoring(turn).acts
    asked = pending.decision
    if acts[Act.AGREE] + (acts[asked.act] if asked.act else 0) >= _SURE:
        update = {"confirmed": True, "reason": "The speaker agreed to what was asked."}
        return asked.model_copy(update=update)
    return withdrawn(turn)


def _input(turn: Turn, pending: Pending, scoring: Scoring) -> Decision | None:
    asked, prompt = pending.decision, turn.request.prompt
    if asked.route not in turn.catalog.routes:
        return None
    same, best = Choice("route", asked.route), scoring.best()
    other = best not in (same, CLARIFY) and scoring.score(best) >= _SURE
    if turn.catalog.routes[asked.route].requires:
        supplied = bool(turn.request.attachments) and not (other and best.route)
    else:  # any words may be what was asked for, such as a line to speak
        supplied = not withdrawn(turn) and not (other and best.route)
    if not supplied:
        return withdrawn(turn)
    text = joined(asked.text, prompt)
    return asked.model_copy(
        update={"text": text, "told": [], "reason": "It gives what was missing."}
    )


def _choice(
    turn: Turn, pending: Pending, classifier: Classifier, scoring: Scoring
) -> Decision | None:
    asked, prompt = pending.decision, turn.request.prompt
    known = {
        c.name: c for c in (*OWN_CHOICES, *(Choice("route", r.name) for r in turn.catalog.services))
    }
    offered = [known[name] for name in asked.readings if name in known]
    short = len(words(prompt)) <= _SHORT_ANSWER
    whole = joined(asked.text, prompt)

    def chosen(choice: Choice, text: str, rule: str) -> Decision:
        first = classifier.read(text, turn.cancel)
        fields = {
            "text": text,
            "confidence": 1.0,
            "calibrated": False,
            "continues": asked.continues,
        }
        return verdict(turn.catalog, first, choice, text, rule, **fields)

    if dropped := withdrawn(turn):
        return dropped
    if short and (picked := _picked(turn, offered)):
        choice, adds_nothing = picked
        text = asked.text if adds_nothing or not choice.route else whole
        return chosen(choice, text, f"The answer picks {choice.name}.")
    best = scoring.best()
    stands_alone = best != CLARIFY and best not in offered and scoring.score(best) >= _SURE
    if stands_alone and not (short and best.route):
        return None
    together = classifier.read(whole, turn.cancel)
    scores = {c: scoring.score(c) + together.score(c) for c in known.values() if c.route}
    route = max(scores, key=scores.__getitem__, default=None)
    if route is None or scores[route] < (0.5 if route in offered else 1.0):
        return None
    rule = "It answers the question, and is read with the request."
    return verdict(
        turn.catalog, together, route, whole, rule, text=whole, continues=asked.continues
    )


def _picked(turn: Turn, offered: list[Choice]) -> tuple[Choice, bool] | None:
    """The offer that a short answer names or points to, and whether it only points."""
    tokens = tokenize(turn.request.prompt)
    if any(token.is_negation or token.bare in QUESTION_WORDS for token in tokens):
        return None
    said = _keywords(turn.request.prompt)
    names = [_keywords(reading_name(turn, choice.name)) for choice in offered]
    hits = [(len(name & said), -len(name)) for name in names]
    if hits and max(hits)[0] and hits.count(max(hits)) == 1:
        return offered[hits.index(max(hits))], False
    places = [POSITIONS[token.word] for token in tokens if token.word in POSITIONS]
    only_points = said <= {*POSITIONS, *_POINTING}
    if places and only_points and -len(offered) <= places[0] < len(offered):
        return offered[places[0]], True
    if offered and _fitted_scoring(turn).acts[Act.AGREE] >= 0.5:
        return offered[0], True
    return None


def _keywords(text: str) -> set[str]:
    return {token.word for token in tokenize(text) if token.is_content}


def withdrawn(turn: Turn) -> Decision | None:
    scoring = _fitted_scoring(turn)
    # "Forget it" withdraws the request here, and erases nothing.
    brief = len(words(turn.request.prompt)) <= 3
    share = scoring.acts[Act.DECLINE] + (scoring.acts[Act.FORGET] if brief else 0)
    if share < 0.5:
        return None
    rule = "It withdraws the request."
    fields = {"act": Act.DECLINE, "confidence": round(share, 4)}
    return verdict(turn.catalog, scoring, CONVERSE, turn.request.prompt, rule, **fields)


def _fitted_scoring(turn: Turn) -> Scoring:
    """Yes and no are acts, which only the default classifier knows."""
    return turn.resources.classifiers.fitted(turn.request.agent_id).read(turn.request.prompt)
