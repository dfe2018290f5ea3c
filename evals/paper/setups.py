"""The configurations that are compared. Each is only settings: there is no second code path."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from mindgate.settings import Settings, merge
from mindgate.settings.profiles import PROFILES

Task = Literal["routing", "memory"]

_SAMPLING_NODES = ("classify", "converse", "memory_read")
# A leak is counted and not served: a service's time would be taken for memory's.
_NO_SERVICES = {"nodes": {"route": {"strategy": "mindgate.evals.paper.measurement:no_service"}}}


@dataclass(frozen=True)
class Setup:
    name: str
    profile: str
    models: dict[Task, list[str]]
    """The tasks that it runs, each with the chat models that take part. The last is the main."""
    nodes: dict[str, Any] = field(default_factory=dict)

    @property
    def all_models(self) -> list[str]:
        return list(dict.fromkeys(name for names in self.models.values() for name in names))

    def settings(self, user: Settings, seed: int, temperature: float) -> dict[str, Any]:
        """A run's settings. Only the machine's come from the user, so a name means one method."""
        own = user.model_dump(mode="json", include={"model_dir", "threads", "models"})
        own["models"] = merge(own["models"], {name: {"seed": seed} for name in self.all_models})
        sampling = {node: {"temperature": temperature} for node in _SAMPLING_NODES}
        chosen = {
            "profile": self.profile,
            "chat_model": self.all_models[-1] if self.all_models else "",
            "nodes": merge(sampling, self.nodes),
        }
        return merge(merge(PROFILES[self.profile], _NO_SERVICES), own | chosen)


def of_profile(profile: str, model: str) -> Setup:
    decides = [model] if profile == "paper" else []
    return Setup(profile, profile, {"routing": decides, "memory": [model]})


def variants(models: Sequence[str]) -> list[Setup]:
    """What the paper left for later. The first model is the small one, and the last the large."""
    small, large = models[0], models[-1]
    setups = [
        Setup(name, "default", {"routing": used}, {"classify": {"strategy": name}})
        for name, used in (("keyword", []), ("similarity", []), ("cascade", [large]))
    ]
    worded = {"memory_read": {"strategy": "generate"}}
    setups.append(Setup("worded", "default", {"memory": [large]}, worded))
    if small != large:
        labels = {"classify": {"model": small}}
        setups.append(Setup("hybrid", "paper", {"memory": [small, large]}, labels))
    return setups
