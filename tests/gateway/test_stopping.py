"""How a real `mindgate serve` ends."""

import json
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

from mindgate.storage import Storage

SLOW_NODE = """
from pathlib import Path
from mindgate import Outcome

def converse(turn):
    def words():
        yield "One moment. "
        yield "Wait. "
        Path(turn.request.session_id).touch()
        while not (Path("go").exists() or turn.cancel.wait(0.02)):
            pass
        yield "There."
    return Outcome(words())
"""


@pytest.fixture
def launch(monkeypatch):
    monkeypatch.setenv("MINDGATE_CHAT_MODEL", "smollm2-135m")
    monkeypatch.setenv("MINDGATE_NODES__CONVERSE__STRATEGY", "slow:converse")
    Path("slow.py").write_text(SLOW_NODE)
    with ExitStack() as stack:

        def start(*arguments, drain_s=600, **pipes):
            code = "from mindgate.gateway.cli import main as cli; cli.main()"
            if drain_s:  # one that never serves is spared these seconds of importing
                code = (
                    "from mindgate.gateway.http import app as server; "
                    f"server.DRAIN_S, server.CLOSE_S = {drain_s}, 600; {code}"
                )
            command = [sys.executable, "-c", code, "serve", "--child", "--port=0", *arguments]
            pipes |= {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            process = stack.enter_context(subprocess.Popen(command, **pipes))
            stack.callback(process.kill)
            return process

        yield start


def reports(process):
    return map(json.loads, process.stdout)


def url_of(process):
    return next(report["url"] for report in reports(process) if report["state"] == "ready")


def cue(url, session_id, stream):
    body = {"prompt": "Talk.", "kind": "cue", "user_id": "ada", "stream": stream}
    body["session_id"] = session_id
    return httpx.post(f"{url}/v1/turn", json=body, timeout=None, trust_env=False)


def refuses_connections(url):
    with socket.socket() as caller:
        return caller.connect_ex(("127.0.0.1", httpx.URL(url).port)) != 0


def assert_closed_cleanly(process):
    assert process.wait(300) == 0
    assert list(Path("data").glob("*.sqlite"))
    assert not list(Path("data").glob("*-wal"))  # SQLite removes these only as it closes


def logged(client):
    turns = client.get("/v1/turns", params={"user_id": "ada"}).json()["turns"]
    return {turn["session_id"]: turn["response"] for turn in turns}


@pytest.mark.real_model
def test_sigterm_lets_the_turns_under_way_finish(launch, wait_until):
    process = launch()
    url = url_of(process)
    with ThreadPoolExecutor() as pool:
        try:
            plain = pool.submit(cue, url, "plain", stream=False)
            streamed = pool.submit(cue, url, "streamed", stream=True)
            wait_until(lambda: Path("plain").exists() and Path("streamed").exists())
            process.send_signal(signal.SIGTERM)
            wait_until(lambda: refuses_connections(url))
        finally:
            Path("go").touch()
    assert plain.result().json()["response"] == "One moment. Wait. There."
    last_event = streamed.result().text.strip().rpartition("\n\n")[2]
    assert last_event.startswith("event: done")
    assert "One moment. Wait. There." in last_event
    assert_closed_cleanly(process)


@pytest.mark.real_model
@pytest.mark.slow
def test_a_turn_that_outlasts_the_drain_keeps_what_was_heard(
    launch, wait_until, make_mind, client_for
):
    process = launch(drain_s=0.1)
    url = url_of(process)
    with ThreadPoolExecutor() as pool:
        streamed = pool.submit(cue, url, "streamed", stream=True)
        try:
            wait_until(Path("streamed").exists)
            process.send_signal(signal.SIGINT)
            assert_closed_cleanly(process)
        finally:
            process.kill()
    assert isinstance(streamed.exception(), httpx.TransportError)
    [response] = logged(client_for(make_mind(data_dir=Path("data").resolve()))).values()
    assert response.startswith("One moment.")
    assert "There" not in response


def test_sigterm_ends_it_while_it_loads(launch):
    Path("slow.py").write_text("import time\nwhile True: time.sleep(0.02)")
    process = launch(drain_s=None)
    assert next(reports(process))["state"] == "loading"
    process.send_signal(signal.SIGTERM)
    assert process.wait(300) == 0


def test_it_refuses_to_serve_other_machines_without_a_key(launch):
    process = launch("--host=0.0.0.0", drain_s=None)
    [failure] = reports(process)
    assert (failure["state"], failure["code"]) == ("failed", "bad_config")
    assert "MINDGATE_ADMIN_KEY" in failure["message"]
    assert process.wait(300) == 1


@pytest.mark.real_model
@pytest.mark.slow
def test_a_relaunch_waits_for_the_folder_and_an_unread_log_stalls_nothing(launch):
    with Storage("data"):
        process = launch(stderr=subprocess.PIPE)
        next(report for report in reports(process) if report["message"] == "Opening memory")
    url = url_of(process)
    with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
        # More log than a pipe holds.
        assert all(client.get("/v1/agents").is_success for _ in range(800))
    process.terminate()
    assert_closed_cleanly(process)
