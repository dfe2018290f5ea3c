"""What `/metrics` reports. Every label's values come from the code or the catalog."""

from collections.abc import Iterator
from contextlib import suppress

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from mindgate.errors import StorageError
from mindgate.nodes.resources import Resources
from mindgate.turn import TurnReply

# From an encoder's pass to a long generated reply.
_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)


class Metrics:
    def __init__(self, resources: Resources) -> None:
        self.registry = CollectorRegistry()
        self.registry.register(_Readings(resources))
        ProcessCollector(registry=self.registry)
        self.requests = self._counter("http_requests", "Requests.", "method", "route", "status")
        self.errors = self._counter("errors", "Error replies, streamed ones too.", "code")
        self.request_seconds = self._times("http_request", "To a reply's end.", "method", "route")
        self.first_token_seconds = self._times(
            "first_token", "From a streamed turn's arrival to its first text."
        )
        self.turns_in_flight = Gauge(
            "mindgate_turns_in_flight", "Turns running or waiting.", registry=self.registry
        )
        self._turns = self._counter("turns", "Finished turns.", "action", "status")
        self._turn_seconds = self._times("turn", "A whole turn.", "action")
        self._stage_seconds = self._times("stage", "A stage of a turn.", "stage")

    def count_turn(self, reply: TurnReply) -> None:
        self._turns.labels(reply.action, reply.status).inc()
        self._turn_seconds.labels(reply.action).observe(reply.latency_ms / 1000)
        for timing in reply.timings:
            self._stage_seconds.labels(timing.stage).observe(timing.ms / 1000)

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(f"mindgate_{name}", meaning, labels, registry=self.registry)

    def _times(self, name: str, meaning: str, *labels: str) -> Histogram:
        return Histogram(
            f"mindgate_{name}_seconds", meaning, labels, registry=self.registry, buckets=_SECONDS
        )


class _Readings(Collector):
    """Figures that other parts keep, read at each scrape."""

    def __init__(self, resources: Resources) -> None:
        self._resources = resources

    def collect(self) -> Iterator[Metric]:
        # The other figures matter most when the database is down.
        with suppress(StorageError):
            yield from self._queues()
        usage = self._resources.models.usage()
        tokens = CounterMetricFamily(
            "mindgate_model_tokens", "Tokens through in-process chat models.", labels=["kind"]
        )
        tokens.add_metric(["prompt"], usage.prompt_tokens)
        tokens.add_metric(["reused"], usage.reused_tokens)
        tokens.add_metric(["generated"], usage.generated_tokens)
        yield tokens
        yield CounterMetricFamily(
            "mindgate_model_busy_seconds",
            "Time that in-process chat models worked.",
            usage.prompt_seconds + usage.generation_seconds + usage.switch_seconds,
        )

    def _queues(self) -> Iterator[Metric]:
        resources = self._resources
        yield GaugeMetricFamily(
            "mindgate_pending_observations",
            "Ended conversations that LangMem has yet to read.",
            resources.memory.pending_observations(),
        )
        jobs = GaugeMetricFamily("mindgate_pending_jobs", "Queued or running.", labels=["route"])
        for route, queue in resources.services.queues().items():
            jobs.add_metric([route], queue.pending())
        yield jobs
