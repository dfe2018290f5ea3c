"""The people and things that a text mentions, as a later pronoun could point to them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from mindgate.language import closed_classes as classes
from mindgate.language.clauses import phrase
from mindgate.language.framing import SUBJECTS
from mindgate.language.lexicon import as_clause, lemmas, verb_forms
from mindgate.language.parser import parse
from mindgate.language.spelling import is_written_with_care

if TYPE_CHECKING:
    from spacy.tokens import Token

Sort = Literal["several", "female", "male", "person", "either", "thing"]
"""A bare name may be "either" a person's or a thing's, as may a word like "printer"."""
Role = Literal["subject", "object", "other"]

_SUREST_FIRST: tuple[Sort, ...] = ("several", "female", "male", "person", "either", "thing")
_MODIFIERS = ("compound", "nmod", "amod", "npadvmod", "intj")
_TRADES = ("ist", "ian", "man", "smith", "mate", "keeper", "neighbour", "neighbor")
_PLACING = classes.word_set("in at on near into inside outside through across under")
_MOVING = classes.word_set("be go come move travel ride sail walk return flee town village city")


@dataclass(frozen=True)
class Mention:
    text: str
    """Fit to stand in a later sentence: "the key" for "a key"."""
    name: str
    """The "Ana" of "a sister called Ana", if it has one."""
    sort: Sort
    role: Role
    start: int


def mentions(text: str) -> list[Mention]:
    """In order. Words for the same one, as in "Ana is my sister", are one mention."""
    groups: dict[Token, list[Token]] = {}
    for token in parse(text):
        if _is_noun(token):
            groups.setdefault(_first_word_for(token), []).append(token)
    # "I'm Corin" and "my name is Corin" are about the speaker.
    return [
        _mention(first, words)
        for first, words in groups.items()
        if first.norm_ not in classes.FIRST_PERSON | classes.SECOND_PERSON
        and not (first.norm_ == "name" and all(t.norm_ == "my" for t in first.lefts))
    ]


def is_person(token: "Token") -> bool:
    """Whether "he" or "she" could stand for it."""
    return token.pos_ in ("NOUN", "PROPN") and _sort(token) not in ("thing", "several")


def is_name(token: "Token") -> bool:
    if token.text == "-" and not token.whitespace_ and 0 < token.i < len(token.doc) - 1:
        return all(t.pos_ == "PROPN" for t in (token.nbor(-1), token.nbor()))
    word = token.norm_
    if not token.text[0].isalpha() or word in classes.FUNCTION_WORDS or word in classes.TIME_WORDS:
        return False
    if token.text[0].isupper() and not token.sent.text.isupper():
        is_noun = token.pos_ == "NOUN" and not token.is_sent_start
        return token.pos_ == "PROPN" or is_noun or (not lemmas(word) and token.pos_ != "INTJ")
    if is_written_with_care([each.text for each in token.sent]):
        return False
    # Without its capital, a name is a word in no dictionary, or one that is given as a name.
    before = [each.norm_ for each in token.doc[max(token.i - 2, 0) : token.i]]
    is_given = before[-1:] in (["called"], ["named"]) or before[:1] == ["name"]
    has_article = any(child.dep_ in ("det", "nummod", "poss") for child in token.lefts)
    return token.pos_ == "PROPN" and not has_article and (is_given or not lemmas(word))


def _is_noun(token: "Token") -> bool:
    """The head of a noun phrase, other than a time."""
    is_head = token.pos_ in ("NOUN", "PROPN") and token.dep_ not in _MODIFIERS
    return is_head and token.norm_ not in classes.TIME_WORDS


def _first_word_for(token: "Token") -> "Token":
    """The word that `token` names or describes: "sister" in "my sister is Ana"."""
    head = token.head
    is_given = head.norm_ in ("called", "named") and token.i > head.i
    if any(child.tag_ == "POS" for child in token.rights):
        return token
    if token.dep_ == "appos":
        nouns = [each for each in token.sent if each.i < token.left_edge.i and _is_noun(each)]
        return _first_word_for(head if _is_noun(head) else nouns[-1]) if nouns else token
    if (is_given or token.dep_ == "attr") and head.dep_ in ("acl", "relcl"):
        return _first_word_for(head.head)
    subjects = ("nsubjpass",) if is_given else ("nsubj",) if token.dep_ == "attr" else ()
    found = [child for child in head.children if child.dep_ in subjects]
    if found and found[0].norm_ == "name":  # "my sister's name is Ana"
        found = [t for t in found[0].lefts if t.dep_ == "poss" and t.tag_ != "PRP$"] or found
    return found[0] if found else token


def _mention(first: "Token", words: list["Token"]) -> Mention:
    sort = min(map(_sort, words), key=_SUREST_FIRST.index)
    text, name = _written(words[0]), next(map(_written, filter(is_name, words)), "")
    if first.dep_ in SUBJECTS and first.conjuncts:
        both = first.doc[first.left_edge.i : first.right_edge.i + 1]
        sort, text, name = "several", as_clause(both.text), ""
    dep = min((first, *first.conjuncts), key=lambda token: token.i).dep_
    role: Role = "subject" if dep in SUBJECTS else "object" if dep in ("dobj", "attr") else "other"
    return Mention(text, name, sort, role, first.idx)


def _written(head: "Token") -> str:
    span = phrase(head)
    if span[-1].tag_ == "POS":
        span = span[:-1]
    if is_name(head):  # "Joon" of "my flatmate Joon"
        while len(span) > 1 and not (is_name(span[0]) or span[0].norm_ == "the"):
            span = span[1:]
    if span[0].norm_ in ("a", "an", "some") and len(span) > 1:
        return f"the {span[1:].text}"
    return as_clause(span.text) if span[0].is_sent_start else span.text


def _sort(token: "Token") -> Sort:
    has_article = any(child.dep_ == "det" for child in token.lefts)
    if token.tag_ == "NNS" or (token.tag_ == "NNPS" and has_article):
        return "several"
    titles = [t for t in token.lefts if t.dep_ == "compound" and is_name(token)]
    words = {each.norm_.rstrip(".") for each in (token, *titles)}
    if words & classes.PEOPLE:
        return "female" if words & classes.FEMALE else "male" if words & classes.MALE else "person"
    link = token.head.norm_ if token.dep_ == "pobj" else ""
    if link in _PLACING or (link in ("to", "from", "of") and token.head.head.lemma_ in _MOVING):
        return "thing"
    if is_name(token):
        return "thing" if has_article else "either"
    if token.text.istitle() and token.dep_ == "nsubj" and not token.n_lefts:
        return "either"  # a name that is a word too, as "Jasper" is
    if token.norm_.endswith(_TRADES) and len(token) > 5:
        return "person"
    is_doer = token.norm_.endswith(("er", "or")) and any(
        "VB" in verb_forms(token.norm_[:-cut]) for cut in (1, 2)
    )
    return "either" if is_doer else "thing"
