"""Tells secrets from other talk: codes, passwords, and what a player asks to have kept quiet."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache

from mindgate.inference.models import Models
from mindgate.language.changes import corrected_value
from mindgate.language.closed_classes import QUESTION_WORDS
from mindgate.language.lexicon import Token, content, lemmas, stem, terms, tokenize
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
from mindgate.text import sentences

_AROUND = 6  # words on each side of a cue
_MOST_WEIGHED = 24
_LIKELY, _SURE = 0.5, 0.75
_HOLDERS_CHECKED = 8
_PROMISING = ("i won't", "i wont", "i will", "i'll")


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
        self._cues = {
            kind: [cue.split() for cue in cues] for kind, cues in examples["cues"].items()
        }
        self._of_asking = frozenset(terms(" ".join(labels["opens"] + labels["asks"])))
        self._labeller = lru_cache(1)(lambda: fitted(labels, settings, models))
        self._retrieval = retrieval

    def warm_up(self) -> None:
        self._labeller()

    def read(self, text: str) -> Confiding:
        gives_code = any(c["code"] >= _LIKELY for c in self._weigh("code", text, sentences))
        found = self._weigh("silence", text, segments)
        surest = max(found, key=_silence, default=None)
        if surest is None or _silence(surest) < _LIKELY:
            return Confiding(is_secret=gives_code, gives_code=gives_code)
        wants_silence = _silence(surest) >= _SURE
        only_asks = wants_silence and all(
            stem(token.word) in self._of_asking or token.is_name for token in content(text)
        )
        return Confiding(
            is_secret=True,
            gives_code=gives_code,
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
        stated = " ".join(asides(message))
        points_back = resolve(stated, [before.prompt]).source is not None
        mends_it = bool(corrected_value(message, bare=False))
        return points_back or mends_it or not _nouns(stated).isdisjoint(_nouns(before.prompt))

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

    def _weigh(
        self, kind: str, text: str, split: Callable[[str], list[str]]
    ) -> list[dict[str, float]]:
        """The classifier's chances for the words around each cue of this kind."""
        cues = self._cues[kind]
        parts = split(text) if any(_around(text, cues)) else []
        near = dict.fromkeys(words for part in parts for words in _around(part, cues))
        meant = [words for words in list(near)[:_MOST_WEIGHED] if not _only_enquires(words)]
        return list(map(self._labeller().chances, meant))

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
        naming = {word for cue in self._cues["code"] for word in cue}
        said = [token for token in content(text) if token.bare not in naming]
        odd = [token for token in said if token.is_number or not lemmas(token.bare)]
        # A small number turns up anywhere.
        return {term for t in odd or said[-1:] for term in terms(t.text) if len(term) > 2}


def _around(text: str, cues: Sequence[list[str]]) -> Iterator[str]:
    tokens = tokenize(text)
    said = [_as_cue_words(token) for token in tokens]
    for at, words in enumerate(said):
        for first, *rest in cues:
            after = iter(said[at + 1 : at + _AROUND])
            is_cue = first in words and all(any(word in each for each in after) for word in rest)
            if is_cue and not _is_own_promise(tokens, at):
                near = tokens[max(at - _AROUND, 0) : at + _AROUND + 2]
                yield text if len(near) == len(tokens) else text[near[0].start : near[-1].end]


def _as_cue_words(token: Token) -> set[str]:
    is_not = token.is_negation or token.word == "nobody"
    marks = {"not" if is_not else "", "#" if token.is_number else ""}
    return {token.word, token.bare, *marks, *_misspelt(token.bare)}


def _misspelt(word: str) -> list[str]:
    if len(word) < 5 or not word.startswith(("pas", "sec")) or lemmas(word):
        return []
    return get_close_matches(word, ("password", "passcode", "secret"), 1, 0.8)


def _is_own_promise(tokens: Sequence[Token], at: int) -> bool:
    """As in "I won't tell" and "I'll keep it quiet"."""
    lead = " ".join(token.word for token in tokens[max(at - 2, 0) : at + 1])
    return any(f" {words} " in f" {lead} " for words in _PROMISING)


def _only_enquires(words: str) -> bool:
    """As "what's the password?" does."""
    tokens = tokenize(words)
    is_question_word = tokens[0].bare in QUESTION_WORDS
    return is_question_word and not any(t.is_number for t in tokens) and is_question(words)


def _silence(chances: dict[str, float]) -> float:
    return chances["opens"] + chances["asks"] + chances["confides"]


def _nouns(text: str) -> set[str]:
    return {stem(token.norm_) for token in parse(text) if token.pos_ in ("NOUN", "PROPN")}
