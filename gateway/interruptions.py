"""Cutting a reply short, whether it is running here, on another replica, or is over."""

import re
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Lock

from mindgate.errors import ConflictError, NotFoundError, StorageError
from mindgate.memory import TurnLog
from mindgate.nodes.channel import Channel, first_sentences
from mindgate.nodes.resources import Resources
from mindgate.nodes.retries import day_key, notes_named
from mindgate.scope import Scope
from mindgate.storage import Space, clock
from mindgate.storage.kinds import REQUESTS

_FINISHED_TURNS_KNOWN = 10_000
_LONGEST_TURN_S = 900
_TURN_ID = re.compile(r"(?P<microsecond>[0-9a-f]{14})[0-9a-f]{10}")


class Interruptions:
    def __init__(self, resources: Resources) -> None:
        self._storage, self._clock = resources.storage, resources.clock
        self._has_replicas = bool(resources.settings.database_url.get_secret_value())
        self._running: dict[str, tuple[Channel, Event]] = {}
        self._scopes: OrderedDict[str, Scope] = OrderedDict()
        self._lock = Lock()

    @contextmanager
    def open_to(self, channel: Channel, space: Space) -> Iterator[None]:
        """Hold this round a turn, inside its session's lock."""
        turn_id, finished = channel.turn_id, Event()
        if self._has_replicas:
            channel.asked_elsewhere = lambda: self._asked_elsewhere(space, turn_id)
        with self._lock:
            self._running[turn_id], self._scopes[turn_id] = (channel, finished), space.scope
            if len(self._scopes) > _FINISHED_TURNS_KNOWN:
                self._scopes.popitem(last=False)
        try:
            yield
            with suppress(StorageError, ConflictError):  # the turn is stored, so it must succeed
                if (heard := channel.asked_elsewhere()) is not None:
                    _keep_heard(space, turn_id, heard)
        finally:
            with self._lock:
                self._running.pop(turn_id, None)
            finished.set()

    def scope_of(self, turn_id: str) -> Scope | None:
        """Whose turn this is, if this process ran it lately."""
        with self._lock:
            return self._scopes.get(turn_id)

    def interrupt(self, turn_id: str, sentences_heard: int, scope: Scope | None = None) -> None:
        """Stop a reply if it is still going, and keep in the log only what the player heard."""
        with self._lock:
            running, scope = self._running.get(turn_id), self._scopes.get(turn_id, scope)
        if running:
            channel, finished = running
            channel.stop_as_asked(sentences_heard)
            finished.wait()
        space = self._storage.space(scope) if scope else None
        if space and _keep_heard(space, turn_id, sentences_heard):
            return
        if not (space and self._has_replicas and _is_recent(turn_id)):
            raise NotFoundError(
                f"There is no turn {turn_id!r}. Send the ids that it was sent with."
            )
        # A note for the replica that is running the turn.
        space.put(REQUESTS, day_key(self._clock(), turn_id), {"sentences_heard": sentences_heard})
        _keep_heard(space, turn_id, sentences_heard)  # in case it ended before it saw the note

    def _asked_elsewhere(self, space: Space, turn_id: str) -> int | None:
        notes = notes_named(space, turn_id, self._clock())
        return next((int(note["sentences_heard"]) for note in notes), None)


def _keep_heard(space: Space, turn_id: str, sentences_heard: int) -> bool:
    """False when the log has no such turn."""
    log = TurnLog(space)
    if (record := log.get(turn_id)) is None:
        return False
    if (heard := first_sentences(record.response, sentences_heard)) != record.response:
        log.rewrite(record.model_copy(update={"response": heard}))
    return True


def _is_recent(turn_id: str) -> bool:
    parts = _TURN_ID.fullmatch(turn_id)
    began = int(parts["microsecond"], 16) / 1e6 if parts else 0
    return abs(clock.now() - began) < _LONGEST_TURN_S
