"""A character's own knowledge, read from Markdown, text or CSV files."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import cast, get_args

from mindgate.errors import ConfigError, suggest
from mindgate.files import read_table, read_text
from mindgate.language.lexicon import as_sentence, content
from mindgate.language.person import to_own
from mindgate.language.references import resolve
from mindgate.language.statements import has_steps, is_next_step
from mindgate.memory.fact import Fact, Kind, Origin
from mindgate.memory.index import FactIndex
from mindgate.scope import Scope
from mindgate.storage.kinds import FACTS
from mindgate.text import sentences

_HEADING = re.compile(r"(#{1,6})\s+(.*?)[\s#]*$")
_ITEM = re.compile(r"\s*(?:(?P<step>\d+[.)])|[-*+])\s+")
_TAGS = re.compile(r"\s*\[\s*(?:tags?|secret)\s*(?::(?P<tags>[^\]]*))?\]", re.IGNORECASE)
_MARKUP = re.compile(r"!?\[([^\]]*)\]\([^)]*\)|[*`]+|(?<!\w)_+|_+(?!\w)|^>\s*|^-{3,}$")
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_UNDATED = datetime.fromtimestamp(0, UTC)


@dataclass(frozen=True)
class _Section:
    level: int
    title: str
    tags: list[str]


def lore_scope(character_id: str) -> Scope:
    """No request can name the blank world, so no player writes here and no save holds it."""
    return Scope("", "lore", "", character_id)


def sync(index: FactIndex, paths: Sequence[Path]) -> None:
    """Make the space hold what the files say. Only new sentences are encoded."""
    wanted = {fact.id: fact for path in paths for fact in _read(path)}
    with index.space.lock():  # replicas start at once
        index.catch_up()
        if gone := [fact.id for fact in index if fact.id not in wanted]:
            index.space.delete(FACTS, *gone)
        if new := [fact for fact in wanted.values() if not index.get(fact.id)]:
            index.put(new)
        index.catch_up()


def authored(
    passage: str,
    origin: Origin,
    heading: str = "",
    tags: Sequence[str] = (),
    kind: Kind | None = None,
) -> Iterator[Fact]:
    """A passage's sentences, each able to stand alone, in the character's first person."""
    parts: list[str] = []
    for sentence in filter(content, sentences(passage)):
        if parts and (kind == "procedural" or is_next_step(sentence)):
            parts[-1] += f" {sentence}"
        else:
            parts.append(resolve(sentence, parts or [f"{heading} is"])[0])
    for part in parts:
        is_steps = kind == "procedural" or has_steps(part)
        text = as_sentence(part if is_steps else to_own(part))
        digest = sha256(repr((text, heading, sorted(tags), kind)).encode()).hexdigest()
        yield Fact(
            id=f"{origin}-{digest[:20]}",
            text=text,
            kind=kind or ("procedural" if is_steps else "semantic"),
            origin=origin,
            said_at=_UNDATED,
            heading=heading,
            tags=list(tags),
        )


def _read(path: Path) -> Iterator[Fact]:
    if path.suffix.lower() in (".csv", ".tsv"):
        return _read_table(path)
    return _read_prose(path)


def _read_table(path: Path) -> Iterator[Fact]:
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
        yield from authored(row["text"], "lore", row["topic"], tags, cast(Kind, kind) or None)


def _read_prose(path: Path) -> Iterator[Fact]:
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
        yield from authored(_plain(block), "lore", title, tags, "procedural" if is_steps else None)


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
