"""The launcher, on a real gateway process where the bundle's program would be."""

import sys
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
import pytest

BUNDLES = Path("My Game/StreamingAssets/mindgate")


def install(path, script=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    real = f'exec "{sys.executable}" -m mindgate.gateway "$@"'
    path.write_text(f"#!/bin/sh\n{script or real}\n")
    path.chmod(0o755)


@pytest.fixture
def gateway_of():
    """Finds a game's gateway process, and makes sure that the test leaves none behind."""
    found = []

    def find(game):
        [gateway] = psutil.Process(game.process.pid).children()
        found.append(gateway)
        return gateway

    yield find
    for gateway in found:
        with suppress(psutil.NoSuchProcess):
            gateway.kill()


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.real_model
@pytest.mark.slow
def test_the_gateway_serves_its_game_alone_and_ends_when_the_game_crashes(
    warm_cache, game_at, gateway_of, wait_until, monkeypatch
):
    monkeypatch.setenv("MINDGATE_CHAT_MODEL", "smollm2-135m")
    install(BUNDLES / "linux/mindgate")
    game = game_at("")
    game.in_one_frame(["add_launcher"], ["Say", "Remember that my horse is called Biscuit."])
    url, key = game.until("ready")
    gateway = gateway_of(game)
    shares = [share for share, _ in game.seen("progress")]
    assert shares == sorted(shares)
    assert shares[0] < shares[-1] < 1
    assert game.until("reply")["action"] == "memory_write"  # it waited for the gateway

    with httpx.Client(base_url=url, trust_env=False, timeout=None) as client:
        memories = "/v1/memories?user_id=player&agent_id=innkeeper"
        assert client.get(memories).status_code == 401
        assert "Biscuit" in client.get(memories, headers={"Authorization": f"Bearer {key}"}).text
    assert key not in " ".join(gateway.cmdline()) + Path("Saved Data/mindgate.log").read_text()
    assert game.ask("add_launcher", answer="ready") == [url, key]  # as in a second scene

    assert list(Path("Saved Data/mindgate").glob("*-wal"))
    game.process.kill()
    wait_until(lambda: has_ended(gateway))
    assert not list(Path("Saved Data/mindgate").glob("*-wal"))  # it closed its databases


def test_the_gateway_ends_with_a_game_that_quits_while_it_loads(game_at, gateway_of, wait_until):
    Path("mindgate.toml").write_text('[nodes.converse]\nstrategy = "endless:converse"')
    Path("endless.py").write_text("import threading\nthreading.Event().wait()")
    install(BUNDLES / "linux/mindgate")
    game = game_at("")
    game.in_one_frame(["add_launcher"], ["Say", "Hello."])
    while game.until("progress")[0] == 0:
        pass
    gateway = gateway_of(game)
    assert game.ask("quit", answer="error")["code"] == "connection_failed"
    wait_until(lambda: has_ended(gateway))


def test_every_failure_to_start_is_explained(game_at):
    game = game_at("")
    assert "Mindgate Launcher" in game.ask("Say", "Hello.", answer="error")["error"]
    assert "mindgate bundle" in game.ask("add_launcher", answer="launch_failed")["error"]

    install(BUNDLES / "linux/mindgate", "echo not JSON; exit 7")
    assert "exit code 7" in game.ask("Launch", answer="launch_failed")["error"]

    install(BUNDLES / "linux/mindgate")
    Path("mindgate.toml").write_text("prot = 1")
    failure = game.ask("Launch", answer="launch_failed")
    assert (failure["code"], "prot" in failure["error"]) == ("bad_config", True)
    assert game.ask("Say", "Hello.", answer="error")["error"] == failure["error"]


@pytest.mark.parametrize(
    ("platform", "program"),
    [
        ("WindowsPlayer", "mindgate/windows/mindgate.exe"),
        ("OSXPlayer", "mindgate/macos/mindgate"),
        ("LinuxEditor", "mindgate~/linux/mindgate"),
    ],
)
def test_each_platform_has_its_bundle_and_each_launch_its_key(game_at, platform, program):
    install(BUNDLES.parent / program, """echo '{"state": "ready", "url": "there"}'; exec cat""")
    game = game_at("")
    game.do("platform", platform)
    url, key = game.ask("add_launcher", answer="ready")
    game.in_one_frame(["Stop"], ["Launch"])
    assert (url, len(key)) == ("there", 64)
    assert game.until("ready")[1] != key
