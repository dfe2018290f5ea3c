import io
import json
import logging
import re
import threading
import warnings
from contextlib import redirect_stderr

import pytest
from pydantic import TypeAdapter

from mindgate import Decision
from mindgate.errors import ModelError, StorageError
from mindgate.gateway.operations.logs import configure_logs
from mindgate.inference.scripted import ScriptedModel
from mindgate.settings import load_settings
from mindgate.storage import Space

WORD = "Zanzibar"
BRANCHES = ("converse", "memory_write", "memory_read", "route", "clarify")


class Log(io.StringIO):
    def entries(self, message=None):
        entries = map(json.loads, self.getvalue().splitlines())
        return [entry for entry in entries if message in (None, entry["message"])]


@pytest.fixture
def open_log(monkeypatch):
    """Sets logging up as `mindgate serve` does, and puts all back afterwards."""
    levels = {logger: logger.level for logger in (logging.root, logging.getLogger("mindgate"))}
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)

    def start(**chosen):
        for key, value in ({"format": "json", "level": "debug"} | chosen).items():
            monkeypatch.setenv(f"MINDGATE_LOGS__{key.upper()}", str(value))
        logging.captureWarnings(False)
        with redirect_stderr(Log()) as log:
            configure_logs(load_settings())
        return log

    yield start
    logging.captureWarnings(False)
    for logger, level in levels.items():
        logger.setLevel(level)


def turn(client, prompt, headers=None, **fields):
    body = {"prompt": prompt, "session_id": WORD, "user_id": WORD, **fields}
    return client.post("/v1/turn", json=body, headers=headers)


def failing(how):
    return {"": ScriptedModel(lambda messages, _: how(messages[-1].text))}


def fail_in_pydantic(text):
    TypeAdapter(int).validate_python(text[-20:])


def fail_as_a_model(text):
    raise ModelError(f"The server refused {text}") from KeyError(text)


def fail_in_a_group(text):
    raise ExceptionGroup(text, [ValueError(text), OSError(2, "No such file", text)])


@pytest.mark.parametrize("form", ["text", "json"])
def test_no_branch_and_no_refusal_logs_the_players_words(open_log, make_mind, client_for, form):
    def decide(turn):
        return Decision(action=turn.request.world_context, route="texture_generation")

    log = open_log(format=form)
    echo = ScriptedModel(lambda _, generation: f'[{{"fact": "{WORD}' if generation.schema else WORD)
    mind = make_mind(chat_models={"": echo}, nodes={"classify": {"strategy": decide}})
    client = client_for(mind)
    for action in BRANCHES:
        for stream in (False, True):
            said = f"I live in {WORD} so I'm used to heat, are you?"
            assert turn(client, said, world_context=action, stream=stream).status_code == 200
    assert client.get("/v1/memories", params={"user_id": WORD, "q": WORD}).status_code == 200
    assert turn(client, "Hello", agent_id=WORD).status_code == 404
    assert turn(client, "Hello", kind=WORD).status_code == 422
    assert client.post("/v1/turn", content=WORD).status_code == 422
    assert client.get(f"/v1/jobs/{WORD}").status_code == client.get(f"/{WORD}").status_code == 404
    assert mind.resources.memory.wait_for_observations(180)
    assert WORD.lower() not in log.getvalue().lower()
    assert len(re.findall(r"request_id.*method", log.getvalue())) == 16
    assert all(action in log.getvalue() for action in BRANCHES)


@pytest.mark.parametrize(
    ("how", "named"),
    [
        (fail_in_pydantic, "ValidationError"),
        (fail_as_a_model, "ModelError, from KeyError"),
        (fail_in_a_group, "FileNotFoundError: No such file"),
    ],
)
def test_a_failure_is_named_but_not_quoted(open_log, make_mind, client_for, how, named):
    log = open_log()
    client = client_for(make_mind(chat_models=failing(how)))
    plain, streamed = (turn(client, f"Greet {WORD}", kind="cue", stream=s) for s in (False, True))
    assert plain.status_code >= 500
    assert "event: error" in streamed.text
    assert WORD not in log.getvalue()
    for reply, entry in zip((plain, streamed), log.entries("request"), strict=True):
        assert (entry["level"], entry["request_id"]) == ("warning", reply.headers["X-Request-Id"])
        assert named in entry["error"]
    if how is not fail_as_a_model:
        assert f"in {how.__name__}" in log.entries("A request failed")[0]["traceback"]


def test_a_storage_failure_gives_its_cause(open_log, client, monkeypatch):
    def refuse(*_):
        raise StorageError("The disk is full.")

    log = open_log(level="warning")
    client.get("/v1/agents")
    monkeypatch.setattr(Space, "put_many", refuse)
    turn(client, "My camp is by the waterfall.")
    client.post("/v1/memories?user_id=ada", json={"text": "My camp is by the waterfall."})
    causes = [entry["error"] for entry in log.entries("request")]
    assert causes == ["StorageError: The disk is full.", "The disk is full."]


@pytest.mark.filterwarnings("always::UserWarning")
@pytest.mark.parametrize("shown", [False, True])
def test_libraries_warnings_and_dying_threads_go_through_the_same_rule(open_log, shown):
    log = open_log(player_words=shown)
    logging.getLogger("trustcall").error(f"Could not parse {WORD}")
    logging.getLogger("mindgate.test").warning("Turn %d failed: %s", 7, ModelError(WORD))
    warnings.warn(f"Odd input: {WORD}", stacklevel=1)
    (thread := threading.Thread(target=int, args=[WORD])).start()
    thread.join()
    ours = ("trustcall", "mindgate.test", "py.warnings", "mindgate.gateway.operations.logs")
    entries = [e for e in log.entries() if e["logger"] in ours and "Resource" not in e["message"]]
    assert [WORD in str(entry) for entry in entries] == [shown] * 4
    assert entries[1]["message"] == f"Turn 7 failed: {WORD if shown else 'ModelError'}"
    assert "UserWarning" in entries[2]["message"]


def test_a_request_id_is_echoed_and_marks_the_turns_own_lines(open_log, make_mind, client_for):
    def script(*_):
        logging.getLogger("mindgate.test").info("Speaking")
        return "Hello."

    log = open_log()
    client = client_for(make_mind(chat_models={"": ScriptedModel(script)}))
    reply = turn(client, "Greet them.", {"X-Request-Id": "game-42"}, kind="cue")
    [inner], [line] = log.entries("Speaking"), log.entries("request")
    assert reply.headers["X-Request-Id"] == inner["request_id"] == line["request_id"] == "game-42"
    assert (line["route"], line["status"], line["action"]) == ("/v1/turn", 200, "converse")
    assert line["turn_id"] == reply.json()["turn_id"]
    assert line["ms"] > 0
    unfit = [{}, {}, {"X-Request-Id": "a b=c"}, {"X-Request-Id": "x" * 65}]
    made = {client.get("/health", headers=headers).headers["X-Request-Id"] for headers in unfit}
    assert [len(made_up) for made_up in made] == [16] * 4


def test_words_are_logged_on_request_and_cant_forge_a_line(open_log, make_mind, client_for):
    log = open_log(player_words=True, format="text")
    client = client_for(make_mind())
    turn(client, f"{WORD}\nforged\u2028forged", kind="cue")
    client.get("/v1/memories", params={"user_id": "ada", "q": "my parrot"})
    assert f'prompt="{WORD}' in log.getvalue()
    assert 'response="Good to see you."' in log.getvalue()
    assert 'q="my parrot"' in log.getvalue()
    assert not any(line.startswith("forged") for line in log.getvalue().splitlines())
