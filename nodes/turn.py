"""What a node is given. A user's own node has the same signature."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from threading import Event
from typing import TYPE_CHECKING, Literal

from mindgate.character import Character
from mindgate.decision import Decision, Pending
from mindgate.inference.chat import ChatModel, Priority
from mindgate.memory import Change, Confiding, Reader, Standing, Telling, TurnRecord
from mindgate.nodes.brief import Brief
from mindgate.nodes.goals.situation import Situation
from mindgate.nodes.read import Reading
from mindgate.service_catalog.catalog import Catalog
from mindgate.settings.nodes import NodeSettings
from mindgate.storage import Space
from mindgate.timing import Stopwatch
from mindgate.turn import TurnRequest

if TYPE_CHECKING:
    from mindgate.nodes.resources import Resources


@dataclass(frozen=True)
class Turn:
    id: str
    request: TurnRequest
    character: Character
    space: Space
    """Where this speaker's data lives, as it stood when the turn began."""
    history: list[TurnRecord]
    """The session's recent turns, oldest first."""
    pending: Pending | None
    """What the character asked in the turn before."""
    decision: Decision
    """Classify's result. Classify itself is given a blank one."""
    settings: NodeSettings
    """The running node's own settings."""
    resources: "Resources"
    stopwatch: Stopwatch
    cancel: Event
    """Set when the player interrupts or disconnects."""
    situation: Situation
    reading: Reading = field(default_factory=Reading)
    brief: Brief = field(default_factory=Brief)
    """The branch's result, for `speak`."""
    job_id: str = ""
    """The id for this turn's job, when a retry must find it again."""

    @property
    def text(self) -> str:
        """The whole request, with any earlier message that it continues."""
        return self.decision.text or self.request.prompt

    @property
    def own_history(self) -> list[TurnRecord]:
        """What this speaker said, without the game's cues and the rest of a group."""
        spoken = (t for t in self.history if t.kind in ("say", "player_line"))
        return [t for t in spoken if t.speaker == self.request.user_id]

    @property
    def change(self) -> Change | None:
        """What the player's manner, and the goals that fire, do to the standing."""
        if not (self.reading.manner or self.decision.fired):
            return None
        goals = [goal for goal in self.character.goal if goal.name in self.decision.fired]
        is_priced = any(goal.when.heard and goal.affinity for goal in goals)  # by the author
        return Change(
            turn_id=self.id,
            moment=self.situation.now,
            manner="" if is_priced else self.reading.manner,
            goals=self.decision.fired,
            tags=[tag for goal in goals for tag in goal.unlock],
            affinity=sum(goal.affinity for goal in goals),
        )

    @property
    def standing(self) -> Standing:
        """As it will be after this turn."""
        return self.situation.standing.after(self.change)

    @property
    def reader(self) -> Reader:
        """Also draws on the lore that this very turn opens."""
        return self.resources.memory.reader(self.space, self.request, self.standing)

    @property
    def drawn_on(self) -> set[str]:
        """The ids of the facts and turns that the recent replies drew on."""
        return {source for earlier in self.history for source in earlier.sources}

    @property
    def catalog(self) -> Catalog:
        """The routes and game actions that this character may use."""
        return self.resources.classifiers.catalog(self.request.agent_id)

    @property
    def model(self) -> ChatModel:
        """The node's model or, where that is a server's and the turn holds a secret, a stand-in."""
        model = self.resources.models.chat(self.settings.model)
        return model.for_secrets() if model.is_remote and self.holds_secret else model

    @cached_property
    def confiding(self) -> Confiding:
        return self.resources.memory.secrets.read(self.request.prompt)

    @cached_property
    def is_confided(self) -> bool:
        """Whether the player's message is a secret."""
        if self.request.kind not in ("say", "player_line"):
            return False
        before = self.own_history[-1] if self.own_history else None
        return self.resources.memory.secrets.in_message(self.space, self.request.prompt, before)

    @property
    def holds_secret(self) -> bool:
        """Whether the message is a secret, or the reply draws on one."""
        brief = self.brief
        facts = [*brief.known, *(brief.answer.facts if brief.answer else ())]
        drawn_on = [*(fact.id for fact in facts), *(memory.id for memory in brief.memories)]
        drawn_on += [*brief.source_turns, *self.decision.continues]
        return self.is_confided or self.resources.memory.secrets.among(self.space, drawn_on)

    @property
    def priority(self) -> Priority:
        return Priority.JOB if self.request.kind == "cue" else Priority.PLAYER

    @property
    def telling(self) -> Telling:
        request = self.request
        who = request.session_id, request.user_id, request.user_name
        earlier = self.history, self.decision.continues
        return Telling(self.space, self.id, *who, *earlier, request.game_time, self.is_confided)

    def waiting_for(self, what: Literal["choice", "input"]) -> Pending:
        """Keeps this request until the player has answered a question about it."""
        kept = {"text": self.text, "continues": [*self.decision.continues, self.id]}
        return Pending(waits_for=what, decision=self.decision.model_copy(update=kept))


Branch = Callable[[Turn], Brief]
