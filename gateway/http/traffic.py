"""Counts the requests, turns and jobs under way in this gateway, and refuses one too many."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from math import ceil
from threading import Lock
from time import monotonic

from mindgate.errors import BusyError, NotFoundError, TooManyError
from mindgate.gateway.mind import Mind
from mindgate.scope import Scope
from mindgate.settings.limits import LimitsSettings
from mindgate.turn import TurnRequest

_MINUTE_S = 60
_ALL_TURNS = "turns"
_RETRY_S = 10
_JOBS_KNOWN = 10_000


class Traffic:
    """Requests and turns. Only the event loop's thread may call it."""

    def __init__(self, limits: LimitsSettings) -> None:
        self._limits = limits
        self._under_way: Counter[Hashable] = Counter()
        self._this_minute: Counter[str] = Counter()
        self._minute_ends = 0.0

    @contextmanager
    def request(self, player: str) -> Iterator[None]:
        """Hold this round a request that came with a player's token."""
        self._check_rate(player)
        self._check_player(("requests", player))
        release = self._hold(("requests", player))
        try:
            yield
        finally:
            release()

    def check_room(self, player: str) -> None:
        """The checks on a turn that don't need its body."""
        if player:  # a turn outlasts its request when the player hangs up
            self._check_player(("turns", player))
        if self._under_way[_ALL_TURNS] >= self._limits.turns:
            raise BusyError(
                f"The gateway has {self._limits.turns:,} turns under way. Try again, add a "
                "replica or raise limits.turns."
            )

    def start_turn(self, turn: TurnRequest, player: str) -> Callable[[], None]:
        """Returns what to call when the turn ends."""
        self.check_room(player)
        session = (Scope.of(turn), turn.session_id)
        if self._under_way[session] >= self._limits.turns_per_session:
            raise TooManyError(
                f"This session has {self._limits.turns_per_session:,} turns under way. Wait for "
                "their replies, or raise limits.turns_per_session."
            )
        return self._hold(_ALL_TURNS, session, ("turns", player))

    def _check_rate(self, player: str) -> None:
        if (now := monotonic()) >= self._minute_ends:
            self._this_minute.clear()
            self._minute_ends = now + _MINUTE_S
        if self._this_minute[player] >= self._limits.player_per_minute:
            raise TooManyError(
                f"This player has made {self._limits.player_per_minute:,} requests within a "
                "minute. Slow down, or raise limits.player_per_minute.",
                retry_after_s=min(ceil(self._minute_ends - now), _MINUTE_S),
            )
        self._this_minute[player] += 1

    def _check_player(self, key: Hashable) -> None:
        if self._under_way[key] >= self._limits.player_at_once:
            raise TooManyError(
                f"This player has {self._limits.player_at_once:,} requests under way. Wait for "
                "their replies, or raise limits.player_at_once."
            )

    def _hold(self, *keys: Hashable) -> Callable[[], None]:
        self._under_way.update(keys)

        def release() -> None:
            for key in keys:
                self._under_way[key] -= 1
                if not self._under_way[key]:
                    del self._under_way[key]

        return release


class JobLimits:
    """Bounds each route's queue of jobs, and each player's share. Safe between threads."""

    def __init__(self, mind: Mind) -> None:
        self._jobs, self._services = mind.jobs, mind.resources.services
        self._limits = mind.resources.settings.limits
        self._players: dict[str, str] = {}
        """Whose token queued each job, oldest first."""
        self._lock = Lock()

    def check(self, route: str, player: str) -> None:
        if not self._services.is_connected(route):
            return
        if player and self._has_too_many(player):
            raise TooManyError(
                f"This player has {self._limits.player_at_once:,} jobs under way. Wait for them, "
                "cancel one or raise limits.player_at_once.",
                _RETRY_S,
            )
        queue = self._services.queues().get(route)
        if queue and queue.pending() >= self._limits.jobs_per_route:
            raise BusyError(
                f"{route} has {self._limits.jobs_per_route:,} jobs under way. Try again, or raise "
                "its back end's `concurrency` or limits.jobs_per_route.",
                _RETRY_S,
            )

    def note(self, job_id: str, player: str) -> None:
        with self._lock:
            self._players[job_id] = player
            if len(self._players) > _JOBS_KNOWN:
                del self._players[next(iter(self._players))]

    def _has_too_many(self, player: str) -> bool:
        with self._lock:
            theirs = [job_id for job_id, owner in self._players.items() if owner == player]
        over = [job_id for job_id in theirs if self._is_over(job_id)]
        with self._lock:
            for job_id in over:
                self._players.pop(job_id, None)
        return len(theirs) - len(over) >= self._limits.player_at_once

    def _is_over(self, job_id: str) -> bool:
        try:
            return self._jobs.get(job_id).state not in ("queued", "running")
        except NotFoundError:
            return True
