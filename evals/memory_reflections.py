"""Plays talks, and prints each with its reflection for a judge. Only LangMem gets a chat model."""

import time
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from statistics import median
from typing import Any

from pydantic import BaseModel, Field

from mindgate.gateway.mind import Mind
from mindgate.inference.scripted import ScriptedModel
from mindgate.memory import Note
from mindgate.scope import Scope
from mindgate.storage.kinds import REFLECTIONS
from mindgate.turn import TurnKind

_AGENT = "innkeeper"
_GAP_S = 1.0
_DRAIN_LIMIT_S = 600
_ON_RETURN = ("hi", "what did we talk about last time?")


class Said(BaseModel):
    prompt: str
    kind: TurnKind = "say"


class Talk(BaseModel):
    turns: list[Said] = Field(min_length=1)


def settings_for(*, scripted: bool) -> dict[str, Any]:
    """The gap is short, since not every talk has a goodbye. No slow turn moves the clock."""
    model = ScriptedModel(lambda _, generation: "[]" if generation.schema else "I see.")
    now = datetime.now(UTC)
    return {
        "chat_models": {"replies": model} | ({"": model} if scripted else {}),
        "nodes": {"speak": {"model": "replies"}},
        "memory": {"extraction": "background", "conversation_gap_s": _GAP_S},
        "clock": lambda: now,
    }


def report(mind: Mind, talks: Sequence[Talk]) -> Iterator[str]:
    """Markdown, a talk at a time. The player comes back once LangMem has finished."""
    waits_ms, background_s = [], []
    for number, talk in enumerate(talks, 1):
        ids: dict[str, Any] = {"user_id": str(number), "agent_id": _AGENT}
        lines, places = [f"## Talk {number}\n"], {}
        for place, said in enumerate(talk.turns, 1):
            reply = mind.turn(said.prompt, "first", kind=said.kind, **ids)
            places[reply.turn_id] = place
            player = f"Player: {said.prompt} | " if said.kind != "character_line" else ""
            lines.append(f"{place}. {player}Character: {reply.response}")
        ended = time.monotonic()
        mind.resources.memory.reflector.queue.wait_until_empty(_DRAIN_LIMIT_S)
        background_s.append(time.monotonic() - ended)
        space = mind.resources.storage.space(Scope("default", "user", str(number), _AGENT))
        notes = [Note.model_validate(record) for record in space.all(REFLECTIONS).values()]
        lines += ["\nReflection:\n", *([_shown(note, places) for note in notes] or ["- none"])]
        lines.append("\nOn return:\n")
        for prompt in _ON_RETURN:
            reply = mind.turn(prompt, "second", **ids)
            waits_ms.append(reply.latency_ms)
            lines.append(f"- Player: {prompt} | Character: {reply.response}")
        yield "\n".join(lines) + "\n"
    yield (
        f"A turn on return took {median(waits_ms):.0f} ms at the median, and {max(waits_ms):.0f} "
        f"at most. A reflection was ready a median {median(background_s):.1f} s after its talk, "
        f"with a gap of {_GAP_S:g} s."
    )


def _shown(note: Note, places: dict[str, int]) -> str:
    turns = ", ".join(str(places[turn_id]) for turn_id in note.turns)
    about = f" [about: {note.about}]" if note.about else ""
    return f"- {note.kind}, said by the {note.by} in {turns}: {note.text}{about}"
