import os
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

import pytest
from typer.testing import CliRunner

from mindgate import Mind
from mindgate.inference.scripted import ScriptedModel

from .interfaces import command_line


@pytest.fixture(scope="package")
def common_arguments():
    """The stored files' own characters, and their day: a retry is forgotten on a later one."""
    return {
        "characters": Path(__file__).parent / "release_1" / "characters",
        "clock": lambda: datetime(2026, 12, 25, 18, tzinfo=UTC),
    }


@pytest.fixture(scope="package")
def make_shared_mind(tmp_path_factory, common_arguments):
    """As `make_mind`, for one that outlives a test, and so starts before settings are cleared."""
    with ExitStack() as stack:

        def make(**arguments):
            folder = tmp_path_factory.mktemp("shared")
            model = ScriptedModel(lambda _, wanted: "[]" if wanted.schema else "Good to see you.")
            defaults = {"data_dir": folder / "data", "chat_models": {"": model}}
            with pytest.MonkeyPatch.context() as patch:
                patch.chdir(folder)
                for name in list(os.environ):
                    if name.startswith("MINDGATE_") and name != "MINDGATE_MODEL_DIR":
                        patch.delenv(name)
                return stack.enter_context(Mind(**common_arguments | defaults | arguments))

        yield make


@pytest.fixture(scope="package")
def mind(make_shared_mind):
    """Shared, so each test keeps to its own `world_id`."""
    return make_shared_mind()


@pytest.fixture
def world_id():
    return uuid4().hex


@pytest.fixture
def mindgate():
    """Runs the command in this process, and returns what it printed."""

    def run(*words):
        result = CliRunner().invoke(command_line(), list(map(str, words)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run
