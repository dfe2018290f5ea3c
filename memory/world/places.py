"""Whether a sentence says where a thing is, or who has it, and doesn't merely name it."""

from collections.abc import Sequence

from mindgate.language import closed_classes as classes
from mindgate.language.lexicon import Token, lemmas, stem, stems, terms, tokenize, verb_forms
from mindgate.language.quoting import masked
from mindgate.memory.vectors import Vectors

PLACE_WORDS = classes.PREPOSITIONS - classes.word_set(
    "about of for as with without than per after before during until till"
)
_PARTICLES = classes.word_set("up down out off over")
# Verbs that move a thing with no need to say where to. The encoder finds others like them.
_TAKING = tokenize("took stole grabbed picked gave handed dropped lost found bought sold destroyed")
_GOING = tokenize("left entered arrived departed returned fled escaped vanished died")
_ALIKE = 0.6
_HAVING = stems("have hold carry keep")
# "Brom spoke to Wick" and "Brom looked in the box" don't move Brom.
_ADDRESSING = stems("speak talk say shout call listen look stare point wave nod whisper")


def places(text: str, thing: str, vectors: Vectors) -> bool:
    """`thing` is the stem of the noun that names it."""
    tokens = tokenize(masked(text))
    if any(token.is_negation for token in tokens):
        return False
    return any(
        _is_put(before, after, vectors) if _is_object(before) else _is_there(after, vectors)
        for before, after in _around(tokens, thing)
        if _is_object(before) or not any(map(_is_verb, before))
    )


def handles(text: str, thing: str) -> bool:
    """Whether something is done to it, which may have moved or changed it."""
    return any(_is_object(before) for before, _ in _around(tokenize(masked(text)), thing))


def only_qualifies(text: str, thing: str) -> bool:
    """As "Brom" does in "Brom's dog", and "cellar" in "the cellar key"."""
    return thing in terms(text) and not _around(tokenize(text), thing)


def _around(tokens: Sequence[Token], thing: str) -> list[tuple[Sequence[Token], Sequence[Token]]]:
    """The words before and after each phrase that stands for the thing."""
    return [
        (tokens[: _phrase_start(tokens, at)], tokens[at + 1 :])
        for at, token in enumerate(tokens)
        if stem(token.word) == thing and _heads_phrase(tokens, at)
    ]


def _is_object(before: Sequence[Token]) -> bool:
    return any(map(_is_verb, before)) and before[-1].word not in classes.PREPOSITIONS - _PARTICLES


def _is_there(after: Sequence[Token], vectors: Vectors) -> bool:
    """As in "the key lies under the mat", "Brom left" and "the key was stolen"."""
    verbs = [token for token in after if token.is_content and verb_forms(token.word)][:1]
    is_passive = bool(after) and after[0].word in classes.BE
    if _resembles(verbs, _GOING + (_TAKING if is_passive else ()), vectors):
        return True
    if verbs and not is_passive and stem(verbs[0].word) in _ADDRESSING:
        return False
    for token in after:
        if token.word in PLACE_WORDS or (is_passive and token.word in ("with", "here", "gone")):
            return True
        if token.word in classes.DETERMINERS or token.is_name:
            break  # the place that follows is that of the verb's object
    return False


def _is_put(before: Sequence[Token], after: Sequence[Token], vectors: Vectors) -> bool:
    """As in "Wick hid the key in a boot" and "Sela picked up the key"."""
    verbs = [token for token in before if _is_verb(token)][-1:]
    moves = stem(verbs[0].word) in _HAVING or _resembles(verbs, _TAKING, vectors)
    return moves or any(token.word in PLACE_WORDS for token in after)


def _heads_phrase(tokens: Sequence[Token], at: int) -> bool:
    if tokens[at].bare != tokens[at].word:
        return False
    if at + 1 == len(tokens) or not (after := tokens[at + 1]).is_content or after.is_time:
        return True
    is_inflected = bool(verb_forms(after.word) - {"VB", "VBP"})
    return is_inflected or "ADV" in lemmas(after.word) or "NOUN" not in lemmas(after.word)


def _phrase_start(tokens: Sequence[Token], at: int) -> int:
    start = at
    while start and tokens[start - 1].is_content:
        start -= 1
    # In "the guard took Brom", the article is the guard's.
    is_anothers = tokens[at].is_name and any(map(_is_verb, tokens[start:at]))
    if start and tokens[start - 1].word in classes.DETERMINERS and not is_anothers:
        return start - 1
    return next((i + 1 for i in reversed(range(start, at)) if _is_verb(tokens[i])), start)


def _is_verb(token: Token) -> bool:
    is_finite = bool(verb_forms(token.word) & {"VBD", "VBZ"}) and not token.is_name
    return is_finite or token.word in classes.AUXILIARIES


def _resembles(verbs: Sequence[Token], examples: Sequence[Token], vectors: Vectors) -> bool:
    return bool(verbs) and float(vectors.likeness(verbs, examples).max()) >= _ALIKE
