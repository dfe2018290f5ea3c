"""Answers how a thing stands now: "where is the key?", "who has it?", "is the gate open?"

The best-worded event is often not the last, so these are read off the thing's own history.
"""

from collections.abc import Sequence
from itertools import takewhile
from typing import TYPE_CHECKING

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
from mindgate.language.parser import parse
from mindgate.language.questions import Question
from mindgate.language.quoting import masked
from mindgate.memory.read.answer import Answer
from mindgate.memory.read.asking import Asking
from mindgate.memory.search import Hit
from mindgate.memory.vectors import Vectors
from mindgate.memory.world.news import as_it_stands, bare, holds, naming
from mindgate.text import words

if TYPE_CHECKING:
    from spacy.tokens import Token as Parsed

_HOLDING = stems("have hold carry got")
_LOOKING_FOR = stems("go end find see right moment keep hide last")
_SAME_RESPECT = 0.42  # opposites, such as "open" and "shut", are this alike and more
_PLACE_WORDS = classes.PREPOSITIONS - classes.word_set(
    "about of for as with without than per after before during until till"
)
# Verbs that move a thing with no need to say where to. The encoder finds others like them.
_TAKING = tokenize("took stole grabbed picked gave handed dropped lost found bought sold destroyed")
_GOING = tokenize("left entered arrived departed returned fled escaped vanished died")
_ALIKE = 0.6
_HAVING = stems("have hold carry keep")
# "Brom spoke to Wick" and "Brom looked in the box" don't move Brom.
_ADDRESSING = stems("speak talk say shout call listen look stare point wave nod whisper")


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
    if tokens[0].word in classes.BE and (place := [t for t in tokens if t.word in _PLACE_WORDS]):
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


def places(text: str, thing: str, vectors: Vectors) -> bool:
    """Whether the text says where a thing is, or who has it. `thing` is the stem of its noun."""
    if any(token.is_negation for token in tokenize(masked(text))):
        return False
    return any(
        _is_there(noun, vectors) if noun.dep_.startswith("nsubj") else _is_put(noun, vectors)
        for noun in _phrases_for(thing, text)
        if noun.dep_ != "pobj" or _is_acted_on(noun)
    )


def handles(text: str, thing: str) -> bool:
    """Whether something is done to it, which may have moved or changed it."""
    return any(map(_is_acted_on, _phrases_for(thing, text)))


def only_qualifies(text: str, thing: str) -> bool:
    """As "Brom" does in "Brom's dog", and "cellar" in "the cellar key"."""
    return thing in terms(text) and not _phrases_for(thing, text)


def _phrases_for(thing: str, text: str) -> list["Parsed"]:
    """The head of each phrase that stands for the thing. In "Al and Bo", that is Al for both."""
    hidden, found = masked(text), []
    for token in parse(text):
        qualifies = token.dep_ in ("compound", "poss", "amod", "nmod")
        if stem(token.norm_) == thing and not qualifies and hidden[token.idx] == text[token.idx]:
            found.append(token.head if token.dep_ in ("conj", "appos") else token)
    return found


def _is_acted_on(noun: "Parsed") -> bool:
    return noun.dep_ == "dobj" or (noun.dep_ == "pobj" and noun.head.norm_ == "up")


def _is_there(subject: "Parsed", vectors: Vectors) -> bool:
    """As in "the key lies under the mat", "Brom left" and "the key was stolen"."""
    verb = subject.head
    is_passive = subject.dep_ == "nsubjpass" or verb.lemma_ == "be"
    if _resembles(verb, _GOING + (_TAKING if is_passive else ()), vectors):
        return True
    if not is_passive and stem(verb.norm_) in _ADDRESSING:
        return False
    # A place that follows the verb's object is the object's.
    after = takewhile(lambda token: token.dep_ != "dobj", verb.doc[verb.i + 1 :])
    marks = _PLACE_WORDS | ({"with", "here", "gone"} if is_passive else set())
    return verb.norm_ == "gone" or any(token.norm_ in marks for token in after)


def _is_put(noun: "Parsed", vectors: Vectors) -> bool:
    """As in "Wick hid the key in a boot" and "Sela picked up the key"."""
    verb = noun.head.head if noun.dep_ == "pobj" else noun.head
    moves = stem(verb.norm_) in _HAVING or _resembles(verb, _TAKING, vectors)
    return moves or any(token.norm_ in _PLACE_WORDS for token in noun.doc[noun.i + 1 :])


def _resembles(verb: "Parsed", examples: Sequence[Token], vectors: Vectors) -> bool:
    said = content(verb.text)
    return bool(said) and float(vectors.likeness(said, examples).max()) >= _ALIKE
