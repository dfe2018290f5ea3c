import json
import socket

import pytest
from typer.testing import CliRunner

from mindgate.errors import ConfigError
from mindgate.evals.stress.commands import app
from mindgate.storage import Storage

SAID = [
    ("write", "My horse is called Pip.", []),
    ("read", "What is my horse called?", [["Pip"]]),
    ("write", "My banner is red.", []),
    ("write", "My banner is green now.", []),
    ("read", "What colour is my banner?", [["green"]]),
    ("read", "What is my horse called?", [["Pip"]]),
]


def run(*arguments):
    return CliRunner().invoke(app, ["replicas", *arguments], catch_exceptions=False)


def test_two_replicas_match_one_gateway_and_a_kill_loses_nothing(tmp_path, database_url):
    rows = (
        {"conversation": "ada", "session": 1, "kind": kind, "prompt": prompt, "expect": expect}
        for kind, prompt, expect in SAID
    )
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    with socket.socket() as unused:  # quoted reads need no chat model, so none is loaded
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
        (tmp_path / "no_model.toml").write_text(f'[models.default]\nurl = "{url}"\n')
        result = run("rows.jsonl", "--database-url", database_url, "--config", "no_model.toml")
    report = json.loads(result.stdout)
    assert (report["passed"], result.exit_code) == (True, 0), report
    for name in ("sqlite", "alternating", "one_killed"):
        assert report[name]["measures"]["answers"]["count"] == 3
        assert (report[name]["turns"], report[name]["facts"]) == (6, 3)
    assert not Storage.exists(tmp_path, database_url=database_url)


def test_a_database_in_use_is_refused_and_kept(tmp_path, database_url):
    Storage(tmp_path, database_url=database_url).close()
    with pytest.raises(ConfigError, match="an empty one"):
        run("--database-url", database_url)
    assert Storage.exists(tmp_path, database_url=database_url)
