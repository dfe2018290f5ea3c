"""Options that several commands share. Commands import the heavy libraries when they run."""

from pathlib import Path
from typing import Annotated

from rich.console import Console
from typer import Option

Config = Annotated[Path | None, Option(help="A settings file. Unset, mindgate.toml if present.")]
DataDir = Annotated[Path | None, Option(help="Where turns and facts live.")]
CatalogFile = Annotated[Path | None, Option(help="A catalog file. Unset, the built-in one.")]
Profile = Annotated[str | None, Option(help="default, or paper for the published method.")]
AgentId = Annotated[str, Option(help="Which character.")]
UserId = Annotated[str, Option(help="Whose memory.")]
WorldId = Annotated[str, Option(help="Which world or playthrough.")]
GroupId = Annotated[str, Option(help="Which group's memory.")]
SessionId = Annotated[str, Option(help="Which conversation.")]

# Markup is off, so that what people typed is printed as it is.
console = Console(markup=False, highlight=False, emoji=False)
