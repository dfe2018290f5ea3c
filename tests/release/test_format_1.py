"""Jobs, queued work, retries and assets, as data format 1 stored them."""

import shutil
from pathlib import Path

import pytest

from mindgate.scope import Scope
from mindgate.storage import Storage

FORMAT_1 = Path(__file__).parent / "format_1"
ASSET_ID = "ed954e41fa3ff6781c7918ca8303ae37a9c1d1c163f457ea0922738b"


@pytest.fixture(params=["folder", "save"])
def data_dir(request, tmp_path, mindgate):
    if request.param == "folder":
        shutil.unpack_archive(FORMAT_1 / "folder.zip", tmp_path / "data")
    else:
        mindgate("state", "import", FORMAT_1 / "save.json", "--user-id", "ada")
    return tmp_path / "data"


def test_it_keeps_its_turns_facts_jobs_queue_and_provenance(data_dir, make_mind, client_for):
    with Storage(data_dir) as storage:  # before a Mind's worker takes the entry
        queue = storage.queue("observations")
        queue.done(queued := queue.claim(60))
    mind = make_mind(data_dir=data_dir)
    client, ada = client_for(mind), {"user_id": "ada", "session_id": "s"}
    space = mind.resources.storage.space(Scope("default", "user", "ada", "default"))
    _, corrected, asked, requested = client.get("/v1/turns", params=ada).json()["turns"]
    red, green = mind.resources.memory.facts.page(space, with_history=True).memories

    assert asked["response"] == "Your banner is green."
    assert (green.text, green.supersedes) == ("My banner is green.", [red.id])
    assert space.get("jobs", requested["job_id"])["response"] == "velocity.y = 5"
    assert queued.key == requested["turn_id"]
    assert space.erase([corrected["turn_id"]]) == {corrected["turn_id"], green.id}
    left = client.get("/v1/turns", params=ada).json()["turns"]
    assert [turn["response"] for turn in left if turn["turn_id"] == asked["turn_id"]] == [""]


def test_it_keeps_its_retry_record_open_question_event_asset_and_job(
    make_mind, common_arguments, client_for, tmp_path
):
    shutil.unpack_archive(FORMAT_1 / "folder.zip", tmp_path / "old")
    mind = make_mind(data_dir=tmp_path / "old", **common_arguments)
    client, ids = client_for(mind), {"user_id": "bo", "agent_id": "innkeeper"}
    (asked,) = client.get("/v1/turns", params=ids).json()["turns"]
    job_id = client.get("/v1/turns", params={"user_id": "ada"}).json()["turns"][-1]["job_id"]

    # These come first: a new command would note the world that their ids lead back to.
    assert client.get(f"/v1/assets/{ASSET_ID}").content == b"a picture"
    assert client.get(f"/v1/jobs/{job_id}").json()["response"] == "velocity.y = 5"
    assert mind.turn("Give me something.", "s", request_id="r", **ids).turn_id == asked["turn_id"]
    assert mind.turn("Bread.", "s", **ids).commands
    assert "chest" in mind.turn("Where is the key?", "s", **ids).response
