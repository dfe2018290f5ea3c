"""`mindgate memories`: browse and edit facts in the data folder or database."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

import typer

from mindgate.errors import InvalidInputError, suggest
from mindgate.gateway.cli.options import (
    AgentId,
    Config,
    DataDir,
    GroupId,
    SessionId,
    UserId,
    WorldId,
    console,
)
from mindgate.gateway.cli.stored import open_stored
from mindgate.scope import Scope
from mindgate.settings import load_settings
from mindgate.turn import Ids, checked

if TYPE_CHECKING:
    from mindgate.gateway.memories import Memories
    from mindgate.memory import Entry

app = typer.Typer(help="List, search, add, correct and erase facts.", no_args_is_help=True)

_Kind = Annotated[str, typer.Option(help="semantic, episodic, preference, spatial or procedural.")]
_FactId = Annotated[str, typer.Argument(help="An id from `list`.")]
_Text = Annotated[str, typer.Argument(help='The fact, where "I" is the user.')]


@app.command("list")
def list_facts(
    query: Annotated[str, typer.Argument(help="Words to search for. Unset, all facts.")] = "",
    kind: _Kind = "",
    history: Annotated[bool, typer.Option("--history", help="Also corrected facts.")] = False,
    limit: Annotated[int, typer.Option(min=1)] = 100,
    user_id: UserId = "",
    agent_id: AgentId = "",
    world_id: WorldId = "",
    group_id: GroupId = "",
    session_id: SessionId = "",
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Facts, oldest first or, with a query, best first."""
    ids = _ids(user_id, agent_id, world_id, group_id, session_id)
    wanted = _kind(kind)
    with _open(config, data_dir, ids) as facts:
        page = facts.page(query, kind=wanted, history=history, limit=limit, **ids)
    for entry in page.memories:
        _show(entry)
    if page.next_cursor or not page.memories:
        console.print("There are more: raise --limit." if page.memories else "No facts.")


@app.command()
def add(
    text: _Text,
    kind: _Kind = "",
    expires_in_s: Annotated[float, typer.Option(help="Stop recalling it after this long.")] = 0,
    user_id: UserId = "",
    agent_id: AgentId = "",
    world_id: WorldId = "",
    group_id: GroupId = "",
    session_id: SessionId = "",
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Store a fact."""
    ids = _ids(user_id, agent_id, world_id, group_id, session_id)
    wanted = _kind(kind)
    with _open(config, data_dir, ids, must_exist=False) as facts:
        _show(facts.add(text, kind=wanted, expires_in_s=expires_in_s, **ids))


@app.command()
def correct(
    fact_id: _FactId,
    text: _Text,
    user_id: UserId = "",
    agent_id: AgentId = "",
    world_id: WorldId = "",
    group_id: GroupId = "",
    session_id: SessionId = "",
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Supersede a fact. The old one stays as history."""
    ids = _ids(user_id, agent_id, world_id, group_id, session_id)
    with _open(config, data_dir, ids) as facts:
        _show(facts.correct(fact_id, text, **ids))


@app.command()
def erase(
    fact_id: _FactId,
    user_id: UserId = "",
    agent_id: AgentId = "",
    world_id: WorldId = "",
    group_id: GroupId = "",
    session_id: SessionId = "",
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Erase a fact for good, with its history and the turns that told it."""
    ids = _ids(user_id, agent_id, world_id, group_id, session_id)
    with _open(config, data_dir, ids) as facts:
        facts.erase(fact_id, **ids)
    console.print(f"Erased {fact_id}.")


@contextmanager
def _open(
    config: Path | None, data_dir: Path | None, ids: dict[str, Any], *, must_exist: bool = True
) -> Iterator["Memories"]:
    """Memory alone: no worker starts, so nothing that is pending loads a chat model."""
    from mindgate.gateway.assembly import local_time, open_classifiers
    from mindgate.gateway.memories import Memories
    from mindgate.inference.models import Models
    from mindgate.memory import Memory

    scope, settings = Scope.of(checked(Ids, ids)), load_settings(config, data_dir=data_dir)
    models = Models(settings)
    classifiers = open_classifiers(settings, models)
    classifiers.characters[scope.character]  # an unknown character is an error
    with open_stored(settings, data_dir, must_exist=must_exist) as storage:
        memory = Memory(storage, models, settings, classifiers.read_acts, local_time)
        yield Memories(memory.facts, lambda _: storage.space(scope))


def _ids(*values: str) -> dict[str, Any]:
    names = ("user_id", "agent_id", "world_id", "group_id", "session_id")
    return dict(zip(names, values, strict=True))


def _kind(name: str) -> Any:
    from mindgate.memory import Kind

    if name and name not in get_args(Kind):
        raise InvalidInputError(f"--kind: {name!r} isn't a kind. {suggest(name, get_args(Kind))}")
    return name or None


def _show(entry: "Entry") -> None:
    speaker = f"{entry.speaker_name}: " if entry.speaker_name else ""
    state = "" if entry.current else "  (corrected)" if entry.superseded_by else "  (expired)"
    console.print(f"{entry.id}  {entry.kind:<10}  {speaker}{entry.text}{state}", soft_wrap=True)
