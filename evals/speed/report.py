"""The bench's figures as tables."""

from collections.abc import Iterator, Mapping
from functools import reduce
from typing import Any, NamedTuple

from rich.table import Table

_OWN = {
    "Start (s)": "start_s",
    "Decision, median (ms)": "decision.median_ms",
    "Memory write, median (ms)": "write.median_ms",
    "Memory read, median (ms)": "read.median_ms",
    "First token in conversation, median (ms)": "first_token.median_ms",
    "Decoding (tokens/s)": "tokens_per_s",
    "Four players at once: latest first token (ms)": "crowd.latest_first_token_ms",
    "Four players at once: tokens/s in all": "crowd.tokens_per_s",
    "Peak memory (MB)": "peak_mb",
}
# What it is, our figure, and what that stands beside.
_COMPARED = (
    ("Decision (ms)", "decision.median_ms", "paper profile"),
    ("Memory write (ms)", "write.median_ms", "paper profile"),
    ("Memory read (ms)", "read.median_ms", "paper profile"),
    ("First token, tenth turn (ms)", "first_token.tenth_turn_ms", "no cache"),
    ("Decision in a reply, p95 (ms)", "decision_during_reply.p95_ms", "idle"),
    ("First token, observing (ms)", "first_token_observing.median_ms", "idle"),
    ("Decoding (tokens/s)", "tokens_per_s", "llama-bench"),
    ("Decoding (tokens/s)", "tokens_per_s", "llama-server"),
    ("Four players: latest first token (ms)", "crowd.latest_first_token_ms", "llama-server"),
    ("Four players (tokens/s)", "crowd.tokens_per_s", "llama-server"),
)
# The other figure has the same name in the other run, unless it is named here.
_RUNS = {"paper profile": "paper", "llama-bench": "llama_bench", "llama-server": "llama_server"}
_COUNTERPARTS = {
    "first_token.tenth_turn_ms": "no_cache.tenth_turn_ms",
    "decision_during_reply.p95_ms": "own.decision.p95_ms",
    "first_token_observing.median_ms": "own.first_token_idle.median_ms",
}


class Comparison(NamedTuple):
    what: str
    ours: float
    against: str
    theirs: float

    @property
    def ratio(self) -> str:
        larger, smaller = max(self.ours, self.theirs), min(self.ours, self.theirs)
        is_faster = (self.ours < self.theirs) == self.what.endswith("(ms)")
        return f"{larger / smaller:.2f}× {'faster' if is_faster else 'slower'}"


def comparisons(result: Mapping[str, Any]) -> Iterator[Comparison]:
    for what, ours, against in _COMPARED:
        theirs = _COUNTERPARTS.get(ours) or f"{_RUNS[against]}.{ours}"
        if (own := _find(result["own"], ours)) and (other := _find(result, theirs)):
            yield Comparison(what, own, against, other)


def tables(result: Mapping[str, Any]) -> Iterator[Table]:
    own = Table("This machine", "")
    for what, path in _OWN.items():
        own.add_row(what, f"{_find(result['own'], path):,}")
    yield own
    compared = Table("Side by side", "Ours", "Against", "Theirs", "Ratio")
    for row in comparisons(result):
        compared.add_row(row.what, f"{row.ours:,}", row.against, f"{row.theirs:,}", row.ratio)
    yield compared


def _find(figures: Mapping[str, Any], path: str) -> Any:
    return reduce(lambda part, key: part.get(key, {}), path.split("."), figures)
