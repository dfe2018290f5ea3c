"""Names what lies in the characters' folder to no effect, such as lore that nobody lists."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

from mindgate.character import Character

log = logging.getLogger(__name__)

_MOST_NAMED = 10
# Hidden files, editors' locks, and what people keep beside anything.
_EXPECTED = (".", "~$", "readme", "licen", "tests", "__pycache__", "thumbs.db", "desktop.ini")


def name_unused_files(folder: Path, files: Iterable[Path], characters: Iterable[Character]) -> None:
    used = [*files]
    for character in characters:
        used += [*character.lore, *character.example_files]
        if character.voice.endswith(".onnx"):
            used += [Path(character.voice), Path(f"{character.voice}.json")]
    unused = _unused_in(folder, {path.resolve() for path in used})
    if names := [path.relative_to(folder).as_posix() for path in unused]:
        more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
        log.warning(
            "No character in %s uses %s%s. A character is a .toml file in that folder itself, "
            "lore must be listed in its `lore`, and a card needs `mindgate characters import`.",
            *(folder, ", ".join(names[:_MOST_NAMED]), more),
        )


def _unused_in(folder: Path, used: set[Path]) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        real, name = path.resolve(), path.name.lower()
        if real in used or name.startswith(_EXPECTED) or name.endswith(".meta"):  # Unity's
            continue
        if not (path.is_dir() and any(file.is_relative_to(real) for file in used)):
            yield path
        elif not path.is_symlink():
            yield from _unused_in(path, used)
