"""The markers that lock lore, such as [tags: trusted], and the slips that only resemble one."""

import html
import logging
import re
import unicodedata
from difflib import get_close_matches

from mindgate.errors import ConfigError
from mindgate.memory.lore_files.passage import OPEN, Lock

log = logging.getLogger(__name__)

HOW_TO_MARK = "Write [tags: name], [until: name] or [affinity: 40]"

_WORD = "tags?|secret|until|affinity"
# Some editors put a backslash before each bracket as they save.
MARKER = re.compile(
    rf"(?:\\?\[)+\s*(?P<word>{_WORD})\s*:(?P<value>(?:[^\[\]\n]|\n(?!\s*\n))*?)(?:\\?\])+", re.I
)
_LOCK_WORDS = (
    *("tag", "tags", "tagged", "secret", "until", "affinity", "unlock", "unlocked", "lock"),
    *("locked", "requires", "needs", "hidden", "private", "spoiler"),
)
_ANY_WORD = "|".join(_LOCK_WORDS)
_SLIP = re.compile(
    rf"""
      [\[{{<【]\s*(?:{_WORD})\b                           # [tags trusted]
    | [\[{{<【(]\s*(?:{_ANY_WORD})\s*[:=)\]}}]            # (tags: trusted), [hidden]
    | \(\s*(?:tags?\s+\S+\)|affinity\W*\d)                # (tags trusted)
    | \b(?:{_WORD})\s*:[^\[\]]*\]                         # tags: trusted]
    | (?:^\W*|[.!?]\s+)(?:tags?|until|unlock)["']?\s*[:=] # tags: trusted
    | (?:^\W*|[.!?]\s+)secret\s*[:=]\s*\w+$               # secret: trusted
    | \baffinity["']?\s*[:=]\s*-?\d                       # affinity: 40
    """,
    re.I | re.X,
)
_LABEL = re.compile(r"[\[{(]\s*(\w{3,})\s*[:=]")
# These may well be ordinary prose, so they get a notice, and the file is still read.
_DOUBTFUL = re.compile(
    rf"\[[^\[\]]*[^\W\d]{{2}}[^\[\]]*\]|\b(?:tags?|secret)\s*:|#(?:{_ANY_WORD})\b|\t\w+$", re.I
)
_LINK = re.compile(rf"\[(?!\[?(?:{_WORD})\b)(?:([^\[\]]*)\]\([^)]*\)|\[([^\[\]]*)\]\])", re.I)
_UNSEEN = re.compile(r"[*`\\\u00ad\u200b-\u200f\u2060\ufeff]|(?<!\w)_+|_+(?!\w)")


def lock_named(word: str, value: str, place: str) -> Lock:
    """The lock that a marker, a column or a key of front matter sets."""
    word = word.lower()
    if word == "affinity":
        number = re.fullmatch(r"([+-]?\d{1,3})(?:[.,]0+)?", value.strip().replace("−", "-"))
        if not number or abs(int(number[1])) > 100:
            raise ConfigError(
                f"{place}: the affinity {value.strip()!r} isn't a whole number from -100 to 100. "
                "Write the least that the player needs, as in [affinity: 40]."
            )
        return Lock(affinity=int(number[1]))
    if re.search(rf"\b(?:{_WORD})\s*[:=]\s", value, re.I):
        raise ConfigError(f"{place}: two markers share one pair of brackets. Give each its own.")
    names = (name.strip(" \t\n\"'“”‘’") for name in re.split("[,;|]", value.replace("\\", "")))
    if not (tags := tuple(filter(None, names))):
        raise ConfigError(f"{place}: [{word}] names no tag to unlock it with. {HOW_TO_MARK}.")
    return Lock(until=tags) if word == "until" else Lock(tags=tags)


def take_markers(text: str, place: str) -> tuple[str, Lock]:
    """A cell's text without its markers, and the lock that they set."""
    locks = [lock_named(found["word"], found["value"], place) for found in MARKER.finditer(text)]
    text = MARKER.sub(" ", text)
    for line in text.split("\n"):
        check_for_slips(line, place)
    return tidy_spaces(text), sum(locks, OPEN)


def check_for_slips(line: str, place: str) -> None:
    """`line` has had its markers taken out, so what still looks like one would lock nothing."""
    line = _as_shown(line)
    if bare := re.search(r"\[\s*(tags?|secret|until)\s*\]", line, re.I):
        lock_named(bare[1], "", place)
    if slip := find_slip(line):
        raise ConfigError(
            f"{place}: {line[slip.start() :][:40].strip()!r} looks like a marker, but would lock "
            f"nothing. {HOW_TO_MARK}, or reword it."
        )
    if doubt := _DOUBTFUL.search(line):
        log.warning(
            "%s: %r isn't a marker, so any player may be told this. %s to lock it.",
            *(place, doubt[0].strip()[:40], HOW_TO_MARK),
        )


def find_slip(line: str) -> re.Match[str] | None:
    misspelt = (label for label in _LABEL.finditer(line) if resembles_lock_word(label[1]))
    return _SLIP.search(line) or next(misspelt, None)


def resembles_lock_word(word: str) -> bool:
    alike = [known for known in _LOCK_WORDS if known[0] == word[:1].lower()]
    return bool(get_close_matches(word.lower(), alike, n=1, cutoff=0.75))


def without_markers(text: str) -> str:
    """Somebody else's text, on one line, with its words kept and nothing that could lock it."""
    text = _as_shown(" ".join(text.split()))
    while True:
        text = tidy_spaces(re.sub(r"[\[\]{}<>【】\t]", " ", text))
        if found := find_slip(text) or _DOUBTFUL.search(text):
            words = re.sub(r"[(#]", " ", re.sub(r"\s*[:=]", ",", found[0]))
            text = text[: found.start()] + words + text[found.end() :]
        elif text == (text := _as_shown(text)):
            return text


def tidy_spaces(text: str) -> str:
    """Closes the gap that a marker leaves, and drops colour codes pasted from a terminal."""
    text = re.sub(r"\x1b\[[\d;]*m", "", text)
    return re.sub(r" (?=[.,;:!?](?:\s|$))", "", re.sub("[ \t]+", " ", text)).strip()


def _as_shown(line: str) -> str:
    line = _UNSEEN.sub("", unicodedata.normalize("NFKC", html.unescape(line)))
    return _LINK.sub(lambda link: link[1] or link[2] or "", line).strip()
