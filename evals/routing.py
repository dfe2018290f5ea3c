"""Measures decisions against a file of labelled messages."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Timer
from typing import Any

from pydantic import BaseModel
from sklearn.metrics import precision_recall_fscore_support

from mindgate.decision import CONVERSATION_ROUTE, Action
from mindgate.errors import ConfigError, suggest
from mindgate.evals.metrics import calibration_error, latency, percent
from mindgate.files import read_jsonl, read_table, validate
from mindgate.gateway.mind import Mind
from mindgate.nodes.channel import Channel
from mindgate.nodes.classify.classifiers.generative import INVALID
from mindgate.service_catalog.loading import EXAMPLE_COLUMNS
from mindgate.turn import TurnReply, TurnRequest

OUT_OF_SCOPE = "oos"
_ALIASES = {"router_orchestrator": CONVERSATION_ROUTE}  # the name in the paper's file


class Case(BaseModel):
    prompt: str
    action: Action | None = None
    """Unset, the choice is forced among the routes, as in the paper."""
    route: str = ""
    history: list[str] = []
    args: dict[str, str] | None = None
    """A game action's arguments, when they are to be checked."""

    @property
    def label(self) -> str:
        return self.route or str(self.action)


@dataclass(frozen=True)
class Result:
    case: Case
    reply: TurnReply
    timed_out: bool

    @property
    def invalid(self) -> bool:
        return self.reply.decided_by == INVALID and not self.timed_out

    @property
    def decided(self) -> str:
        """What would really happen, whatever the protocol."""
        return self.reply.route if self.reply.action == "route" else self.reply.action

    @property
    def predicted(self) -> str:
        if self.timed_out or self.invalid:
            return ""
        return self.decided if self.case.action else self.reply.route

    @property
    def acts_rightly(self) -> bool:
        if self.case.label == OUT_OF_SCOPE:
            return self.reply.action != "route"
        wanted = "converse" if self.case.label == CONVERSATION_ROUTE else self.case.label
        return self.decided == wanted and not self.timed_out

    @property
    def has_right_arguments(self) -> bool:
        given = [{a.name: a.value for a in command.args} for command in self.reply.commands]
        return self.acts_rightly and given == [self.case.args]

    @property
    def is_miss(self) -> bool:
        if self.case.label == OUT_OF_SCOPE:
            return not self.acts_rightly
        if self.case.route and self.case.args is not None:
            return not self.has_right_arguments
        return self.predicted != self.case.label


def read_cases(path: Path) -> list[Case]:
    if path.suffix.lower() == ".jsonl":
        cases = read_jsonl(path, Case)
    else:
        rows = read_table(path, EXAMPLE_COLUMNS)
        cases = [Case(prompt=r["text"], route=_ALIASES.get(r["label"], r["label"])) for r in rows]
    if not cases or not all(case.route or case.action for case in cases):
        raise ConfigError(f"{path} has no rows, or one with no label. Give each a route or action.")
    return cases


def check_labels(cases: Sequence[Case], routes: Iterable[str], source: Path) -> None:
    known = {*routes, CONVERSATION_ROUTE, OUT_OF_SCOPE}
    if unknown := {case.route for case in cases if case.route} - known:
        raise ConfigError(
            f"{source}: {min(unknown)!r} isn't a route. Name its catalog with --catalog. "
            f"{suggest(min(unknown), known)}"
        )


def run_case(mind: Mind, case: Case, session_id: str, agent_id: str, timeout_s: float) -> Result:
    ids = {"session_id": session_id, "agent_id": agent_id}
    for earlier in case.history:
        mind.turn(earlier, max_tokens=16, **ids)
    fields = {"prompt": case.prompt, "route_only": not (case.route and case.args is not None)}
    request = validate(TurnRequest, fields | ids | {"max_tokens": 16}, repr(case.prompt[:40]))
    channel = Channel()
    timer = Timer(timeout_s, channel.interrupt)
    timer.start()
    try:
        return Result(case, mind.turns.run(request, channel), channel.cancel.is_set())
    finally:
        timer.cancel()


def report(results: Sequence[Result]) -> dict[str, Any]:
    in_scope = [result for result in results if result.case.label != OUT_OF_SCOPE]
    no_work = [r for r in results if r.case.route in ("", CONVERSATION_ROUTE, OUT_OF_SCOPE)]
    commands = [r for r in results if r.case.route and r.case.args is not None]
    figures = {
        "n": len(results),
        **(_classification(in_scope) if in_scope else {}),
        "kept_from_services": percent(
            sum(r.reply.action != "route" for r in no_work), len(no_work)
        ),
        "right_with_arguments": percent(
            sum(r.has_right_arguments for r in commands), len(commands)
        ),
        "invalid_outputs": sum(result.invalid for result in results),
        "timeouts": sum(result.timed_out for result in results),
        "latency": latency([result.reply.latency_ms for result in results]),
    }
    return {name: figure for name, figure in figures.items() if figure is not None}


def _classification(results: Sequence[Result]) -> dict[str, Any]:
    wanted, got = [r.case.label for r in results], [r.predicted for r in results]
    labels = sorted(set(wanted))
    *scores, support = precision_recall_fscore_support(wanted, got, labels=labels, zero_division=0)
    measures = dict(zip(("precision", "recall", "f1"), scores, strict=True))
    acted = [result.acts_rightly for result in results]
    return {
        "accuracy": percent(sum(r.predicted == r.case.label for r in results), len(results)),
        "accuracy_with_action": percent(sum(acted), len(results)),
        **{
            f"macro_{name}": percent(values.sum(), len(labels)) for name, values in measures.items()
        },
        "calibration_error": calibration_error([r.reply.confidence for r in results], acted),
        "per_route": {
            label: {"n": int(support[row]), **{k: percent(v[row], 1) for k, v in measures.items()}}
            for row, label in enumerate(labels)
        },
    }
