"""What a script that was written for release 1 runs."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer

from .interfaces import breaks, command_line, describe_commands

COMMANDS = json.loads((Path(__file__).parent / "release_1" / "commands.json").read_text("utf-8"))


def test_no_command_or_flag_is_removed_retyped_narrowed_or_newly_required():
    assert breaks(COMMANDS, describe_commands(command_line())) == []


def test_the_gateway_runs_as_a_module():
    command = [sys.executable, "-m", "mindgate.gateway", "serve", "--help"]
    assert "child" in subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_a_breaking_change_is_found_and_an_addition_allowed():
    def described(command):
        app = typer.Typer(add_completion=False)
        app.command()(command)
        return describe_commands(app)

    def old(file: Path, port: int = 0, yes: bool = False, limit: int = 1): ...

    def extended(path: Path, port: int = 0, yes: bool = False, limit: float = 1, q: str = ""): ...

    def broken(
        file: Path, text: str, port: Annotated[int, typer.Option(min=1)] = 1, yes: str = ""
    ): ...

    assert breaks(described(old), described(extended)) == []
    assert breaks(described(old), described(broken)) == [
        "mindgate: --port has a tighter lower limit",
        "mindgate: --yes has another type",
        "mindgate: --no-yes is gone",
        "mindgate: --limit is gone",
        "mindgate: argument 2 is newly required",
    ]
