"""Works out what "it", "him" and "the sword" stand for, from the focus and the last lines."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from mindgate.language.lexicon import tokenize
from mindgate.memory import TurnRecord
from mindgate.nodes.read.names import Mention, Names
from mindgate.nodes.read.phrases import ANYBODY, PEOPLE, Phrase
from mindgate.turn import Thing

_JOINS = {"and", "or", "the", "a", "an"}


@dataclass
class Scene:
    """What can be spoken of, and what has been."""

    things: Sequence[Thing]
    history: Sequence[TurnRecord] = ()
    just_named: list[list[str]] = field(default_factory=list)
    """Earlier in this message."""

    @cached_property
    def names(self) -> Names:
        return Names.of(self.things)

    @cached_property
    def by_id(self) -> dict[str, Thing]:
        return {thing.id: thing for thing in self.things}

    def resolve(self, phrase: Phrase, among: Sequence[str] | None = None) -> list[str]:
        """The ids that a phrase may mean: one if it is clear, and none if it is nothing here."""
        ids = list(self.by_id if among is None else among)
        others = [token.norm_ for token in phrase.tokens if token.pos_ == "ADJ"]
        if named := phrase.named:
            ids = [i for i in named.ids if i in ids]
            if ids[1:]:
                ids = self.names.described_as(ids, others) or ids
            return (self.latest(ids) or ids) if ids[1:] and phrase.is_definite else ids
        if phrase.is_general and phrase.nouns[0].norm_ in ANYBODY:
            unnamed = [i for i in ids if self.by_id[i].name.lower() in ANYBODY]
            return self.people(ids) or unnamed if phrase.is_definite else unnamed
        pointer = "that" if phrase.is_general and phrase.is_definite else phrase.pointer
        if not pointer:
            return []
        if described := self.names.described_as(ids, others) if others else []:
            return self.latest(described) or described
        if pointer in PEOPLE:
            return self.people(ids)
        is_thing = pointer in ("it", "its")
        return self.latest([i for i in ids if not (is_thing and self.by_id[i].kind == "person")])

    def people(self, among: Sequence[str]) -> list[str]:
        """Who "him" or "her" may be. A game may call its people "guard", or give no kinds."""
        has_people = any(thing.kind == "person" for thing in self.things)
        return self.latest([i for i in among if not has_people or self.by_id[i].kind == "person"])

    def latest(self, among: Sequence[str]) -> list[str]:
        """What the talk was last about. Several, if they were named as a list."""
        allowed = set(among)
        for ids in self._subjects() if allowed else ():
            if fitting := [i for i in ids if i in allowed]:
                return fitting
        return []

    def _subjects(self) -> Iterator[list[str]]:
        yield from reversed(self.just_named)
        yield [thing.id for thing in self.things if thing.focus]
        for turn in reversed(self.history):
            for command in reversed(turn.commands):
                yield [argument.value for argument in command.args][:1]
            yield from self._named_in(turn.response)
            yield from self._named_in(turn.prompt)

    def _named_in(self, line: str) -> list[list[str]]:
        """A line is mostly about what it names first, and in full."""
        lists: list[list[str]] = []
        before: Mention | None = None
        clear = [mention for mention in self.names.find(line) if not mention.ids[1:]]
        for mention in [m for m in clear if m.is_whole] or clear:
            if not mention.is_whole and _is_somebodys(line, mention):
                continue
            gap = tokenize(line[before.end : mention.start]) if before else ()
            if before and all(token.word in _JOINS for token in gap):
                lists[-1] += [i for i in mention.ids if i not in lists[-1]]
            else:
                lists.append(list(mention.ids))
            before = mention
        return lists


def _is_somebodys(line: str, mention: Mention) -> bool:
    """ "My axe" and "an axe" are not the Battle Axe."""
    before = tokenize(line[max(mention.start - 20, 0) : mention.start])
    return not any(token.word in ("the", "this", "that") for token in before[-2:]) and (
        not line[mention.start].isupper()
    )
