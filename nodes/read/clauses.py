"""Reads each clause of a line: what it does, and which things it speaks of."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

from mindgate.character import GameAction
from mindgate.language import clauses as syntax
from mindgate.language.closed_classes import PREPOSITIONS, QUESTION_WORDS
from mindgate.language.parser import parse
from mindgate.language.spelling import without_slips
from mindgate.nodes.read.names import Mention, Names
from mindgate.nodes.read.phrases import Phrase, is_verb, phrases
from mindgate.nodes.read.pointing import Scene
from mindgate.nodes.read.speech import Heard, Speech
from mindgate.service_catalog.speech import MASK, deeds
from mindgate.turn import Thing

if TYPE_CHECKING:
    from spacy.tokens import Span

ClauseAct = Literal["tell", "ask", "order", "answer", "remark"]

_ACTS: dict[str, ClauseAct] = {
    **dict.fromkeys(("order", "wish", "forbid"), "order"),
    **dict.fromkeys(("ask", "recall", "abilities", "name", "offer"), "ask"),
    **dict.fromkeys(("yes", "no"), "answer"),
    "tell": "tell",
    "remark": "remark",
}
_MOST_CLAUSES = 16
# Misspelt, as in "atack the rat", it would be parsed as a noun.
_OPENING_VERB = re.compile(r"\b[a-z]{4,20}(?= (?:the|that|this|it|him|them)\b)")
_AND = ("go and", "Go and", "try and", "Try and")  # one deed, not two
_GOING_ON = PREPOSITIONS - {"before", "after", "until", "till", "as"} | {"that", "which"}


@dataclass(frozen=True, eq=False)
class Clause:
    text: str
    act: ClauseAct
    """An order may be polite, or the speaker's own choice, as "I'll take it" is."""
    is_negative: bool
    """A prohibition, a "no", or a denial."""
    things: list[Thing]
    """What it names or points back to."""
    names_one: bool
    """Its first thing is named outright, so that a later "it" may mean that."""
    heard: Heard = field(repr=False)
    grammar: syntax.Clause = field(repr=False)

    @property
    def forbids(self) -> bool:
        """ "Don't go", but not "can't we go"."""
        return self.act == "order" and self.grammar.is_negated and not self.asks

    @property
    def asks(self) -> bool:
        """By its meaning or its form. "Why not take the road" both asks and urges."""
        opens_so = self.grammar.span[0].norm_ in QUESTION_WORDS
        return self.act == "ask" or self.grammar.mood == "question" or opens_so


def read_clauses(text: str, scene: Scene, speech: Speech) -> list[Clause]:
    """Of a very long text, only the first and last few."""
    text = _OPENING_VERB.sub(lambda verb: without_slips(verb[0], deeds().verbs), text, count=1)
    mentions = mentions_in(text, scene.names)
    found = _mended(syntax.clauses(text), mentions)
    half = _MOST_CLAUSES // 2
    read: list[Clause] = []
    for clause in found[:half] + found[half:][-half:]:
        own = [mention for mention in mentions if clause.start <= mention.start < clause.end]
        heard = _in_its_sentence(speech.hear(masked(clause.text, own, clause.start)), clause, read)
        act = act_of(heard)
        negative = heard.label in ("forbid", "no") or (act != "order" and clause.is_negated)
        found_in = phrases(list(clause.span), own) if scene.things else []
        things, names_one = _things(found_in, scene)
        if names_one:
            scene.just_named.append([things[0].id])
        read.append(Clause(clause.text, act, negative, things, names_one, heard, clause))
    return read


def act_of(heard: Heard) -> ClauseAct:
    totals = dict.fromkeys(_ACTS.values(), 0.0)
    for label, chance in heard.chances.items():
        totals[_ACTS[label]] += chance
    return max(totals, key=totals.__getitem__)


def mentions_in(text: str, names: Names) -> list[Mention]:
    """Without the verbs: "light the lamp" names no light."""
    verbs = {(t.idx, t.idx + len(t)) for t in parse(text) if _governs(t.doc[t.i : t.i + 2])}
    return [mention for mention in names.find(text) if mention[:2] not in verbs]


def choices_of(actions: Iterable[GameAction]) -> list[Thing]:
    """The values of their choices, as things, so that they are found as things are."""
    return [
        Thing.model_construct(id=value, name=value, aliases=argument.synonyms.get(value, []))
        for action in actions
        for argument in action.arguments
        for value in argument.values
    ]


def masked(text: str, mentions: Sequence[Mention], start: int = 0) -> str:
    """A name such as "Hunting the Tiger" would be heard as the deed. `text` is from `start` on."""
    for mention in reversed(mentions):
        if mention.is_whole or not mention.ids[1:]:
            text = f"{text[: mention.start - start]}{MASK}{text[mention.end - start :]}"
    return text


def _governs(pair: "Span") -> bool:
    """Whether the first of two tokens is a verb with something after it."""
    is_followed = len(pair) == 2 and pair[1].pos_ in ("DET", "PRON", "ADP", "NOUN", "PROPN", "PART")
    after_verb = pair.start > 0 and pair.doc[pair.start - 1].pos_ in ("VERB", "ADP")
    return is_followed and not after_verb and is_verb(pair[0])


def _mended(found: list[syntax.Clause], mentions: list[Mention]) -> list[syntax.Clause]:
    """Joins what was cut inside a name, or before a mere "near the lamp" or "that fits"."""
    joined: list[syntax.Clause] = []
    for clause in found:
        touches = bool(joined) and joined[-1].span.end == clause.span.start
        goes_on = touches and joined[-1].span[-1].is_alpha and clause.span[0].norm_ in _GOING_ON
        if (
            goes_on
            or (joined and any(m.start < clause.start < m.end for m in mentions))
            or (
                joined and clause.span.doc[joined[-1].span.end - 1 : clause.span.start].text in _AND
            )
        ):
            span = clause.span.doc[joined[-1].span.start : clause.span.end]
            joined[-1] = replace(joined[-1], span=span)
        elif touches and joined[-1].is_supposed and clause.text.lower().startswith("if you "):
            # "I'd be glad if you came along" supposes nothing: it asks.
            span = clause.span.doc[joined[-1].span.start : clause.span.end]
            joined[-1] = syntax.Clause(span, clause.root, "statement")
        else:
            joined.append(clause)
    return joined


def _in_its_sentence(heard: Heard, clause: syntax.Clause, before: list[Clause]) -> Heard:
    """Alone, the end of "did you go and get the key?" sounds like an order."""
    root = clause.root
    if clause.is_subordinate or (clause.is_supposed and clause.subject is not None):
        label = "remark" if clause.is_supposed else "tell"
        return replace(heard, chances=dict.fromkeys(heard.chances, 0.0) | {label: 1.0})
    if root.dep_ != "conj" or any(token.dep_.startswith("nsubj") for token in root.children):
        return heard
    first = next((earlier for earlier in before if earlier.grammar.root == root.head), None)
    if first is None or root.head.tag_ != root.tag_ or "but" in (t.norm_ for t in root.head.rights):
        return heard
    shares = first.grammar.subject is not None or (first.is_negative and clause.is_negated)
    return replace(heard, chances=first.heard.chances) if shares else heard


def _things(found: list[Phrase], scene: Scene) -> tuple[list[Thing], bool]:
    named: list[str] = []
    is_outright = False
    for phrase in found:
        ids = scene.resolve(phrase)
        # "The sword's price" is about the sword, though that is not what it names.
        ids = ids or [m.ids[0] for m in phrase.mentions if not m.ids[1:]]
        if not named and len(ids) == 1 and phrase.mentions:
            is_outright = phrase.mentions[-1].is_whole or phrase.words[0] in ("the", "this", "that")
        # A word for all that is here, as "weapons" is in a weapon shop, singles nothing out.
        if not ids[1:] or len(ids) < len(scene.things):
            named += ids
    return [scene.by_id[i] for i in dict.fromkeys(named)], is_outright
