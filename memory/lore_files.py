"""Reads lore files, in Markdown, text or CSV, into passages."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import cast, get_args

from mindgate.errors import ConfigError, suggest
from mindgate.files import read_table, read_text
from mindgate.language.lexicon import as_sentence
from mindgate.memory.fact import Kind

_HEADING = re.compile(r"(#{1,6})\s+(.*?)[\s#]*$")
_ITEM = re.compile(r"\s*(?:(?P<step>\d+[.)])|[-*+])\s+")
_TAGS = re.compile(r"\s*\[\s*(?:tags?|secret)\s*(?::(?P<tags>[^\]]*))?\]", re.IGNORECASE)
_MARKUP = re.compile(r"!?\[([^\]]*)\]\([^)]*\)|[*`]+|(?<!\w)_+|_+(?!\w)|^>\s*|^-{3,}$")
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)


@dataclass(frozen=True)
class Passage:
    """A paragraph, list item or row as plain text. Its other fields are those of `Lore`."""

    text: str
    heading: str = ""
    tags: list[str] = field(default_factory=list)
    until: list[str] = field(default_factory=list)
    affinity: int | None = None
    kind: Kind | None = None


@dataclass(frozen=True)
class _Section:
    level: int
    title: str
    tags: list[str]


def read_passages(path: Path) -> Iterator[Passage]:
    if path.suffix.lower() in (".csv", ".tsv"):
        return _read_table(path)
    return _read_prose(path)


def _read_table(path: Path) -> Iterator[Passage]:
    columns = {
        "text": ["text", "fact", "lore"],
        "topic": ["topic", "title", "heading"],
        "tags": ["tags", "tag", "secret"],
        "kind": ["kind"],
    }
    for row in read_table(path, columns, optional=["topic", "tags", "kind"]):
        kind = row["kind"].lower()
        if kind and kind not in get_args(Kind):
            raise ConfigError(f"{path}: {kind!r} isn't a kind. {suggest(kind, get_args(Kind))}")
        tags = _split_tags(row["tags"])
        yield Passage(row["text"], row["topic"], tags, kind=cast(Kind, kind) or None)


def _read_prose(path: Path) -> Iterator[Passage]:
    sections: list[_Section] = []
    for block, is_steps in _blocks(_COMMENT.sub("", read_text(path))):
        tags = [tag for found in _TAGS.finditer(block) for tag in _tags_in(found, path)]
        block = _TAGS.sub("", block).strip()
        if heading := _HEADING.match(block):
            level = len(heading[1])
            sections = [section for section in sections if section.level < level]
            sections.append(_Section(level, _plain(heading[2]), tags))
            continue
        tags += [tag for section in sections for tag in section.tags]
        title = sections[-1].title if sections else ""
        yield Passage(_plain(block), title, tags, kind="procedural" if is_steps else None)


def _blocks(text: str) -> list[tuple[str, bool]]:
    """Headings, paragraphs and list items. A numbered list is one block, marked as steps."""
    blocks: list[tuple[str, bool]] = []
    is_open = False
    for line in text.split("\n"):
        item, is_heading = _ITEM.match(line), bool(_HEADING.match(line))
        words = line[item.end() :] if item else line.strip()
        if item and item["step"]:
            continues = bool(blocks) and (blocks[-1][1] or blocks[-1][0].endswith(":"))
            joins = continues and not (blocks[-1][1] and item["step"][:-1] == "1")
            start = f"{blocks.pop()[0]} " if joins else ""
            blocks.append((start + as_sentence(words), True))
        elif words and is_open and not (item or is_heading):
            blocks[-1] = (f"{blocks[-1][0]} {words}", blocks[-1][1])
        elif words:
            blocks.append((words, False))
        is_open = bool(words) and not is_heading
    return blocks


def _tags_in(marker: re.Match[str], path: Path) -> list[str]:
    if not (tags := _split_tags(marker["tags"] or "")):
        raise ConfigError(
            f"{path}: {marker[0].strip()} names no tag to unlock it with. Write [tags: name]."
        )
    return tags


def _split_tags(text: str) -> list[str]:
    return [tag.strip() for tag in re.split(r"[,;|]", text) if tag.strip()]


def _plain(markdown: str) -> str:
    return _MARKUP.sub(lambda found: found[1] or "", markdown)
