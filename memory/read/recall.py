"""Choosing the facts that answer a question, or none."""

from collections.abc import Sequence
from dataclasses import replace

from mindgate.language import closed_classes as classes
from mindgate.language.dates import fix_dates
from mindgate.language.lexicon import content, stem, terms, tokenize
from mindgate.language.questions import Question
from mindgate.memory import history
from mindgate.memory.fact import Fact, Lore, Told
from mindgate.memory.heads import Head
from mindgate.memory.index import FactIndex
from mindgate.memory.read.asking import Asking
from mindgate.memory.read.checks import mismatches
from mindgate.memory.read.evidence import KNOWS, Evidence, Matcher, compared_words, is_long
from mindgate.memory.read.restating import as_statement
from mindgate.memory.search import Hit
from mindgate.memory.toolkit import Toolkit
from mindgate.memory.vectors import Vectors

_RETRIEVED = 10
_FIRST_STEPS = 3
_TWO_STEP_CHAINS = 3
_RARE = 5
_READ = 4
_SHORTEST_PARAGRAPH, _MOST_WORDS_READ = 40, 120
_HOPELESS = 4.0  # logits behind the best of the shortlist


class Recall:
    def __init__(self, kit: Toolkit) -> None:
        self._kit = kit

    def weigh(self, question: Question, asking: Asking) -> list[Evidence]:
        """The likeliest evidence, best first."""
        found = self.compare(question, asking)
        if not found:
            return []
        least = found[0].logit - _HOPELESS
        shortlist = [item for item in found[:_READ] if item.logit > least or question.wants_several]
        weighed = self.read(question, asking, shortlist)
        for item in weighed:
            head = self._head(item)
            item.logit = head.logit(item.features)
            # The check only counts against a fact, so one that has failed needs none.
            if item.logit > KNOWS and head.uses("not_entailed", "contradicted"):
                self.check(question, item)
                item.logit = head.logit(item.features)
        return sorted(weighed, key=lambda item: -item.logit)

    def compare(self, question: Question, asking: Asking) -> list[Evidence]:
        """The first step: all that was retrieved, best first by its words and its topic."""
        found, vectors = self._gather(question, asking), self._kit.vectors
        if not found:
            return []
        texts = [item.text for item in found]
        # One call encodes all the words side by side.
        words = [token.bare for text in texts for token in compared_words(text)]
        vectors.embed([*words, *(token.bare for token in question.topic), *texts])
        matcher = Matcher(question, asking.indexes, vectors, texts)
        for item in found:
            item.features = matcher.features(item) | self._topic(
                "rough_topic", vectors, question, item
            )
            item.logit = self._kit.heads.shortlists.logit(item.features)
        return sorted(found, key=lambda item: -item.logit)

    def read(self, question: Question, asking: Asking, found: list[Evidence]) -> list[Evidence]:
        """The second step: the larger models read each fact, and lore with its neighbours."""
        kit, matcher = self._kit, Matcher(question, asking.indexes, self._kit.vectors, [])
        items: list[Evidence] = []
        for item in found:
            if not any(item.facts == [hit.fact] for other in items for hit in other.paragraph):
                items.append(item)
        texts = [_worded(item.paragraph, question, asking) or item.text for item in items]
        spans = kit.read([(question.tidy, text) for text in texts])
        for at, span in enumerate(spans):
            items[at] = item = _holding(span.text, items[at], found, question, asking)
            item.answer = span.text
            item.features |= matcher.answer_features(item, span)
        if kit.uses_reranker:
            verdicts = kit.rerank([(question.tidy, item.text) for item in items])
            for item, verdict in zip(items, verdicts, strict=True):
                item.features["rerank"] = verdict / 3
        asked, *told = kit.paraphrases.embed([question.text, *(item.text for item in items)])
        for item, vector in zip(items, told, strict=True):
            item.features["paraphrase"] = 3 * float(asked @ vector)
            item.features |= self._topic("topic", kit.paraphrases, question, item)
        return items

    def check(self, question: Question, item: Evidence) -> None:
        """The last step: does the fact say so? "My horse is Bramble" doesn't say "my dog is"."""
        chances = self._kit.infer([(item.text, as_statement(question, item.answer))])[0]
        item.features["not_entailed"] = chances["neutral"]
        # To a question that takes a yes or a no, a denial is an answer.
        item.features["contradicted"] = chances["contradiction"] * (question.wanted != "yes_no")
        item.features |= mismatches(question, item)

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
        if isinstance(fact, Lore) and not fact.is_known(set(asking.unlocked), asking.affinity):
            return False
        latest = history.latest(hit.index, fact)
        if latest.has_expired(self._kit.clock()):
            return False
        shown = (fact, latest, history.new_value(hit.index, fact))
        if any(self._kit.secrets.is_kept_from(asking.asker, each) for each in shown):
            return False
        return not _is_about_someone_else(fact, question, asking.asker)

    def _head(self, item: Evidence) -> Head:
        heads = self._kit.heads
        return (item.paragraph and heads.paragraphs) or heads.answers

    def _topic(
        self, name: str, vectors: Vectors, question: Question, item: Evidence
    ) -> dict[str, float]:
        if (topics := self._kit.heads.topics.get(vectors.source)) is None:
            return {}
        found = topics.compare(*vectors.embed([question.text, item.text]))
        return {f"{how}_{name}": value for how, value in found.items()}

    def _gather(self, question: Question, asking: Asking) -> list[Evidence]:
        hits = self.retrieve(question, asking)
        groups: list[tuple[Hit, ...]] = [(hit,) for hit in hits]
        groups += self._chains(question, asking, hits)
        return [
            Evidence(group, _worded(group, question, asking), _paragraph_around(group))
            for group in groups
        ]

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
                        and not (is_long(fact.text) or is_long(first.fact.text))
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


def _worded(hits: Sequence[Hit], question: Question, asking: Asking) -> str:
    """As the asker would put it. A heading stands only before the first of its sentences."""
    texts, heading = [], ""
    for hit in hits:
        fact = asking.as_of_now(hit.fact, says_when=question.wanted == "time")
        texts.append(fact.as_asked_by(asking.asker, asking.now.date()).removeprefix(f"{heading}: "))
        heading = fact.heading if isinstance(fact, Lore) else ""
    return " ".join(texts)


def _paragraph_around(group: tuple[Hit, ...]) -> tuple[Hit, ...]:
    """A sentence of lore with those beside it. Empty where they are too short to be prose."""
    fact, index = group[0].fact, group[0].index
    if group[1:] or not isinstance(fact, Lore):
        return ()
    around = index.get_many(fact.neighbours)
    words = sum(len(other.text.split()) for other in around)
    if words > _MOST_WORDS_READ:
        around = [other for other in around if other.id <= fact.id]
    is_prose = words > _SHORTEST_PARAGRAPH or is_long(fact.text)
    return tuple(group[0] if f == fact else Hit(f, index) for f in around) if is_prose else ()


def _holding(
    answer: str, item: Evidence, found: Sequence[Evidence], question: Question, asking: Asking
) -> Evidence:
    """The sentence that matches a question is not always the one of its paragraph that answers."""
    beside = [hit for hit in item.paragraph if answer in _worded([hit], question, asking)]
    if answer in item.text or not beside:
        return item
    if known := next((other for other in found if other.facts == [beside[0].fact]), None):
        return replace(known, features=dict(known.features))
    both = sorted([beside[0], *item.hits], key=lambda hit: hit.fact.id)
    features = item.features | {"answer_is_beside": 1.0}
    return Evidence((beside[0],), _worded(both, question, asking), item.paragraph, features)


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
