"""The ways of wording a change, and how to say the new value without the old one."""

import re
from dataclasses import dataclass

from mindgate.language import closed_classes as classes
from mindgate.language.lexicon import as_sentence, content, is_plural, tokenize, verb_forms
from mindgate.language.references import resolve
from mindgate.language.statements import segments, unframed
from mindgate.language.syntax import is_clause, subject


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE | re.DOTALL)


_HEADING = _pattern(r"^(?:\w+ ){1,3}(?:for|about|on|to) (?P<topic>[^:,.]{1,50}): (?P<rest>.+)")
_LABEL = _pattern(r"^(?:\w+ )?note: ")
_EDIT = _pattern(
    r"^(?P<verb>update|change|switch|set|rename|correct) (?P<thing>.+?)"
    r"(?: from (?P<old>.+?))? to (?P<new>.+)"
)
_THEN_AND_NOW = _pattern(
    r"^(?:(?:earlier|previously|originally|before),? (?P<thing>.+?) (?:was|were)"
    r"|(?P<same_thing>.+?) used to be) (?P<old>.+?)(?:[;,.] (?:but )?| but )(?P<now>.+)"
)
_FROM_TO = _pattern(r" from (?P<old>[^,;]+?)(?= (?:back |over |up |down )?(?:to|into) )")
_REJECTED_LAST = _pattern(r"(?:,? (?:instead of|rather than)|(?:,| and) not) (?P<old>[^,;.!]+)")
_REJECTED_FIRST = _pattern(r"\bnot (?P<old>[^,;]+?),? but ")
_MEANT = _pattern(
    r"^(?:[^,]{1,20}, |no )?(?:(?:i mean|i meant(?: to say)?|make (?:that|it)"
    r"|(?:it|that) should (?:be|have been)),? (?P<after>.+)|(?P<before>.+?),? i meant?)[.!]*$"
)
_BARE_VALUE = _pattern(
    r"^(?:no,? )?(?:(?:it|that)(?:['’]?s| is| was) )?(?:actually )?(?P<value>.+)"
)
_LONGEST_VALUE = 4


@dataclass(frozen=True)
class Change:
    text: str
    """What holds now."""
    old: str = ""
    """The value that the speaker names as replaced."""
    formerly: str = ""
    """What held before, as a sentence, when the wording leaves no doubt that this is a change."""


def plainly(statement: str) -> Change:
    """A note or an order to update, as the statement that it amounts to."""
    statement, topic = _LABEL.sub("", statement), ""
    heading = _HEADING.match(statement)
    if heading and not is_clause(statement[: heading.start("topic")]):
        opening = tokenize(heading["rest"])[:3]
        if any(token.bare == "it" for token in opening):
            statement, topic = heading["rest"], heading["topic"]
        elif opening and "VBZ" in verb_forms(opening[0].word) and not is_clause(heading["rest"]):
            return Change(f"{heading['topic']} {heading['rest']}")
    if both := _THEN_AND_NOW.match(statement):
        thing = _named(both["thing"] or both["same_thing"], topic)
        now = _edited(both["now"], thing) or Change(resolve(both["now"], [f"{thing} is"])[0])
        return Change(now.text, both["old"], _was(thing, both["old"]))
    if edit := _edited(statement, topic):
        return edit
    return Change(resolve(statement, [f"{topic} is"])[0] if topic else statement)


def without_old_value(statement: str) -> Change:
    """The statement less its "from X" or "not X". Use it only if X is a value being replaced."""
    for pattern in (_FROM_TO, _REJECTED_LAST, _REJECTED_FIRST):
        if found := pattern.search(statement):
            return Change(statement[: found.start()] + statement[found.end() :], found["old"])
    denied, *rest = segments(statement) or [""]
    tokens = tokenize(denied)
    at = next((at for at, token in enumerate(tokens) if token.is_negation), None)
    if rest and at is not None and content(old := denied[tokens[at].end :]):
        return Change(", ".join(rest), old.strip())
    return Change(statement)


def corrected_value(statement: str, *, bare: bool) -> str:
    """The X of "sorry, I meant X". With `bare`, also of "no, X" and "it's X"."""
    statement = unframed(statement.lstrip("*")).rstrip(".!*")
    if meant := _MEANT.match(statement):
        value = meant["after"] or meant["before"]
    elif bare and (found := _BARE_VALUE.match(statement)):
        value = found["value"]
        if any(token.word in classes.PREPOSITIONS - {"of"} for token in tokenize(value)[1:]):
            return ""  # more than a value: "count down to 95"
    else:
        return ""
    tokens = list(tokenize(value))
    while tokens and tokens[-1].word in classes.CHANGE_WORDS:
        value = value[: tokens.pop().start].rstrip(" ,")
    is_short = 0 < len(content(value)) <= _LONGEST_VALUE
    return value if is_short and not is_clause(value) else ""


def without_meant(statement: str) -> str:
    """ "I meant the cape is blue" says that the cape is blue."""
    meant = _MEANT.match(statement)
    said = (meant["after"] or meant["before"]) if meant else ""
    return said if subject(said) else statement


def _edited(statement: str, topic: str) -> Change | None:
    edit = _EDIT.match(statement)
    if not edit or is_clause(edit["thing"]) or tokenize(edit["thing"])[:1] == ():
        return None
    thing = _named(edit["thing"], topic)
    link = {"rename": "now called ", "set": ""}.get(edit["verb"].lower(), "now ")
    text = f"{thing} {'are' if _is_many(thing) else 'is'} {link}{edit['new']}"
    return Change(text, edit["old"] or "", _was(thing, edit["old"]) if edit["old"] else "")


def _named(thing: str, topic: str) -> str:
    if thing.lower() == "that":
        return topic or "it"
    return topic if topic and thing.lower() in classes.THIRD_PERSON else thing


def _was(thing: str, value: str) -> str:
    return as_sentence(f"{thing} {'were' if _is_many(thing) else 'was'} {value}")


def _is_many(thing: str) -> bool:
    tokens = tokenize(thing)
    return bool(tokens) and is_plural(tokens[-1].word) and not tokens[-1].is_name
