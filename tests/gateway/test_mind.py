"""What a program builds on: Mind's five parts, its graph, its nodes and its kinds of record."""

from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Event, Thread

import pytest

from mindgate import Decision, Mind, built_in
from mindgate.errors import ConfigError, InvalidInputError, NotFoundError
from mindgate.gateway.operations.backups import back_up
from mindgate.gateway.operations.retention import Retention
from mindgate.inference.scripted import ScriptedModel
from mindgate.scope import Scope
from mindgate.storage import Storage, kinds, new_id

OWN_NODES = """
from dataclasses import replace
from mindgate import built_in

def read(turn):
    emotion = "anger" if turn.request.prompt.isupper() else "neutral"
    return replace(built_in("read", turn), emotion=emotion)

def speak(turn):
    words = "".join(built_in("speak", turn))
    is_loud = turn.reading.emotion == "anger"
    return iter([f"({turn.brief.purpose}) ", words.upper() if is_loud else words])
"""


class Bell(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["content-length"]))
        self.send_response(200)
        self.send_header("content-type", "audio/ogg")
        self.end_headers()
        self.wfile.write(b"dong")


def decide(turn):
    if turn.request.prompt == "Ring.":
        return Decision(action="route", route="sound_generation")
    return built_in("classify", turn)


@pytest.fixture(scope="module")
def mind(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mind")
    with HTTPServer(("127.0.0.1", 0), Bell) as bell:
        Thread(target=bell.serve_forever, daemon=True).start()
        (folder / "catalog.toml").write_text(
            'extends = "default"\n[[route]]\nname = "sound_generation"\n[route.backend]\n'
            f'kind = "webhook"\nurl = "http://127.0.0.1:{bell.server_port}"\nwait = 180\n'
        )
        with Mind(
            data_dir=folder / "data",
            catalog=folder / "catalog.toml",
            nodes={"classify": {"strategy": decide}},
            memory={"extraction": "off"},
            retention={"turns_days": 30},
            chat_models={"": ScriptedModel(lambda *_: iter(["Good to ", "see you."]))},
        ) as mind:
            yield mind
        bell.shutdown()


def test_memories_events_turns_saves_and_jobs_work_from_python(mind):
    ada = {"world_id": "parts", "user_id": "ada"}

    def facts():
        return [fact.text for fact in mind.memories.page(**ada).memories]

    told = mind.memories.add("My horse is called Pip.", **ada)
    corrected = mind.memories.correct(told.id, "My horse is called Bramble.", **ada)
    save = mind.saves.export(**ada)
    mind.memories.erase(corrected.id, **ada)
    assert facts() == []
    mind.saves.load(save, **ada)
    assert facts() == ["My horse is called Bramble."]

    event_id = mind.events.add("The bridge fell.", world_id="parts")
    assert [event.id for event in mind.events.page("parts").events] == [event_id]

    greeting = mind.turn("Good morning!", **ada)
    mind.turns.interrupt(greeting.turn_id, sentences_heard=0)
    turns, _ = mind.turns.page(**ada)
    assert [(turn.prompt, turn.response) for turn in turns] == [("Good morning!", "")]

    job = mind.jobs.get(mind.turn("Ring.", **ada).job_id)
    assert mind.jobs.asset(job.assets[0].id).data == b"dong"
    assert mind.jobs.cancel(job.id).state == job.state == "succeeded"

    mind.saves.erase(**ada)
    assert facts() == []
    with pytest.raises(NotFoundError):
        mind.jobs.get(job.id)


def test_streaming_the_graph_gives_the_replys_tokens(mind):
    request = {"prompt": "Good morning!", "session_id": "streamed"}
    config = {"configurable": {"thread_id": "streamed"}}
    parts = list(
        mind.turns.graph.stream({"request": request}, config, stream_mode=["messages", "values"])
    )
    tokens = [part for mode, part in parts if mode == "messages"]
    assert "".join(token.text for token, _ in tokens) == "Good to see you."
    assert {about["langgraph_node"] for _, about in tokens} == {"speak"}
    assert parts[-1][1]["reply"].response == "Good to see you."


def test_a_turn_paused_midway_says_why_it_cannot_resume(mind):
    request = {"prompt": "Good morning!", "session_id": "paused"}
    config = {"configurable": {"thread_id": "paused"}}
    mind.turns.graph.invoke({"request": request}, config, interrupt_before=["classify"])
    with pytest.raises(InvalidInputError, match="can't resume midway"):
        mind.turns.graph.invoke(None, config)


def test_the_graph_has_schemas_for_its_input_and_output(mind):
    takes, gives = mind.turns.graph.get_input_jsonschema(), mind.turns.graph.get_output_jsonschema()
    assert takes["properties"].keys() == {"request", "messages"}
    assert gives["properties"].keys() == {"reply", "messages"}
    assert "prompt" in takes["$defs"]["TurnRequest"]["properties"]
    assert "response" in gives["$defs"]["TurnReply"]["properties"]


def test_read_and_speak_are_swapped_by_configuration(make_mind, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "own_voice.py").write_text(OWN_NODES)
    (tmp_path / "own.toml").write_text(
        '[nodes.read]\nstrategy = "own_voice:read"\n[nodes.speak]\nstrategy = "own_voice:speak"\n'
    )
    mind = make_mind(tmp_path / "own.toml")
    assert mind.turn("Good morning!", "calm").response == "(chat) Good to see you."
    events = list(mind.stream("GOOD MORNING!", "loud"))
    tokens = [content.text for name, content in events if name == "token"]
    assert tokens == ["(chat) ", "GOOD TO SEE YOU."]


@pytest.mark.parametrize(("node", "cause"), [("read", "no reading"), ("speak", "no words")])
def test_a_node_that_returns_nothing_is_named(mind, node, cause):
    request = {"prompt": "Good morning!", "session_id": node}
    with pytest.raises(ConfigError, match=f"nodes.{node}.strategy returned {cause}"):
        mind.turns.graph.invoke(
            {"request": request},
            {"configurable": {"thread_id": node}},
            context={node: {"strategy": lambda turn: None}},
        )


def test_a_new_kind_of_record_is_saved_loaded_backed_up_expired_and_erased(mind, tmp_path, request):
    quests = kinds.register("quests", kept_for="turns_days", blanked_in_saves={"secret": ""})
    request.addfinalizer(lambda: kinds.KINDS.pop(quests))
    ada, scope = {"world_id": "kinds", "user_id": "ada"}, Scope("kinds", "user", "ada", "default")

    def held(storage=mind.resources.storage):
        return storage.space(scope).all(quests)

    now = datetime.now(UTC)
    dated = {new_id(): {"at": (now - timedelta(days)).isoformat()} for days in (40, 20)}
    secret = {key: record | {"secret": "x"} for key, record in dated.items()}
    mind.resources.storage.space(scope).put_many(quests, secret)

    back_up(mind.resources.settings, tmp_path / "backup")
    with Storage(tmp_path / "backup") as backup:
        assert held(backup) == secret

    save = mind.saves.export(**ada)
    mind.saves.erase(**ada)
    assert held() == {}
    mind.saves.load(save, **ada)
    assert held() == {key: record | {"secret": ""} for key, record in dated.items()}

    Retention(mind.resources).sweep(Event())
    assert list(held()) == list(dated)[1:]
