"""Keeps one space's facts searchable, by words and by meaning, and in step with storage."""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from threading import RLock

import numpy as np

from mindgate.inference.encoders import Floats
from mindgate.language.lexicon import terms
from mindgate.memory.fact import Fact, Told, fact_from
from mindgate.memory.vectors import Vectors
from mindgate.storage import Space
from mindgate.storage.kinds import FACTS

_BM25_K1, _BM25_B = 1.2, 0.15
_LOAD_AT_ONCE = 5000


class FactIndex:
    def __init__(self, space: Space, vectors: Vectors) -> None:
        self.space = space
        self._vectors = vectors
        self._lock = RLock()
        self._revision = 0
        self._facts: list[Fact | None] = []
        self._rows: dict[str, int] = {}
        self._matrix: Floats = np.zeros((0, 0), np.float32)
        self._lengths = array("f")
        self._sessions = array("q")
        self._postings: dict[str, array[int]] = {}
        self._links: dict[tuple[str, str], list[str]] = defaultdict(list)

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[Fact]:
        """Oldest first."""
        with self._lock:
            return iter([fact for fact in self._facts if fact])

    def catch_up(self) -> None:
        with self._lock:
            revision, changed = self.space.changes(FACTS, self._revision)
            changed.sort()
            for start in range(0, len(changed), _LOAD_AT_ONCE):
                self._load(changed[start : start + _LOAD_AT_ONCE])
            self._revision = revision

    def put(self, facts: Sequence[Fact], vectors: Floats | None = None) -> None:
        """Store facts, all or none. They are encoded unless their vectors are given."""
        if vectors is None:
            vectors = self._vectors.embed([fact.indexed_text for fact in facts], "passage")
        packed = self._vectors.pack(vectors)
        records = {f.id: f.as_record() | vector for f, vector in zip(facts, packed, strict=True)}
        self.space.put_many(FACTS, records)
        self.catch_up()

    def get(self, fact_id: str) -> Fact | None:
        with self._lock:
            return self._facts[self._rows[fact_id]] if fact_id in self._rows else None

    def get_many(self, ids: Iterable[str]) -> list[Fact]:
        return [fact for fact_id in list(ids) if (fact := self.get(fact_id))]

    def told_in(self, turn_id: str) -> list[Fact]:
        return self._linked("turn", turn_id)

    def successors(self, fact: Fact) -> list[Fact]:
        return self._linked("supersedes", fact.id)

    def challengers(self, fact: Fact) -> list[Fact]:
        """Newer facts that may replace this one."""
        return self._linked("rivals", fact.id)

    def rivals(self, fact: Fact) -> list[Fact]:
        """Older facts that this one may replace."""
        return self.get_many(fact.rivals) if isinstance(fact, Told) else []

    def next_steps(self, fact: Fact) -> list[Fact]:
        return self._linked("follows", fact.id)

    def holding(self, term: str, limit: int) -> list[Fact]:
        """The newest facts that hold a term."""
        with self._lock:
            rows = sorted(self._postings.get(term, array("i"))[-limit:])
            return [fact for row in rows if (fact := self._facts[row])]

    def frequency(self, term: str) -> int:
        return len(self._postings.get(term, ()))

    def rarity(self, term: str) -> float:
        # As if a few other facts were there, so that a nearly empty space scores like a full one.
        count = self.frequency(term)
        return math.log(1 + (len(self) + 20 - count + 0.5) / (count + 0.5))

    def best(
        self, query: Floats, words: Sequence[str], weights: tuple[float, float], limit: int
    ) -> list[tuple[Fact, float]]:
        """Facts by cosine, plus weighted shares of BM25 and of their neighbours' scores."""
        word_weight, neighbour_weight = weights
        with self._lock:
            if not self._rows:
                return []
            lengths = np.array(self._lengths, np.float32)
            scores = self._matrix[: len(lengths)] @ query + word_weight * self._bm25(words, lengths)
            if neighbour_weight:
                scores += neighbour_weight * self._neighbours(scores)
            scores[lengths == 0] = -np.inf
            count = min(limit, len(self))
            rows = np.argpartition(-scores, count - 1)[:count]
            found = [(fact, float(scores[row])) for row in rows if (fact := self._facts[row])]
        return sorted(found, key=lambda hit: (hit[1], hit[0].id), reverse=True)

    def _bm25(self, words: Sequence[str], lengths: Floats) -> Floats:
        """Scaled so that a fact of average length with every word scores 1."""
        scores = np.zeros_like(lengths)
        rarities = {word: self.rarity(word) for word in words}
        for word, rarity in rarities.items():
            scores[np.array(self._postings.get(word, ()), np.intp)] += rarity
        relative_length = lengths * len(self) / lengths.sum()
        damping = (_BM25_K1 + 1) / (1 + _BM25_K1 * (1 - _BM25_B + _BM25_B * relative_length))
        scaled: Floats = scores * damping / (sum(rarities.values()) or 1)
        return scaled

    def _neighbours(self, scores: Floats) -> Floats:
        """An answer often follows the words that raised its subject, in the same session."""
        sessions = np.array(self._sessions)
        lent = np.zeros_like(scores)
        for distance in (1, 2):
            together = (sessions[distance:] == sessions[:-distance]) & (sessions[distance:] != 0)
            lent[distance:] = np.maximum(lent[distance:], scores[:-distance] * together)
            lent[:-distance] = np.maximum(lent[:-distance], scores[distance:] * together)
        return lent

    def _linked(self, link: str, target: str) -> list[Fact]:
        with self._lock:
            return self.get_many(sorted(self._links.get((link, target), ())))

    def _load(self, keys: list[str]) -> None:
        records = self.space.get_many(FACTS, keys)
        facts = [fact_from(record) for record in records.values()]
        texts = [fact.indexed_text for fact in facts]
        vectors = self._vectors.unpack(list(records.values()), texts)
        for key in keys:
            if key in self._rows:
                self._clear(key, keep_row=key in records)
        for fact, text, vector in zip(facts, texts, vectors, strict=True):
            self._fill(fact, text, vector)

    def _fill(self, fact: Fact, text: str, vector: Floats) -> None:
        row = self._rows.setdefault(fact.id, len(self._facts))
        if row == len(self._facts):
            self._add_row(len(vector))
        found = _terms_of(fact, text)
        self._facts[row], self._matrix[row], self._lengths[row] = fact, vector, len(found) + 1
        self._sessions[row] = hash(fact.session_id)
        for term in found:
            self._postings.setdefault(term, array("i")).append(row)
        for link in _links_of(fact):
            self._links[link].append(fact.id)

    def _add_row(self, dimensions: int) -> None:
        self._facts.append(None)
        self._lengths.append(0)
        self._sessions.append(0)
        if len(self._facts) > len(self._matrix):
            grown = np.zeros((len(self._facts) * 3 // 2 + 8, dimensions), np.float32)
            grown[: len(self._matrix), : self._matrix.shape[1]] = self._matrix
            self._matrix = grown

    def _clear(self, fact_id: str, *, keep_row: bool) -> None:
        row = self._rows[fact_id] if keep_row else self._rows.pop(fact_id)
        fact = self._facts[row]
        assert fact is not None
        for term in _terms_of(fact, fact.indexed_text):
            self._postings[term].remove(row)
            if not self._postings[term]:
                del self._postings[term]
        for link in _links_of(fact):
            self._links[link].remove(fact_id)
        self._facts[row], self._matrix[row], self._lengths[row] = None, 0, 0


def _terms_of(fact: Fact, indexed_text: str) -> set[str]:
    return set(terms(f"{indexed_text} {fact.formerly}" if isinstance(fact, Told) else indexed_text))


def _links_of(fact: Fact) -> list[tuple[str, str]]:
    links = {"turn": fact.turns, "supersedes": fact.supersedes}
    if isinstance(fact, Told):
        links |= {"rivals": fact.rivals, "follows": [fact.follows]}
    return [(link, target) for link, targets in links.items() for target in targets if target]
