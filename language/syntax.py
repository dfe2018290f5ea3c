"""Plain questions about a text's syntax: its verb, subject, names and mood."""

from itertools import groupby
from typing import TYPE_CHECKING

from mindgate.language import closed_classes as classes
from mindgate.language.clauses import Clause, clauses, finite_verb
from mindgate.language.lexicon import as_clause, lemmas, tokenize
from mindgate.language.mentions import is_name
from mindgate.language.parser import parse

if TYPE_CHECKING:
    from spacy.tokens import Span


def is_clause(text: str) -> bool:
    """Whether it has a subject and a verb."""
    return _main(text) is not None


def as_reported(sentence: str) -> str:
    """Fit to follow "that". The first word keeps its capital if it may be a name."""
    clause, doc = as_clause(sentence), parse(sentence)
    if len(doc) < 2 or not doc[0].text.istitle() or doc[1].text[0].isupper():
        return clause
    first = doc[0]
    # The parser takes some names for nouns, so a bare singular subject is left alone.
    is_plural = first.tag_ == "NNS" and doc[1].tag_ not in ("VBZ", "POS")
    qualifies = first.tag_ in ("NN", "JJ") and first.dep_ in ("compound", "amod")
    is_common = is_plural or ((qualifies or first.pos_ == "ADV") and lemmas(first.norm_))
    return clause[0].lower() + clause[1:] if is_common else clause


def subject(text: str) -> str:
    clause = _main(text)
    return clause.subject.text if clause and clause.subject else ""


def verb_at(text: str) -> int | None:
    """Which of `tokenize(text)` holds the finite verb. "She's" is one token there."""
    clause = _main(text)
    start = finite_verb(clause.root).idx if clause else -1
    return next((at for at, t in enumerate(tokenize(text)) if t.start <= start < t.end), None)


def names(text: str) -> list[str]:
    """Such as "Mrs Adeyemi", as they were typed: a name needs no capital."""
    return [span.text for span in name_spans(text)]


def name_spans(text: str) -> list["Span"]:
    doc = parse(text)
    runs = (list(run) for named, run in groupby(doc, is_name) if named)
    return [doc[run[0].i : run[-1].i + 1] for run in runs]


def is_past(text: str) -> bool:
    return any(token.tag_ == "VBD" for token in parse(text))


def is_question(text: str) -> bool:
    has_mark = text.rstrip("\"'”’)! ").endswith(("?", "？"))
    return has_mark or any(clause.mood == "question" for clause in clauses(text))


def is_order(text: str) -> bool:
    """Whether it opens with an imperative."""
    return any(clause.mood == "imperative" for clause in clauses(text)[:1])


def is_supposition(text: str) -> bool:
    """ "What if...", "imagine...", "if I were you, I would...": plainly not how things are."""
    main = [clause for clause in clauses(text) if not clause.is_subordinate]
    return any(clause.is_supposed for clause in main or clauses(text))


def is_hedged(text: str) -> bool:
    """It needs no parse, so it can be asked of every fact that a search finds."""
    found = {token.word for token in tokenize(text)}
    states_preference = found & {"rather", "prefer"}
    return bool(found & classes.HEDGES) and not states_preference


def _main(text: str) -> Clause | None:
    whole = [clause for clause in clauses(text) if clause.verb and clause.subject]
    return min(whole, key=lambda clause: clause.is_subordinate, default=None)
