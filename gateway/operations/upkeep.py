"""What a running gateway does by the clock, each chore on its own thread."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from mindgate.gateway.operations.restore import take_offered
from mindgate.gateway.operations.retention import Retention
from mindgate.nodes.resources import Resources
from mindgate.repeating import Chore, repeating

_SWEEP_EVERY_S = 3600.0
_LOOK_EVERY_S = 1.0


@contextmanager
def upkeep(resources: Resources) -> Iterator[None]:
    chores: dict[str, tuple[Chore, float]] = {
        "retention": (Retention(resources).sweep, _SWEEP_EVERY_S),
        "vectors": (resources.memory.reencode, _LOOK_EVERY_S),
    }
    if resources.settings.database_url.get_secret_value():
        chores["examples"] = (lambda _: resources.classifiers.catch_up(), _LOOK_EVERY_S)
    else:
        chores["restore"] = (lambda _: take_offered(resources), _LOOK_EVERY_S)
    with ExitStack() as stack:
        for name, (chore, every_s) in chores.items():
            stack.enter_context(repeating(name, chore, every_s))
        yield
