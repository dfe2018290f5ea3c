"""Cutting a message into the statements that it makes, without the talk around them."""

import re
from itertools import pairwise, takewhile

from mindgate.language import closed_classes as classes
from mindgate.language.clauses import Clause, clauses
from mindgate.language.lexicon import content, tokenize
from mindgate.language.mentions import is_person
from mindgate.language.parser import LONGEST_TEXT
from mindgate.language.quoting import masked
from mindgate.language.syntax import (
    is_clause,
    is_hedged,
    is_order,
    is_question,
    is_supposition,
    name_spans,
)
from mindgate.text import sentences

# Talk about the telling itself: "one more thing", "for the record", "please keep that in mind".
_ABOUT_TELLING = classes.word_set(
    "remember note noted keep mind forget record save store write jot log memorise memorize know "
    "reminder heads reference future later first one last quick small way update correction fact "
    "info news new good bad important final answer scrap scratch mistake wrong change plan plans "
    "make sure want need"
)
_SET_OFF = re.compile(r"(?:(?<!\s)\s+)?(?:[,;]\s|:\s|\s[-–—]+\s|—)\s*")
_DIRECTIVE = re.compile(
    r"^(?:(?:can|could|will|would) you |i (?:want|need) you to |just )?(?:please )?"
    r"(?:remember|note(?: down)?|(?:keep|bear) in mind|(?:don['’]?t|do not|never) forget"
    r"|make a note|write down|jot down|so (?:you|u) know)"
    r"(?: that)? (?!to\b|for\b|when\b|what\b|who\b|where\b)",
    re.IGNORECASE,
)
_LAST_JOINT = re.compile(r"(?i)(?<![\s,;])[\s,;]+(?:(?:and|but|so|or|[-–—])\s+)?$")
_OPENERS = (classes.INTERJECTIONS - {"right", "look", "well", "listen"}) | {"and", "but", "plus"}
_CLOSERS = classes.word_set("btw fyi lol lmao haha please pls thanks tho")
_MOST_FRAMES = 10
_MOST_QUESTIONS = 3


def statements(message: str) -> list[str]:
    """Each can stand alone. Steps stay together, as does a clause that leans on the one before."""
    found: list[str] = []
    for sentence in sentences(message):
        sentence = unframed(sentence)
        if not content(sentence):
            continue
        if found and not is_question(sentence) and _leans_back(sentence, found[-1]):
            found[-1] = f"{found[-1]} {sentence}"
        else:
            found += [part for clause in _apart(sentence) if content(part := unframed(clause))]
    return found


def unframed(text: str) -> str:
    """Without interjections and requests to remember."""
    for _ in range(_MOST_FRAMES):
        if (shorter := _peel(text.strip())) == text:
            break
        text = shorter
    return text


def has_steps(text: str) -> bool:
    found = [token.word for token in tokenize(text)]
    return "then" in found or len(classes.SEQUENCE_WORDS.intersection(found)) > 1


def is_next_step(text: str) -> bool:
    return (
        re.match(r"(?i)(?:then|next,|after that|afterwards|finally|lastly|step \w+)\W", text)
        is not None
    )


def segments(text: str) -> list[str]:
    """The parts that sentence ends, commas and dashes set off."""
    return [part for sentence in sentences(text) for part in _SET_OFF.split(sentence) if part]


def questions(message: str) -> list[str]:
    """ "Who is on art, and where is the key?" asks two things. Each keeps its own lead-in."""
    asking = [c for c in clauses(message) if c.mood == "question" and content(c.text)]
    later = [c for c in asking[1:] if c.span[0].norm_ in classes.QUESTION_WORDS]
    if not 0 < len(later) < _MOST_QUESTIONS:
        return [message]
    return _cut_before(later, message)


def asides(message: str) -> list[str]:
    """What a message states, even inside a question or a request."""
    found = []
    for statement in statements(message):
        if is_supposition(statement):
            continue
        if _is_plain(statement):
            found.append(statement)
            continue
        parts = [part for segment in segments(statement) for part in _stated(segment)]
        plain = [part for part in map(unframed, parts) if _is_plain(part) and _says_something(part)]
        found += plain or _owned_names(statement)
    return found


def _stated(text: str) -> list[str]:
    """Each clause, without its "since" or "because". A condition or a time states nothing."""
    found = []
    for clause in clauses(text):
        is_reason = clause.span[0].norm_ in ("since", "because", "as", "so", "that", "now")
        if not clause.is_supposed and (is_reason or not clause.is_subordinate):
            found.append(clause.span[clause.is_subordinate :].text)
    return found if len(clauses(text)) > 1 or is_supposition(text) else [text]


def _owned_names(request: str) -> list[str]:
    """ "Draw my beagle Otis" names a beagle. "Is my beagle Otis?" only asks."""
    found = []
    for name in name_spans(request):
        before = name.doc[max(name.start - 4, 0) : name.start]
        words = [token for token in before if token.norm_ not in ("called", "named")]
        thing = list(takewhile(lambda token: token.pos_ in ("NOUN", "ADJ"), reversed(words)))
        owner = words[-len(thing) - 1 :][:1]
        is_asked = name.sent[0].lemma_ == "be"
        if thing and owner[0].norm_ in ("my", "our") and not is_asked:
            found.append(f"{name.doc[owner[0].i : thing[0].i + 1]} is {name}")
    return found


def _says_something(text: str) -> bool:
    """A clause, or one that drops its "I": "just got back from my shift"."""
    return is_clause(text) or any(token.word in ("my", "our") for token in tokenize(text))


def _is_plain(text: str) -> bool:
    is_edit = re.match(r"(?i)(?:update|change|switch|correct) .+ from .+ to ", text)
    asks = is_question(text) or (is_order(text) and not (is_edit or has_steps(text)))
    return bool(content(text)) and not (asks or is_hedged(text))


def _peel(text: str) -> str:
    tokens = tokenize(text)
    if not tokens or _is_framing(text):
        return ""
    if directive := _DIRECTIVE.match(text):
        rest = text[directive.end() :]
        return rest.removesuffix("?")
    if tokens[0].word in _OPENERS and tokens[0].start == 0 and len(tokens) > 1:
        return text[tokens[0].end :].lstrip(" ,.!:…") if text[tokens[0].end] != "-" else text
    if tokens[-1].word in _CLOSERS:
        return text[: tokens[-1].start].rstrip(" ,")
    marks = list(_SET_OFF.finditer(text))
    lead = text[: marks[0].start()] if marks else ""
    is_first_step = has_steps(text) and lead.lower() in classes.SEQUENCE_WORDS
    if marks and _is_framing(lead) and not is_first_step:
        return text[marks[0].end() :]
    if marks and _is_framing(text[marks[-1].end() :]):
        return text[: marks[-1].start()]
    return text


def _is_framing(segment: str) -> bool:
    tokens = tokenize(segment)
    found = [token for token in tokens if token.is_content]
    if not found:
        return all(token.word in classes.INTERJECTIONS | {"no"} for token in tokens)
    return all(
        token.word in _ABOUT_TELLING | classes.INTERJECTIONS and (token.opens or not token.is_name)
        for token in found
    ) or (len(found) == 1 and found[0].word in classes.INTERJECTIONS)


def _leans_back(sentence: str, before: str) -> bool:
    if is_question(before):
        return False
    opening = [token.bare for token in tokenize(sentence)[:2]]
    leans = opening[0] in ("it", "its", "that", "thats") or opening == ["now", "it"]
    return leans or is_next_step(sentence)


def _apart(sentence: str) -> list[str]:
    """Cut before each clause that can stand without the ones before it."""
    if has_steps(sentence) or len(sentence) > LONGEST_TEXT:
        return [sentence]
    found, hidden = clauses(sentence), masked(sentence)
    cuts: list[Clause] = []
    for at, clause in enumerate(found[1:], 1):
        left = [each for each in found[:at] if not cuts or each.start >= cuts[-1].start]
        is_quoted = not hidden.startswith(clause.span[0].text, clause.start)
        is_listed = ":" in re.sub(r"\d:\d", "", sentence[left[0].start : clause.start])
        if not (is_quoted or is_listed) and _stands_after(left, clause):
            cuts.append(clause)
    return _cut_before(cuts, sentence)


def _stands_after(left: list[Clause], clause: Clause) -> bool:
    if clause.is_subordinate or clause.span[0].norm_ == "so":  # a result stays with its cause
        return False
    has_subject = clause.subject is not None and clause.subject.start >= clause.span.start
    # What follows "when the door opens" may hang on it too.
    depends = any(c.is_subordinate or c.is_supposed or is_hedged(c.text) for c in left)
    is_joined = has_subject and left[-1].mood == "statement" and not depends
    if not (is_joined or clause.root.sent != left[-1].root.sent):
        return False
    if clause.mood != "statement" or clause.subject is None:
        # "To get in, knock, turn the key and push" stays whole.
        is_step = left[0].span[0].tag_ == "TO" or left[-1].mood == "imperative"
        return not (is_step and clause.mood == "imperative")
    opening = clause.subject[0].norm_
    if opening in ("he", "she", "his", "her"):
        # "We renamed the hero, she's Ash now" reads better whole than with a guessed subject.
        return any(is_person(token) for each in left for token in each.span)
    return opening not in ("it", "its", "that", "they", "their", "which")


def _cut_before(cuts: list[Clause], text: str) -> list[str]:
    parts = (text[a:b] for a, b in pairwise([0, *(clause.start for clause in cuts), len(text)]))
    return [_LAST_JOINT.sub("", part) for part in parts]
