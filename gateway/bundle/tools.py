"""Running the tools that build a bundle, and keeping what they make."""

import shutil
import subprocess
from pathlib import Path

from mindgate.errors import MindgateError


class BundleError(MindgateError):
    code = "bundle_failed"


def run(doing: str, cure: str, *command: str | Path, env: dict[str, str] | None = None) -> None:
    try:
        result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=env)
    except OSError as error:
        raise BundleError(f"Can't run {command[0]} to {doing}: {error.strerror}. {cure}") from error
    if result.returncode:
        output = result.stdout[-3000:].decode(errors="replace").strip()
        raise BundleError(f"Can't {doing}. {cure} The output ended:\n{output}")


def copy(source: Path, target: Path) -> None:
    """Links are followed, since archives and game stores lose them."""
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
