"""A question about an action is not an order: "did you give me the ale?" must pour no other."""

from mindgate.decision import CLARIFY, CONVERSE, MEMORY_READ, Act, Decision
from mindgate.language import closed_classes as classes
from mindgate.language.lexicon import tokenize, verb_forms
from mindgate.nodes.classify.classifiers.base import Scoring
from mindgate.nodes.classify.verdict import verdict
from mindgate.nodes.turn import Turn

_PAST = classes.word_set("did didn't didnt were weren't was wasn't")
_PERFECT = classes.word_set("have haven't has hasn't")
_RULE = "It asks what was done, and orders nothing."


def hindsight(turn: Turn, scoring: Scoring) -> Decision | None:
    """The encoder hears an action's words and misses their tense, so the grammar decides."""
    message, actions = turn.request.prompt, {action.name for action in turn.character.action}
    parts = [part for part in turn.reading.parts if not _is_address(part, turn.character.name)]
    if not (actions and parts and all(map(_asks_what_was_done, parts))):
        return None
    best, routes = scoring.best(), scoring.routes()
    would_act = best.route in actions or best == CLARIFY
    if any(token.word == "ever" for token in tokenize(message)):
        return (
            verdict(turn.catalog, scoring, CONVERSE, message, _RULE, act=Act.CHAT)
            if would_act
            else None
        )
    # The chat model has its own "here you are" before it, and would take that for the deed.
    proposed = {command.name for earlier in turn.history for command in earlier.commands}
    if would_act or (routes and routes[0].route in proposed):
        return verdict(turn.catalog, scoring, MEMORY_READ, message, _RULE, act=Act.ASK_FACT)
    return None


def _is_address(part: str, name: str) -> bool:
    said = (t for t in tokenize(part) if t.is_content and t.word not in classes.INTERJECTIONS)
    return all(token.text.title() in name for token in said)


def _asks_what_was_done(part: str) -> bool:
    tokens = [
        token for token in tokenize(part) if token.word not in classes.INTERJECTIONS | {"and"}
    ]
    if tokens[0].bare == "who":
        return tokens[0].word == "who's" or not any(t.word in classes.MODALS for t in tokens)
    if tokens[0].bare in classes.QUESTION_WORDS:
        tokens = [token for token in tokens if token.bare not in classes.QUESTION_WORDS]
        tokens = next(
            (tokens[at:] for at, t in enumerate(tokens) if t.word in classes.AUXILIARIES), []
        )
    if len(tokens) < 3 or tokens[0].word not in _PAST | _PERFECT:
        return False
    # "Have you got any bread?" and "have you a candle?" do ask for one.
    verb = next((token for token in tokens[2:] if token.is_content or token.word == "been"), None)
    is_perfect = verb is not None and verb.word != "got" and "VBN" in verb_forms(verb.word)
    return tokens[0].word in _PAST or is_perfect
