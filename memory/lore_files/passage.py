"""What a lore file is read into."""

from dataclasses import dataclass, field

from mindgate.errors import ConfigError
from mindgate.memory.fact import Kind


@dataclass(frozen=True)
class Passage:
    """A paragraph, list item or row as plain text. Its other fields are those of `Lore`."""

    text: str
    heading: str = ""
    tags: list[str] = field(default_factory=list)
    until: list[str] = field(default_factory=list)
    affinity: int | None = None
    kind: Kind | None = None

    @property
    def lock(self) -> "Lock":
        return Lock(tuple(self.tags), tuple(self.until), self.affinity)


@dataclass(frozen=True)
class Lock:
    """When a piece of lore may be told. Locks add up, and an empty one is false."""

    tags: tuple[str, ...] = ()
    until: tuple[str, ...] = ()
    affinity: int | None = None

    def __bool__(self) -> bool:
        return self != OPEN

    def __add__(self, other: "Lock") -> "Lock":
        affinities = [lock.affinity for lock in (self, other) if lock.affinity is not None]
        return Lock(
            tuple(dict.fromkeys(self.tags + other.tags)),
            tuple(dict.fromkeys(self.until + other.until)),
            max(affinities, default=None),
        )

    def passage(self, text: str, heading: str, place: str, kind: Kind | None = None) -> Passage:
        """The text under this lock. `place` names its file and line, for the error."""
        if both := set(self.tags) & set(self.until):
            raise ConfigError(
                f"{place} could never be told: it needs {min(both)!r} both locked and unlocked. "
                "Put the lie and the truth in paragraphs or sections of their own."
            )
        return Passage(text, heading, list(self.tags), list(self.until), self.affinity, kind)


OPEN = Lock()
