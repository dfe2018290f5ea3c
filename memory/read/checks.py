"""Signs that a likely fact is about another thing or relation than the one that was asked."""

from typing import TYPE_CHECKING

from mindgate.language import closed_classes as classes
from mindgate.language.lexicon import content, lemmas, stem, stems, terms
from mindgate.language.mentions import mentions
from mindgate.language.parser import parse
from mindgate.language.questions import Question
from mindgate.language.syntax import names
from mindgate.memory.read.evidence import Evidence
from mindgate.text import words

if TYPE_CHECKING:
    from spacy.tokens import Token

_NAMING = stems("name call")
_OWN = [terms(word) for word in ("name", "first", "full", "real", "age", "height")]
_SPEAKER = frozenset(("i", "we"))


def mismatches(question: Question, item: Evidence) -> dict[str, float]:
    """Each counts against the fact. `item` must have been through the entailment model."""
    found, told = item.features, set(terms(item.text))
    doubt = found["not_entailed"] / 2 + found["contradicted"]
    on_topic = found.get("on_topic", 0)
    lacks_name = not told.issuperset(terms(" ".join(names(question.core))))
    return {
        # "Mum" may stand for "mother", and then the fact still entails the answer.
        "thing_missing": doubt * (not told.issuperset(_owned_things(question))),
        "party_missing": lacks_name,
        "other_doer": _has_other_doer(question, item.text) or _only_identifies(question, item),
        "about_a_relative": _is_about_a_relative(question, item.text),
        "answer_is_no_name": _wants_a_name(question) and not _gives_a_name(item),
        # The reader finds no words for a yes or a no, so entailment has to settle those.
        "yes_no_unsettled": (question.wanted == "yes_no") * found["not_entailed"] * (1 - on_topic),
        "contradicted_on_topic": found["contradicted"] * on_topic,
        "fluent_off_topic": max(found["reader"], 0) * found.get("off_topic", 0),
    }


def _owned_things(question: Question) -> set[str]:
    """The dog of "how old is my dog?", but not the job of "what is my job?", which is the blank."""
    doc = parse(question.core)
    owned = [token.head for token in doc if token.norm_ == "my"]
    has_other_blank = bool(question.focus or question.verbs) or question.wanted == "number"
    return {stem(noun.norm_) for noun in owned if noun.dep_ == "poss" or has_other_blank}


def _has_other_doer(question: Question, text: str) -> bool:
    """ "Mabel owes me" isn't "I owe Mabel", and where Ana lives isn't where Brom does."""
    asked, told = _doers(question.core), _doers(text)
    return any(
        not any(_may_be_same(one, other) for one in asked[verb] for other in told[verb])
        for verb in asked.keys() & told.keys()
    )


def _only_identifies(question: Question, item: Evidence) -> bool:
    """ "Tam is my cousin" says who Tam is, and not who robbed him."""
    verbs = [t.head for t in parse(question.core) if t.norm_ == "who" and t.dep_ == "nsubj"]
    objects = {t.norm_ for verb in verbs for t in verb.rights if t.dep_ == "dobj"}
    answer = set(words(item.answer))
    for token in parse(item.text):
        sides = {t.norm_ for t in token.children if t.dep_ in ("nsubj", "attr")}
        is_owned = any(t.tag_ == "POS" for t in token.subtree)
        if token.lemma_ == "be" and not is_owned and sides & objects and sides & answer - objects:
            return True
    return False


def _may_be_same(one: "Token", other: "Token") -> bool:
    if one.pos_ == other.pos_ == "PROPN":
        return not {t.norm_ for t in one.subtree}.isdisjoint(t.norm_ for t in other.subtree)
    return (one.norm_ in _SPEAKER) == (other.norm_ in _SPEAKER)


def _doers(text: str) -> dict[str, list["Token"]]:
    """Each verb's subjects."""
    doers: dict[str, list[Token]] = {}
    for token in parse(text):
        is_open = token.norm_ in classes.QUESTION_WORDS | classes.SECOND_PERSON | {"that"}
        if token.dep_.startswith("nsubj") and token.head.pos_ == "VERB" and not is_open:
            doers.setdefault(token.head.lemma_, []).append(token)
    return doers


def _is_about_a_relative(question: Question, text: str) -> bool:
    """ "My brother is a baker" doesn't say what my job is."""
    if question.persons != {"i"} or question.wanted in ("person", "yes_no"):
        return False
    people = ("male", "female", "person")
    is_of_self = any(token.norm_ in _SPEAKER for token in parse(text))
    if is_of_self or any(mention.sort in people for mention in mentions(question.core)):
        return False
    # Horses and ships have names and ages too, but no trade or home town.
    asks_name_or_age = _NAMING.issuperset(stem(token.word) for token in question.topic) and (
        _wants_a_name(question) or question.wanted == "number"
    )
    return any(
        mention.sort in people or (asks_name_or_age and terms(mention.text)[:1] not in _OWN)
        for mention in mentions(text)
        if mention.role == "subject" and mention.text.lower().startswith("my ")
    )


def _wants_a_name(question: Question) -> bool:
    return question.wanted == "thing" and not _NAMING.isdisjoint(terms(question.core))


def _gives_a_name(item: Evidence) -> bool:
    is_name = any(t.text[0].isupper() or not lemmas(t.bare) for t in content(item.answer))
    return (
        is_name
        or not _NAMING.isdisjoint(terms(item.text))
        or item.features.get("on_topic", 0) > 0.5
    )
