"""Lore in Markdown, plain text or RTF: which text each marker covers."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile, zip_longest
from pathlib import Path

from markdown_it.tree import SyntaxTreeNode as Node

from mindgate.errors import ConfigError
from mindgate.language.lexicon import as_sentence
from mindgate.memory.fact import Kind
from mindgate.memory.lore_files.blocks import (
    BOLD_LEVEL,
    Block,
    Document,
    Heading,
    Paragraph,
    first_line,
)
from mindgate.memory.lore_files.lines import Line, facts_in, lock_of
from mindgate.memory.lore_files.passage import OPEN, Lock, Passage
from mindgate.memory.lore_files.source import Source
from mindgate.memory.lore_files.tables import Table
from mindgate.text import spoken_list

log = logging.getLogger(__name__)

_PHRASE_WORDS = 3  # a line this short is a name or a title, and hardly a fact
_NO_LEAD_IN = Line(0, "", OPEN)


@dataclass
class _Section:
    level: int
    title: str
    lock: Lock
    """Its own, with those of the sections that it is in."""
    is_empty: bool = True
    doubtful_title: Line | None = None
    """A marked line that may have been meant as a heading."""


def read_prose(path: Path, text: str) -> list[Passage]:
    source = Source(path, text)
    document = Document(source)
    passages = list(_Reader(source, document).read(list(document.blocks_in(document.root)), OPEN))
    source.refuse_untaken_markers()
    return passages


class _Reader:
    def __init__(self, source: Source, document: Document):
        self._source, self._document = source, document
        # What stands above the first heading is a section too, which any heading ends.
        self._sections = [_Section(0, "", source.lock), _Section(BOLD_LEVEL, "", source.lock)]

    def read(self, blocks: Sequence[Block], lock: Lock) -> Iterator[Passage]:
        lead_in = _NO_LEAD_IN
        for block, following in zip_longest(blocks, blocks[1:]):
            if isinstance(block, Heading):
                yield from self._heading(block, following, lock)
            elif isinstance(block, Node):
                yield from self._container(block, lead_in.text, lock + lead_in.lock)
                # To Markdown, a change of bullet starts another list.
                lead_in = Line(0, "", lead_in.lock if isinstance(following, Node) else OPEN)
            else:
                block = self._after_section_markers(block, following)
                facts, lead_in = self._split_off_lead_in(block, following)
                for fact in facts:
                    yield self._passage(fact.text, fact.lock + lock, fact.number)
                    if fact.lock:
                        self._note_doubtful_title(block, fact)

    def _heading(self, heading: Heading, following: Block | None, lock: Lock) -> Iterator[Passage]:
        line, is_over_nothing = heading.line, not following or isinstance(following, Heading)
        if heading.level == BOLD_LEVEL and is_over_nothing:
            if line.lock and following:
                raise self._unclear(line, "Make this line a heading, with #")
            yield self._passage(line.text, line.lock + lock, line.number)
            return
        self._sections = [section for section in self._sections if section.level < heading.level]
        lock += self._sections[-1].lock + line.lock
        self._sections.append(_Section(heading.level, line.text, lock))

    def _after_section_markers(self, lines: Paragraph, following: Block | None) -> Paragraph:
        """Markers on lines of their own, just under a heading, are that heading's."""
        section, markers = self._sections[-1], list(takewhile(lambda line: not line.text, lines))
        is_above_first_heading = markers == lines and isinstance(following, Heading)
        if not section.is_empty or (is_above_first_heading and not section.title):
            return lines
        section.lock += lock_of(markers)
        return lines[len(markers) :]

    def _split_off_lead_in(
        self, lines: Paragraph, following: Block | None
    ) -> tuple[list[Line], Line]:
        """A paragraph's facts, and what it hands to a list or table that it leads into."""
        facts = facts_in(lines)
        if not (lines and isinstance(following, Node)):
            if lines and not facts:
                raise self._unclear(lines[0], "Put it in the heading or paragraph that it is for")
            return facts, _NO_LEAD_IN
        if facts and facts[-1].text.endswith(":") and following.type.endswith("list"):
            return facts[:-1], facts[-1]
        is_apart = lines[-1].has_stop and first_line(following) > lines[-1].number + 1
        return facts, Line(0, "", OPEN if is_apart else lock_of(facts[-1:] or lines))

    def _container(self, node: Node, lead_in: str, lock: Lock) -> Iterator[Passage]:
        if node.type == "blockquote":
            yield from self.read(list(self._document.blocks_in(node)), lock)
        elif node.type == "table":
            yield from self._table(node, lock)
        elif node.type == "ordered_list":
            yield self._steps(node, lead_in, lock)
        else:
            yield from self._bullets(node, lead_in, lock)

    def _steps(self, node: Node, lead_in: str, lock: Lock) -> Passage:
        holders = (inner.parent for inner in node.walk() if inner.type == "inline")
        steps = [self._item(self._document.lines_of(holder)) for holder in holders if holder]
        texts = [as_sentence(fact.text) for step in steps for fact in facts_in(step)]
        lock += lock_of([line for step in steps for line in step])
        return self._passage(
            " ".join([lead_in, *texts]).strip(), lock, first_line(node), "procedural"
        )

    def _bullets(self, node: Node, lead_in: str, lock: Lock) -> Iterator[Passage]:
        passages = []
        for item in node.children:
            blocks = list(self._document.blocks_in(item))
            lines = [line for b in blocks if isinstance(b, list) for line in self._item(b)]
            nested = [block for block in blocks if not isinstance(block, list)]
            if lines and not (nested or facts_in(lines)):
                raise self._unclear(lines[0], "Put it in the item that it is for")
            own = lock + lock_of(lines)
            passages += [self._passage(fact.text, own, fact.number) for fact in facts_in(lines)]
            passages += self.read(nested, own)
        if lead_in:
            whole = self._passage(lead_in, lock, first_line(node))
            names = [p for p in passages if _is_phrase(p.text) and p.lock == whole.lock]
            passages = [passage for passage in passages if passage not in names]
            listed = spoken_list([name.text.rstrip(".,;") for name in names])
            yield self._passage(f"{lead_in} {listed}".strip(), lock, first_line(node))
        yield from passages

    def _item(self, lines: Paragraph) -> Paragraph:
        """Markdown takes a line just below a list for a part of its last item."""
        for line in lines[1:]:
            is_indented = self._source.lines[line.number].startswith((" ", "\t"))
            if line.lock and not (is_indented or line.has_stop or line.is_lower_case):
                raise self._unclear(line, "Indent it under its item, or put a blank line above it")
        return lines

    def _table(self, node: Node, lock: Lock) -> Iterator[Passage]:
        header, *rows = (row for part in node.children for row in part.children)
        names, header_lock = self._cells(header)
        table = Table(names, self._source.place(first_line(header)))
        section = self._sections[-1]
        section.is_empty = False
        for row in rows:
            place, written = (
                self._source.place(first_line(row)),
                self._source.lines[first_line(row)],
            )
            if len(re.split(r"(?<!\\)\|", written.strip("> \t|"))) > len(names):
                raise ConfigError(f"{place}: more cells than headings. Give each column a heading.")
            cells, own = self._cells(row)
            own += section.lock + lock + header_lock
            self._check_doubtful_title(own)
            yield from table.passages(cells, own, section.title, place)

    def _cells(self, row: Node) -> tuple[list[str], Lock]:
        cells = [self._document.lines_of(cell) for cell in row.children]
        lock = lock_of([line for cell in cells for line in cell])
        texts = ["".join(line.text for line in cell) for cell in cells]
        if lock and not any(texts):
            raise self._unclear(Line(first_line(row), "", lock), "Put it in the row that it is for")
        return texts, lock

    def _passage(self, text: str, lock: Lock, line: int, kind: Kind | None = None) -> Passage:
        section = self._sections[-1]
        section.is_empty = False
        lock = section.lock + lock
        self._check_doubtful_title(lock)
        return lock.passage(text, section.title, self._source.place(line), kind)

    def _note_doubtful_title(self, paragraph: Paragraph, fact: Line) -> None:
        """Plain text has no headings, so a marked line with no full stop may be one, or a fact."""
        line = next(line for line in paragraph if line.number == fact.number)
        below = [other for other in paragraph if other.number == line.number + 1]
        lock = lock_of([line, *(other for other in below if not other.text)])
        goes_on = line.has_stop or any(other.is_lower_case > line.is_lower_case for other in below)
        if lock and not goes_on and (line is paragraph[0] or _is_phrase(line.text)):
            self._sections[-1].doubtful_title = Line(line.number, line.text, lock)

    def _check_doubtful_title(self, lock: Lock) -> None:
        section = self._sections[-1]
        if (title := section.doubtful_title) is None or lock + title.lock == lock:
            return
        section.doubtful_title = None
        cure = "If the line is a heading, start it with #. If it is a fact, give it a full stop"
        if _is_phrase(title.text) or title.text.endswith(":") or title.text.isupper():
            raise self._unclear(title, cure)
        log.warning("%s: the marker doesn't lock all below it. %s.", self._place(title), cure)

    def _unclear(self, line: Line, cure: str) -> ConfigError:
        return ConfigError(f"{self._place(line)}: it isn't clear what the marker locks. {cure}.")

    def _place(self, line: Line) -> str:
        return self._source.place(line.number)


def _is_phrase(text: str) -> bool:
    return len(text.split()) <= _PHRASE_WORDS
