"""Tells secrets from other talk: codes, passwords, and what a player asks to have kept quiet."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from mindgate.inference.models import Models
from mindgate.language.changes import corrected_value
from mindgate.language.lexicon import content, lemmas, stem, terms, tokenize
from mindgate.language.parser import parse
from mindgate.language.references import resolve
from mindgate.language.statements import asides, segments
from mindgate.language.syntax import is_question
from mindgate.memory.fact import Fact, Told
from mindgate.memory.labellers import fitted, read_examples
from mindgate.memory.search import Retrieval
from mindgate.memory.turn_log import TurnLog, TurnRecord
from mindgate.settings import Settings
from mindgate.storage import Space

_AROUND = 6  # words on each side of a cue
_MOST_WEIGHED = 24
_LIKELY, _SURE = 0.5, 0.7
_HOLDERS_CHECKED = 8


@dataclass(frozen=True)
class Confiding:
    """What a text does, taken alone."""

    is_secret: bool = False
    gives_code: bool = False
    wants_silence: bool = False
    only_asks: bool = False
    """It asks for silence and tells nothing, so the secret is in a message beside it."""
    looks_back: bool = False
    """That may be the message before, and not only the next."""


class Secrets:
    def __init__(self, settings: Settings, models: Models, retrieval: Retrieval) -> None:
        examples = read_examples("secrets")
        labels = examples["labels"]
        self._cues = frozenset(examples["cues"].split())
        self._of_asking = frozenset(terms(" ".join(labels["opens"] + labels["asks"])))
        self._labeller = lru_cache(1)(lambda: fitted(labels, settings, models))
        self._retrieval = retrieval

    def warm_up(self) -> None:
        self._labeller()

    def read(self, text: str) -> Confiding:
        parts = list(dict.fromkeys(self._around_cues(text)))
        found = [self._labeller().chances(part) for part in parts[:_MOST_WEIGHED]]
        if all(1 - chances["open"] < _LIKELY for chances in found):
            return Confiding()
        surest = max(found, key=lambda chances: 1 - chances["open"] - chances["code"])
        wants_silence = 1 - surest["open"] - surest["code"] >= _SURE
        only_asks = wants_silence and all(
            stem(token.word) in self._of_asking or token.is_name for token in content(text)
        )
        return Confiding(
            is_secret=True,
            gives_code=any(chances["code"] >= _LIKELY for chances in found),
            wants_silence=wants_silence,
            only_asks=only_asks,
            looks_back=only_asks and surest["opens"] < _SURE,
        )

    def in_message(self, space: Space, message: str, before: TurnRecord | None) -> bool:
        """`before` is the speaker's last turn, whose secret this message may go on with."""
        if self.read(message).is_secret or self._repeats_a_code(space, message):
            return True
        if not (before and before.is_secret and before.prompt):
            return False
        if self.read(before.prompt).only_asks:
            return not is_question(message) or bool(asides(message))
        points_back = resolve(message, [before.prompt]).source is not None
        mends_it = bool(corrected_value(message, bare=False))
        return points_back or mends_it or not _nouns(message).isdisjoint(_nouns(before.prompt))

    def covers(self, fact: Fact) -> bool:
        if not isinstance(fact, Told):
            return False
        return self.read(fact.text).is_secret if fact.is_secret is None else fact.is_secret

    def in_turn(self, turn: TurnRecord) -> bool:
        if turn.is_secret is None:
            return any(self.read(text).is_secret for text in (turn.prompt, turn.response))
        return turn.is_secret

    def among(self, space: Space, ids: Iterable[str]) -> bool:
        """Whether any of these facts and turns holds a secret."""
        if not (wanted := set(ids)):
            return False
        facts = self._retrieval.index(space).get_many(wanted)
        turns = TurnLog(space).get_many(wanted.difference(fact.id for fact in facts))
        return any(map(self.covers, facts)) or any(map(self.in_turn, turns))

    def is_kept_from(self, user_id: str, fact: Fact) -> bool:
        """Whether it is the secret of another member of a group."""
        in_group = isinstance(fact, Told) and fact.speaker_name
        return bool(in_group) and fact.speaker not in ("", user_id) and self.covers(fact)

    def open_to(self, user_id: str, turns: Sequence[TurnRecord]) -> list[TurnRecord]:
        """The turns, without those that hold another player's secret."""
        return [turn for turn in turns if turn.speaker == user_id or not self.in_turn(turn)]

    def _around_cues(self, text: str) -> Iterator[str]:
        if self._cues.isdisjoint(token.bare for token in tokenize(text)):
            return
        for part in segments(text):
            tokens = tokenize(part)
            for at in (at for at, token in enumerate(tokens) if token.bare in self._cues):
                near = tokens[max(at - _AROUND, 0) : at + _AROUND + 1]
                yield part if len(near) == len(tokens) else part[near[0].start : near[-1].end]

    def _repeats_a_code(self, space: Space, message: str) -> bool:
        """As "was it 4471?" does."""
        index = self._retrieval.index(space)
        return any(
            isinstance(fact, Told)
            and fact.is_secret is not False
            and term in self._code_in(fact.text)
            for term in set(terms(message))
            if index.frequency(term) <= _HOLDERS_CHECKED
            for fact in index.holding(term, _HOLDERS_CHECKED)
        )

    def _code_in(self, text: str) -> set[str]:
        if not self.read(text).gives_code:
            return set()
        said = [token for token in content(text) if token.bare not in self._cues]
        odd = [token for token in said if token.is_number or not lemmas(token.bare)]
        # A small number turns up anywhere.
        return {term for t in odd or said[-1:] for term in terms(t.text) if len(term) > 2}


def _nouns(text: str) -> set[str]:
    return {stem(token.norm_) for token in parse(text) if token.pos_ in ("NOUN", "PROPN")}
