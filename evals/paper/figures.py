"""Turns the rows in a results folder into figures. Every interval is a 95% one."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import mean, median
from typing import Any

import numpy as np

from mindgate.evals import routing
from mindgate.evals.memory_rows import Row
from mindgate.evals.metrics import RESAMPLES, interval, latency, mean_interval, share
from mindgate.evals.paper.journal import Journal, Record
from mindgate.evals.paper.setups import Task
from mindgate.inference.usage import Usage

Figures = dict[str, Any]

_ORDER = ("keyword", "similarity", "default", "cascade", "worded", "hybrid", "paper")


def journals(results: Path, task: Task) -> dict[str, Journal]:
    """A task's runs by label. Runs that would share a label go by their folder's name."""
    runs = [(run, j) for j in Journal.all_in(results) if (run := j.run()).task == task]
    runs.sort(key=lambda found: (_ORDER.index(found[0].setup), found[0].peak_mb))
    labels = [run.label for run, _ in runs]
    return {
        run.label if labels.count(run.label) == 1 else run.folder_name.partition("-")[2]: journal
        for run, journal in runs
    }


def summarise(results: Path) -> dict[str, dict[str, Figures]]:
    """All figures of a results folder. No prompt or reply is in it, so it can be published."""
    decided, talked = journals(results, "routing"), journals(results, "memory")
    return {
        "routing": {k: j.run().model_dump() | _routing(j.decisions()) for k, j in decided.items()},
        "memory": {k: j.run().model_dump() | _memory(j.turns()) for k, j in talked.items()},
        "speed_ups": _speed_ups([*decided.values(), *talked.values()]),
    }


def scored(records: Sequence[Record[routing.Case]]) -> list[routing.Result]:
    return [routing.Result(record.asked, record.reply, timed_out=False) for record in records]


def _routing(records: Sequence[Record[routing.Case]]) -> Figures:
    results = scored(records)
    figures = routing.report(results)
    for label, route in figures["per_route"].items():
        own = [result for result in results if result.case.label == label]
        route["recall_interval"] = interval(sum(not result.is_miss for result in own), len(own))
        route["latency"] = latency([result.reply.latency_ms for result in own])
    return figures | {
        "accuracy": share([not result.is_miss for result in results]),
        "macro_f1_interval": _macro_f1_interval(results),
        "latency": _times(records),
        "turns": {"decision": _costs(records)},
    }


def _memory(records: Sequence[Record[Row]]) -> Figures:
    writes, reads = records[::2], records[1::2]
    by_category = defaultdict(list)
    for read in reads:
        by_category[read.asked.category].append(read.asked.is_right(read.reply.response))
    return {
        "n": len(records),
        "reads_right": share([right for own in by_category.values() for right in own]),
        "write_label_recall": share([write.reply.action == "memory_write" for write in writes]),
        "leaked_to_services": share([record.reply.action == "route" for record in records]),
        "latency": _times(records),
        "per_category": {name: share(by_category[name]) for name in sorted(by_category)},
        "turns": {kind: _costs(own) for kind, own in (("write", writes), ("read", reads)) if own},
    }


def _times(records: Sequence[Record[Any]]) -> Figures:
    times = [record.reply.latency_ms for record in records]
    return latency(times) | {"mean_interval": mean_interval(times)}


def _costs(records: Sequence[Record[Any]]) -> Figures:
    """Tokens and stages are means for one turn."""
    work = sum((record.usage for record in records), Usage())
    generations = sum(record.generations for record in records)
    first_tokens = [r.first_token_ms for r in records if r.first_token_ms is not None]
    tokens = {name: n for name, n in asdict(work).items() if name.endswith("_tokens")}
    return {
        "latency": _times(records),
        "first_token_median_ms": round(median(first_tokens), 1) if first_tokens else None,
        **{k: round(n / len(records), 2) for k, n in (tokens | {"calls": generations}).items()},
        "prompt_tokens_a_second": _rate(work.prompt_tokens, work.prompt_seconds),
        # Each call's first token comes with its prompt.
        "decoded_tokens_a_second": _rate(
            work.generated_tokens - generations, work.generation_seconds
        ),
        "stages_ms": {
            stage: round(mean(record.stages_ms[stage] for record in records), 1)
            for stage in records[0].stages_ms
        },
    }


def _rate(tokens: int, seconds: float) -> float | None:
    return round(tokens / seconds, 1) if seconds else None


def _macro_f1_interval(results: Sequence[routing.Result]) -> list[float]:
    """A seeded bootstrap over the rows. It says nothing when all are right, or all wrong."""
    labels = sorted({result.case.label for result in results})
    wanted = np.array([[r.case.label == label for label in labels] for r in results], float)
    got = np.array([[r.predicted == label for label in labels] for r in results], float)
    size = len(results)
    draws = np.random.default_rng(0).multinomial(size, [1 / size] * size, RESAMPLES)
    f1 = 2 * (draws @ (wanted * got)) / np.maximum(draws @ (wanted + got), 1)
    macro = f1.sum(axis=1) / (draws @ wanted > 0).sum(axis=1)
    low, high = (round(100 * float(bound), 1) for bound in np.percentile(macro, [2.5, 97.5]))
    return [low, high] if low < high else []


def _speed_ups(found: Sequence[Journal]) -> dict[str, Figures]:
    """Each paper run's median time against the default profile's, on the prompts that both ran."""
    runs = sorted(((journal.run(), journal) for journal in found), key=lambda pair: pair[0].rows)
    speed_ups: dict[str, Figures] = {}
    for slow, of_slow in (pair for pair in runs if pair[0].setup == "paper"):
        for fast, of_fast in (pair for pair in runs if pair[0].setup == "default"):
            same = all(slow.conditions[k] == fast.conditions[k] for k in ("prompts", "machine"))
            if not same or fast.models not in ([], slow.models):
                continue
            ours, theirs = _timed_prompts(of_fast), _timed_prompts(of_slow)
            for kind in ("decision", "write", "read"):
                if both := [key for key in theirs if key in ours and key[0] == kind]:
                    quick, long = (median(times[key] for key in both) for times in (ours, theirs))
                    speed_ups[f"{slow.models[0]}, {kind}"] = {
                        "n": len(both),
                        "paper_median_ms": round(long, 1),
                        "default_median_ms": round(quick, 1),
                        "times_faster": round(long / quick, 1),
                    }
    return speed_ups


def _timed_prompts(journal: Journal) -> dict[tuple[str, str], float]:
    if journal.run().task == "routing":
        return {("decision", r.asked.prompt): r.reply.latency_ms for r in journal.decisions()}
    return {(r.asked.kind, r.asked.prompt): r.reply.latency_ms for r in journal.turns()}
