"""What characters tell each other. Hearsay names its sources, so that forgetting reaches it."""

from collections.abc import Collection

from mindgate.language.closed_classes import FIRST_PERSON
from mindgate.language.lexicon import as_sentence, tokenize
from mindgate.language.naming import YOU, to_pronoun
from mindgate.language.parser import parse
from mindgate.language.person import to_named
from mindgate.language.syntax import is_clause
from mindgate.memory import history
from mindgate.memory.fact import Fact, Hearsay, Lore, Told, only_told
from mindgate.memory.toolkit import Toolkit
from mindgate.memory.turn_log import TurnRecord
from mindgate.storage import Space, Storage
from mindgate.storage.kinds import FACTS, TURNS

_LATEST = 12
_MEANT_AS_FACT, _MAY_BE_FACT = 0.5, 0.1


class Gossip:
    def __init__(self, storage: Storage, kit: Toolkit) -> None:
        self._storage, self._kit = storage, kit

    def may_pass(self, fact: Told) -> bool:
        """Not a secret or a chance remark, nor what needs its "we" to make sense."""
        is_event = any(token.tag_ == "VBD" for token in parse(fact.text))
        is_news = fact.certainty >= (_MAY_BE_FACT if is_event else _MEANT_AS_FACT)
        if fact.origin == "observed" or fact.follows or not (is_news and is_clause(fact.text)):
            return False
        left = {token.bare for token in tokenize(to_named(fact.text, "Robertson"))}
        return left.isdisjoint(FIRST_PERSON) and not self._kit.secrets.covers(fact)

    def latest(self, space: Space) -> list[Told]:
        """What a character has been told and still holds, newest first."""
        index, now = self._kit.retrieval.index(space), self._kit.clock()
        told = reversed(only_told(index)[-_LATEST:])
        current = (f for f in told if history.is_current(index, f) and not index.challengers(f))
        return [fact for fact in current if not fact.has_expired(now)]

    def passed_to(self, space: Space) -> set[str]:
        """The ids of the other characters' facts that have reached this one."""
        index = self._kit.retrieval.index(space)
        return {source for fact in index if isinstance(fact, Hearsay) for source in fact.drew_on}

    def hear(self, fact: Fact, origin: Space, space: Space, name: str, line: TurnRecord) -> None:
        """Keep, for the character called `name`, a fact that `line` told it."""
        if isinstance(fact, Lore) and (fact.tags or fact.affinity is not None):
            return  # the game may lock it again
        heard = _as_hearsay(fact, origin, name, line)
        with space.lock():
            index = self._kit.retrieval.index(space)
            known = [old for old in only_told(index) if history.is_current(index, old)]
            if any(old.text == heard.text for old in known):
                return
            outdated = {old.id for old in history.earlier(self._kit.retrieval.index(origin), fact)}
            heard.supersedes = [old.id for old in known if outdated.intersection(old.drew_on)]
            index.put([heard])
        if isinstance(fact, Told) and not origin.get(FACTS, fact.id):  # forgotten as it was said
            space.erase([fact.id])

    def erase_what_came_of(self, space: Space, ids: Collection[str]) -> None:
        """In the other characters' records of the same player. Call it with no space locked."""
        scope = space.scope
        for other in self._storage.spaces(scope.world, scope.kind, scope.owner):
            if other.scope != scope and (other.naming(FACTS, ids) or other.naming(TURNS, ids)):
                other.erase(ids)


def _as_hearsay(fact: Fact, origin: Space, hearer: str, line: TurnRecord) -> Hearsay:
    """As in all that a character is told, "I" is the player and "you" the character."""
    teller = line.speaker_name
    heard = Hearsay(
        text=fact.text,
        kind=fact.kind,
        said_at=line.at if isinstance(fact, Lore) else fact.said_at,
        game_time=fact.game_time,
        turns=[line.id],
        teller=teller,
        passed_by=[*(fact.passed_by if isinstance(fact, Hearsay) else ()), origin.scope.character],
        drew_on=[fact.id],
        is_secret=False,
    )
    if isinstance(fact, Told):
        heard.speaker, heard.speaker_name = fact.speaker, fact.speaker_name
        heard.expires_at = fact.expires_at
        heard.drew_on += fact.drew_on
        heard.text = to_named(fact.text, teller, YOU)
    else:
        heard.text = to_named(fact.text, teller)
    heard.text = as_sentence(to_pronoun(heard.text, hearer, YOU))
    return heard
