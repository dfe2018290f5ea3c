"""Keeps a thinking model's reasoning out of its reply."""

from collections.abc import Iterable, Iterator

START, END = "<think>", "</think>"


def without_reasoning(pieces: Iterable[str]) -> Iterator[str]:
    """The pieces, less all that stands between the tags. Reasoning that is cut off is lost too."""
    held, is_thinking, follows_reasoning, has_spoken = "", False, False, False
    for piece in pieces:
        held += piece
        while held:
            text, tag, held = _split_at_tag(held)
            if follows_reasoning and not has_spoken:
                text = text.lstrip()
            if text and not is_thinking:
                has_spoken = has_spoken or not text.isspace()
                yield text
            if not tag:
                break
            is_thinking, follows_reasoning = tag == START, True
    if held and not is_thinking:
        yield held


def _split_at_tag(text: str) -> tuple[str, str, str]:
    """Like `partition`. With no whole tag, the last part is what may be the start of one."""
    if found := [tag for tag in (START, END) if tag in text]:
        return text.partition(min(found, key=text.index))
    before, bracket, after = text.rpartition("<")
    if bracket and any(tag.startswith(bracket + after) for tag in (START, END)):
        return before, "", bracket + after
    return text, "", ""
