from datetime import UTC, datetime, timedelta
from threading import Event
from unittest.mock import Mock

import pytest

from mindgate.errors import NotFoundError, StorageError
from mindgate.gateway.operations.retention import Retention
from mindgate.memory.reencoding import Reencoder
from mindgate.memory.turn_log import TurnLog, TurnRecord
from mindgate.scope import Scope
from mindgate.service_catalog.jobs import Job, save_job
from mindgate.service_catalog.media import File
from mindgate.storage.kinds import ASSETS, FACTS, JOBS, REQUESTS, TURNS

ADA = Scope("default", "user", "ada", "default")


class Clock:
    def __init__(self):
        self.now = datetime.now(UTC)

    def __call__(self):
        return self.now


def sweep_after(mind, days):
    mind.resources.clock.now += timedelta(days)
    Retention(mind.resources).sweep(Event())


def on_disk(mind, text):
    files = [file for file in mind.resources.settings.data_dir.iterdir() if file.is_file()]
    return any(text.encode() in file.read_bytes() for file in files)


@pytest.fixture
def keeping(make_mind):
    return lambda **days: make_mind(clock=Clock(), retention=days)


def test_by_default_only_retry_records_go(keeping):
    mind = keeping()
    mind.turn("My banner is green.", "s", user_id="ada", request_id="r")
    mind.turn("Hello!", "alone")
    mind.event("Brom opened the gate.")
    space = mind.resources.storage.space(ADA)
    sweep_after(mind, 0.9)
    assert space.all(REQUESTS)
    sweep_after(mind, 10_000)
    assert not space.all(REQUESTS)
    assert all(on_disk(mind, text) for text in ("banner is green", "Hello!", "Brom opened"))


def test_old_turns_go_and_their_facts_stay_and_can_be_forgotten(keeping):
    mind = keeping(turns_days=30)
    space = mind.resources.storage.space(ADA)
    mind.turn("My vault code is 447123.", "s", user_id="ada")
    mind.turn("Good morrow, old friend!", "s", user_id="ada")
    asked = mind.turn("What is my vault code?", "s", user_id="ada")
    sweep_after(mind, 20)
    echo = {"prompt": "Again?", "response": asked.response, "sources": [asked.turn_id]}
    TurnLog(space).append(TurnRecord(session_id="s", at=mind.resources.clock(), **echo))

    sweep_after(mind, 20)
    assert [turn.prompt for turn in TurnLog(space).recent(None, 10)] == ["Again?"]
    assert not on_disk(mind, "Good morrow")
    assert "447123" in mind.turn("What is my vault code?", "later", user_id="ada").response

    mind.turn("Forget my vault code.", "later", user_id="ada")
    assert not on_disk(mind, "is 447123")


def test_old_jobs_go_with_the_assets_that_no_other_job_uses(keeping):
    mind = keeping(jobs_days=7)
    services, space = mind.resources.services, mind.resources.storage.space(ADA)

    def job(days_from_now, state, sources, inputs=()):
        job_id = services.new_job_id(space)
        made = [services.assets.add(space, File("image/png", b"x"), [job_id]) for _ in range(2)]
        at = mind.resources.clock() + timedelta(days_from_now)
        fields = {"route": "r", "text": "", "session_id": "s", "inputs": inputs, "assets": made}
        save_job(
            space, saved := Job(id=job_id, state=state, created_at=at, sources=sources, **fields)
        )
        return saved

    old, running = job(0, "succeeded", ["turn"]), job(0, "running", [])
    reused, unused = old.assets
    recent = job(5, "succeeded", [old.id, reused.id], [reused])
    sweep_after(mind, 8)

    assert set(space.all(JOBS)) == {running.id, recent.id}
    assert mind.jobs.asset(reused.id).data == b"x"
    with pytest.raises(NotFoundError):
        mind.jobs.asset(unused.id)
    space.erase(["turn"])
    assert (set(space.all(JOBS)), space.get(ASSETS, reused.id)) == ({running.id}, None)


def test_old_events_are_no_longer_known(keeping, client_for):
    mind = keeping(events_days=2)
    mind.event("Wick put the key in the chest.")
    assert "chest" in mind.turn("Where is the key?", "first").response
    sweep_after(mind, 1)
    mind.event("Brom opened the gate.")
    sweep_after(mind, 1.5)
    events = client_for(mind).get("/v1/events").json()["events"]
    assert [event["text"] for event in events] == ["Brom opened the gate."]
    assert "chest" not in mind.turn("Where is the key?", "second").response


def test_only_idle_sessions_without_a_user_go_whole(keeping):
    mind = keeping(lone_sessions_days=30, turns_days=1)
    mind.turn("My banner is green.", "idle")
    mind.turn("My banner is blue.", "returning")
    mind.turn("My banner is red.", "s", user_id="ada")
    sweep_after(mind, 20)
    mind.turn("Hello!", "returning")
    sweep_after(mind, 5)
    sweep_after(mind, 15)
    assert [on_disk(mind, f"banner is {c}") for c in ("green", "blue", "red")] == [
        False,
        True,
        True,
    ]


def test_a_session_that_speaks_after_the_idle_check_stays(keeping, monkeypatch):
    mind = keeping(lone_sessions_days=30)
    mind.turn("My banner is green.", "returning")
    erase = Retention._erase_if_still_idle

    def overtaken(*arguments):
        mind.turn("My horse is called Pip.", "returning")
        erase(*arguments)

    monkeypatch.setattr(Retention, "_erase_if_still_idle", overtaken)
    sweep_after(mind, 40)
    assert on_disk(mind, "banner is green")
    assert on_disk(mind, "called Pip")


def test_a_malformed_record_holds_up_only_its_own_scope(keeping, caplog):
    mind = keeping(turns_days=30)
    earlier = mind.resources.storage.space(Scope("default", "user", "abe", "default"))
    earlier.put(TURNS, "0", {"session_id": "s", "prompt": "No date."})
    mind.turn("Good morrow, old friend!", "s", user_id="ada")
    sweep_after(mind, 40)
    assert not on_disk(mind, "Good morrow")
    assert "Retention passed over" in caplog.text


def test_a_player_takes_their_jobs_out_of_a_group_after_their_turns_have_gone(keeping):
    mind = keeping(turns_days=30)
    services = mind.resources.services
    space = mind.resources.storage.space(Scope("default", "group", "team", "default"))

    def job(speaker, reused=()):
        turn = mind.turn("Hello!", "s", user_id=speaker, group_id="team").turn_id
        job_id, picture = services.new_job_id(space), File("image/png", b"x")
        inputs = [services.assets.add(space, picture, [turn]), *reused]
        fields = {"route": "r", "text": "", "session_id": "s", "state": "succeeded"}
        fields |= {"inputs": inputs, "assets": [services.assets.add(space, picture, [job_id])]}
        sources = [turn, *(asset.id for asset in inputs)]
        save_job(space, saved := Job(id=job_id, speaker=speaker, sources=sources, **fields))
        return saved

    bos = job("bo")
    bos_assets = set(space.all(ASSETS))
    job("ada", reused=bos.assets)
    sweep_after(mind, 40)
    for prompt in ("Forget everything about me.", "Yes."):
        mind.turn(prompt, "s", user_id="ada", group_id="team")
    assert (set(space.all(JOBS)), set(space.all(ASSETS))) == ({bos.id}, bos_assets)


def test_a_running_gateway_sweeps_by_itself(make_mind, wait_until):
    mind = make_mind(clock=lambda: datetime.now(UTC) - timedelta(2))
    mind.turn("Hello!", "s", user_id="ada")
    mind.close()
    mind = make_mind(data_dir=mind.resources.settings.data_dir, retention={"turns_days": 1})
    wait_until(lambda: not TurnLog(mind.resources.storage.space(ADA)).recent(None, 1))


def test_another_encoder_finds_the_facts_and_its_vectors_are_stored(make_mind, wait_until):
    mind = make_mind()
    for user_id in ("ada", "absent"):
        mind.turn("My horse is called Pip.", "s", user_id=user_id)
    mind.event("Brom opened the gate.")
    mind.close()
    larger = {"encoder": mind.resources.settings.memory.paraphrase}
    mind = make_mind(data_dir=mind.resources.settings.data_dir, memory=larger)
    storage, memory = mind.resources.storage, mind.resources.memory

    assert "Pip" in memory.facts.page(storage.space(ADA), q="steed").memories[0].text
    spaces = [*storage.spaces("default"), *storage.spaces("")]
    is_stale = memory._kit.vectors.is_stale
    wait_until(lambda: not any(is_stale(r) for space in spaces for r in space.all(FACTS).values()))
    assert sum(len(space.all(FACTS)) for space in storage.spaces("default")) == 3


def test_reencoding_that_failed_is_tried_again():
    storage, vectors = Mock(), Mock(met_stale=Event())
    storage.worlds.side_effect = StorageError("The database went away.")
    vectors.met_stale.set()
    with pytest.raises(StorageError):
        Reencoder(storage, vectors).run(Event())
    assert vectors.met_stale.is_set()
