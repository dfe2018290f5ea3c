"""`mindgate chat`."""

from contextlib import closing
from typing import TYPE_CHECKING
from uuid import uuid4

from mindgate.errors import MindgateError
from mindgate.gateway.cli.options import (
    AgentId,
    SettingsFlags,
    UserId,
    WorldId,
    console,
    with_flags,
)
from mindgate.turn import TurnReply

if TYPE_CHECKING:
    from mindgate.gateway.mind import Mind


@with_flags
def chat(
    flags: SettingsFlags,
    agent_id: AgentId = "default",
    user_id: UserId = "player",
    world_id: WorldId = "default",
) -> None:
    """Talk to a character in the terminal, and see each decision and its time."""
    from mindgate.gateway.mind import Mind

    ids = {"agent_id": agent_id, "user_id": user_id, "world_id": world_id}
    ids["session_id"] = uuid4().hex
    with Mind(flags.load()) as mind:
        name = mind.resources.characters[agent_id].name
        mind.warm_up()
        console.print(f"Talking to {name}. Ctrl+C interrupts a reply, or leaves.", style="dim")
        while (prompt := read_line("you> ")) is not None:
            try:
                if prompt.strip():
                    _answer(mind, name, prompt, ids)
            except MindgateError as error:
                console.print(str(error), style="red")
            except KeyboardInterrupt:
                console.print()


def read_line(prompt: str) -> str | None:
    try:
        return input(prompt)
    except (EOFError, KeyboardInterrupt):
        console.print()
        return None


def _answer(mind: "Mind", name: str, prompt: str, ids: dict[str, str]) -> None:
    with closing(mind.stream(prompt, **ids)) as events:
        for event, content in events:
            if event == "decision":
                console.print(f"{name}> ", style="bold cyan", end="")
            elif event == "token":
                console.print(content.model_dump()["text"], end="", soft_wrap=True)
            elif isinstance(content, TurnReply):
                console.print(f"\n  {_summary(content)}", style="dim")


def _summary(reply: TurnReply) -> str:
    decided_ms = next(timing.ms for timing in reply.timings if timing.stage == "classify")
    parts = [
        f"{reply.action} {reply.route}" if reply.action == "route" else reply.action,
        f"{reply.confidence:.0%} sure",
        f"decided in {decided_ms:.0f} ms",
        f"{reply.latency_ms:.0f} ms in all",
    ]
    if reply.status != "ok":
        parts.append(reply.status)
    for command in reply.commands:
        arguments = ", ".join(f"{argument.name}={argument.value}" for argument in command.args)
        parts.append(f"{command.name}({arguments})")
    return " | ".join([*parts, *(asset.url for asset in reply.assets)])
