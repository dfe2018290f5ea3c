"""All that outlives a turn, passed in to the nodes."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from mindgate.decision import CONVERSATION_ROUTE
from mindgate.inference.models import Models
from mindgate.memory import Memory
from mindgate.nodes.classify.classifiers.registry import Classifiers
from mindgate.nodes.goals.hearing import Hearing
from mindgate.nodes.labellers import Labellers
from mindgate.nodes.read.guard import Guard
from mindgate.scope import Scope
from mindgate.service_catalog.catalog import Catalog, Route
from mindgate.service_catalog.characters import Characters
from mindgate.service_catalog.services import Services
from mindgate.settings import Settings
from mindgate.storage import Space, Storage
from mindgate.turn import Ids

Clock = Callable[[], datetime]


@dataclass(frozen=True)
class Resources:
    settings: Settings
    models: Models
    storage: Storage
    catalog: Catalog
    characters: Characters
    classifiers: Classifiers
    memory: Memory
    services: Services
    clock: Clock

    @cached_property
    def labellers(self) -> Labellers:
        return Labellers(self.settings, self.models)

    @cached_property
    def guard(self) -> Guard:
        return Guard(self.settings.guard, self.models)

    @cached_property
    def hearing(self) -> Hearing:
        return Hearing(self.settings, self.models, self.characters)

    def space_of(self, ids: Ids) -> Space:
        """Where a request's data lives. An unknown character is an error."""
        self.characters[ids.agent_id]
        return self.storage.space(Scope.of(ids))

    def can_serve(self, agent_id: str, route: Route) -> bool:
        """Whether the character itself, the game or a back end would do this route's work."""
        own = (CONVERSATION_ROUTE, *(action.name for action in self.characters[agent_id].action))
        return route.name in own or self.services.is_connected(route.name)
