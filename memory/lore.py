"""Makes facts of what an author wrote: a character's lore, and a turn's scene."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

from mindgate.language.lexicon import as_sentence, content
from mindgate.language.person import to_own
from mindgate.language.references import resolve
from mindgate.language.statements import has_steps, is_next_step
from mindgate.memory.fact import Lore, Seen
from mindgate.memory.index import FactIndex
from mindgate.memory.lore_files import Passage, read_passages
from mindgate.scope import Scope
from mindgate.storage.kinds import FACTS
from mindgate.text import sentences

_UNDATED = datetime.fromtimestamp(0, UTC)


def lore_scope(character_id: str) -> Scope:
    """No request can name the blank world, so no player writes here and no save holds it."""
    return Scope("", "lore", "", character_id)


def sync(index: FactIndex, paths: Sequence[Path]) -> None:
    """Make the space hold what the files say. Only new passages are encoded."""
    passages = [passage for path in paths for passage in read_passages(path)]
    wanted = {fact.id: fact for passage in passages for fact in _facts_of(passage)}
    with index.space.lock():  # replicas start at once
        index.catch_up()
        if gone := [fact.id for fact in index if fact.id not in wanted]:
            index.space.delete(FACTS, *gone)
        if new := [fact for fact in wanted.values() if not index.get(fact.id)]:
            index.put(new)
        index.catch_up()


def seen_in(scene: str) -> list[Seen]:
    return [
        Seen(id=fact.id.replace("lore", "seen"), text=fact.text, kind=fact.kind, said_at=_UNDATED)
        for fact in _facts_of(Passage(scene))
    ]


def _facts_of(passage: Passage) -> Iterator[Lore]:
    """A passage's sentences, each able to stand alone, in the character's first person."""
    heading, kind, parts = passage.heading, passage.kind, list[str]()
    for sentence in filter(content, sentences(passage.text)):
        if parts and (kind == "procedural" or is_next_step(sentence)):
            parts[-1] += f" {sentence}"
        else:
            parts.append(resolve(sentence, parts or [f"{heading} is"])[0])
    digest = sha256(repr((parts, vars(passage))).encode()).hexdigest()[:20]
    for place, part in enumerate(parts):
        is_steps = kind == "procedural" or has_steps(part)
        text = as_sentence(part if is_steps else to_own(part))
        yield Lore(
            **vars(passage)
            | {"text": text, "kind": "procedural" if is_steps else kind or "semantic"},
            id=f"lore-{digest}-{place:04x}",
            said_at=_UNDATED,
        )
