"""Putting one person in place of another in a sentence, with the verbs made to agree."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

from mindgate.language import closed_classes as classes
from mindgate.language.clauses import finite_verb
from mindgate.language.framing import FINITE, SUBJECTS
from mindgate.language.lexicon import lemmas, third_person, verb_forms
from mindgate.language.parser import parse
from mindgate.language.quoting import masked
from mindgate.text import sentence_ends

if TYPE_CHECKING:
    from spacy.tokens import Token

Edits = dict[int, str]
"""New text for tokens, by their place in the parse."""


@dataclass(frozen=True)
class Person:
    subject: str
    object: str
    owner: str
    owned: str
    itself: str
    be: str = "is"
    was: str = "was"

    @classmethod
    def named(cls, name: str) -> "Person":
        return cls(name, name, f"{name}'s", f"{name}'s", "themselves")


ME = Person("I", "me", "my", "mine", "myself", "am")
YOU = Person("you", "you", "your", "yours", "yourself", "are", "were")

_SHORT = classes.word_table("am:'m are:'re have:'ve will:'ll would:'d")
_LONG = classes.word_table("'ll:will 'd:would 've:have")


def rewritten(
    text: str, wanted: Callable[[str], bool], edit: Callable[[list["Token"]], Edits]
) -> str:
    """Apply `edit` to the unquoted tokens of each `wanted` sentence. The others aren't parsed."""
    hidden, done = masked(text), []
    for start, end in pairwise([0, *sentence_ends(text), len(text)]):
        sentence = text[start:end]
        if wanted(hidden[start:end]):
            doc = parse(sentence)
            edits = edit([t for t in doc if hidden.startswith(t.text, start + t.idx)])
            for token in (doc[at] for at in sorted(edits, reverse=True)):
                new, rest = edits[token.i], sentence[token.idx + len(token) :]
                if token.text[0].isupper() and not any(map(str.isalnum, sentence[: token.idx])):
                    new = new[:1].upper() + new[1:]
                sentence = sentence[: token.idx] + new + rest
        done.append(sentence)
    return "".join(done)


def in_place_of(token: "Token", person: Person) -> Edits:
    """`person` as the subject or the object, whichever `token` is."""
    verbs = list(_verbs_of(token))
    shared = token.head if token.dep_ == "conj" else token
    is_subject = token.norm_ in ("i", "we", "he", "she") or verbs or _is_subject(shared)
    if token.norm_ in ("me", "us", "him") or not is_subject:
        return {token.i: person.object}
    edits = {token.i: person.subject}
    for verb in verbs:
        edits |= _agreeing(verb, person)
    return edits


def _is_subject(token: "Token") -> bool:
    """Of a finite verb: in "I want you to go", it takes the object's form."""
    return token.dep_ in SUBJECTS and finite_verb(token.head).tag_ in FINITE


def _verbs_of(subject: "Token") -> Iterator["Token"]:
    """The verbs that agree with it: "loves" and "hates" in "Mira loves swords but hates bows"."""
    if any(t.pos_ in ("NOUN", "PROPN", "PRON") for t in subject.conjuncts if t.head == subject):
        return
    after = subject.doc[subject.i + 1 : subject.i + 2]
    is_bare = subject.norm_ == "i" or subject.i == subject.sent.start
    if _is_subject(subject) or (subject.dep_ in SUBJECTS and is_bare):
        head = subject.head
    elif after and is_bare and subject.dep_ != "conj" and after[0].pos_ in ("VERB", "AUX"):
        head = after[0]
    else:
        return
    yield (first := finite_verb(head))
    joined = list(head.conjuncts)
    # In "you love tinned peaches and are shy", the parser hangs everything on "tinned".
    if head.head.i == head.i + 1 and head.dep_ in ("parataxis", "aux"):
        joined += head.head.conjuncts
    for verb in sorted(joined, key=lambda token: token.i):
        # The parser takes "sleeps" for a noun in "Pip is the potboy and sleeps here".
        form = "VBZ" if first.tag_ == "VBZ" else "VB"
        is_listed = verb.pos_ == "NOUN" and not verb.n_lefts and form in verb_forms(verb.norm_)
        own = finite_verb(verb)
        if verb.i < head.i or not (own.pos_ in ("VERB", "AUX") or is_listed):
            continue
        if any(token.dep_ in SUBJECTS for token in verb.children):
            return
        # In "I can swim and fly", the second verb leans on "can".
        if (
            own != verb
            or own.tag_ == "VBZ"
            or own.lemma_ == "be" != own.norm_
            or (first == head and first.tag_ != "VBD")
        ):
            yield own


def _agreeing(verb: "Token", person: Person) -> Edits:
    word, is_third = _LONG.get(verb.norm_, verb.norm_), person.be == "is"
    after = verb.doc[verb.i + 1 : verb.i + 2]
    if word == "'s":
        word = "has" if after and after[0].norm_ in ("been", "got", "had", "lost") else "is"
    if word in ("am", "'m", "are", "'re", "is"):
        word = person.be
    elif word in ("was", "were"):
        word = person.was
    elif is_third and verb.tag_ != "MD" and verb_forms(word) & {"VB", "VBD"} == {"VB"}:
        word = word if word in classes.MODALS else third_person(word)
    elif not is_third and "VBZ" in verb_forms(word):
        word = lemmas(word)["VERB"]
    if verb.norm_.startswith("'"):
        return {verb.i: f" {word}" if is_third else _SHORT.get(word, f" {word}")}
    if word == verb.norm_:
        return {}
    if after and after[0].norm_ == "n't":
        return {verb.i: word, verb.i + 1: " not" if word == "am" else "n't"}
    return {verb.i: word}
