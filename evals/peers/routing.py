"""The default classifier against semantic-router, call by call."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import Any, Literal

from scipy.stats import binomtest

from mindgate.decision import CONVERSATION_ROUTE, CONVERSE, Choice
from mindgate.errors import ConfigError
from mindgate.evals.harness import with_progress
from mindgate.evals.metrics import latency, share, timed
from mindgate.evals.peers.with_semantic_router import Utterance, build_router
from mindgate.evals.results import provenance
from mindgate.evals.routing import OUT_OF_SCOPE, Case, check_labels, read_cases
from mindgate.gateway.mind import Mind
from mindgate.nodes.classify.classifiers.base import Scoring
from mindgate.nodes.classify.verdict import cautious_verdict
from mindgate.service_catalog.catalog import Catalog

Protocol = Literal["forced choice", "routes or none", "actions and routes"]

OURS, THEIRS = "mindgate", "semantic-router"


def compare(mind: Mind, file: Path, sample: int = 0, seed: int = 0) -> dict[str, Any]:
    settings, classifiers = mind.resources.settings, mind.resources.classifiers
    catalog, classify = classifiers.catalog("default"), settings.nodes.classify
    cases = [case for case in read_cases(file) if not case.history]
    if not cases:
        raise ConfigError(f"Every row of {file} has a history. A classifier reads single messages.")
    check_labels(cases, catalog.routes, file)
    protocol = _protocol(cases)
    if 0 < sample < len(cases):
        cases = random.Random(seed).sample(cases, sample)
    classifier = classifiers.get("default", "default", classify)
    router, chosen = build_router(_utterances(catalog, protocol), settings, seed)

    def our_label(reading: Scoring, text: str) -> str:
        decision = cautious_verdict(catalog, reading, text, classify.threshold, may_ask=True)
        if protocol == "forced choice":
            return decision.best_route
        return decision.route if decision.action == "route" else decision.action

    runs = _take_turns({OURS: classifier.read, THEIRS: router}, cases)
    labels = {
        OURS: [our_label(got, c.prompt) for (got, _), c in zip(runs[OURS], cases, strict=True)],
        THEIRS: [got.name or "" for got, _ in runs[THEIRS]],
    }
    right = {
        name: [_is_right(case, label, catalog) for case, label in zip(cases, got, strict=True)]
        for name, got in labels.items()
    }
    times = {name: [ms for _, ms in run] for name, run in runs.items()}
    figures = {name: _figures(cases, right[name], times[name]) for name in runs}
    figures[THEIRS]["settings"] = chosen
    return {
        **provenance([classify.encoder], seed),
        "data": {"file": file.name, "rows": len(cases), "protocol": protocol},
        "contenders": figures,
        "disagreements": _disagreements(right[OURS], right[THEIRS]),
        "time_ratio": round(median(times[OURS]) / median(times[THEIRS]), 2),
    }


def _protocol(cases: Sequence[Case]) -> Protocol:
    if any(case.action for case in cases):
        return "actions and routes"
    declines = any(case.route == OUT_OF_SCOPE for case in cases)
    return "routes or none" if declines else "forced choice"


def _utterances(catalog: Catalog, protocol: Protocol) -> list[Utterance]:
    """Our examples, less those of answers that the protocol doesn't allow."""
    utterances = []
    for example in catalog.examples():
        choice = Choice.of(example)
        is_route = choice.route or (choice == CONVERSE and CONVERSATION_ROUTE in catalog.routes)
        if is_route or protocol == "actions and routes":
            utterances.append(Utterance(example.text, choice.name))
        elif protocol == "routes or none":
            utterances.append(Utterance(example.text, None))
    return [utterance for utterance in utterances if utterance.text]


def _take_turns(
    calls: dict[str, Callable[[str], Any]], cases: Sequence[Case]
) -> dict[str, list[tuple[Any, float]]]:
    """Each goes first on every other row, so that the machine's drift and caches favour neither."""
    for call in calls.values():
        call("This first call isn't timed.")
    runs: dict[str, list[tuple[Any, float]]] = {name: [] for name in calls}
    order = list(calls)
    for case in with_progress(cases, "Routing"):
        for name in order:
            runs[name].append(timed(calls[name], case.prompt))
        order.reverse()
    return runs


def _is_right(case: Case, label: str, catalog: Catalog) -> bool:
    if case.label == OUT_OF_SCOPE:
        return label not in {route.name for route in catalog.services}
    return label == case.label or {label, case.label} == {CONVERSATION_ROUTE, CONVERSE.name}


def _figures(cases: Sequence[Case], right: list[bool], times: list[float]) -> dict[str, Any]:
    rows = list(zip(cases, right, strict=True))
    groups = {
        "accuracy": [outcome for case, outcome in rows if case.label != OUT_OF_SCOPE],
        "kept_from_services": [outcome for case, outcome in rows if case.label == OUT_OF_SCOPE],
    }
    shares = {name: share(outcomes) for name, outcomes in groups.items() if outcomes}
    return shares | {"latency": latency(times)}


def _disagreements(ours: list[bool], theirs: list[bool]) -> dict[str, Any]:
    """McNemar's exact test, which can tell two contenders apart where their intervals overlap."""
    won = sum(a and not b for a, b in zip(ours, theirs, strict=True))
    lost = sum(b and not a for a, b in zip(ours, theirs, strict=True))
    chance = binomtest(won, won + lost).pvalue if won + lost else 1.0
    return {"only_we_are_right": won, "only_they_are_right": lost, "p": float(f"{chance:.2g}")}
