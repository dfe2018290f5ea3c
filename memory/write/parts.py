"""Chooses the pieces of a message that are stored, each as one fact."""

from collections.abc import Sequence

from mindgate.language.changes import corrected_value, plainly
from mindgate.language.clauses import clauses, phrase
from mindgate.language.parser import parse
from mindgate.language.references import resolve
from mindgate.language.statements import asides, has_steps, is_next_step, statements
from mindgate.language.syntax import is_clause, is_order, is_question, is_supposition

_NOUNS = ("NOUN", "PROPN", "NUM")


def told_parts(message: str, *, corrects: bool) -> list[str]:
    """Of a message that is meant to be kept. In a correction, a fragment is a new value."""
    parts = [s for s in statements(message) if not (asks(s) or is_supposition(s))]
    return list(dict.fromkeys(parts if corrects else _whole_thoughts(parts, message)))


def overheard_parts(message: str) -> list[str]:
    return _whole_thoughts(asides(message), message)


def asks(statement: str) -> bool:
    """The end of "the lamp dims when oil is low" opens like a question, and is none."""
    asking = [clause for clause in clauses(statement) if clause.mood == "question"]
    only_says_when = all(c.start and c.span[0].norm_ in ("when", "where") for c in asking)
    return "?" in statement if asking and only_says_when else is_question(statement)


def is_errand(text: str, *, may_be_fact: bool) -> bool:
    """An imperative can state something, as "call me Bob" and a recipe do. "Give me..." can't."""
    if not is_order(text) or has_steps(text) or is_next_step(text):
        return False
    given_to = clauses(text)[0].recipient
    is_change = corrected_value(text, bare=False) or plainly(text).text != text
    return not is_change and (not may_be_fact or bool(given_to and given_to.root.norm_ == "me"))


def only_names_things(text: str) -> bool:
    """ "Twenty-one ales" states nothing. "Two ales for my brother" might."""
    found = clauses(text)
    if len(found) != 1 or found[0].root.pos_ not in ("NOUN", "NUM"):
        return False
    named = phrase(found[0].root)
    has_more = any(t not in named and t.pos_ not in ("PUNCT", "INTJ") for t in found[0].span)
    return not has_more and named[0].tag_ != "PRP$"


def _whole_thoughts(parts: Sequence[str], message: str) -> list[str]:
    """ "Red cloak, limps a bit" means nothing alone, so it stays with the part beside it."""
    found: list[str] = []
    for part in (_with_owned_thing(part, message) for part in parts):
        is_opening = len(found) == 1 and _is_fragment(found[0])
        if is_opening and not any(token.pos_ in _NOUNS for token in parse(found[0])):
            found[0] = part  # "Nice."
        elif found and not is_order(part) and (is_opening or _leans_on(found[-1], part)):
            found[-1] += f" {part}" if found[-1].endswith((".", "!")) else f", {part}"
        else:
            found.append(part)
    return found


def _is_fragment(text: str) -> bool:
    if not is_clause(text):
        return not (is_order(text) or corrected_value(text, bare=False))
    # "Tall man, walks with a stick" is a list, though it parses as a subject and its verb.
    main = clauses(text)[0]
    before_verb = [token.text for token in main.span if token.i < main.root.i]
    return before_verb[-1:] == [","] and before_verb.count(",") == 1


def _leans_on(before: str, part: str) -> bool:
    points_back = any(token.norm_ in ("it", "them", "em") for token in parse(part))
    return _is_fragment(part) or (points_back and resolve(part, [before])[1] is None)


def _with_owned_thing(part: str, message: str) -> str:
    """ "What's your trade? Mine is tanning" says that my trade is tanning."""
    if not part.lower().startswith("mine "):
        return part
    before = [token for token in parse(message) if token.idx < message.find(part)]
    owned = [phrase(t.head) for t in before if t.norm_ == "your" and t.dep_ == "poss"]
    return f"my {owned[-1][1:]}{part[len('mine') :]}" if owned else part
