"""`mind.turns`: runs turns through the graph, one at a time for each session, and lists them."""

import logging
from contextlib import suppress
from typing import Any, cast

from langchain_core.runnables import RunnableConfig

from mindgate.errors import ConflictError, StorageError
from mindgate.gateway.interruptions import Interruptions
from mindgate.graph.build import build_graph
from mindgate.graph.state import State
from mindgate.memory import TurnLog, TurnRecord
from mindgate.nodes import retries
from mindgate.nodes.channel import Channel
from mindgate.nodes.resources import Resources
from mindgate.scope import Scope
from mindgate.storage import Space, new_id
from mindgate.turn import Ids, TurnReply, TurnRequest, checked

logger = logging.getLogger(__name__)


class Turns(Interruptions):
    def __init__(self, resources: Resources) -> None:
        super().__init__(resources)
        self._resources = resources
        storage = resources.storage
        self.graph = build_graph(resources).compile(storage.checkpointer, store=storage.store)
        # For route_only: it is handed the session's state, and saves nothing.
        self._unsaved_graph = build_graph(resources, State).compile()

    def run(self, request: TurnRequest, channel: Channel) -> TurnReply:
        space = self._resources.space_of(request)
        thread_id = space.thread_id(request.session_id)
        config: RunnableConfig = {"configurable": {"thread_id": thread_id, "channel": channel}}
        if request.route_only:
            state = cast(State, self._checkpoint(config) | {"request": request})
            reply: TurnReply = self._unsaved_graph.invoke(state, config)["reply"]
        else:
            with self._storage.session_lock(thread_id):
                reply = self._respond(request, config, channel)
        watch = channel.stopwatch
        return reply.model_copy(update={"latency_ms": watch.total_ms(), "timings": watch.timings()})

    def page(self, limit: int = 100, cursor: str = "", **ids: str) -> tuple[list[TurnRecord], str]:
        """Turns, oldest first, and the next cursor. Without `session_id`, of every session."""
        log = TurnLog(self._resources.space_of(checked(Ids, ids)))
        return log.page(ids.get("session_id") or None, limit, cursor)

    def _respond(self, request: TurnRequest, config: RunnableConfig, channel: Channel) -> TurnReply:
        space = self._storage.space(Scope.of(request))  # a load may have come before the lock
        earlier = channel.earlier = retries.earlier_attempt(space, request, self._clock())
        # Made under the session's lock, so that the log's order is that of the turns.
        channel.turn_id = earlier.turn_id if earlier else new_id()
        with self.open_to(channel, space):
            if not (earlier and (finished := earlier.finished)):
                return self._invoke(request, config, space, channel)
            if state := retries.complete(
                self._resources, space, finished, self._checkpoint(config)
            ):
                self.graph.update_state(config, state, as_node="record")
            return retries.repeat(finished, channel)

    def _invoke(
        self, request: TurnRequest, config: RunnableConfig, space: Space, channel: Channel
    ) -> TurnReply:
        try:
            self.graph.invoke({"request": request}, config, durability="exit")
        except StorageError as error:
            if channel.logged_reply is None:
                if not request.request_id:  # else its retry goes on from those facts
                    with suppress(StorageError, ConflictError):
                        self._resources.memory.take_back(space, channel.turn_id)
                raise
            logger.warning("Turn %s is stored, but not its checkpoint. %s", channel.turn_id, error)
        finally:
            with suppress(StorageError):  # the next turn prunes again
                self._storage.prune_thread(config["configurable"]["thread_id"])
        return cast(TurnReply, channel.logged_reply)

    def _checkpoint(self, config: RunnableConfig) -> dict[str, Any]:
        saved = self._storage.checkpointer.get(config)
        return saved["channel_values"] if saved else {}
