import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from itertools import count
from unittest.mock import Mock

import pytest

from mindgate import Decision
from mindgate.decision import Act
from mindgate.errors import BusyError
from mindgate.memory.turn_log import TurnLog
from mindgate.nodes.channel import Channel
from mindgate.scope import Scope
from mindgate.service_catalog.backends.base import Result
from mindgate.service_catalog.backends.webhook import Webhook
from mindgate.storage import Queue
from mindgate.storage.content import Content
from mindgate.storage.kinds import FACTS, JOBS, REQUESTS
from mindgate.turn import TurnRequest

BANNER = "My banner is green."


def post(client, prompt, request_id="r", **fields):
    body = {"prompt": prompt, "session_id": "s", "user_id": "ada", "request_id": request_id}
    return client.post("/v1/turn", json=body | fields)


def untimed(reply):
    return {key: value for key, value in reply.items() if key not in ("latency_ms", "timings")}


def space_of(mind, user_id="ada", agent_id="default"):
    return mind.resources.storage.space(Scope("default", "user", user_id, agent_id))


def logged(mind, *owner):
    return TurnLog(space_of(mind, *owner)).recent(None, 100)


def stored(mind, user_id="ada"):
    return [fact["text"] for fact in space_of(mind, user_id).all(FACTS).values()]


def test_a_retry_gets_the_first_reply_after_a_restart_and_as_a_stream(make_mind, client_for):
    mind = make_mind()
    order = ("Two loaves of bread, please.", "order")
    told = post(client_for(mind), BANNER).json()
    ordered = post(client_for(mind), *order, agent_id="innkeeper").json()
    assert ordered["commands"]
    mind.close()
    mind = make_mind(data_dir=mind.resources.settings.data_dir)
    client = client_for(mind)

    assert untimed(post(client, BANNER).json()) == untimed(told)
    assert untimed(post(client, *order, agent_id="innkeeper").json()) == untimed(ordered)
    events = [e.split("\n") for e in post(client, BANNER, stream=True).text.strip().split("\n\n")]
    events = [(name.removeprefix("event: "), json.loads(data[6:])) for name, data in events]
    assert events[0][0] == "decision"
    assert "".join(data["text"] for name, data in events if name == "token") == told["response"]
    assert untimed(events[-1][1]) == untimed(told)
    assert stored(mind) == [BANNER]
    assert len(logged(mind)) == len(logged(mind, "ada", "innkeeper")) == 1


def test_retries_sent_together_run_once(mind, client, model):
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda _: post(client, "Hello there!").json(), range(4)))
    assert len({reply["turn_id"] for reply in replies}) == len(logged(mind)) == 1
    assert len([call for call in model.calls if not call.generation.schema]) == 1


def test_an_id_belongs_to_one_body_in_one_session(mind, client):
    first = post(client, BANNER).json()
    refused = post(client, "My banner is red.")
    assert (refused.status_code, refused.json()["code"]) == (409, "conflict")
    assert stored(mind) == [BANNER]
    assert post(client, BANNER, session_id="other").json()["turn_id"] != first["turn_id"]
    assert post(client, BANNER, user_id="bo").json()["turn_id"] != first["turn_id"]

    post(client, BANNER, request_id="", user_id="cy")
    post(client, BANNER, route_only=True, user_id="cy")
    assert REQUESTS not in space_of(mind, "cy").collections()


def test_it_is_forgotten_after_a_day_a_load_or_an_erasure(make_mind, client_for):
    now = datetime(2027, 3, 10, 23, tzinfo=UTC)
    mind = make_mind(clock=lambda: now)
    client, ada = client_for(mind), {"user_id": "ada"}
    turn_ids = [post(client, BANNER).json()["turn_id"]]

    def is_new():
        turn_ids.append(post(client, BANNER).json()["turn_id"])
        return turn_ids[-1] != turn_ids[-2]

    now += timedelta(hours=23)
    assert not is_new()
    now += timedelta(hours=2)
    assert is_new()
    client.put("/v1/state", params=ada, json=client.get("/v1/state", params=ada).json())
    assert is_new()
    client.delete("/v1/state", params=ada)
    assert is_new()
    post(client, "Forget my banner.", "forget")
    assert is_new()
    assert not is_new()


def test_forgetting_takes_the_kept_replies_out_of_the_files(mind, client):
    post(client, "My vault code is 447123.", "tell")
    assert "447123" in post(client, "What is my vault code?", "ask").json()["response"]
    post(client, "Forget that my vault code is 447123.", "forget")
    files = [file for file in mind.resources.settings.data_dir.iterdir() if file.is_file()]
    assert not any(b"is 447123" in file.read_bytes() for file in files)
    assert "447123" not in post(client, "What is my vault code?", "ask").json()["response"]


@pytest.mark.parametrize("after_a_question", [False, True])
def test_a_client_that_went_away_gets_a_whole_reply_on_its_retry(mind, after_a_question):
    ids = {"user_id": "ada", "agent_id": "innkeeper"}
    if after_a_question:
        assert mind.turn("Give me something.", "s", **ids).status == "needs_input"
    prompt = "Bread." if after_a_question else "Hello there!"
    channel = Channel(lambda name, _: channel.interrupt(0))
    cut = mind.turns.run(TurnRequest(prompt=prompt, session_id="s", request_id="r", **ids), channel)
    assert cut.response == ""

    whole = mind.turn(prompt, "s", request_id="r", **ids)
    last = logged(mind, "ada", "innkeeper")[after_a_question:]
    assert [(turn.id, turn.response) for turn in last] == [(cut.turn_id, whole.response)]
    assert whole.response
    assert bool(whole.commands) == after_a_question


def test_a_question_put_to_another_is_neither_kept_nor_lost_by_a_retry(mind):
    group = {"group_id": "team", "agent_id": "innkeeper"}
    space = mind.resources.storage.space(Scope("default", "group", "team", "innkeeper"))
    asked = mind.turn("Give me three of those for Zorbatrix.", "s", user_id="ada", **group)
    assert asked.status == "needs_input"
    mind.turn("Hello there!", "s", user_id="bo", request_id="r", **group)
    assert "Zorbatrix" not in json.dumps(space.all(REQUESTS))

    mind.turn("Hello there!", "s", user_id="bo", request_id="r", **group)
    assert mind.turn("Bread.", "s", user_id="ada", **group).commands


@pytest.mark.parametrize(("request_id", "fails_at"), [("r", "decision"), ("", "token")])
def test_a_failed_answer_leaves_the_question_open(mind, request_id, fails_at):
    def refuse(name, _):
        if name == fails_at:
            raise BusyError("Busy.", 10)

    ids = {"user_id": "ada", "agent_id": "innkeeper"}
    mind.turn("Give me something.", "s", **ids)
    answer = TurnRequest(prompt="Bread, zq4471.", session_id="s", request_id=request_id, **ids)
    for _ in range(2):
        with pytest.raises(BusyError):
            mind.turns.run(answer, Channel(refuse))
    assert "zq4471" not in str(list(mind.resources.storage.checkpointer.list(None)))
    assert mind.turn("Bread.", "s", **ids).commands


def test_consent_that_failed_erases_on_its_retry(mind, monkeypatch):
    for prompt in (BANNER, "Forget everything about me."):
        mind.turn(prompt, "s", user_id="ada")
    with monkeypatch.context() as patch, pytest.raises(CrashError):
        patch.setattr(Content, "write", Mock(side_effect=CrashError))
        mind.turn("Yes.", "s", user_id="ada", request_id="r")
    assert stored(mind) == [BANNER]
    mind.turn("Yes.", "s", user_id="ada", request_id="r")
    assert stored(mind) == []


class CrashError(Exception):
    pass


@pytest.fixture
def crashes(monkeypatch):
    """Runs a turn once for each of its writes, with that write and all later ones undone."""
    left = None

    def guard(owner, name):
        write = getattr(owner, name)

        def guarded(*arguments, **options):
            nonlocal left
            if left is not None and not threading.current_thread().name.startswith("mindgate-"):
                if left == 0:
                    raise CrashError
                left -= 1
            return write(*arguments, **options)

        monkeypatch.setattr(owner, name, guarded)

    @contextmanager
    def dying_after(writes):
        nonlocal left
        left = writes
        try:
            yield
        finally:
            left = None

    def each(mind, before, prompt, **fields):
        """Yields each user, and the reply to their retry."""
        guard(Content, "write")
        guard(Queue, "add")
        for name in ("put", "delete_thread"):
            guard(type(mind.resources.storage.checkpointer), name)
        for writes in count():
            ids, first = {"user_id": f"user-{writes}", **fields}, None
            for earlier in before:
                mind.turn(earlier, "s", **ids)
            with suppress(CrashError), dying_after(writes):
                first = mind.turn(prompt, "s", request_id="r", **ids)
            if first:
                assert writes >= 3
                return
            yield ids["user_id"], mind.turn(prompt, "s", request_id="r", **ids)

    return each


def test_a_crash_at_any_write_stores_a_correction_once(mind, crashes):
    for user_id, reply in crashes(mind, ["My banner is red."], "Sorry, I meant blue."):
        assert stored(mind, user_id) == ["My banner is red.", "My banner is blue."]
        assert [fact.text for fact in reply.memories] == ["My banner is blue."]
        assert [turn.id for turn in logged(mind, user_id)[1:]] == [reply.turn_id]


def test_a_crash_at_any_write_keeps_a_remark_once_and_the_turn_in_the_window(make_mind, crashes):
    windows = []

    def decide(turn):
        windows.append([earlier.prompt for earlier in turn.history])
        return Decision(action="converse")

    mind = make_mind(nodes={"classify": {"strategy": decide}})
    remark = "I am tired from my job at the zoo."
    for user_id, _ in crashes(mind, ["Hello!"], remark):
        mind.turn("Bye!", "s", user_id=user_id)
        assert windows[-1] == ["Hello!", remark]
        assert stored(mind, user_id) == [remark]


def test_a_crash_at_any_write_keeps_the_question_open(mind, crashes):
    for user_id, reply in crashes(mind, [], "Give me something.", agent_id="innkeeper"):
        assert reply.status == "needs_input"
        assert mind.turn("Bread.", "s", user_id=user_id, agent_id="innkeeper").commands


def test_a_crash_after_an_erasure_erases_nothing_more(mind, crashes):
    before = ["I like black coffee.", "I like green tea."]
    for user_id, _ in crashes(mind, before, "Forget that I like green tea."):
        assert before[0] in stored(mind, user_id)
        assert before[1] not in stored(mind, user_id)


@pytest.fixture
def webhook_catalog(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as unused:
        (catalog := tmp_path / "catalog.toml").write_text(
            'extends = "default"\n[[route]]\nname = "coding_support"\n'
            f'backend = {{kind = "webhook", url = "http://127.0.0.1:{unused.getsockname()[1]}"}}\n'
        )
        yield catalog


def test_a_crash_at_any_write_runs_the_job_once(
    make_mind, crashes, webhook_catalog, monkeypatch, wait_until
):
    asked = []

    async def run(_, work):
        asked.append(work.scope.owner)
        return Result(text="Done.")

    def decide(_):
        return Decision(action="route", route="coding_support", act=Act.REQUEST, told=[BANNER])

    monkeypatch.setattr(Webhook, "run", run)
    mind = make_mind(catalog=webhook_catalog, nodes={"classify": {"strategy": decide}})
    for user_id, reply in crashes(mind, [], f"{BANNER} Write a script that waves it."):
        wait_until(lambda job_id=reply.job_id: mind.jobs.get(job_id).state != "queued")
        wait_until(lambda job_id=reply.job_id: mind.jobs.get(job_id).state != "running")
        assert mind.jobs.get(reply.job_id).state == "succeeded"
        assert list(space_of(mind, user_id).all(JOBS)) == [reply.job_id]
        assert asked.count(user_id) == 1
        assert stored(mind, user_id).count(BANNER) == 1
        assert [fact.text for fact in reply.memories] == [BANNER]
