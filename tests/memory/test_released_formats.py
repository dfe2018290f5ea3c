"""What a release has stored opens in every later one. Never regenerate a `format_*` folder."""

import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

from mindgate.memory.fact import Fact
from mindgate.memory.saves import Save, Saves
from mindgate.memory.turn_log import TurnLog
from mindgate.scope import Scope
from mindgate.service_catalog.jobs import load_job
from mindgate.storage import Storage
from mindgate.storage.kinds import FACTS

FORMAT_1 = Path(__file__).parent / "format_1"


@pytest.fixture(params=["folder", "save"])
def storage(request, tmp_path):
    if request.param == "folder":
        shutil.unpack_archive(FORMAT_1 / "folder.zip", tmp_path / "data")
    with Storage(tmp_path / "data") as opened:
        if request.param == "save":
            save = Save.model_validate_json((FORMAT_1 / "save.json").read_bytes())
            Saves(opened).load(save, user_id="ada")
        yield opened


def test_format_1_keeps_its_turns_facts_jobs_queue_and_provenance(storage):
    space = storage.space(Scope("default", "user", "ada", "default"))
    _, corrected, asked, requested = TurnLog(space).recent("s", 10)
    red, green = map(Fact.model_validate, space.all(FACTS).values())

    assert asked.response == "Your banner is green."
    assert (green.text, green.supersedes) == ("My banner is green.", [red.id])
    assert load_job(space, requested.job_id).response == "velocity.y = 5"
    assert storage.queue("observations").claim(60).key == requested.id
    assert space.erase([corrected.id]) == {corrected.id, green.id}
    assert TurnLog(space).get(asked.id).response == ""


def test_format_1_keeps_its_retry_record_open_question_event_and_asset(make_mind, tmp_path):
    shutil.unpack_archive(FORMAT_1 / "folder.zip", tmp_path / "old")
    mind = make_mind(
        data_dir=tmp_path / "old", clock=lambda: datetime(2026, 12, 25, 18, tzinfo=UTC)
    )
    ids = {"user_id": "bo", "agent_id": "innkeeper"}
    space = mind.resources.storage.space(Scope("default", "user", "bo", "innkeeper"))
    (asked,) = TurnLog(space).recent("s", 10)

    assert mind.turn("Give me something.", "s", request_id="r", **ids).turn_id == asked.id
    assert mind.turn("Bread.", "s", **ids).commands
    assert "chest" in mind.turn("Where is the key?", "s", **ids).response
    assert mind.jobs.asset(min(space.all("assets"))).data == b"a picture"
