"""The catalog: the routes on offer, and the examples that teach the classifier."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import Field

from mindgate.character import Name
from mindgate.decision import CONVERSATION_ROUTE, Act, Example
from mindgate.files import Section
from mindgate.service_catalog.backends import Backend
from mindgate.text import fold


class Route(Section):
    name: Name
    description: str = ""
    label: str = Field("", description='How a character names the work, as in "a texture".')
    examples: list[Name] = []
    constraints: list[str] = []
    requires: list[Literal["image", "audio", "model"]] = Field(
        [], description="What must be attached."
    )
    threshold: float | None = Field(
        None, ge=0, le=1, description="Below this confidence the character asks first."
    )
    backend: Backend | None = None

    @property
    def spoken_name(self) -> str:
        return self.label or self.name.replace("_", " ")


@dataclass(frozen=True)
class Catalog:
    routes: dict[str, Route]
    act_examples: tuple[Example, ...] = ()
    """The user's own examples of memory, small talk and unclear messages."""
    background: tuple[Example, ...] = ()
    """The built-in examples. They teach what each act sounds like, beside any routes."""
    private: frozenset[str] = frozenset()
    """Examples that are a player's own words, and so are never shown to another."""

    @property
    def services(self) -> list[Route]:
        return [route for route in self.routes.values() if route.name != CONVERSATION_ROUTE]

    def quote(self, text: str) -> str:
        if text in self.private:
            return "a corrected message"
        return f'"{text}"' if len(text) <= 80 else f'"{text[:77]}..."'

    def own_examples(self) -> list[Example]:
        """A description counts as one more example of its route."""
        examples = [
            Example(text, Act.REQUEST, route.name)
            for route in self.services
            for text in (route.description, *route.examples)
        ]
        if talk := self.routes.get(CONVERSATION_ROUTE):
            examples += [Example(text, Act.CHAT) for text in talk.examples]
        return list(dict.fromkeys([*examples, *self.act_examples]))

    def examples(self) -> list[Example]:
        """The background, under this catalog's labels where it has the text, and then the rest."""
        own = self.own_examples()
        by_text = {example.text: example for example in own}
        relabelled = [by_text.get(example.text, example) for example in self.background]
        placed = set(relabelled)
        return [*relabelled, *(example for example in own if example not in placed)]

    def without(self, names: Iterable[str]) -> "Catalog":
        gone = set(names)
        return replace(self, routes={n: route for n, route in self.routes.items() if n not in gone})

    def taught(self, examples: Iterable[Example]) -> "Catalog":
        """This catalog with more examples. Those for a route that it lacks are left out."""
        routes, acts = dict(self.routes), list(self.act_examples)
        for example in examples:
            if not example.route:
                acts.append(example)
            elif route := routes.get(example.route):
                more = {"examples": [*route.examples, example.text]}
                routes[route.name] = route.model_copy(update=more)
        return replace(self, routes=routes, act_examples=tuple(acts))

    def corrected(self, examples: Iterable[Example]) -> "Catalog":
        """As `taught`, but a text loses the label that it had before."""
        latest = {fold(example.text): example for example in examples}
        routes = {
            name: route.model_copy(
                update={"examples": [text for text in route.examples if fold(text) not in latest]}
            )
            for name, route in self.routes.items()
        }
        acts = tuple(example for example in self.act_examples if fold(example.text) not in latest)
        private = frozenset(example.text for example in latest.values())
        return Catalog(routes, acts, self.background, private).taught(latest.values())
