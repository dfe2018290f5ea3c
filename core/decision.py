"""What a message was taken to mean."""

from enum import StrEnum
from typing import Literal, NamedTuple

from pydantic import BaseModel

Action = Literal["converse", "memory_read", "memory_write", "route", "clarify"]

CONVERSATION_ROUTE = "conversational_generator"


class Act(StrEnum):
    """What the speaker is doing: a finer reading than the branch that handles it."""

    CHAT = "chat"
    CAPABILITIES = "capabilities"
    ERRAND = "errand"
    AGREE = "agree"
    DECLINE = "decline"
    TELL_SEMANTIC = "tell_semantic"
    TELL_PREFERENCE = "tell_preference"
    TELL_EPISODIC = "tell_episodic"
    TELL_SPATIAL = "tell_spatial"
    TELL_PROCEDURAL = "tell_procedural"
    CORRECT = "correct"
    FORGET = "forget"
    FORGET_ALL = "forget_all"
    ASK_FACT = "ask_fact"
    ASK_HISTORY = "ask_history"
    ASK_SUMMARY = "ask_summary"
    ASK_RECENT = "ask_recent"
    UNCLEAR = "unclear"
    FOLLOW_UP = "follow_up"
    REQUEST = "request"

    @property
    def action(self) -> Action:
        if self.startswith(("tell_", "forget")) or self is Act.CORRECT:
            return "memory_write"
        if self.startswith("ask_"):
            return "memory_read"
        if self in (Act.UNCLEAR, Act.FOLLOW_UP):
            return "clarify"
        return "route" if self is Act.REQUEST else "converse"


def tells(acts: dict[Act, float]) -> float:
    """How likely a text is to state a fact, from the probabilities of its acts."""
    return sum(p for act, p in acts.items() if act.startswith("tell_") or act is Act.CORRECT)


class Example(NamedTuple):
    text: str
    act: Act
    route: str = ""
    """A request with no route is one that this catalog doesn't serve."""


class Choice(NamedTuple):
    action: Action
    route: str = ""

    @property
    def name(self) -> str:
        return self.route or self.action

    @classmethod
    def of(cls, example: Example) -> "Choice":
        if example.act is Act.REQUEST:
            return cls("route", example.route) if example.route else CONVERSE
        return cls(example.act.action)


CONVERSE, CLARIFY = Choice("converse"), Choice("clarify")
MEMORY_READ, MEMORY_WRITE = Choice("memory_read"), Choice("memory_write")
OWN_CHOICES = (CONVERSE, MEMORY_READ, MEMORY_WRITE, CLARIFY)


class Candidate(BaseModel):
    name: str
    score: float


class Argument(BaseModel):
    name: str
    value: str


class Command(BaseModel):
    """A game action that the character proposes."""

    id: str
    name: str
    args: list[Argument] = []


Refusal = Literal["", "unserved", "absent", "not_now", "no_argument", "unwilling", "blocked"]


class Order(BaseModel):
    """One thing that a message asks the character to do, as far as it is understood."""

    action: str = ""
    text: str = ""
    values: dict[str, str | int] = {}
    """The arguments that were said. They may not be allowed."""
    candidates: dict[str, list[str]] = {}
    """For an argument whose words fit several values."""
    is_doubtful: bool = False
    """It is under its threshold, so the character asks first."""
    refusal: Refusal = ""
    about: str = ""
    """The words for what is absent, or has no argument."""
    is_step: bool = False
    """The Planner added it."""
    lacks: list[str] = []
    """When blocked: a flag that can't be had, then what that waits for, down to the cause."""

    @property
    def is_doable(self) -> bool:
        return not self.refusal

    def refused(self, refusal: Refusal, about: str = "") -> "Order":
        return self.model_copy(update={"refusal": refusal, "about": about})

    def given(self, argument: str, fitting: list[str]) -> "Order":
        if fitting[1:]:
            return self.model_copy(update={"candidates": self.candidates | {argument: fitting}})
        return self.model_copy(update={"values": self.values | {argument: fitting[0]}})

    def repeats(self, other: "Order") -> bool:
        told_apart_by = {"action", "values", "candidates", "refusal", "about"}
        same = self.model_dump(include=told_apart_by) == other.model_dump(include=told_apart_by)
        return same and bool(self.action)


class Decision(BaseModel):
    action: Action
    route: str = ""
    act: Act | None = None
    """None when the classifier tells only the five actions apart."""
    intent: str = ""
    confidence: float = 1.0
    reason: str = ""
    decided_by: str = "custom"
    calibrated: bool = False
    candidates: list[Candidate] = []
    best_route: str = ""
    """The catalog's best route, whatever the action."""
    text: str = ""
    """The whole request, with what it continues or answers. Unset, the prompt."""
    continues: list[str] = []
    """The earlier turns whose words are in `text`."""
    told: list[str] = []
    """Parts of the message that state a fact beside what it asks for."""
    readings: list[str] = []
    """For clarify: the routes or actions to offer."""
    confirmed: bool = False
    """The speaker has just agreed to this."""
    orders: list[Order] = []
    commands: list[Command] = []
    """Those of the orders that can be carried out now."""
    goal: str = ""
    fired: list[str] = []
    """Every goal that fires in this turn. Only one of them speaks or acts."""
    wanted: list[str] = []
    """The flags that the goal wants."""
    avoided: list[Order] = []
    """Steps that have failed, which the plan must do without."""
    setbacks: list[str] = []
    """The ids of the facts that say how the last plan failed."""

    @property
    def is_blocked(self) -> bool:
        """Whether there is no way to what is wanted."""
        return any(order.is_step and order.refusal for order in self.orders)


class Pending(BaseModel):
    """A question that the character has asked, kept until the next message."""

    waits_for: Literal["choice", "input", "consent"]
    decision: Decision
    speaker: str = ""
    """Who was asked. In a group, nobody else can answer."""
    asked_in: str = ""
