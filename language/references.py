"""Putting names in place of pronouns, so that a statement means the same next week."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from mindgate.language import closed_classes as classes
from mindgate.language.clauses import clauses
from mindgate.language.lexicon import tokenize
from mindgate.language.mentions import Mention, mentions
from mindgate.language.parser import parse
from mindgate.language.quoting import masked

if TYPE_CHECKING:
    from spacy.tokens import Token

# The sorts of mention that a pronoun can stand for, the surest first.
_STANDS_FOR = {
    word: sorts
    for words, sorts in {
        "he him his": (("male",), ("person", "either")),
        "she her": (("female",), ("person", "either")),
        "it its": (("thing", "either"), ("person",)),
        "they their": (("several",),),
    }.items()
    for word in words.split()
}
_SPELLED_OUT = classes.word_table("'s:is 're:are 'll:will 'd:would 've:have")
_FOR_PEOPLE = classes.word_set("he him his she her")
_PEOPLE_REACH = 3


class Resolved(NamedTuple):
    text: str
    source: int | None = None
    """Which of the earlier texts the pronoun points to."""
    unclear: tuple[str, ...] = ()
    """Whom or what it could mean, when it was left because there are several."""


def resolve(text: str, earlier: Sequence[str]) -> Resolved:
    """Replace the first pronoun that points outside `text`, given earlier ones, oldest first."""
    pronoun = _outward_pronoun(text) if earlier else None
    if pronoun is None:
        return Resolved(text)
    # "He hates Mira" isn't about Mira.
    others = {(m.name or m.text).lower() for m in mentions(text) if pronoun.dep_ != "poss"}
    is_person = pronoun.norm_ in _FOR_PEOPLE
    for source in reversed(range(len(earlier))[-_PEOPLE_REACH if is_person else -1 :]):
        found = [m for m in mentions(earlier[source]) if (m.name or m.text).lower() not in others]
        found = _likeliest(pronoun.norm_, found, earlier[:source][-1:])
        meant = tuple((is_person and m.name) or m.text for m in found)
        if len(meant) > 1:
            return Resolved(text, unclear=meant)
        if meant:
            return Resolved(_replaced(text, pronoun, meant[0]), source)
    return Resolved(text)


def is_unclear(text: str, before: str) -> bool:
    """Whether a pronoun points outside the text, and not plainly to the subject of `before`.

    `resolve` only guesses at those. With no `before`, a heading is meant.
    """
    pronoun = _outward_pronoun(text)
    if pronoun is None or not before:
        return pronoun is not None and _STANDS_FOR[pronoun.norm_] == _STANDS_FOR["they"]
    found = _likeliest(pronoun.norm_, mentions(before), [])
    opens = pronoun.i == 0
    return not (opens and len(found) == 1 and found[0].role == "subject")


def shares_a_pronoun(text: str, before: str) -> bool:
    """After "Rosa found him", "he" is that same man, and not Rosa."""
    pronouns = [_outward_pronoun(each) for each in (text, before)]
    sorts = [_STANDS_FOR[p.norm_] for p in pronouns if p is not None and p.norm_ in _FOR_PEOPLE]
    return len(sorts) == 2 and sorts[0] == sorts[1]


def only_owns(text: str) -> bool:
    """ "Her maid screamed" can be followed without knowing whose maid it is."""
    pronoun = _outward_pronoun(text)
    return pronoun is not None and pronoun.dep_ == "poss"


def topic_of(text: str) -> str:
    """The subject or, when that is the speaker, the first thing mentioned."""
    found = sorted(mentions(text), key=lambda mention: mention.role != "subject")
    return found[0].text if found else ""


def _outward_pronoun(text: str) -> "Token | None":
    hidden = masked(text)
    if classes.THIRD_PERSON.isdisjoint(token.bare for token in tokenize(hidden)):
        return None
    doc = parse(text)
    pronoun = next((t for t in doc if t.norm_ in _STANDS_FOR and hidden[t.idx] != "X"), None)
    if pronoun is None or _is_about_nothing(pronoun):
        return None
    before = [mention for mention in mentions(text) if mention.start < pronoun.idx]
    if any(clause.end <= pronoun.idx for clause in clauses(text)):
        # "I renamed my cow, she's Waffles now" has its own.
        return None if before or pronoun.norm_ not in _FOR_PEOPLE else pronoun
    if any(token.pos_ == "VERB" for token in doc[: min(pronoun.head.i, pronoun.i)]) and before:
        return None
    if pronoun.dep_ in ("dobj", "dative") and all(m.role == "subject" for m in before):
        return pronoun  # "Mira hates him" isn't about Mira, though "Mira lost her hat" is
    return None if _likeliest(pronoun.norm_, before, []) else pronoun


def _is_about_nothing(pronoun: "Token") -> bool:
    """As in "it rains", "it's hard to say" and "they moved my exam"."""
    verb = pronoun.head
    if pronoun.norm_ == "they":
        return any(token.norm_ in classes.FIRST_PERSON for token in pronoun.doc[pronoun.i :])
    if pronoun.norm_ != "it" or pronoun.dep_ != "nsubj":
        return False
    deps = {token.dep_ for token in verb.subtree}
    is_put_off = verb.lemma_ == "be" and bool(deps & {"xcomp", "ccomp"}) and "acomp" in deps
    is_cleft = any(token.norm_ in ("that", "who") for token in pronoun.doc[pronoun.i + 1 :][:1])
    return is_put_off or is_cleft or verb.lemma_ in ("rain", "snow", "seem")


def _likeliest(pronoun: str, found: list[Mention], before: Sequence[str]) -> list[Mention]:
    """Those that fit the pronoun equally well. `before` is the text before theirs, if any."""
    fitting = ([m for m in found if m.sort in sorts] for sorts in _STANDS_FOR[pronoun])
    found = list({m.text: m for m in next(filter(None, fitting), [])}.values())
    if pronoun not in _FOR_PEOPLE:
        # "Mira bought a sword in Dunmore": a place seldom goes on as "it", nor does a bare name.
        found = [m for m in found if m.role != "other"] or found
        found = [m for m in found if m.text != m.name or m.sort == "thing"] or found
    if len(found) > 1 and found[0].role == "subject":
        # Whoever was the subject twice running is still being talked about.
        subjects = [m for text in before for m in mentions(text) if m.role == "subject"]
        is_topic = any(found[0].text in (m.text, m.name) for m in subjects)
        return found[:1] if is_topic else found
    return found


def _replaced(text: str, pronoun: "Token", name: str) -> str:
    end, after = pronoun.idx + len(pronoun), pronoun.doc[pronoun.i + 1 : pronoun.i + 3]
    if pronoun.tag_ == "PRP$":
        name += "'s"
    elif after and after[0].norm_ in _SPELLED_OUT:
        is_perfect = after[-1].norm_ in ("got", "been", "had", "lived", "worked")
        has = after[0].norm_ == "'s" and is_perfect
        name += " has" if has else f" {_SPELLED_OUT[after[0].norm_]}"
        end = after[0].idx + len(after[0])
    return text[: pronoun.idx] + name + text[end:]
