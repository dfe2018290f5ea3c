"""Choosing the facts that answer a question, or none."""

from mindgate.language import closed_classes as classes
from mindgate.language.dates import fix_dates
from mindgate.language.lexicon import content, stem, terms, tokenize
from mindgate.language.questions import Question
from mindgate.memory import history
from mindgate.memory.fact import Fact, Lore, Told
from mindgate.memory.index import FactIndex
from mindgate.memory.read.asking import Asking
from mindgate.memory.read.evidence import Evidence, Matcher
from mindgate.memory.search import Hit
from mindgate.memory.toolkit import Toolkit

_RETRIEVED = 10
_FIRST_STEPS = 3
_TWO_STEP_CHAINS = 3
_RARE = 5
_READ = 4
_HOPELESS = 4.0  # logits behind the best of the shortlist


class Recall:
    def __init__(self, kit: Toolkit) -> None:
        self._kit = kit

    def weigh(
        self, question: Question, asking: Asking, *, read_all: bool = False
    ) -> list[Evidence]:
        """The likeliest evidence, best first."""
        found = self._gather(question, asking)
        if not found:
            return []
        heads = self._kit.heads
        # One call encodes all the words side by side.
        words = [
            t.bare for text in (question.core, *(i.text for i in found)) for t in content(text)
        ]
        self._kit.vectors.embed([*words, *(item.text for item in found)])
        matcher = Matcher(question, asking.indexes, self._kit.vectors, [i.text for i in found])
        for item in found:
            item.features = matcher.features(item)
            item.logit = heads.shortlists.logit(item.features)
        found.sort(key=lambda item: -item.logit)
        if not read_all:
            found = [item for item in found[:_READ] if item.logit > found[0].logit - _HOPELESS]
        asked, *told = self._kit.paraphrases.embed([question.text, *(i.text for i in found)])
        for item, vector in zip(found, told, strict=True):
            item.features["paraphrase"] = 3 * float(asked @ vector)
        pairs = [(question.tidy, item.text) for item in found]
        for item, span, verdict in zip(
            found, self._kit.read(pairs), self._kit.rerank(pairs), strict=True
        ):
            item.answer = span.text
            item.features |= matcher.answer_features(item, span) | {"rerank": verdict / 3}
            item.logit = heads.answers.logit(item.features)
        return sorted(found, key=lambda item: -item.logit)

    def retrieve(self, question: Question, asking: Asking, limit: int = _RETRIEVED) -> list[Hit]:
        query = question.text if asking.game_time else fix_dates(question.text, asking.now.date())
        hits = self._kit.retrieval.search(
            asking.indexes, query, limit, lambda hit: self.admits(hit, question, asking)
        )
        passing = [hit for hit in asking.passing if self.admits(hit, question, asking)]
        if len(passing) > limit:
            asked, *told = self._kit.vectors.embed([query, *(hit.fact.text for hit in passing)])
            closeness = {hit.fact.id: v @ asked for hit, v in zip(passing, told, strict=True)}
            passing = sorted(passing, key=lambda hit: -closeness[hit.fact.id])[:limit]
        return hits + passing

    def admits(self, hit: Hit, question: Question, asking: Asking) -> bool:
        fact = hit.fact
        if isinstance(fact, Lore) and not fact.is_known(set(asking.unlocked)):
            return False
        if history.latest(hit.index, fact).has_expired(self._kit.clock()):
            return False
        return not _is_about_someone_else(fact, question, asking.asker)

    def _gather(self, question: Question, asking: Asking) -> list[Evidence]:
        hits = self.retrieve(question, asking)
        groups: list[tuple[Hit, ...]] = [(hit,) for hit in hits]
        groups += self._chains(question, asking, hits)

        def worded(hit: Hit) -> str:
            fact = asking.as_of_now(hit.fact, says_when=question.wanted == "time")
            return fact.as_asked_by(asking.asker, asking.now.date())

        return [Evidence(group, " ".join(map(worded, group))) for group in groups]

    def _chains(self, question: Question, asking: Asking, hits: list[Hit]) -> list[tuple[Hit, Hit]]:
        """Pairs of current facts that share a name, or a rare word, which the question lacks."""
        asked = set(terms(question.text))
        chains: dict[frozenset[str], tuple[Hit, Hit]] = {}
        for hit in hits[:_FIRST_STEPS]:
            first = Hit(history.latest(hit.index, hit.fact), hit.index)
            for index in asking.indexes:
                for fact in _linked_to(first.fact, index, asked):
                    second = Hit(fact, index)
                    if (
                        fact != first.fact
                        and history.is_current(index, fact)
                        and self.admits(second, question, asking)
                    ):
                        chains.setdefault(frozenset((first.fact.id, fact.id)), (first, second))
        pairs = list(chains.values())
        if len(pairs) > _TWO_STEP_CHAINS:
            texts = [hit.fact.indexed_text for pair in pairs for hit in pair]
            query, *told = self._kit.vectors.embed([question.core, *texts])
            fits = [query @ (a + b) for a, b in zip(told[::2], told[1::2], strict=True)]
            best = sorted(range(len(pairs)), key=lambda at: -fits[at])[:_TWO_STEP_CHAINS]
            pairs = [pairs[at] for at in best]
        return pairs


def _linked_to(fact: Fact, index: FactIndex, asked: set[str]) -> list[Fact]:
    found = {
        other.id: other
        for word in content(fact.text)
        if (term := stem(word.word)) not in asked and not word.is_number
        if word.is_name or index.frequency(term) <= _RARE
        for other in index.holding(term, _RARE)
        if word.is_name or _ends_and_opens(fact, other, term)
    }
    return [fact for fact in found.values() if fact.origin != "observed"]


def _ends_and_opens(one: Fact, other: Fact, term: str) -> bool:
    """As in "the key is in the toolbox" and "the toolbox is in the shed"."""
    first, second = terms(one.text), terms(other.text)
    return any(
        a[-1:] == [term] and term in b[:3] and b[-1:] != [term]
        for a, b in ((first, second), (second, first))
    )


def _is_about_someone_else(fact: Fact, question: Question, asker: str) -> bool:
    """Nobody's "I" may answer for another's: not a teammate's, and not the character's."""
    if not fact.is_personal:
        return False
    names_listener = any(token.bare in classes.SECOND_PERSON for token in tokenize(fact.text))
    if question.persons == {"i"}:
        if not isinstance(fact, Told):
            return not names_listener
        is_named = bool(set(terms(fact.speaker_name)) & set(terms(question.text)))
        return bool(fact.speaker_name) and fact.speaker != asker and not is_named
    return question.persons == {"you"} and not fact.is_authored and not names_listener
