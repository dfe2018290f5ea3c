"""Puts a question and its answer as one statement, which an entailment model can check."""

from typing import TYPE_CHECKING

from mindgate.language import closed_classes as classes
from mindgate.language.lexicon import as_sentence
from mindgate.language.parser import parse
from mindgate.language.questions import Question

if TYPE_CHECKING:
    from spacy.tokens import Token

_BEFORE_ANSWER = {"where": "in", "why": "because"}


def as_statement(question: Question, answer: str) -> str:
    """ "What is my dog called?" and "Bramble" give "My dog is called Bramble." """
    tokens = [token for token in list(parse(question.tidy).sents)[-1] if not token.is_punct]
    asking = next((at for at, t in enumerate(tokens) if t.norm_ in classes.QUESTION_WORDS), None)
    if asking is None:
        return as_sentence(" ".join(_subject_first(tokens)))
    verbs = (at for at in range(asking + 1, len(tokens)) if tokens[at].pos_ in ("AUX", "VERB"))
    verb = next(verbs, len(tokens))
    phrase, rest = tokens[asking:verb], tokens[verb:]
    if "many" in (token.norm_ for token in phrase) and phrase[-1].text not in answer:
        answer = " ".join([answer, *(token.text for token in phrase[2:])])
    if not any(token.dep_.startswith("nsubj") and token.head.dep_ != "relcl" for token in rest):
        return as_sentence(" ".join([answer, *(token.norm_ for token in rest)]))
    has_preposition = {rest[-1].norm_, answer.partition(" ")[0]} & classes.PREPOSITIONS
    link = "" if has_preposition else _BEFORE_ANSWER.get(phrase[0].norm_, "")
    return as_sentence(" ".join(filter(None, [*_subject_first(rest), link, answer])))


def _subject_first(tokens: list["Token"]) -> list[str]:
    """ "Is my dog called" becomes "my dog is called", and "do I work" becomes "I work"."""
    subject = next((token for token in tokens if token.dep_.startswith("nsubj")), None)
    if subject is None or tokens[0].norm_ not in {*classes.AUXILIARIES, "'s"}:
        return [token.text for token in tokens]
    helper = [] if tokens[0].norm_ in ("do", "does") else [tokens[0].norm_.replace("'s", "is")]
    before = [token.text for token in tokens[1:] if token.i <= subject.i]
    return [*before, *helper, *(token.text for token in tokens if token.i > subject.i)]
