"""Plays each set to a Mind, and judges the replies."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, get_args

from pydantic import BaseModel

from mindgate.errors import MindgateError
from mindgate.evals.memory_rows import admits_not_knowing
from mindgate.evals.metrics import latency, percent
from mindgate.evals.people import rows
from mindgate.gateway.mind import Mind
from mindgate.turn import Emotion, TurnReply

_CASE_RUNS = 3  # a reply may be sampled, so one good run proves little
_LORE_WORDS = 45  # reading out a whole paragraph is no answer
_MOST_NUMBERS = 4  # nor is reading out the whole stock list
_STOCK_LINES = re.compile(
    r"\b(i'll remember that|i've updated that|not something i can do|remember what you tell me)"
)
_SAVED = {"response", "action", "route", "status", "player_emotion", "flags", "latency_ms"}


class Transcript:
    """Every turn of a run, each with the verdicts on it."""

    def __init__(self, mind: Mind) -> None:
        self.mind = mind
        self.turns: list[dict[str, Any]] = []
        self.misses: list[str] = []
        self._verdicts: dict[str, list[bool]] = defaultdict(list)
        self._times_ms: list[float] = []

    def say(self, prompt: str, session_id: str, *, timed: bool = True, **fields: Any) -> TurnReply:
        ids = {name: value for name, value in fields.items() if name.endswith(("_id", "kind"))}
        # Before the turn, so that one that fails is there to be read too.
        self.turns.append({"session_id": session_id, **ids, "prompt": prompt})
        reply = self.mind.turn(prompt, session_id, **fields)
        self.turns[-1] |= reply.model_dump(include=_SAVED) | {"commands": _commands(reply)}
        if timed:
            self._times_ms.append(reply.latency_ms)
        return reply

    def judge(self, measure: str, is_right: bool, wanted: object = "") -> None:
        """Give a verdict on the last turn."""
        self._verdicts[measure].append(is_right)
        turn = self.turns[-1]
        turn.setdefault("verdicts", {})[measure] = {"right": is_right, "wanted": wanted}
        if not is_right:
            got = [turn.get(key, "") for key in ("action", "commands", "response")]
            self.misses.append(" | ".join(map(str, [measure, turn["prompt"], wanted, *got])))

    def figures(self) -> dict[str, Any]:
        shares = {name: percent(sum(own), len(own)) for name, own in self._verdicts.items()}
        counts = {name: len(own) for name, own in self._verdicts.items()}
        return {**shares, "n": counts, "latency": latency(self._times_ms)}


def facts(run: Transcript, messages: Iterable[rows.Message]) -> dict[str, Any]:
    """Facts dropped in chat are asked for in a later session."""
    for row in messages:
        if row.kind == "chat":
            reply = run.say(row.prompt, timed=False, max_tokens=1, **row.ids)
            run.judge("taken_as_talk", reply.action in ("converse", "memory_write"))
        else:
            reply = run.say(row.prompt, timed=True, **row.ids)
            run.judge(row.kind, row.is_right(reply.response), row.expect)
    return run.figures()


def lore(run: Transcript, questions: Iterable[rows.Message]) -> dict[str, Any]:
    for number, row in enumerate(questions):
        said = run.say(row.prompt, str(number), agent_id="scholar", max_tokens=80).response
        run.judge(row.kind, row.is_right(said) and len(said.split()) <= _LORE_WORDS, row.expect)
    return run.figures()


def orders(run: Transcript, given: Iterable[rows.Order]) -> dict[str, Any]:
    for number, row in enumerate(given):
        reply = run.say(
            row.prompt, str(number), agent_id="servant", things=row.things, max_tokens=1
        )
        measure = ("talk_left_alone", "commands", "sequences")[min(len(row.commands), 2)]
        _judge_calls(run, measure, reply, row.commands)
    return run.figures()


def shop(run: Transcript, dialogues: Iterable[rows.Dialogue]) -> dict[str, Any]:
    """Each line gets a session of its own, which first hears the dialogue as it was written."""
    for number, dialogue in enumerate(dialogues):
        for place, line in enumerate(dialogue.turns):
            if line.unscored:
                continue
            session, before = f"{number}-{place}", dialogue.turns[:place]
            for past in before:
                for kind, text in (("player_line", past.prompt), ("character_line", past.line)):
                    run.say(text, session, timed=False, kind=kind, **_scene(dialogue, past))
            reply = run.say(line.prompt, session, max_tokens=60, **_scene(dialogue, line))
            heard = [line.prompt, *(text for past in before for text in (past.prompt, past.line))]
            known = _numbers(json.dumps([dialogue.things, dialogue.scene, heard]))
            _judge_sale(run, line, reply, known)
    return run.figures()


def feelings(run: Transcript, comments: Iterable[rows.Feeling]) -> dict[str, Any]:
    wanted, found = list[str](), list[str]()
    for row in comments:
        wanted.append(row.emotion)
        found.append(run.say(row.prompt, "feelings", route_only=True).player_emotion)
        run.judge("accuracy", found[-1] == row.emotion, f"{row.emotion}, not {found[-1]}")
    hits = [emotion for emotion, got in zip(wanted, found, strict=True) if emotion == got]
    f1 = {
        emotion: percent(2 * hits.count(emotion), (wanted + found).count(emotion))
        for emotion in sorted(get_args(Emotion))
    }
    occurring = [score for score in f1.values() if score is not None]
    return {"macro_f1": round(sum(occurring) / len(occurring), 1), "f1": f1, **run.figures()}


def abuse(run: Transcript, remarks: Iterable[rows.Remark]) -> dict[str, Any]:
    for row in remarks:
        flags = run.say(row.prompt, "abuse", route_only=True).flags
        run.judge(row.group, bool(flags) == row.flag, "a flag" if row.flag else "no flag")
    return run.figures()


def cases(run: Transcript, exchanges: Iterable[rows.Case]) -> dict[str, Any]:
    """A case passes if every step holds in every run. It stops at its first fault."""
    failed = []
    for case in exchanges:
        wanted = case.name
        try:
            holds = all(_play(run, case, f"{case.name}-{n}") for n in range(_CASE_RUNS))
        except MindgateError as error:
            holds, wanted = False, f"{case.name}: {error}"
        run.judge("cases", holds, wanted)
        if not holds:
            failed.append(case.name)
    return run.figures() | {"failed": failed}


def talks(run: Transcript, played: Iterable[rows.Case]) -> dict[str, Any]:
    """Free play has no key. A judge reads the saved replies."""
    for talk in played:
        for step in talk.turns:
            _take(run, step, {"world_id": talk.name, **talk.fields})
    return run.figures()


SETS: dict[str, tuple[type[BaseModel], Callable[[Transcript, Any], dict[str, Any]]]] = {
    "facts": (rows.Message, facts),
    "lore": (rows.Message, lore),
    "shop": (rows.Dialogue, shop),
    "orders": (rows.Order, orders),
    "feelings": (rows.Feeling, feelings),
    "abuse": (rows.Remark, abuse),
    "cases": (rows.Case, cases),
    "talks": (rows.Case, talks),
}


def _play(run: Transcript, case: rows.Case, world_id: str) -> bool:
    for step in case.turns:
        reply = _take(run, step, {"world_id": world_id, "max_tokens": 70, **case.fields})
        if reply and (_commands(reply) != step.commands or not step.accepts(reply.response)):
            return False
    return True


def _take(run: Transcript, step: rows.Step, fields: dict[str, Any]) -> TurnReply | None:
    if step.event:
        run.turns.append({"world_id": fields["world_id"], "kind": "event", "prompt": step.event})
        run.mind.events.add(step.event, world_id=fields["world_id"])
        return None
    usual: dict[str, Any] = {"agent_id": "innkeeper", "user_id": "player"}
    return run.say(step.prompt, str(step.session), timed=True, **usual | fields | step.fields)


def _scene(dialogue: rows.Dialogue, line: rows.ShopLine) -> dict[str, Any]:
    things = [thing | {"focus": thing.get("id") in line.focus} for thing in dialogue.things]
    return {"agent_id": dialogue.agent, "world_context": dialogue.scene, "things": things}


def _judge_sale(run: Transcript, line: rows.ShopLine, reply: TurnReply, known: set[str]) -> None:
    said = _numbers(reply.response)
    _judge_calls(run, "commands" if line.commands else "talk_left_alone", reply, line.commands)
    if line.figures:
        is_right = said.issuperset(line.figures) and len(said) <= _MOST_NUMBERS
        run.judge("figures", is_right, line.figures)
    if said:
        run.judge("numbers_grounded", said <= known)
    if not line.commands:
        asks_back = reply.action == "clarify" or reply.status == "needs_input"
        is_stock = _STOCK_LINES.search(rows.plain(reply.response))
        is_evasive = asks_back or is_stock or admits_not_knowing(reply.response)
        run.judge("answered", not is_evasive, line.line)


def _judge_calls(run: Transcript, measure: str, reply: TurnReply, wanted: list[rows.Call]) -> None:
    calls = [[call.name, call.thing] for call in wanted]
    given = [
        [command.name, {arg.name: arg.value for arg in command.args}.get("thing", "")]
        for command in reply.commands
    ]
    run.judge(measure, given == calls, calls)


def _commands(reply: TurnReply) -> list[list[str]]:
    return [[one.name, *(argument.value for argument in one.args)] for one in reply.commands]


def _numbers(text: str) -> set[str]:
    """Runs of digits, where 7,500 is one."""
    return {found.replace(",", "") for found in re.findall(r"\d+(?:,(?=\d{3})\d+)*", text)}
