"""A card's text, with its macros filled in and its example messages made into talk."""

import html
import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

from mindgate.character import Exchange
from mindgate.text import sentences

_MACRO = re.compile(r"\{\{([^{}]*)\}\}")
_OLD_MACRO = re.compile(r"<(char|bot|user)>", re.IGNORECASE)
_BREAK = re.compile(r"<br\s*/?>|</(?:p|div|li)>", re.IGNORECASE)
_FORMATTING = re.compile(
    r"</?(?:[abipu]|em|strong|span|div|font|img|[ou]l|li)(?: [^<>]*)?>|\x1b\[[\d;]*m", re.IGNORECASE
)
_DEEPEST_MACRO = 5
_PLAYER = "\0"  # holds the place until it is known whether a sentence starts there
_USER = re.compile(r"\{\{\s*user\s*\}\}", re.IGNORECASE)
_EXAMPLE_LINE = re.compile(r"^ *(?:<start>|\{\{(?:user|char)\}\}:.*)", re.I | re.M)
_QUOTED = re.compile(r'["“]([^"“”]+)["”]')
_ACTION = re.compile(r"(?<!\*)\*(?!\*)([^*]+)\*")
_SPOKEN_CHARACTERS = 200


def filled(text: str, name: str, player: str) -> str:
    """Where a macro is random, the file is written once, so it gets the first value."""

    def value(macro: re.Match[str]) -> str:
        word, _, argument = macro[1].partition(":")
        match word.strip().lower():
            case "char":
                return name
            case "user":
                return _PLAYER
            case "random" | "pick":
                first = re.split(r"::|(?<!\\),", argument.lstrip(":"))[0]
                return first.replace("\\,", ",").strip()
            case "roll":
                return "1"
            case "reverse":
                return argument[::-1]
        return ""  # a comment, or another program's own macro

    text = _with_one_kind_of_macro(printable(text))
    for _ in range(_DEEPEST_MACRO):
        text = _MACRO.sub(value, text)
    capital = player[:1].upper() + player[1:]
    text = re.sub(rf"(?m)(^ *|[.!?] +){_PLAYER}", lambda start: start[1] + capital, text)
    return text.replace(_PLAYER, player).strip()


def printable(text: str) -> str:
    """Without HTML's formatting, and what could command a terminal or can't be saved."""
    text = unicodedata.normalize("NFC", html.unescape(_FORMATTING.sub("", _BREAK.sub("\n", text))))
    text = re.sub(r"\r\n?", "\n", text).replace("\t", " ").replace("\xa0", " ")
    return "".join(
        c for c in text if c == "\n" or unicodedata.category(c) not in ("Cc", "Cs", "Cn")
    )


def split_off_examples(description: str) -> tuple[str, str]:
    """A description's prose, and the example messages that many writers put among it."""
    description = _with_one_kind_of_macro(description)
    return _EXAMPLE_LINE.sub("", description), "\n".join(_EXAMPLE_LINE.findall(description))


def exchanges(examples: str, names: list[str]) -> Iterator[Exchange]:
    """Each message of the user with the character's answer. `names[0]` is what it is called."""
    character = "|".join([r"\{\{\s*char\s*\}\}", *map(re.escape, names)])
    speaker = re.compile(rf"^[ *]*(?:({_USER.pattern}|user|you)|{character})\**:\**", re.I | re.M)
    for talk in re.split(r"(?i)<start>", _with_one_kind_of_macro(printable(examples))):
        _, *parts = speaker.split(talk)
        messages = zip(parts[::2], parts[1::2], strict=True)
        for (is_user, asked), (is_user_again, answer) in pairwise(messages):
            player, reply = spoken(asked, names[0]), spoken(answer, names[0])
            if is_user and not is_user_again and player and reply:
                yield Exchange(player=player, reply=reply)


def spoken(message: str, name: str) -> str:
    """The first things said aloud. Cards narrate, around quotes or between asterisks."""
    message = re.sub(rf"(?i){_USER.pattern}['’]s", "your", _with_one_kind_of_macro(message))
    message = filled(message, name, "friend")
    # One word between asterisks, inside a sentence, is stressed and not acted.
    message = re.sub(r"(?<=\w )\*(\w+)\*(?=[.,!?]| [a-z])", r"\1", message)
    message = _ACTION.sub(" ", message).replace("*", "").strip()
    quotes = [quote.strip() for quote in _QUOTED.findall(message)]
    if any(quote[-1:] in ",.!?…—~" for quote in quotes):  # speech, and not a name in quotes
        said = " ".join(quotes)
        message = (
            re.sub(r",(?= [A-Z]|$)", ".", said) if len(quotes) > 1 else re.sub(",$", ".", said)
        )
    return start_of(" ".join(message.split()), _SPOKEN_CHARACTERS)


def start_of(text: str, most: int) -> str:
    """As many whole sentences as fit in `most` characters, or else whole words."""
    kept = ""
    for sentence in sentences(text):
        if len(kept) + len(sentence) > most:
            return kept.strip() or sentence[:most].rsplit(" ", 1)[0]
        kept += f"{sentence} "
    return kept.strip()


def _with_one_kind_of_macro(text: str) -> str:
    return _OLD_MACRO.sub(lambda old: "{{user}}" if old[1].lower() == "user" else "{{char}}", text)
