import base64
import io
import json
import wave

import httpx
import pytest

from mindgate import Decision
from mindgate.decision import Act
from mindgate.storage import Queue

PNG = b"\x89PNG\r\n\x1a\n a small picture"
ROUTE = "texture_generation"


@pytest.fixture
def workshop(play, mock_server, tmp_path):
    """A game whose every message becomes a job, which waits until `backend.result` is set."""
    backend = mock_server(
        lambda method, _: backend.result if method == "GET" and backend.result else accepted
    )
    accepted, backend.result = (202, b"", ("Location", "/work")), None
    catalog = tmp_path / "catalog.toml"
    catalog.write_text(
        f'extends = "default"\n[[route]]\nname = "{ROUTE}"\n'
        f'backend = {{kind = "webhook", url = "{backend.url}"}}\n'
    )
    decision = Decision(action="route", route=ROUTE, act=Act.REQUEST)
    game = play(catalog=catalog, nodes={"classify": {"strategy": lambda _: decision}})
    game.set(agentId="default")
    return game, backend


def test_a_queued_job_delivers_an_asset_that_can_be_attached(workshop):
    game, backend = workshop
    sketch = base64.b64encode(PNG + b" sketch").decode()
    reply = game.ask("SayWith", "Paint this.", sketch, answer="reply")
    assert reply["status"] == "queued"
    game.do("Cancel")  # stops talk, and not work
    backend.result = (200, PNG, ("Content-Type", "image/png"))
    asset, data = game.until("asset")
    assert (asset["media_type"], base64.b64decode(data)) == ("image/png", PNG)
    job = game.until("job")
    assert (job["id"], job["state"], job["assets"]) == (reply["job_id"], "succeeded", [asset])

    game.ask("SayWith", "Darken it.", asset, answer="job")
    posts = [json.loads(body) for method, _, body in backend.requests if method == "POST"]
    assert [post["attachments"][0]["data"] for post in posts] == [sketch, data]
    game.settle()


def test_every_way_that_a_job_ends_is_told(workshop):
    game, backend = workshop
    game.do("CancelJob", game.say("Paint a wall.")["job_id"])
    assert game.until("job")["state"] == "cancelled"

    game.say("Paint a door.")
    game.do("Erase", "Player")
    assert game.until("error")["code"] == "job_failed"
    assert game.until("job")["state"] == "failed"

    backend.result = (200, {"error": "Out of paint."}, ("Content-Type", "application/json"))
    assert "Out of paint" in game.ask("Say", "Paint a roof.", answer="error")["error"]
    assert game.until("job")["state"] == "failed"


def test_a_wav_that_a_job_made_is_played(workshop):
    game, backend = workshop
    sound = io.BytesIO()
    with wave.open(sound, "wb") as wav:
        wav.setparams((1, 2, 8000, 0, "NONE", ""))
        wav.writeframes(bytes(8000))
    backend.result = (200, sound.getvalue(), ("Content-Type", "audio/wav"))
    game.do("use_source")
    assert game.ask("Say", "Make a creak.", answer="audio") == 0.5
    assert game.look()["playing"]
    game.do("end_clip")
    game.settle()


def test_a_job_erased_in_the_middle_of_a_poll_is_told_as_lost(workshop, monkeypatch):
    game, _ = workshop
    has = Queue.has

    def erase_first(queue, space, job_id):
        owner = {"user_id": "player", "world_id": "default"}
        httpx.delete(f"{game.url}/v1/state", params=owner, trust_env=False, timeout=None)
        return has(queue, space, job_id)

    monkeypatch.setattr(Queue, "has", erase_first)
    assert game.ask("Say", "Paint a door.", answer="error")["code"] == "job_failed"
    assert "no such job" in game.until("job")["error"]
