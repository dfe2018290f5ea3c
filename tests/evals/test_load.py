import json
from itertools import islice
from threading import Barrier

import httpx
import psutil
from typer.testing import CliRunner

from mindgate.evals.stress.load import Outcome, Plan, run_load, summarise
from mindgate.evals.stress.players import Line, Script
from mindgate.gateway.cli.main import app


def test_a_seed_gives_the_same_lines_and_no_value_twice():
    def play(script):
        return [line for player in range(200) for line in islice(script.lines(player), 60)]

    lines = play(Script(0))
    assert lines == play(Script(0)) != play(Script(1))
    told = [line.value for line in lines if line.kind == "write"]
    assert len(set(told)) == len(told) > len(lines) * 0.4
    writers = {line.value: line.player for line in lines if line.kind == "write"}
    assert all(writers[line.value] == line.player for line in lines)


def test_wrong_answers_leaks_and_failures_are_each_counted():
    asked = Line(0, "read", "Who is my rival?", "Bador")
    outcomes = [
        Outcome(asked, 10, "", "memory_read", "Your rival is Bador."),
        Outcome(asked, 20, "", "memory_read", "Your rival is Kabador."),
        Outcome(asked, 30, "", "converse", "Bador, I think.", "My rival is Kabador."),
        Outcome(asked, 30_000, "ReadTimeout"),
    ]
    report = summarise(outcomes, {"Bador": 0, "Kabador": 1})
    assert (report["succeeded"]["percent"], report["failures"]) == (75, {"ReadTimeout": 1})
    assert (report["reads_right"]["count"], report["replies_with_anothers_value"]) == (2, 2)
    assert report["latency"]["p99_ms"] > 29_000
    assert report["by_action"]["memory_read"]["median_ms"] == 15


def test_turns_are_sent_while_earlier_ones_are_unanswered():
    all_six = Barrier(6, timeout=120)

    def refuse(_):
        all_six.wait()
        return httpx.Response(503)

    client = httpx.Client(base_url="http://127.0.0.1", transport=httpx.MockTransport(refuse))
    report = run_load(client, Plan(2, 0.01, 3, 0, "w"), psutil.Process())
    assert report["failures"] == {"HTTP 503": 6}
    assert report["gateway"]["resident_mb_peak"] >= report["gateway"]["resident_mb_at_end"] > 0


def test_the_command_measures_a_running_gateway_and_leaves_nothing_there(
    serve, make_mind, monkeypatch
):
    monkeypatch.setenv("MINDGATE_ADMIN_KEY", "a-key-that-is-long-enough-for-anyone")
    monkeypatch.setattr("mindgate.evals.stress.load.TIMEOUT_S", 600)
    monkeypatch.setattr("mindgate.evals.stress.commands.secrets.token_hex", lambda _: "1")
    mind = make_mind()
    options = f"--players 3 --every 0.05 --seconds 0.2 --url {serve(mind)}"
    result = CliRunner().invoke(app, ["eval", "load", *options.split()])
    report = json.loads(result.stdout)
    assert report["succeeded"] == {"percent": 100, "count": 12, "out_of": 12}
    assert report["writes_taken_as_writes"]["count"] >= 3
    assert report["replies_with_anothers_value"] == 0
    asked = mind.turn("What do you know about me?", user_id="player-0", world_id="load-1")
    assert asked.memories == []
