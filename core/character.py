"""A character, as its file describes it."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from mindgate.files import Section
from mindgate.wording import Wording, slots_in


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("it is blank. Write something, or remove it")
    return text


Name = Annotated[str, AfterValidator(_not_blank)]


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

    @model_validator(mode="after")
    def _only_known_slots(self) -> Self:
        for key, lines in (("says", self.says), ("deed", [self.deed])):
            if unknown := slots_in(lines) - {argument.name for argument in self.arguments}:
                slot = f"{{{min(unknown)}}}"
                raise ValueError(f"{key}: {slot} isn't an argument. Declare or remove it")
        return self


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

    @property
    def is_natural(self) -> bool:
        """Whether the chat model words all its replies."""
        has_own_lines = "wording" in self.model_fields_set
        return self.replies == "natural" if self.replies else not has_own_lines
