from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from mindgate.errors import BusyError, NotFoundError
from mindgate.inference.scripted import ScriptedModel
from mindgate.memory.turn_log import TurnLog
from mindgate.nodes.channel import Channel
from mindgate.scope import Scope
from mindgate.turn import TurnRequest

ADA = Scope("default", "user", "ada", "default")


def logged(mind):
    return TurnLog(mind.resources.storage.space(ADA)).recent(None, 10)


def test_retries_on_two_replicas_at_once_run_once(make_mind, database_url):
    minds = [make_mind(database_url=database_url) for _ in range(2)]

    def send(mind):
        return mind.turn("My banner is green.", "s", user_id="ada", request_id="r")

    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(send, minds * 2))
    assert {reply.turn_id for reply in replies} == {turn.id for turn in logged(minds[0])}
    assert len({(reply.turn_id, reply.memories[0].id) for reply in replies}) == 1


def test_a_reply_is_interrupted_through_another_replica(make_mind, database_url):
    interrupted = Event()

    def script(*_):
        yield from ("One is here. ", "Two is there. ", "Three is far. ")
        interrupted.wait(180)
        yield from ("Four is near. ", "Five is gone. ", "Six is lost. ", "Seven is last.")

    speaking = make_mind(database_url=database_url, chat_models={"": ScriptedModel(script)})
    other = make_mind(database_url=database_url)
    events = speaking.stream("Hello there!", "s", user_id="ada")
    turn_id = next(events)[1].turn_id
    next(content for name, content in events if name == "sentence")
    other.turns.interrupt(turn_id, 1, ADA)
    interrupted.set()

    assert "Seven" not in list(events)[-1][1].response
    assert [turn.response for turn in logged(other)] == ["One is here."]
    with pytest.raises(NotFoundError):
        other.turns.interrupt("0" * 24, 1, ADA)


def test_an_answer_that_failed_on_one_replica_counts_on_another(make_mind, database_url):
    def refuse(*_):
        raise BusyError("Busy.", 10)

    one, other = (make_mind(database_url=database_url) for _ in range(2))
    ids = {"user_id": "ada", "agent_id": "innkeeper"}
    one.turn("Give me something.", "s", **ids)
    with pytest.raises(BusyError):
        one.turns.run(TurnRequest(prompt="Bread.", session_id="s", **ids), Channel(refuse))
    assert other.turn("Bread.", "s", **ids).commands
