"""Answers how a thing stands now: "where is the key?", "who has it?", "is the gate open?"

The best-worded event is often not the last, so these are read off the thing's own history.
"""

from collections.abc import Sequence

from mindgate.language import closed_classes as classes
from mindgate.language.lexicon import (
    Token,
    content,
    lemmas,
    stem,
    stems,
    terms,
    tokenize,
    verb_forms,
)
from mindgate.language.questions import Question
from mindgate.language.quoting import masked
from mindgate.memory.read.answer import Answer
from mindgate.memory.read.asking import Asking
from mindgate.memory.search import Hit
from mindgate.memory.vectors import Vectors
from mindgate.memory.world.news import as_it_stands, bare, holds, naming
from mindgate.text import words

_HOLDING = stems("have hold carry got")
_LOOKING_FOR = stems("go end find see right moment keep hide last")
_SAME_RESPECT = 0.42  # opposites, such as "open" and "shut", are this alike and more
PLACE_WORDS = classes.PREPOSITIONS - classes.word_set(
    "about of for as with without than per after before during until till"
)
_PARTICLES = classes.word_set("up down out off over")
# Verbs that move a thing with no need to say where to. The encoder finds others like them.
_TAKING = tokenize("took stole grabbed picked gave handed dropped lost found bought sold destroyed")
_GOING = tokenize("left entered arrived departed returned fled escaped vanished died")
_ALIKE = 0.6
_HAVING = stems("have hold carry keep")
# "Brom spoke to Wick" and "Brom looked in the box" don't move Brom.
_ADDRESSING = stems("speak talk say shout call listen look stare point wave nod whisper")


def places(text: str, thing: str, vectors: Vectors) -> bool:
    """`thing` is the stem of the noun that names it."""
    tokens = tokenize(masked(text))
    if any(token.is_negation for token in tokens):
        return False
    return any(
        _is_put(before, after, vectors) if _is_object(before) else _is_there(after, vectors)
        for before, after in _around(tokens, thing)
        if _is_object(before) or not any(map(_is_verb, before))
    )


def handles(text: str, thing: str) -> bool:
    """Whether something is done to it, which may have moved or changed it."""
    return any(_is_object(before) for before, _ in _around(tokenize(masked(text)), thing))


def only_qualifies(text: str, thing: str) -> bool:
    """As "Brom" does in "Brom's dog", and "cellar" in "the cellar key"."""
    return thing in terms(text) and not _around(tokenize(text), thing)


def _around(tokens: Sequence[Token], thing: str) -> list[tuple[Sequence[Token], Sequence[Token]]]:
    """The words before and after each phrase that stands for the thing."""
    return [
        (tokens[: _phrase_start(tokens, at)], tokens[at + 1 :])
        for at, token in enumerate(tokens)
        if stem(token.word) == thing and _heads_phrase(tokens, at)
    ]


def _is_object(before: Sequence[Token]) -> bool:
    return any(map(_is_verb, before)) and before[-1].word not in classes.PREPOSITIONS - _PARTICLES


def _is_there(after: Sequence[Token], vectors: Vectors) -> bool:
    """As in "the key lies under the mat", "Brom left" and "the key was stolen"."""
    verbs = [token for token in after if token.is_content and verb_forms(token.word)][:1]
    is_passive = bool(after) and after[0].word in classes.BE
    if _resembles(verbs, _GOING + (_TAKING if is_passive else ()), vectors):
        return True
    if verbs and not is_passive and stem(verbs[0].word) in _ADDRESSING:
        return False
    for token in after:
        if token.word in PLACE_WORDS or (is_passive and token.word in ("with", "here", "gone")):
            return True
        if token.word in classes.DETERMINERS or token.is_name:
            break  # the place that follows is that of the verb's object
    return False


def _is_put(before: Sequence[Token], after: Sequence[Token], vectors: Vectors) -> bool:
    """As in "Wick hid the key in a boot" and "Sela picked up the key"."""
    verbs = [token for token in before if _is_verb(token)][-1:]
    moves = stem(verbs[0].word) in _HAVING or _resembles(verbs, _TAKING, vectors)
    return moves or any(token.word in PLACE_WORDS for token in after)


def _heads_phrase(tokens: Sequence[Token], at: int) -> bool:
    if tokens[at].bare != tokens[at].word:
        return False
    if at + 1 == len(tokens) or not (after := tokens[at + 1]).is_content or after.is_time:
        return True
    is_inflected = bool(verb_forms(after.word) - {"VB", "VBP"})
    return is_inflected or "ADV" in lemmas(after.word) or "NOUN" not in lemmas(after.word)


def _phrase_start(tokens: Sequence[Token], at: int) -> int:
    start = at
    while start and tokens[start - 1].is_content:
        start -= 1
    # In "the guard took Brom", the article is the guard's.
    is_anothers = tokens[at].is_name and any(map(_is_verb, tokens[start:at]))
    if start and tokens[start - 1].word in classes.DETERMINERS and not is_anothers:
        return start - 1
    return next((i + 1 for i in reversed(range(start, at)) if _is_verb(tokens[i])), start)


def _is_verb(token: Token) -> bool:
    is_finite = bool(verb_forms(token.word) & {"VBD", "VBZ"}) and not token.is_name
    return is_finite or token.word in classes.AUXILIARIES


def _resembles(verbs: Sequence[Token], examples: Sequence[Token], vectors: Vectors) -> bool:
    return bool(verbs) and float(vectors.likeness(verbs, examples).max()) >= _ALIKE


def state_of(question: Question, asking: Asking, vectors: Vectors) -> Answer | None:
    question = bare(question)
    # "Where is my key?" is about the player's own.
    if not question.topic or "my" in words(question.core):
        return None
    looks_back = question.looks_back and not question.wants_present
    if thing := _sought(question):
        head = stem(thing[-1].word)
        found = [hit for hit in _about(thing, asking) if places(hit.fact.text, head, vectors)]
    elif (asked := _condition(question)) and not question.is_past:
        *thing, condition = asked
        found = [h for h in _about(thing, asking) if _bears_on(h, thing, condition, vectors)]
    else:
        return None
    if looks_back:
        earlier = found[1:][-1:] if question.wants_first else found[1:2]
        return Answer([earlier[0].fact], is_past=True) if earlier else None
    if not found:
        return None
    last = as_it_stands(found[0])
    # No list of verbs is complete, so whatever was last done to the thing is told as well.
    since = [
        hit.fact
        for hit in naming({stem(token.word) for token in thing}, asking)
        if hit.fact.id > last.id and handles(hit.fact.text, stem(thing[-1].word))
    ]
    return Answer([last] if last.origin == "seen" else [last, *since[:1]])


def _about(thing: Sequence[Token], asking: Asking) -> list[Hit]:
    """Newest first. What the character sees now is newer than any event."""
    wanted = {stem(token.word) for token in thing}
    return [hit for hit in asking.passing if holds(hit.fact, wanted)] + naming(wanted, asking)


def _sought(question: Question) -> list[Token]:
    """The thing whose place or holder is asked for."""
    tokens = [t for t in tokenize(question.core) if t.word not in classes.INTERJECTIONS]
    topic = [t for t in question.topic if t.is_name or stem(t.word) not in _LOOKING_FOR]
    if question.wanted == "place":
        # "Where did Wick put it?" asks about a deed, which nothing later changes.
        asks_deed = "did" in (t.word for t in tokens) and any(map(_may_be_verb, topic[1:]))
        return [] if asks_deed or tokens[-1].word == "from" else topic
    if question.is_past or question.wanted not in ("person", "yes_no"):
        return []
    if any(token.word == "seen" for token in tokens):
        return topic if question.wanted == "yes_no" and tokens[1].word == "you" else []
    if holding := [t for t in tokens[1:] if stem(t.word) in _HOLDING]:
        held = [token for token in topic if token.start > holding[-1].start]
        return [] if held and _is_participle(held[0]) else held
    if tokens[0].word in classes.BE and (place := [t for t in tokens if t.word in PLACE_WORDS]):
        is_where = place[0] is not tokens[-1] and not _is_quality(tokens[-1])
        return [token for token in topic if token.start < place[0].start] if is_where else []
    return []


def _condition(question: Question) -> list[Token]:
    """Of "is the north gate still shut?", "north gate" and "shut"."""
    opening = next(t for t in tokenize(question.core) if t.word not in classes.INTERJECTIONS)
    topic = question.topic
    is_asked = opening.word in classes.BE and len(topic) > 1 and _is_quality(topic[-1])
    return topic if is_asked else []


def _bears_on(hit: Hit, thing: Sequence[Token], condition: Token, vectors: Vectors) -> bool:
    named = {stem(token.word) for token in thing}
    told = [t for t in content(hit.fact.text) if _is_quality(t) and stem(t.word) not in named]
    return bool(told) and float(vectors.likeness([condition], told).max()) >= _SAME_RESPECT


def _is_quality(token: Token) -> bool:
    return token.is_content and ("ADJ" in lemmas(token.word) or _is_participle(token))


def _is_participle(token: Token) -> bool:
    return not token.is_name and bool(verb_forms(token.word) & {"VBD", "VBN", "VBG"})


def _may_be_verb(token: Token) -> bool:
    return not token.is_name and "VB" in verb_forms(token.word)
