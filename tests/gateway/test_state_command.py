"""`mindgate state`."""

import pytest
from typer.testing import CliRunner

from mindgate.errors import MindgateError
from mindgate.gateway.cli.saves import app
from mindgate.scope import Scope
from mindgate.storage import Storage

FACTS = {"banner": {"text": "My banner is green 🐉"}}


@pytest.fixture(autouse=True)
def _ada_has_a_fact(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Storage("game") as storage:
        storage.space(Scope("default", "user", "ada", "default")).put_many("facts", FACTS)


def run(command, data_dir="game", answer=None):
    arguments = [*command.split(), "--data-dir", data_dir]
    return CliRunner().invoke(app, arguments, input=answer, catch_exceptions=False).exit_code


def facts(user, data_dir="game"):
    with Storage(data_dir) as storage:
        return storage.space(Scope("default", "user", user, "default")).all("facts")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_save_moves_to_a_new_folder_however_windows_rewrote_it(tmp_path, encoding):
    assert run("export save.json --user-id ada") == 0
    file = tmp_path / "save.json"
    file.write_text(file.read_text(), encoding=encoding, newline="\r\n")
    assert run("import save.json --user-id cy", data_dir="new") == 0
    assert facts("cy", "new") == FACTS


@pytest.mark.parametrize(
    ("flag", "answer", "left"),
    [("", "n\n", FACTS), ("", "", FACTS), ("", "y\n", {}), ("--yes", "", {})],
)
def test_erasing_asks_first(flag, answer, left):
    assert run(f"erase --world-id default {flag}", answer=answer) == (1 if left else 0)
    assert facts("ada") == left


@pytest.mark.parametrize(
    ("command", "data_dir", "cause"),
    [
        ("erase --yes", "game", "Whose state"),
        ("erase --yes --user-id ada", "mistyped", "holds no mindgate data"),
        ("export save.json --user-id ada", "mistyped", "holds no mindgate data"),
        ("export game/format_version/save.json --user-id ada", "game", "Can't write"),
        ("import missing.json --user-id ada", "game", "Can't read"),
        ("import game/format_version --user-id ada", "game", "isn't a whole save"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(tmp_path, command, data_dir, cause):
    with pytest.raises(MindgateError, match=cause):
        run(command, data_dir)
    assert facts("ada") == FACTS
    assert [path.name for path in tmp_path.iterdir()] == ["game"]
