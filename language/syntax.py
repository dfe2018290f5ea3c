"""Just enough parsing to find a clause's verb, subject and names."""

from collections.abc import Sequence
from itertools import pairwise

from mindgate.language import closed_classes as classes
from mindgate.language.lexicon import Token, is_plural, lemmas, tokenize, verb_forms

_CONTRACTED = ("'m", "'re", "'ve", "'ll", "'d")
_PLURAL_SUBJECTS = classes.word_set("i you u we they")


def verb_at(tokens: Sequence[Token]) -> int | None:
    """Where the first finite verb is. A contraction such as "she's" counts as one."""
    for at in range(len(tokens)):
        if _is_auxiliary(tokens, at):
            return at
        # In "the flange bolts are loose", the verb that follows shows "bolts" to be a noun.
        if _agrees(tokens, at) and not (at + 1 < len(tokens) and _outranks(tokens, at + 1)):
            return at
    return None


def is_clause(text: str) -> bool:
    return verb_at(tokenize(text)) is not None


def subject(text: str) -> str:
    """The words before the verb."""
    tokens = tokenize(text)
    at = verb_at(tokens)
    if at is None:
        return ""
    verb = tokens[at]
    end = verb.start + len(verb.bare) if verb.bare != verb.word else verb.start
    return text[:end].rsplit(",", 1)[-1].rsplit(":", 1)[-1].strip()


def names(text: str) -> list[str]:
    """Runs of capitalised words, such as "Mrs Adeyemi"."""
    tokens = tokenize(text)
    spans: list[list[int]] = []
    for at, token in enumerate(tokens):
        if not (token.is_name or _opens_as_name(tokens, at)):
            continue
        end = token.end - (len(token.word) - len(token.bare))
        if spans and text[spans[-1][1] : token.start] in (" ", "-"):
            spans[-1][1] = end
        else:
            spans.append([token.start, end])
    return [text[start:end] for start, end in spans]


def is_question(text: str) -> bool:
    tokens = [token for token in tokenize(text) if token.word not in classes.INTERJECTIONS]
    if text.rstrip("\"'”’)! ").endswith(("?", "？")):
        return True
    if len(tokens) < 2:
        return False
    first, second = tokens[:2]
    if first.bare in classes.QUESTION_WORDS:
        # "When the bell rings, we leave" states something.
        has_own_subject = second.bare in classes.DETERMINERS | classes.SUBJECT_PRONOUNS
        return first.bare != first.word or first.word.endswith("s") or not has_own_subject
    return first.word in classes.AUXILIARIES and (
        second.word in classes.SUBJECT_PRONOUNS | classes.DETERMINERS
    )


def is_verb_in_question(tokens: Sequence[Token], at: int) -> bool:
    """Whether a word acts as a verb, where the auxiliary may stand before the subject."""
    token = tokens[at]
    forms, parts = verb_forms(token.word), lemmas(token.word)
    before = [t for t in tokens[:at] if not _is_adverb(t)]
    if not forms or (token.is_name and not token.opens):
        return False
    last = before[-1].word if before else ""
    if last in classes.DETERMINERS | {"which", "what", "many"} or last.endswith("'s"):
        return last in ("who's", "what's") and "VBG" in forms
    if last in classes.SUBJECT_PRONOUNS | {"to", "who", "whos", ""} or set(parts) == {"VERB"}:
        return True
    if not token.word.endswith("s") and parts["VERB"] != token.word:
        return True
    if "VBZ" in forms:
        return not any(t.word in classes.AUXILIARIES for t in tokens) and before[-1].is_content
    # "When does the north gate shut?": the last bare verb after "do" or a modal.
    helped = any(t.word in classes.MODALS | {"do", "does", "did"} for t in before)
    taken = any(t.word in classes.SUBJECT_PRONOUNS for t in before)
    after = tokens[at + 1] if at + 1 < len(tokens) else None
    ends_run = after is None or not (after.is_content or after.word in ("have", "do", "be"))
    return helped and ends_run and not taken and before[-1].is_content


def is_order(text: str) -> bool:
    """ "Make the guards patrol": a bare verb, and then its object."""
    tokens = tokenize(text)
    if len(tokens) < 2 or "VB" not in verb_forms(tokens[0].word):
        return False
    if tokens[0].word == "guess" and tokens[1].word in classes.QUESTION_WORDS:
        return True
    return tokens[1].word in classes.DETERMINERS | classes.PRONOUNS - {"i", "we"}


def is_supposition(text: str) -> bool:
    """ "What if...", "imagine...", "if I were...": plainly not how things are."""
    found = [token.word for token in tokenize(text)]
    pairs = set(pairwise(found))
    if pairs & {
        ("what", "if"),
        ("let's", "say"),
        ("lets", "say"),
        ("if", "only"),
        ("wish", "i"),
        ("i", "wish"),
    }:
        return True
    would = any(word.endswith("'d") or word in ("would", "wouldn't") for word in found)
    return not classes.SUPPOSING.isdisjoint(found[:3]) or ("if" in found and would)


def is_hedged(text: str) -> bool:
    found = {token.word for token in tokenize(text)}
    states_preference = found & {"rather", "prefer"}
    return bool(found & classes.HEDGES) and not states_preference


def _is_auxiliary(tokens: Sequence[Token], at: int) -> bool:
    token = tokens[at]
    if token.word in classes.AUXILIARIES:
        return not (token.is_name or token.is_time) and (at == 0 or tokens[at - 1].word != "to")
    if token.word in classes.SUBJECTS_WITH_VERB or token.word.endswith(_CONTRACTED):
        return True
    if at + 1 == len(tokens) or not (token.word.endswith("'s") or token.word == "its"):
        return False
    after = tokens[at + 1]
    if token.word != "its" and not token.is_content:
        return True
    # "Jasper's doing the art" has a verb; "Jasper's drawing tablet is here" has it later.
    is_participle = bool(verb_forms(after.word) & {"VBG", "VBN"})
    if not after.is_content or after.is_number:
        return after.word not in classes.AUXILIARIES
    return is_participle and not any(t.word in classes.AUXILIARIES for t in tokens[at + 1 : at + 4])


def _agrees(tokens: Sequence[Token], at: int) -> bool:
    """Whether the word can be a finite verb whose subject ends just before it."""
    token = tokens[at]
    forms = verb_forms(token.word)
    if not forms or not token.is_content or token.is_name:
        return False
    last = next((tokens[n] for n in reversed(range(at)) if not _is_adverb(tokens[n])), None)
    if last is None:
        return False
    if last.word in _PLURAL_SUBJECTS:
        return bool(forms & {"VB", "VBD"})
    if last.word in classes.SUBJECT_PRONOUNS or last.word in ("who", "nobody", "everyone"):
        return bool(forms & {"VBZ", "VBD"})
    parts = lemmas(last.word)
    is_noun = last.is_name or last.is_number or not parts or "NOUN" in parts
    if not last.is_content or last.bare != last.word or not is_noun:
        return False
    is_many = is_plural(last.word) and not last.is_name
    return "VBD" in forms or ("VB" if is_many else "VBZ") in forms


def _outranks(tokens: Sequence[Token], at: int) -> bool:
    word = tokens[at].word
    if word in classes.AUXILIARIES:
        return True
    then_object = at + 1 < len(tokens) and not tokens[at + 1].is_content
    return "VB" in verb_forms(word) and _agrees(tokens, at) and then_object


def _is_adverb(token: Token) -> bool:
    return token.word in ("now", "still", "just", "also", "only") or (
        set(lemmas(token.word)) == {"ADV"} and token.word not in classes.PREPOSITIONS
    )


def _opens_as_name(tokens: Sequence[Token], at: int) -> bool:
    """ "Mark is here" and "Rose Quill sings": a common word that opens a sentence as a name."""
    token = tokens[at]
    if not (token.opens and token.text[0].isupper() and token.is_content) or at + 1 == len(tokens):
        return False
    parts, after = lemmas(token.bare), tokens[at + 1]
    if parts.get("NOUN") != token.bare or token.is_time or token.is_number:
        return False
    return ("VERB" not in parts and after.is_name) or verb_at(tokens[at : at + 6]) in (0, 1)
