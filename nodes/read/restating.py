"""Makes a whole sentence of a short answer, from the question that it answers."""

from itertools import takewhile

from mindgate.language.clauses import Clause
from mindgate.language.lexicon import as_sentence

_SWAPPED = {"you": "me", "your": "my", "yours": "mine", "yourself": "myself"}
_SWAPPED |= {"i": "you", "me": "you", "my": "your", "mine": "yours"}
_LONGEST_DEED = 7
_AFTER_I = {"are": "am", "'re": "am", "were": "was"}


def as_name(answer: str) -> str:
    name = answer.strip(" .!")
    return f"My name is {name.title() if name.islower() else name}."


def as_statement(question: Clause, answer: str) -> str:
    """From "Where are you from?" and "Dunmore", "I am from Dunmore.", or "" if it can't be done."""
    words = [token for token in question.span if not token.is_punct and token.dep_ != "intj"]
    words = [token for token in words if token.dep_ not in ("npadvmod", "vocative", "appos")]
    asking = next((at for at, token in enumerate(words) if token.tag_.startswith("W")), None)
    subject = question.subject
    if asking is None or subject is None or subject[0].i <= words[asking].i:
        return ""
    helper = next((t for t in words[asking:] if t.pos_ == "AUX" and t.i < subject.start), None)
    if helper is None:
        return ""
    is_speaker = subject.text.lower() in ("you", "u")
    said = ["I"] if is_speaker else [_SWAPPED.get(token.norm_, token.text) for token in subject]
    verb = "is" if helper.norm_ == "'s" else helper.norm_
    if verb != "do":
        said.append(_AFTER_I.get(verb, verb) if is_speaker else verb)
    rest = [_SWAPPED.get(token.norm_, token.text) for token in words if token.i >= subject.end]
    # "How many sons have you?" "Two."
    counted = [t.text for t in words[asking + 1 :] if t.i < helper.i and t.pos_ == "NOUN"]
    counted = counted if words[asking].norm_ == "how" and len(answer.split()) == 1 else []
    if words[asking].norm_ == "where" and rest and words[-1].pos_ == "VERB":
        rest += [] if answer.lower().split()[0] in ("in", "at", "to", "on", "by") else ["at"]
    return as_sentence(" ".join([*said, *rest, answer.strip(" .!"), *counted]))


def as_order(offer: Clause) -> str:
    """From "Shall I fetch you some stew?", "Fetch me some stew."."""
    inner = offer.complement or offer
    wants = inner.root.lemma_ in ("like", "want", "care", "fancy")
    tokens = [t for t in offer.span if t.i >= inner.root.i + wants and t.text != "?"]
    rest = "".join(_SWAPPED.get(token.norm_, token.text) + token.whitespace_ for token in tokens)
    return as_sentence(f"I'd like {rest.removeprefix('for ')}" if wants else rest)


def as_deed(order: Clause) -> str:
    """From "Could you saddle my horse, please?", "saddle your horse"."""
    inner = order.complement if order.root.lemma_ in ("like", "want", "need") else None
    verb = (inner or order).verb
    if verb is None or verb.tag_ not in ("VB", "VBP") or verb.pos_ == "AUX":
        return ""
    rest = list(takewhile(lambda t: not t.is_punct, verb.doc[verb.i + 1 : order.span.end]))
    kept = [token for token in rest if token.norm_ != "please"]
    said = "".join(_SWAPPED.get(token.norm_, token.text) + token.whitespace_ for token in kept)
    return f"{verb.norm_} {said}".strip() if len(kept) <= _LONGEST_DEED else ""
