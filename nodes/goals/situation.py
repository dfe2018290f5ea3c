"""What goals and plans depend on. Each part is read when it is first needed, once a turn."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from mindgate.character import Character, GameAction
from mindgate.decision import Order
from mindgate.memory import Agenda, Flags, Moment, Standing
from mindgate.nodes.goals.search import FlagSet, Step, shortest, within_reach
from mindgate.nodes.goals.steps import steps_of
from mindgate.scene import SceneTurn
from mindgate.storage import Space
from mindgate.storage.kinds import COMMAND_RESULTS
from mindgate.turn import TurnRequest

if TYPE_CHECKING:
    from mindgate.nodes.resources import Resources

# A game may never report how a command ended.
_GIVEN_UP_AFTER_S = 600


@dataclass
class Situation:
    resources: "Resources"
    request: TurnRequest
    space: Space
    _others: dict[str, Standing] = field(default_factory=dict)

    @cached_property
    def character(self) -> Character:
        return self.resources.characters[self.request.agent_id]

    @cached_property
    def listeners(self) -> frozenset[str]:
        """The other characters of the scene, if this is one."""
        return frozenset(self.request.listeners if isinstance(self.request, SceneTurn) else ())

    @cached_property
    def now(self) -> Moment:
        request, clock = self.request, self.resources.memory.game_clock
        game_time = clock.now(request.world_id, request.game_time)
        return Moment(at=self.resources.clock(), game_time=game_time)

    @cached_property
    def standing(self) -> Standing:
        """As it was before this turn."""
        return self.resources.memory.standings.of(self.space, self.request.user_id)

    def standing_of(self, agent_id: str) -> Standing:
        """Another character's, toward the same player."""
        if agent_id not in self._others:
            space = self.resources.storage.space(replace(self.space.scope, character=agent_id))
            self._others[agent_id] = self.resources.memory.standings.of(space, self.request.user_id)
        return self._others[agent_id]

    @cached_property
    def flags(self) -> Flags:
        return self.resources.memory.flags.of(self.request.world_id)

    @cached_property
    def agenda(self) -> Agenda:
        if not (self.character.goal or any(a.has_flags for a in self.character.action)):
            return Agenda()
        return self.resources.memory.standings.agenda(self.space)

    @cached_property
    def progress(self) -> list[tuple[Order, str, str]]:
        """Each step of the plan, with how it ended ("" if it hasn't) and the fact that says so."""
        steps = self.agenda.plan.steps if self.agenda.plan else []
        results = self.space.get_many(COMMAND_RESULTS, dict(steps)) if steps else {}
        ends = [(order, results.get(command_id, {})) for command_id, order in steps]
        return [(order, end.get("outcome", ""), end.get("fact_id", "")) for order, end in ends]

    @cached_property
    def has_failed(self) -> bool:
        return any(outcome == "failed" for _, outcome, _ in self.progress)

    @cached_property
    def is_busy(self) -> bool:
        """Whether the game is still carrying out the plan."""
        outcomes, plan = {outcome for _, outcome, _ in self.progress}, self.agenda.plan
        if plan is None or "" not in outcomes or outcomes & {"failed", "cancelled"}:
            return False
        return 0 <= self.now.seconds_since(plan.began) < _GIVEN_UP_AFTER_S

    @cached_property
    def every_step(self) -> list[Step]:
        return steps_of(self.character.action, self.request.things, self.flags.held)

    def can_reach(self, wanted: FlagSet) -> bool:
        steps, reachable = self._means
        return wanted <= reachable and shortest(steps, self.flags.held, wanted) is not None

    def steps(self, standing: Standing) -> list[Step]:
        """Those that the game allows now, and that the character is willing to take."""
        allowed = (a for a in self.character.action if self.request.allows(a.name))
        usable = {action.name for action in allowed if self.is_willing(action, standing)}
        return [step for step in self.every_step if step.action in usable]

    def tags(self, standing: Standing) -> set[str]:
        return {*standing.tags, *self.request.unlocked}

    def is_willing(self, action: GameAction, standing: Standing) -> bool:
        likes = action.affinity_above is None or standing.affinity > action.affinity_above
        return likes and (not action.tags or self.tags(standing).issuperset(action.tags))

    @cached_property
    def _means(self) -> tuple[list[Step], FlagSet]:
        steps = self.steps(self.standing)
        return steps, within_reach(steps, self.flags.held)
