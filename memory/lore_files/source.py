"""Makes ordinary Markdown of what an editor saved, keeping each line's number."""

import re
from pathlib import Path

import yaml
from striprtf.striprtf import rtf_to_text

from mindgate.errors import ConfigError
from mindgate.memory.lore_files import markers
from mindgate.memory.lore_files.passage import OPEN, Lock
from mindgate.memory.lore_files.tables import resembles_lock, role_of

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?\n)(?:---|\.\.\.)[ \t]*$", re.S | re.M)
_COMMENT = re.compile(r"<!--(.*?)(-->|\Z)", re.S)
_REWRITES = [
    (re.compile(r"^([ \t]*)(?:[•◦▪▫‣●○■□·\uf0b7][ \t]*|–[ \t]+)", re.M), r"\1- "),
    (re.compile(r"^(#{2,6}(?=[^\s#])|#(?=[A-Z]))", re.M), r"\1 "),
    (re.compile(r"^[ \t]*(?:```+|~~~+)\w*[ \t]*$", re.M), ""),
    (re.compile(r"<br\s*/?>", re.I), " "),
]
# Each marker is swapped for one private-use character, which no Markdown rule can break up.
_FIRST_STAND_IN = 0xF0000
STAND_IN = re.compile("[\U000f0000-\U0010ffff]")


class Source:
    def __init__(self, path: Path, text: str):
        self._path = path
        self._untaken: dict[str, tuple[int, Lock]] = {}
        self.is_rich_text = text.lstrip().startswith("{\\rtf")
        if self.is_rich_text:
            text = rtf_to_text(text, errors="replace")  # type: ignore[no-untyped-call]
        self.lock = OPEN
        """What the front matter sets for the whole file."""
        text = _FRONT_MATTER.sub(self._read_front_matter, STAND_IN.sub("", text))
        text = _COMMENT.sub(self._drop_comment, text)
        for number, line in enumerate(markers.MARKER.sub(_line_breaks, text).split("\n")):
            markers.check_for_slips(re.sub(r"^\W*(?:\d+\W)?\t", "", line), self.place(number))
        text = markers.MARKER.sub(self._stand_in, text)
        for pattern, replacement in _REWRITES:
            text = pattern.sub(replacement, text)
        self.markdown = text
        self.lines = text.split("\n")

    def place(self, line: int) -> str:
        """For a message. Lines are counted from 0 here, as the Markdown parser counts them."""
        return f"{self._path}, line {line + 1}"

    def take_markers(self, text: str) -> tuple[str, Lock]:
        locks = [self._untaken.pop(stand_in)[1] for stand_in in STAND_IN.findall(text)]
        return markers.tidy_spaces(STAND_IN.sub(" ", text)), sum(locks, OPEN)

    def refuse_untaken_markers(self) -> None:
        for line, _ in self._untaken.values():
            raise ConfigError(
                f"{self.place(line)}: the marker stands where it locks nothing. Put it in the "
                "heading, paragraph, list item or row that it is for."
            )

    def _stand_in(self, marker: re.Match[str]) -> str:
        line = _line_of(marker)
        stand_in = chr(_FIRST_STAND_IN + len(self._untaken))
        lock = markers.lock_named(marker["word"], marker["value"], self.place(line))
        self._untaken[stand_in] = line, lock
        return stand_in

    def _drop_comment(self, comment: re.Match[str]) -> str:
        place, words = self.place(_line_of(comment)), comment[1].strip()
        if not comment[2]:
            raise ConfigError(f"{place}: a comment is never closed. End it with -->.")
        slip = markers.find_slip(words)
        is_only_marker = slip and slip.start() == 0 and len(words.split()) <= 4
        if is_only_marker or (words and not markers.MARKER.sub("", words).strip()):
            raise ConfigError(f"{place}: a marker in a comment locks nothing. Take it out of it.")
        return _line_breaks(comment)

    def _read_front_matter(self, block: re.Match[str]) -> str:
        try:
            root = yaml.compose(block[1], yaml.BaseLoader)
        except yaml.YAMLError:
            root = None
        pairs = root.value if isinstance(root, yaml.MappingNode) else []
        if not pairs or not all(re.fullmatch(r"[\w-]+", str(key.value)) for key, _ in pairs):
            return block[0]  # prose between two rules
        first_line = block.string.count("\n", 0, block.start(1))
        for key, value in pairs:
            place = self.place(first_line + key.start_mark.line)
            items = value.value if isinstance(value, yaml.SequenceNode) else [value]
            is_flat = all(isinstance(item, yaml.ScalarNode) for item in items)
            written = block[1][value.start_mark.index : value.end_mark.index]
            if is_flat and (role := role_of(key.value)) in ("tags", "until", "affinity"):
                names = ",".join(item.value for item in items)
                self.lock += markers.lock_named(role, names, place) if names else OPEN
            elif resembles_lock(key.value):
                raise ConfigError(
                    f"{place}: {key.value!r} would lock nothing. Write `tags`, `until` or "
                    "`affinity`, with a value or a list."
                )
            else:
                self.lock += markers.take_markers(written, place)[1]
        return _line_breaks(block)


def _line_of(found: re.Match[str]) -> int:
    return found.string.count("\n", 0, found.start())


def _line_breaks(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")
