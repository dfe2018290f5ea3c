"""What kind of note a statement makes, and whether the turns around it let it stand."""

from collections.abc import Callable
from itertools import pairwise
from typing import Literal

from mindgate.language.clauses import clauses, finite_verb
from mindgate.language.closed_classes import FIRST_PERSON, SECOND_PERSON, THIRD_PERSON
from mindgate.language.lexicon import content, lemmas, terms, tokenize, verb_forms
from mindgate.language.mentions import mentions
from mindgate.language.parser import parse
from mindgate.language.statements import segments, unframed
from mindgate.language.syntax import is_hedged, is_order, is_question, is_supposition
from mindgate.memory.reflection.conversations import Conversation
from mindgate.memory.turn_log import TurnRecord

NoteKind = Literal["open", "promised", "happened", "told", "asked"]
Chances = Callable[[str], dict[str, float]]

LIKELY, SURE = 0.5, 0.7
WEIGHED_PER_TURN = 4
VAGUE = frozenset(("it", "its", "they", "them", "their", "that"))
_POINTING = VAGUE | {"he", "she", "his", "her"}
_COMMITTING = frozenset(("will", "'ll", "shall", "promise", "swear"))
_NEAR = 2  # turns


def kind_of(text: str, chances: dict[str, float]) -> NoteKind | None:
    """None for small talk, and for what states nothing that can stand alone."""
    if chances["chat"] + chances["takes_back"] >= LIKELY or len(content(text)) < 2:
        return None
    if chances["promised"] >= LIKELY and commits(text):
        return "promised"
    said = [token.bare for token in tokenize(text)]
    is_of_character = FIRST_PERSON.isdisjoint(said) and not SECOND_PERSON.isdisjoint(said)
    is_unsure = is_order(text) or is_question(text) or _is_unreal(text)
    if not nouns(text) or said[0] in _POINTING or is_of_character or is_unsure:
        return None
    if chances["settles"] >= LIKELY and points_back(text):  # "oh, there he is"
        return None
    # What is told in the past is over, unless it plainly left a trouble behind.
    is_past = _is_past(text)
    if chances["open"] + chances["promised"] >= (SURE if is_past else LIKELY):
        return "open"
    return "happened" if is_past else "told"


def stands(text: str, kind: NoteKind, talk: Conversation, at: int, chances: Chances) -> bool:
    """Of something that the player said in `talk[at]`. In doubt, it doesn't."""
    if _is_make_believe(talk[: at + 1]):
        return False
    near = talk[max(at - _NEAR, 0) : at + _NEAR + 1]
    if commits(text) and any(
        _is_refused(turn) and _bears_on(text, f"{turn.prompt} {turn.response}") for turn in near
    ):
        return False
    return not any(
        _undoes(part, kind, chances(part))
        or (distance and kind == "open" and _overtakes(part, text, chances(part)))
        for distance, turn in enumerate(talk[at:])
        # An opening "lol" doesn't take back the news that follows it.
        for part in (_pieces(turn) if distance else filter(None, map(unframed, _pieces(turn))))
        if distance <= _NEAR or _bears_on(part, text)
    )


def commits(text: str) -> bool:
    """Whether the speaker says what they will do, as in "I'll pay you back"."""
    return not (is_question(text) or is_hedged(text)) and any(
        first.norm_ in ("i", "we") and second.norm_ in _COMMITTING
        for first, second in pairwise(parse(text.lower()))
    )


def nouns(text: str) -> set[str]:
    """Names, and the nouns that a dictionary has: the parser takes "lmao" for one too."""
    heads = (m.text.split()[-1] for m in mentions(text))
    return {term for head in heads if head.istitle() or lemmas(head) for term in terms(head)}


def points_back(text: str) -> bool:
    return any(token.bare in THIRD_PERSON for token in tokenize(text))


def _bears_on(text: str, other: str) -> bool:
    return points_back(text) or not nouns(text) or not nouns(text).isdisjoint(terms(other))


def _pieces(turn: TurnRecord) -> list[str]:
    """The message whole and in parts: a few words of it may be all that takes something back."""
    if turn.kind not in ("say", "player_line"):
        return []
    parts = segments(turn.prompt)[:WEIGHED_PER_TURN]
    parts += [clause.text for part in parts for clause in clauses(part)][:WEIGHED_PER_TURN]
    return list(dict.fromkeys([turn.prompt, *parts]))


def _undoes(part: str, kind: NoteKind, chances: dict[str, float]) -> bool:
    """A matter that was settled may never have been so, as when the "stolen" purse turns up."""
    if chances["takes_back"] >= SURE:
        return True
    is_over = chances["settles"] + chances["takes_back"] >= LIKELY
    return is_over and kind in ("open", "promised") and not is_question(part)


def _overtakes(part: str, text: str, chances: dict[str, float]) -> bool:
    """Later news of the same thing, which is no trouble: "got the loom fixed"."""
    is_over = chances["settles"] + chances["happened"] >= LIKELY and _is_past(part)
    return is_over and not nouns(text).isdisjoint(terms(part))


def _is_past(text: str) -> bool:
    for clause in clauses(text):
        if clause.verb and not clause.is_subordinate:
            finite = finite_verb(clause.verb)
            is_perfect = finite.lemma_ == "have" and clause.verb.tag_ == "VBN"
            return finite.tag_ in ("VBD", "VBN") or is_perfect or _only_past(finite.norm_)
    return False


def _only_past(verb: str) -> bool:
    """By the dictionary, since the parser misreads a verb that has no subject."""
    return verb_forms(verb) & {"VB", "VBD"} == {"VBD"}


def _is_unreal(text: str) -> bool:
    """It opens with an "if", or says what would be."""
    return any(
        clause.is_supposed
        or (finite_verb(clause.root).norm_ in ("would", "'d") and clause.root.tag_ != "VBN")
        for clause in clauses(text)[:1]
    )


def _is_make_believe(talk: Conversation) -> bool:
    """Whether its last turn supposes something, or may be carrying on from one that did."""
    *earlier, last = (turn.prompt for turn in talk)
    while earlier and _is_unreal(earlier[-1]) and not is_supposition(earlier[-1]):
        earlier.pop()
    return any(map(is_supposition, [*earlier[-1:], last]))


def _is_refused(turn: TurnRecord) -> bool:
    """By its status, or by the character's "I can't" or "I won't"."""
    return turn.status == "unavailable" or any(
        clause.is_negated
        and finite_verb(clause.root).tag_ == "MD"
        and clause.subject is not None
        and clause.subject[0].norm_ in ("i", "we")
        for clause in clauses(turn.response)
    )
