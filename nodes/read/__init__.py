"""Reads the player's words once, for every later step."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

from mindgate.language.erasing import orders_erasure
from mindgate.language.lexicon import content
from mindgate.language.statements import segments
from mindgate.memory import Manner
from mindgate.nodes.read import answers
from mindgate.nodes.read.clauses import Clause, read_clauses
from mindgate.nodes.read.feelings import feeling_in
from mindgate.nodes.read.manners import manner_of
from mindgate.nodes.read.pointing import Scene
from mindgate.text import words
from mindgate.turn import Emotion, Thing

if TYPE_CHECKING:
    from mindgate.nodes.turn import Turn

_BARE_WORDS = 2
_Item = TypeVar("_Item")

__all__ = ["STRATEGIES", "Clause", "Reading", "read"]


@dataclass(frozen=True)
class Reading:
    parts: list[str] = field(default_factory=list)
    """What sentence ends, commas and dashes set off."""
    questions: Sequence[str] = field(default_factory=list)
    orders_erasure: bool = False
    things: list[Thing] = field(default_factory=list)
    """What the message names or points back to among the things that are here, in its order."""
    emotion: Emotion = "neutral"
    emotion_strength: float = 0.0
    flags: list[str] = field(default_factory=list)
    manner: Manner = ""
    """How the player treats the character."""
    clauses: Sequence[Clause] = field(default_factory=list)
    text: str = ""
    """The message, put so that it stands alone: "My name is Bram." for a bare "Bram"."""
    is_restated: bool = False
    """`text` is a statement made from a short answer, and `clauses` are those of `text`."""
    topic: list[Thing] = field(default_factory=list)
    """What "what's the price?" is about: `things`, or else the focus or what was last named."""
    agrees: bool = False
    """The character asked, and it opens with a yes and doesn't take it back."""
    offers: list[Clause] = field(default_factory=list)
    """What the character put to the player in its last line, if the message agrees."""

    @property
    def only_goes_on(self) -> bool:
        """A bare "why?" or "and then?" tells nothing to store, and names nothing to recall."""
        is_bare = len(words(self.text)) <= _BARE_WORDS and not content(self.text)
        return is_bare and bool(self.questions)

    def chance(self, *labels: str) -> float:
        """How likely it is that some clause does one of these, which are of speech.LABELS."""
        chances = (sum(c.heard.chances[label] for label in labels) for c in self.clauses)
        return max(chances, default=0.0)


class _WhenNeeded(Sequence[_Item]):
    """Parsing takes longer than deciding on a service, which seldom needs it."""

    def __init__(self, make: Callable[[], list[_Item]]) -> None:
        self._items = cache(make)

    def __getitem__(self, index: Any) -> Any:
        return self._items()[index]

    def __len__(self) -> int:
        return len(self._items())

    def __eq__(self, other: object) -> bool:
        return self._items() == other

    def __repr__(self) -> str:
        return repr(self._items())


def read(turn: "Turn") -> Reading:
    if turn.request.kind in ("character_line", "idle"):  # a line is read if the player answers it
        return Reading(text=turn.request.prompt)
    request, speech = turn.request, turn.resources.classifiers.speech()
    scene, prompt = Scene(request.things, turn.history), request.prompt
    clauses: Sequence[Clause] = _WhenNeeded(lambda: read_clauses(prompt, scene, speech))
    parts, was_asked = segments(prompt), answers.was_asked(turn)
    agrees = bool(was_asked or turn.pending) and answers.agrees(clauses, parts, speech)
    text, offers, restated = prompt, [], ""
    if was_asked and not turn.pending and (agrees or answers.is_short(clauses)):
        asked = answers.last_line(turn, speech)
        if agrees and (offers := answers.offers(asked)):
            text = answers.taken_up(offers, clauses) or prompt
        elif not agrees and (restated := answers.restated(asked, clauses, speech)):
            text, clauses = restated, read_clauses(restated, scene, speech)
    naming = [*clauses, *offers] if request.things else []
    things = list({thing.id: thing for clause in naming for thing in clause.things}.values())
    reading = Reading(
        parts=parts,
        questions=_WhenNeeded(lambda: [c.text for c in clauses if c.act == "ask"]),
        orders_erasure=orders_erasure(prompt),
        things=things,
        clauses=clauses,
        text=text,
        is_restated=bool(restated),
        topic=things or [scene.by_id[i] for i in scene.latest(list(scene.by_id))],
        agrees=agrees,
        offers=offers,
    )
    return _with_tone(turn, reading)


def _with_tone(turn: "Turn", reading: Reading) -> Reading:
    """Adds how the player sounds, and what the guard finds. The game's own words have neither."""
    prompt, resources = turn.request.prompt, turn.resources
    if turn.request.kind not in ("say", "player_line"):
        return reading
    emotion, strength = feeling_in(resources.models, prompt)
    flags = resources.guard.flags(prompt)
    manner = manner_of(turn, flags)
    return replace(reading, emotion=emotion, emotion_strength=strength, flags=flags, manner=manner)


STRATEGIES = {"default": read}
