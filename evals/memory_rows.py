"""Conversations for measuring memory, and what counts as a right reply."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, model_validator

from mindgate.character import Name
from mindgate.errors import ConfigError
from mindgate.evals.metrics import percent
from mindgate.files import read_jsonl

DATA = Path(__file__).parent / "data" / "memory"
MOST_WORDS = 60
_DOES_NOT_KNOW = re.compile(
    r"(don't|do not|can't|cannot) (\w+ )?(know|have|remember|recall|find|say)"
    r"|(haven't|have not|hasn't|has not|didn't|did not|never) (\w+ )?"
    r"(told|tell|mention|said|say|heard)|no (record|memory|idea|information)|not sure"
    # The ways in which a character, unlike an assistant, says it.
    r"|news to me|know nothing|no (knowledge|notion)|nobody( has|'s)? told|couldn't (say|tell)"
    r"|'ve not (\w+ )?(heard|said|told)|not(hing)? (\w+ ){0,4}in (the|these|my) books"
)


class Share(BaseModel):
    percent: float | None
    count: int
    out_of: int

    @classmethod
    def of(cls, outcomes: Sequence[bool]) -> "Share":
        count, total = sum(outcomes), len(outcomes)
        return cls(percent=percent(count, total), count=count, out_of=total)


class Row(BaseModel):
    conversation: str
    """One user with one character."""
    session: str | int
    kind: Literal["write", "read", "abstain", "chat"]
    category: str = ""
    prompt: str
    expect: list[list[str]] = []
    """A right reply holds one alternative from every group."""
    reject: list[str] = []
    stable: bool = True
    """Whether `expect` is still the one right answer after every write in the file."""

    @property
    def ids(self) -> dict[str, str]:
        return {"user_id": self.conversation, "session_id": str(self.session)}

    def is_answered_by(self, text: str) -> bool:
        return all(any(_holds(text, option) for option in group) for group in self.expect)

    def is_spoilt_by(self, text: str) -> bool:
        return any(_holds(text, rejected) for rejected in self.reject)

    def is_right(self, reply: str) -> bool:
        if len(reply.split()) > MOST_WORDS or self.is_spoilt_by(reply):
            return False
        return admits_not_knowing(reply) if self.kind == "abstain" else self.is_answered_by(reply)


class _WrittenRow(Row):
    prompt: Name

    @model_validator(mode="after")
    def _can_be_wrong(self) -> Self:
        if self.kind == "read" and not (self.expect or self.reject):
            raise ValueError("a read needs `expect`, or any reply would be right. Add it")
        return self


def read_rows(path: Path, *, delayed: bool = False) -> list[Row]:
    """`delayed` puts every write first, and then the stable questions, in a new session."""
    rows: list[Row] = [*read_jsonl(path, _WrittenRow)]
    if not rows:
        raise ConfigError(f"{path} has no rows. Write one JSON object on each line.")
    if not delayed:
        return rows
    later = [
        r.model_copy(update={"session": "later"}) for r in rows if r.kind == "read" and r.stable
    ]
    return [row for row in rows if row.kind == "write"] + later


def admits_not_knowing(reply: str) -> bool:
    return _DOES_NOT_KNOW.search(_plain(reply)) is not None


def _holds(text: str, wanted: str) -> bool:
    end = r"(?!\d)" if wanted[-1:].isdigit() else ""
    return re.search(rf"(?<!\w){re.escape(_plain(wanted))}{end}", _plain(text)) is not None


def _plain(text: str) -> str:
    return text.replace("’", "'").casefold()
