"""Finds a game action's arguments in what the player said. Only declared values can come out."""

from dataclasses import dataclass
from difflib import SequenceMatcher

from lemminflect import getAllLemmas

from mindgate.character import ActionArgument, GameAction
from mindgate.language.closed_classes import NUMBER_WORDS
from mindgate.language.lexicon import Token, lemmas, tokenize

Values = dict[str, str | int]

_AMOUNTS = {"couple": 2, "pair": 2, "brace": 2, "dozen": 12, "single": 1}
_JUST_ONE = frozenset({"a", "an", "another"})
# A value after one of these is where the player is leaving, or what they don't want.
_AGAINST = frozenset({"from", "out", "leave", "instead", "than", "without", "forget", "skip"})
_AFTER_A_COUNT = frozenset({"please", "pls", "more", "if"})
_REACH = 6
_MISSPELT = 0.8


@dataclass(frozen=True)
class _Mention:
    value: str
    start: int
    end: int


def find_arguments(action: GameAction, text: str) -> list[Values]:
    """A set of values for each command: "bread and two ales" is two. Unsaid ones are left out.

    A later line answers a question about an earlier one, and overrides it: in a list, only
    the values that aren't allowed.
    """
    found: list[Values] = [{}]
    for line in text.split("\n"):
        later = _in_line(action, line)
        if len(later) > 1:
            found = [found[0] | values for values in later]
        else:
            kept = (_allowed(action, values) if found[1:] else {} for values in found)
            found = [values | later[0] | sure for values, sure in zip(found, kept, strict=True)]
    return found


def _allowed(action: GameAction, values: Values) -> Values:
    """What needs no answer, with the defaults of what wasn't said."""
    given = {a.name: (a, values.get(a.name, a.default)) for a in action.arguments}
    return {name: v for name, (a, v) in given.items() if v is not None and a.allows(v)}


def _in_line(action: GameAction, line: str) -> list[Values]:
    tokens = tokenize(line)
    choices = [argument for argument in action.arguments if argument.type == "choice"]
    numbers = [argument.name for argument in action.arguments if argument.type == "integer"]
    mentions = {
        argument.name: _wanted(_mentions(argument, tokens), tokens, line) for argument in choices
    }
    shared: Values = {name: found[0].value for name, found in mentions.items() if found}
    # Only things that are counted can be listed: nobody goes to two places at once.
    counted = mentions[choices[0].name] if choices and numbers else []
    if not counted or len(numbers) > 1:
        said = [amount for _, amount in _amounts(tokens)]
        return [shared | dict(zip(numbers, said, strict=False))]
    commands = []
    for mention in counted:
        values = shared | {choices[0].name: mention.value}
        count = _count_of(mention, tokens, line, alone=len(counted) == 1)
        commands.append(values if count is None else values | dict.fromkeys(numbers, count))
    return commands


def _mentions(argument: ActionArgument, tokens: tuple[Token, ...]) -> list[_Mention]:
    phrases = [
        (value, [token.bare for token in tokenize(phrase.replace("_", " "))], phrase == value)
        for value in argument.values
        for phrase in (value, *argument.synonyms.get(value, []))
    ]
    found = [
        (_Mention(value, start, start + len(parts)), named)
        for start in range(len(tokens))
        for value, parts, named in sorted(phrases, key=lambda phrase: -len(phrase[1]))
        if 0 < len(parts) <= len(tokens) - start and all(map(_is_form_of, tokens[start:], parts))
    ]
    kept: list[_Mention] = []
    for mention, named in found:
        # In "a pint of milk" the thing is what follows, unlike in "a pint of your best".
        after = [token.word for token in tokens[mention.end : mention.end + 2]]
        holds_another = not named and after[:1] == ["of"] and (after[1:] != ["your"] or found[1:])
        if not holds_another and (not kept or mention.start >= kept[-1].end):
            kept.append(mention)
    return kept


def _is_form_of(token: Token, word: str) -> bool:
    said = token.bare
    singular = said.removesuffix("s")
    if word in (said, singular, f"{said}s", *getAllLemmas(said, "NOUN").get("NOUN", ())):
        return True
    unknown = len(said) > 2 and not lemmas(said) and said[0] == word[0] and token.is_content
    return unknown and SequenceMatcher(None, singular, word.removesuffix("s")).ratio() >= _MISSPELT


def _wanted(mentions: list[_Mention], tokens: tuple[Token, ...], line: str) -> list[_Mention]:
    """The first value that is asked for, and any that are listed with it."""
    wanted: list[_Mention] = []
    for mention in mentions:
        before = _lead_up(mention, tokens, line)
        words = [token.word for token in before]
        if "to" in words:
            before = before[: words.index("to")]
        if any(t.word in _AGAINST or t.is_negation for t in before[:3]):
            continue
        if not wanted or (
            _listed_after(wanted[-1], mention, tokens, line)
            and all(mention.value != earlier.value for earlier in wanted)
        ):
            wanted.append(mention)
    return wanted


def _listed_after(first: _Mention, second: _Mention, tokens: tuple[Token, ...], line: str) -> bool:
    between = tokens[first.end : second.start]
    gap = line[tokens[first.end - 1].end : tokens[second.start].start]
    joined = gap.lstrip().startswith((",", "&", "and ", "plus "))
    verbs = any(token.is_content and set(lemmas(token.bare)) == {"VERB"} for token in between)
    return joined and len(between) <= 4 and not verbs


def _lead_up(mention: _Mention, tokens: tuple[Token, ...], line: str) -> list[Token]:
    """The words before a value in its own clause, nearest first."""
    before = []
    for index in reversed(range(max(mention.start - _REACH, 0), mention.start)):
        gap = line[tokens[index].end : tokens[index + 1].start]
        if gap.strip(" -'") or tokens[index].word in ("and", "but"):
            break
        before.append(tokens[index])
    return before


def _count_of(mention: _Mention, tokens: tuple[Token, ...], line: str, alone: bool) -> int | None:
    amounts = dict(_amounts(tokens))
    for back, token in enumerate(_lead_up(mention, tokens, line), start=1):
        if mention.start - back in amounts:
            return amounts[mention.start - back]
        if token.word in _JUST_ONE or token.word in ("us", "me"):
            break
    later = (
        amount
        for place, amount in amounts.items()
        if place >= mention.end and _counts_back(place, mention, tokens, line)
    )
    return next(later, None) if alone else None


def _counts_back(place: int, mention: _Mention, tokens: tuple[Token, ...], line: str) -> bool:
    """True of "ale, three of them", but not of "ale for three friends" or "the key to room 7"."""
    rest = [token.word for token in tokens[place + 1 : place + 3]]
    counts_nothing_else = not rest or rest[0] in _AFTER_A_COUNT or rest[-1] in ("them", "those")
    before = tokens[place - 1]
    is_label = (
        place > mention.end and before.is_content and line[before.end : tokens[place].start] == " "
    )
    return counts_nothing_else and not is_label


def _amounts(tokens: tuple[Token, ...]) -> list[tuple[int, int]]:
    """Each amount, by the place of its last word."""
    amounts: list[tuple[int, int]] = []
    for index, token in enumerate(tokens):
        digits = NUMBER_WORDS.get(token.word, token.word.strip("x").replace(",", ""))
        value = int(digits) if digits.isdecimal() and len(digits) < 10 else _AMOUNTS.get(token.word)
        if value is None:
            continue
        if amounts and amounts[-1][0] == index - 1 and token.word.isalpha():
            earlier = amounts.pop()[1]  # "twenty five", "two dozen"
            value = earlier + value if earlier > value else earlier * value
        elif token.word == "dozen" and "half" in [
            t.word for t in tokens[max(index - 2, 0) : index]
        ]:
            value //= 2
        amounts.append((index, value))
    return amounts
