"""A character, as its file describes it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from mindgate.files import Section
from mindgate.turn import MAX_AFFINITY, Thing
from mindgate.wording import Wording, slots_in


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("it is blank. Write something, or remove it")
    return text


def _one_flag(flag: str) -> str:
    if "*" in flag:
        raise ValueError("only flags to be cleared may end in *. Name one flag")
    return flag


Name = Annotated[str, AfterValidator(_not_blank)]
Label = Annotated[Name, Field(max_length=128)]
Flag = Annotated[Label, AfterValidator(_one_flag)]
Affinity = Annotated[int, Field(ge=-MAX_AFFINITY, le=MAX_AFFINITY)]


class ActionArgument(Section):
    name: Name
    type: Literal["choice", "integer", "thing"] = "choice"
    kinds: list[Name] = Field([], description="The kinds of thing that it takes. Unset, any.")
    values: list[Name] = Field([], description="A choice's allowed values.")
    synonyms: dict[str, list[Name]] = Field({}, description="Other words for each value.")
    nouns: dict[str, Name] = Field({}, description="How a value is said, where not as itself.")
    minimum: int = 0
    maximum: int = 100
    default: str | int | None = Field(None, description="Unset, a missing value is asked for.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.type == "choice" and not self.values:
            raise ValueError('a choice needs `values`. List them, or set type = "integer"')
        if strays := set(self.synonyms) - set(self.values):
            raise ValueError(f"{min(strays)!r} has synonyms but isn't in `values`. Add it there")
        if strays := set(self.nouns) - set(self.values):
            raise ValueError(f"{min(strays)!r} has a noun but isn't in `values`. Add it there")
        if self.minimum > self.maximum:
            raise ValueError("`minimum` is above `maximum`. Swap them")
        if self.default is not None and not self.allows(self.default):
            raise ValueError(f"the default {self.default!r} isn't allowed. Use an allowed value")
        return self

    def allows(self, value: str | int) -> bool:
        if self.type == "choice":
            return value in self.values
        return isinstance(value, int) and self.minimum <= value <= self.maximum

    def allowed(self, things: Sequence[Thing]) -> list[str]:
        """A choice's values, or the ids of the things that fit. A number has no such list."""
        if self.type != "thing":
            return self.values
        kinds = {kind.casefold() for kind in self.kinds}
        return [thing.id for thing in things if not kinds or thing.kind.casefold() in kinds]


class GameAction(Section):
    """A route whose back end is the game."""

    name: Name
    description: Name
    label: str = Field("", description='How the character names it, as in "following you".')
    examples: list[Name] = []
    threshold: float | None = Field(None, ge=0, le=1, description="As a route's.")
    arguments: list[ActionArgument] = []
    confirm: bool = Field(False, description="Ask first, and act on a yes.")
    says: list[Name] = Field([], description="Lines for doing it. Arguments are its slots.")
    deed: str = Field("", description='For telling how it ended, as in "give you {count} {item}".')
    needs: list[Flag] = Field([], description="Flags that must hold first. Arguments are slots.")
    gives: list[Flag] = Field([], description="Flags set when the game reports success.")
    takes: list[Label] = Field([], description="Flags cleared then. `at.*` clears all of `at.`.")
    affinity_above: Affinity | None = Field(None, description="It refuses at this or less.")
    tags: list[Label] = Field([], description="It refuses until all of these are unlocked.")

    @property
    def has_flags(self) -> bool:
        return bool(self.needs or self.gives or self.takes)

    @model_validator(mode="after")
    def _only_known_slots(self) -> Self:
        flags = {"needs": self.needs, "gives": self.gives, "takes": self.takes}
        for key, lines in {"says": self.says, "deed": [self.deed], **flags}.items():
            if unknown := slots_in(lines) - {argument.name for argument in self.arguments}:
                slot = f"{{{min(unknown)}}}"
                raise ValueError(f"{key}: {slot} isn't an argument. Declare or remove it")
        return self


class Conditions(Section):
    """All that are given must hold."""

    heard: list[Name] = Field([], description="Examples of what is said, matched by meaning.")
    not_heard: list[Name] = Field([], description="Examples of what mustn't be taken for it.")
    heard_as: str = Field("", description="An earlier goal, whose examples it shares.")
    flags: list[Flag] = []
    not_flags: list[Flag] = []
    tags: list[Label] = []
    not_tags: list[Label] = []
    after: list[Label] = Field([], description="Goals that have fired: `name` or `agent_id/name`.")
    not_after: list[Label] = []
    affinity_above: Affinity | None = None
    affinity_below: Affinity | None = None
    in_scene_with: list[Label] = Field([], description="It fires only in a scene with these.")


class Goal(Section):
    name: Label
    when: Conditions = Conditions()
    say: str = Field("", description="Word for word. Beside a `direction`, its stand-in.")
    direction: str = Field("", description="What the chat model is told to say.")
    want: list[Flag] = Field([], description="Flags for the Planner to bring about.")
    unlock: list[Label] = []
    affinity: Affinity = Field(0, description="What it adds to the character's affinity.")
    priority: int = 0
    once: bool = False
    cooldown_s: float = Field(0, ge=0)
    threshold: float | None = Field(None, gt=0, le=1, description="How sure `heard` must be.")

    @property
    def is_silent(self) -> bool:
        return not (self.say or self.direction or self.want)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if "/" in self.name:
            raise ValueError("a / in a goal's name would mean another character's. Rename it")
        if self.once and self.cooldown_s:
            raise ValueError("a goal that fires `once` has no `cooldown_s`. Remove one of them")
        if self.want and self.when.in_scene_with:
            raise ValueError("a scene gives no commands. Put `want` in a goal `after` this one")
        return self


class SetByGame(Section):
    flags: list[Label] = []
    tags: list[Label] = []


class Exchange(Section):
    player: Name
    reply: Name


class Character(Section):
    name: Name
    persona: Name = Field(description='Who the character is, written as "You are...".')
    lore: list[Path] = Field([], description="Markdown, text or CSV files, beside this one.")
    voice: str = Field("", description="A Piper voice's name or .onnx file.")
    routes: list[str] | None = Field(None, description="The routes it may use. Unset, all.")
    action: list[GameAction] = []
    goal: list[Goal] = []
    obstacles: dict[str, Name] = Field({}, description="What it says when it lacks each flag.")
    set_by_game: SetByGame = Field(SetByGame(), description="For `mindgate characters check`.")
    small_talk: list[Name] = Field([], description="Examples of talk that must trigger no action.")
    example_files: list[Path] = Field([], description="CSV files with `text` and `label` columns.")
    replies: Literal["natural", "brief"] | None = Field(
        None, description="Unset, `brief` for a file with [wording] and otherwise `natural`."
    )
    sample_talk: list[Exchange] = Field([], description="A few exchanges in its manner.")
    gestures: list[Name] | None = Field(None, description="Unset, a small built-in set.")
    forgets_on_request: bool = Field(True, description='If not, "forget that" is just talk.')
    gossips: bool = Field(False, description="In scenes, it passes on what it has heard.")
    general_knowledge: bool = Field(
        False, description="It answers anything, as an assistant does, and not only of its world."
    )
    wording: Wording = Wording()

    @model_validator(mode="after")
    def _goals_have_their_own_names(self) -> Self:
        names = [goal.name for goal in self.goal]
        if len(set(names)) < len(names):
            raise ValueError(f"two goals are named {max(names, key=names.count)!r}. Rename one")
        return self

    @model_validator(mode="after")
    def _share_examples(self) -> Self:
        earlier: dict[str, Conditions] = {}
        for place, goal in enumerate(self.goal):
            when = goal.when
            if when.heard_as:
                if (shared := earlier.get(when.heard_as)) is None:
                    raise ValueError(
                        f"goal {goal.name}: `heard_as` names {when.heard_as!r}. "
                        "Name an earlier goal that has `heard`"
                    )
                both = {
                    key: list(dict.fromkeys(getattr(shared, key) + getattr(when, key)))
                    for key in ("heard", "not_heard")
                }
                when = when.model_copy(update=both)
                self.goal[place] = goal.model_copy(update={"when": when})
            if when.heard:
                earlier[goal.name] = when
        return self

    @property
    def is_natural(self) -> bool:
        """Whether the chat model words all its replies."""
        has_own_lines = "wording" in self.model_fields_set
        return self.replies == "natural" if self.replies else not has_own_lines
