"""From Markdown's tree to headings and paragraphs of plain lines, as a writer means them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node

from mindgate.memory.lore_files.lines import Line, lock_of
from mindgate.memory.lore_files.source import STAND_IN, Source
from mindgate.memory.lore_files.tables import refuse_stray_header

BOLD_LEVEL = 7  # below every real heading

# In lore, an indent or an angle bracket is only text.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["code", "fence"])
_BOLD = re.compile(r"(\*\*\*?|__)[^*_.!?]{1,60}\1\s*:?")
_STRAY_EMPHASIS = re.compile(r"\*+(?=\S)|(?<=\S)\*+|(?<!\w)_+|_+(?!\w)")


@dataclass(frozen=True)
class Heading:
    level: int
    line: Line


Paragraph = list[Line]
Block = Heading | Paragraph | Node
"""Lists, tables and quotations stay nodes."""


class Document:
    def __init__(self, source: Source):
        self._source = source
        self._links: dict[str, object] = {}
        self.root = Node(_MARKDOWN.parse(source.markdown, self._links))

    def blocks_in(self, parent: Node) -> Iterator[Block]:
        for node in parent.children:
            if node.type == "heading":
                yield from _heading(node, self.lines_of(node))
            elif node.type == "paragraph" and parent.type == "list_item":
                yield self.lines_of(node)
            elif node.type == "paragraph":
                yield from self._paragraph(node)
            elif node.type != "hr":
                yield node

    def lines_of(self, node: Node) -> list[Line]:
        """Of a heading, a paragraph or a cell. Its markers are taken, so ask only once."""
        first, lines = first_line(node), []
        for number, markdown in enumerate(node.children[0].content.split("\n"), first):
            text, lock = self._source.take_markers(self._plain(markdown))
            lines.append(Line(number, text if any(map(str.isalnum, text)) else "", lock))
        return [line for line in lines if line.text or line.lock]

    def _paragraph(self, node: Node) -> Iterator[Block]:
        lines: list[Line] = []
        for line in self.lines_of(node):
            written = STAND_IN.sub("", self._source.lines[line.number]).strip()
            refuse_stray_header(written, self._source.place(line.number))
            starts_afresh = not lines or lines[-1].has_stop or not lines[-1].text
            is_heading = (starts_afresh or line.lock) and _BOLD.fullmatch(written)
            # A word processor wraps no lines, so each is a paragraph.
            if lines and (is_heading or self._source.is_rich_text):
                yield lines
                lines = []
            if is_heading:
                yield Heading(BOLD_LEVEL, replace(line, text=line.text.rstrip(":")))
            else:
                lines.append(line)
        if lines:
            yield lines

    def _plain(self, markdown: str) -> str:
        tokens = Node(_MARKDOWN.parseInline(markdown, self._links)).walk()
        text = "".join(t.content for t in tokens if t.type.startswith(("text", "code_inline")))
        return _STRAY_EMPHASIS.sub("", text).replace("\t", " ")


def first_line(node: Node) -> int:
    return node.map[0] if node.map else first_line(node.parent) if node.parent else 0


def _heading(node: Node, lines: Sequence[Line]) -> Iterator[Block]:
    written = [at for at, line in enumerate(lines) if line.text]
    # Markdown makes a heading of any paragraph that has a rule just below it.
    if node.markup in ("=", "-") and (not written or lines[written[-1]].has_stop):
        yield from [list(lines)] if lines else []
        return
    start = written[-2] + 1 if len(written) > 1 else 0
    if start:
        yield list(lines[:start])
    title = "".join(line.text for line in lines[start:])
    yield Heading(int(node.tag[1]), Line(first_line(node), title, lock_of(lines[start:])))
