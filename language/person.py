"""Turning "I" and "you" to fit who is speaking now."""

from collections.abc import Sequence

from mindgate.language import closed_classes as classes
from mindgate.language.lexicon import Token, lemmas, third_person, tokenize, verb_forms
from mindgate.language.quoting import outside_quotes


def _table(pairs: str) -> dict[str, str]:
    return dict(pair.replace("_", " ").split(":") for pair in pairs.split())


_I_TO_YOU = _table(
    "i:you me:you my:your mine:yours myself:yourself i'm:you're im:you're i've:you've "
    "ive:you've i'll:you'll i'd:you'd"
)
_WE_TO_YOU = _table(
    "we:you us:you our:your ours:yours ourselves:yourselves we're:you're we've:you've "
    "we'll:you'll we'd:you'd"
)
_YOU_TO_I = _table(
    "you:I u:I your:my ur:my yours:mine yourself:myself you're:I'm youre:I'm you've:I've "
    "you'll:I'll you'd:I'd"
)
_I_TO_NAME = _table(
    "i:{} me:{} my:{}'s mine:{}'s myself:themselves i'm:{}_is im:{}_is i've:{}_has ive:{}_has "
    "i'll:{}_will i'd:{}_would"
)
_AFTER_YOU = _table("am:are was:were wasn't:weren't")
_AFTER_I = _table("are:am were:was weren't:wasn't aren't:am_not")
_AFTER_NAME = _table("am:is have:has haven't:hasn't do:does don't:doesn't dont:doesn't")
# "You need a key to get in" is about anybody.
_MAKES_YOU_GENERAL = classes.word_set("if when whenever once to before after until unless")
_RULE_VERBS = classes.word_set("can can't cannot must need have gotta should get")


def to_listener(
    text: str, speaker: str = "", *, in_group: bool = False, steps: bool = False
) -> str:
    """What a player said, as the character says it back. `speaker` names another player."""
    table = {**(_I_TO_NAME if speaker else _I_TO_YOU), **({} if in_group else _WE_TO_YOU)}
    if not steps and not _is_general(tokenize(text)):
        table |= _YOU_TO_I
    return outside_quotes(text, lambda part: _turn(part, table, speaker))


def to_named(text: str, speaker: str) -> str:
    """With the speaker's name for "I", so that it means the same from anybody."""
    return outside_quotes(text, lambda part: _turn(part, _I_TO_NAME, speaker))


def to_own(text: str) -> str:
    """What an author wrote to the character, as the character says it."""
    return outside_quotes(text, lambda part: _turn(part, _YOU_TO_I, ""))


def _is_general(tokens: Sequence[Token]) -> bool:
    found = [token.word for token in tokens]
    if "you" not in found or not classes.FIRST_PERSON.isdisjoint(found):
        return False
    at = found.index("you")
    return bool(_MAKES_YOU_GENERAL & set(found[:at]) or _RULE_VERBS & set(found[at + 1 : at + 2]))


def _turn(text: str, table: dict[str, str], speaker: str) -> str:
    tokens = tokenize(text)
    changes: dict[int, str] = {}
    for at, token in enumerate(tokens):
        if token.word not in table or not _is_pronoun(tokens, at):
            continue
        new = table[token.word].format(speaker)
        if new == "I" and _is_object(tokens, at):
            new = "me"
        elif token.word in ("i", "you", "u"):
            changes |= _agreement(tokens, at, new)
        changes[at] = new[0].upper() + new[1:] if token.opens and token.text[0].isupper() else new
    for at in sorted(changes, reverse=True):
        text = text[: tokens[at].start] + changes[at] + text[tokens[at].end :]
    return text


def _is_pronoun(tokens: Sequence[Token], at: int) -> bool:
    token, before = tokens[at], tokens[at - 1] if at else None
    after = tokens[at + 1] if at + 1 < len(tokens) else None
    if token.word == "mine":
        modified = before and (before.word in classes.DETERMINERS or before.is_content)
        return token.opens or (token.text == "mine" and not modified)
    if token.text == "I" and before and before.is_name and before.end + 1 == token.start:
        return bool(after and (verb_forms(after.word) or "ADV" in lemmas(after.word)))  # "Henry I"
    if token.text in ("US", "U", "IM"):
        return False
    return token.opens or token.bare == "i" or not token.text.istitle()  # "Among Us"


def _is_object(tokens: Sequence[Token], at: int) -> bool:
    if tokens[at].opens:
        return False
    before = tokens[at - 1].word
    verb_follows = at + 1 < len(tokens) and tokens[at + 1].word in classes.AUXILIARIES
    return not verb_follows and (
        before in classes.PREPOSITIONS
        or (bool(verb_forms(before)) and before not in classes.AUXILIARIES)
    )


def _agreement(tokens: Sequence[Token], at: int, subject: str) -> dict[int, str]:
    table = {"you": _AFTER_YOU, "I": _AFTER_I}.get(subject, _AFTER_NAME)
    before = tokens[at - 1].word if at and not tokens[at].opens else ""
    if before in classes.AUXILIARIES:  # a question: the verb came first
        return {at - 1: table[before]} if before in table else {}
    if before == "and" and at > 1 and tokens[at - 2].is_name:
        return {}
    for place in range(at + 1, len(tokens)):
        word = tokens[place].word
        if word in table:
            return {place: table[word]}
        if word in classes.AUXILIARIES:
            break
        if "VB" in verb_forms(word) and tokens[place].is_content:
            is_present = table is _AFTER_NAME and "VBD" not in verb_forms(word)
            return {place: third_person(word)} if is_present else {}
        if "ADV" not in lemmas(word):
            break
    return {}
