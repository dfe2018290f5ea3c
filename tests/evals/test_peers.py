"""The real peer libraries, on tiny data."""

import json
import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from typer.testing import CliRunner

from mindgate.errors import ConfigError
from mindgate.evals.memory_rows import Row
from mindgate.evals.peers.memory import compare
from mindgate.gateway.cli.main import app
from mindgate.inference.encoders import Encoder
from mindgate.inference.scripted import ScriptedModel

pytestmark = pytest.mark.skipif(
    os.environ.get("CI") != "true" and not (find_spec("mem0") and find_spec("semantic_router")),
    reason="needs the `peers` extra",
)

CATALOG = """
[[route]]
name = "weather"
description = "Gives the weather forecast."
examples = ["will it rain today", "what is the forecast", "how hot is it outside", "is it snowing"]
[[route]]
name = "music"
description = "Plays music."
examples = ["play some jazz", "put on a song", "play the next track", "I want to hear the Beatles"]
"""
ROWS = [
    Row(conversation=user, session=1, kind=kind, prompt=prompt, expect=expect)
    for user, kind, prompt, expect in [
        ("Ann B.", "write", "Our ship is called the Petrel.", []),
        ("Ann B.", "write", "The map is in my hat.", []),
        ("Ann B.", "read", "Where is the map?", [["hat"]]),
        ("Cy", "abstain", "Where is the map?", []),
    ]
]


def run(*arguments):
    result = CliRunner().invoke(app, ["eval", "peers", *arguments], catch_exceptions=False)
    return json.loads(result.stdout)


def route(rows, *arguments):
    Path("catalog.toml").write_text(CATALOG)
    Path("rows.csv").write_text(f"text,label\n{rows}")
    return run("routing", "rows.csv", "--catalog", "catalog.toml", *arguments)


def parrot(messages, generation):
    """Stores what the user says, and answers with the memories that it is shown."""
    asked = messages[-1].text
    if not generation.schema:
        return " ".join(re.findall("^- (.*)", asked, re.M)) or "I don't know."
    if told := re.search("## New Messages\nuser: (.*)", asked):
        return json.dumps({"memory": [{"id": "0", "text": told[1]}]})
    call = {"content": asked.partition("</session>")[0].strip().splitlines()[-1]}
    has_choice = "anyOf" in generation.schema["items"]
    return json.dumps([{"name": "Memory", "arguments": call} if has_choice else call])


@pytest.fixture
def model():
    return ScriptedModel(parrot, context_size=8192)


def test_both_routers_are_scored_and_timed_on_the_same_rows():
    rows = "will it snow tomorrow,weather\nplay some blues,music\nplay a rock song,weather\n"
    result = route(rows, "--out", "routing.json")
    assert result == json.loads(Path("routing.json").read_text())
    assert result["data"] == {"file": "rows.csv", "rows": 3, "protocol": "forced choice"}
    for figures in result["contenders"].values():
        assert (figures["accuracy"]["count"], figures["accuracy"]["interval"]) == (2, [20.8, 93.9])
        assert figures["latency"]["median_ms"] > 0
    chosen = result["contenders"]["semantic-router"]["settings"]
    assert (chosen["threshold"], chosen["recall_on_examples"]) == (None, 100)
    assert "semantic-router" in result["versions"]


def test_semantic_router_gets_a_threshold_where_it_may_decline():
    result = route("will it rain tomorrow,weather\nmy uncle owes me forty dollars,oos\n")
    theirs = result["contenders"]["semantic-router"]
    assert theirs["settings"]["threshold"] == 0.5
    assert (theirs["accuracy"]["count"], theirs["kept_from_services"]["count"]) == (1, 1)


def test_each_router_encodes_the_message_on_its_own_encoder(monkeypatch):
    encoders = []
    for method in (Encoder.embed, Encoder.layers):

        def noting(self, texts, *rest, real=method):
            if list(texts) == ["play some jazz"]:
                encoders.append(self)
            return real(self, texts, *rest)

        monkeypatch.setattr(Encoder, method.__name__, noting)
    route("play some jazz,music\n")
    assert len(set(encoders)) == 2


def test_the_built_in_messages_are_the_default():
    result = run("routing", "--sample", "20")
    assert result["data"]["protocol"] == "actions and routes"
    assert all(figures["accuracy"]["count"] >= 12 for figures in result["contenders"].values())


def test_every_contender_stores_finds_and_keeps_users_apart(mind, model):
    result = compare(mind, ROWS, ["mindgate", "mem0-raw", "langmem", "mem0"])
    assert len(result["contenders"]) == 4
    for name, figures in result["contenders"].items():
        counts = [figures[what]["count"] for what in ("answers", "evidence", "abstention")]
        assert (counts, figures["failures"]) == ([1, 1, 1], []), name
    assert set(result["their_time_over_ours"]["mem0"]) == {"write", "read", "search"}
    assert result["contenders"]["mem0"]["settings"]["worked_examples_left_out"] == 0
    tool_calls = [call for call in model.calls if "memory subroutine" in call.prompt]
    assert {call.generation.schema["minItems"] for call in tool_calls} == {1}
    schemas = [call.generation.schema for call in model.calls if call.generation.schema]
    assert all('"maxLength": 200' in json.dumps(schema) for schema in schemas)


@pytest.mark.parametrize("peer", ["mem0", "langmem"])
def test_a_failed_write_is_tried_once_and_reported(make_mind, peer):
    def stammer(messages, generation):
        return '{"' if "my hat" in messages[-1].text else parrot(messages, generation)

    model = ScriptedModel(stammer, context_size=8192)
    figures = compare(make_mind(chat_models={"": model}), ROWS, [peer])["contenders"][peer]
    (failed,) = figures["failures"]
    assert failed["prompt"] == "The map is in my hat."
    assert "cut short" in failed["failure"]
    assert (figures["answers"]["count"], figures["evidence"]["count"]) == (0, 0)
    assert sum("my hat" in call.prompt for call in model.calls) == 1


def test_mem0s_prompt_loses_only_worked_examples_to_fit(mind, model):
    model.context_size = 5000
    figures = compare(mind, ROWS, ["mem0"])["contenders"]["mem0"]
    assert figures["settings"]["worked_examples_left_out"] > 0
    prompt = model.calls[0].prompt
    assert all(part in prompt for part in ("## Example 1:", "# CRITICAL", "# OUTPUT FORMAT"))
    assert "## Example 12" not in prompt
    model.context_size = 2000
    with pytest.raises(ConfigError, match="Raise --context"):
        compare(mind, ROWS, ["mem0"])


def test_a_run_resumes_from_its_file_and_says_where_we_lose(mind, model):
    out = Path("memory.json")
    rows = [*ROWS, ROWS[2].model_copy(update={"expect": [["Petrel"]], "prompt": "The map?"})]
    first = compare(mind, rows, ["langmem"], out=out)["contenders"]["langmem"]
    result = compare(mind, rows, ["mindgate", "langmem"], out=out)
    assert result["contenders"]["langmem"] == first
    assert result == json.loads(out.read_text())
    assert "langmem: answers" in result["where_we_lose"]
    with pytest.raises(ConfigError, match="another --out"):
        compare(mind, ROWS, ["langmem"], out=out)
    assert result == json.loads(out.read_text())


WATCHED = """
import sys
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        print("NETWORK", event, arguments, file=sys.stderr)
        raise OSError("refused")
sys.addaudithook(refuse)
import mindgate.evals.peers.with_semantic_router
from mindgate.gateway.cli.main import main
main()
"""


@pytest.mark.real_model
def test_the_peers_use_no_network_and_leave_nothing_at_home(make_mind, tmp_path):
    mind = make_mind(chat_model="smollm2-135m", chat_models={})
    mind.resources.models.pull()
    Path("rows.jsonl").write_text("".join(f"{row.model_dump_json()}\n" for row in ROWS[1:3]))
    (home := tmp_path / "home").mkdir()
    variables = {k: v for k, v in os.environ.items() if not k.startswith(("XDG_", "MEM0_"))} | {
        "HOME": str(home),
        "MEM0_TELEMETRY": "true",
        "MINDGATE_CHAT_MODEL": "smollm2-135m",
        "MINDGATE_MODEL_DIR": str(mind.resources.settings.model_dir),
    }
    command = ["eval", "peers", "memory", "rows.jsonl", "--only", "mem0-raw", "--context", "1024"]
    done = subprocess.run(
        [sys.executable, "-c", WATCHED, *command], env=variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert (result["context"], result["contenders"]["mem0-raw"]["evidence"]["count"]) == (1024, 1)
    assert "NETWORK" not in done.stderr
    assert list(home.iterdir()) == []
