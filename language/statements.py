"""Cutting a message into the statements that it makes, without the talk around them."""

import re

from mindgate.language import closed_classes as classes
from mindgate.language.lexicon import Token, content, tokenize
from mindgate.language.quoting import masked
from mindgate.language.syntax import (
    is_clause,
    is_hedged,
    is_order,
    is_question,
    is_supposition,
    names,
    verb_at,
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
    r"|make a note|write down|jot down)(?: that)? (?!to\b|for\b|when\b|what\b|who\b|where\b)",
    re.IGNORECASE,
)
_JOINT = re.compile(r";\s+|,?(?<!\s)\s++(?:and|but|while|whereas)\s+|,\s+", re.IGNORECASE)
_DEPENDENT = re.compile(r"(?i)(?:^|\s)(?:since|because|given that|now that|in mind that|so)\s")
_OWNED_NAME = re.compile(r"\b((?i:my|our)(?: [a-z]+){1,2}?) (?:is |called |named )?([A-Z]\w+)")
_NEXT_QUESTION = re.compile(
    r"(?:,? and|(?<=\?)(?: and)?) (?=(?:who|what|when|where|which|how)\b.* )", re.IGNORECASE
)
_OPENERS = (classes.INTERJECTIONS - {"right", "look", "well", "listen"}) | {"and", "but", "plus"}
_CLOSERS = classes.word_set("btw fyi lol lmao haha please pls thanks tho")
_LONGEST_SUBJECT = 6
# These keep the work in line with the length of the message.
_MOST_FRAMES = 10
_LONGEST_SPLIT = 600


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
            found += [part for clause in _clauses(sentence) if content(part := unframed(clause))]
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
    parts = _NEXT_QUESTION.split(message)
    stand_alone = all(is_question(part.rsplit(",", 1)[-1]) and content(part) for part in parts[:-1])
    return parts if stand_alone and content(parts[-1]) and len(parts) <= 3 else [message]


def asides(message: str) -> list[str]:
    """What a message states, even inside a question or a request."""
    found = []
    for statement in statements(message):
        if is_supposition(statement):
            continue
        if _is_plain(statement):
            found.append(statement)
            continue
        parts = [part for segment in segments(statement) for part in _DEPENDENT.split(segment)]
        plain = [part for part in map(unframed, parts) if _is_plain(part) and _says_something(part)]
        found += plain or _owned_names(statement)
    return found


def _owned_names(request: str) -> list[str]:
    """ "Draw my beagle Otis" names a beagle. "Is my beagle Otis?" only asks."""
    if is_question(request) and classes.MODALS.isdisjoint(t.word for t in tokenize(request)[:1]):
        return []
    return [
        f"{thing} is {name}"
        for thing, name in _OWNED_NAME.findall(request)
        if all(token.is_content for token in tokenize(thing)[1:])
    ]


def _says_something(text: str) -> bool:
    """A clause, or one that drops its "I": "just got back from my shift"."""
    return is_clause(text) or any(token.word in ("my", "our") for token in tokenize(text))


def _is_plain(text: str) -> bool:
    is_edit = re.match(r"(?i)(?:update|change|switch|correct) .+ from .+ to ", text)
    asks = is_question(text) or (is_order(text) and not is_edit)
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


def _clauses(sentence: str) -> list[str]:
    if has_steps(sentence) or len(sentence) > _LONGEST_SPLIT:
        return [sentence]

    for joint in _JOINT.finditer(masked(sentence)):
        left, right = sentence[: joint.start()], sentence[joint.end() :]
        if _has_only_pronoun_for(left, right):
            continue
        if _stands_alone(left) and (_opens_clause(right) or _asks_after(joint[0], right)):
            return [left, *_clauses(right)]
    return [sentence]


def _has_only_pronoun_for(left: str, right: str) -> bool:
    """ "We renamed the hero, she's Ash now" reads better whole than with a guessed subject."""
    opening = [token.bare for token in tokenize(right)[:1]]
    return not classes.THIRD_PERSON.isdisjoint(opening) and not names(left)


def _stands_alone(text: str) -> bool:
    found = {token.word for token in tokenize(text)}
    depends = found & (classes.SUBORDINATORS | classes.SUPPOSING | classes.HEDGES) or is_question(
        text
    )
    return is_clause(text) and not depends and ":" not in re.sub(r"\d:\d", "", text)


def _asks_after(joint: str, text: str) -> bool:
    tokens = tokenize(unframed(text))
    opens = bool(tokens) and tokens[0].bare in classes.QUESTION_WORDS | classes.AUXILIARIES
    return "," in joint and opens and tokens[0].word != "which" and is_question(text)


def _opens_clause(text: str) -> bool:
    tokens = tokenize(_JOINT.split(text)[0])
    at = verb_at(tokens)
    if at is None or at > _LONGEST_SUBJECT or not _can_open_subject(tokens[0]):
        return False
    if any(token.word in classes.QUESTION_WORDS | {"that"} for token in tokens[:at]):
        return False
    return at > 0 or tokens[0].word not in classes.AUXILIARIES


def _can_open_subject(token: Token) -> bool:
    if token.bare in ("it", "its", "that", "thats", "they", "their", "theyre"):
        return False
    subjects = classes.DETERMINERS | classes.SUBJECT_PRONOUNS | classes.SUBJECTS_WITH_VERB
    return token.is_content or token.bare in subjects
