import json
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from threading import Event

import httpx
import pytest
from langchain_core.messages import HumanMessage, SystemMessage

from mindgate.errors import ConfigError, ModelError, TooLargeError
from mindgate.inference.chat import Generation
from mindgate.inference.models import ModelInfo
from mindgate.inference.scripted import ScriptedModel

QUESTION = [HumanMessage("What is the capital of France?")]
DONE = b"data: [DONE]\n\n"


def delta(text, field="content"):
    event = {"choices": [{"index": 0, "delta": {field: text}, "finish_reason": None}]}
    return f"data: {json.dumps(event, ensure_ascii=False)}\r\n\r\n".encode()


def error(message):
    return json.dumps({"error": {"message": message}}).encode()


class Server:
    """Sends `body` a byte at a time. With `stalls`, it then waits for the client to hang up."""

    def __init__(self, body=b"", status=200, stalls=False, on_request=lambda: None):
        self.body, self.status, self.stalls, self.on_request = body, status, stalls, on_request
        self.requests = []
        self.client_hung_up = Event()

    def __call__(self, request):
        sent = json.loads(request.rfile.read(int(request.headers["Content-Length"])))
        self.requests.append((request.path, request.headers["Authorization"], sent))
        self.on_request()
        with suppress(ConnectionError):
            if self.body:
                request.send_response(self.status)
                request.end_headers()
            for byte in self.body:
                request.wfile.write(bytes([byte]))
            if self.stalls:
                request.rfile.read(1)
        self.client_hung_up.set()


@pytest.fixture
def connect(open_models, stand_in):
    def url_of(server):
        return f"{server if isinstance(server, str) else stand_in(server)}/v1/"

    def connect(server, **entry):
        url = [*map(url_of, server)] if isinstance(server, list) else url_of(server)
        entry = {"url": url, "source": "big", **entry}
        return open_models({"small": ScriptedModel("Local.", "small")}, models={"default": entry})

    return connect


def test_the_request_and_the_stream_follow_the_protocol(connect, monkeypatch):
    monkeypatch.setenv("SERVER_KEY", "sesame")
    usage = b'data: {"choices": [], "usage": {}}\n\n'
    server = Server(b": ping\n\n" + delta(None) + delta("🐉\u2028") + delta("안녕") + usage + DONE)
    model = connect(server, api_key_variable="SERVER_KEY", seed=3).chat()
    generation = Generation(9, temperature=0.5, schema={"type": "string"}, stop=["\n"])

    pieces = model.stream([SystemMessage("Be brief."), HumanMessage("Hi")], generation)
    assert list(pieces) == ["🐉\u2028", "안녕"]
    schema = {"name": "reply", "schema": {"type": "string"}}
    body = {
        "model": "big",
        "messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hi"}],
        "max_tokens": 9,
        "temperature": 0.5,
        "stream": True,
        "stop": ["\n"],
        "seed": 3,
        "response_format": {"type": "json_schema", "json_schema": schema},
        "reasoning_effort": "none",
        "chat_template_kwargs": {"enable_thinking": False},
    }
    assert server.requests == [("/v1/chat/completions", "Bearer sesame", body)]


def test_a_server_is_sent_only_the_sampling_that_it_was_given(connect):
    server = Server(delta("Paris.") + DONE)
    asked = Generation(repetition_penalty=1.3, opening="Well,")
    assert connect(server).chat().complete(QUESTION, asked) == "Paris."
    tuned = connect(server, top_k=5, top_p=0.5, repetition_penalty=1.1).chat()
    tuned.complete(QUESTION, asked)
    tuned.complete(QUESTION, Generation(schema={"type": "string"}))

    keys = ("top_k", "top_p", "repeat_penalty", "repetition_penalty")
    sent = [[body[key] for key in keys if key in body] for *_, body in server.requests]
    assert sent == [[], [5, 0.5, 1.3, 1.3], []]


@pytest.mark.parametrize(
    "thought",
    [delta("Hmm.", "reasoning"), delta("<th") + delta("ink>Hmm.</think") + delta(">\n\n")],
)
def test_a_servers_reasoning_is_never_spoken(thought, connect):
    server = Server(thought + delta("Paris.") + DONE)
    model = connect(server, reasoning_effort="low").chat()
    assert model.complete(QUESTION, Generation()) == "Paris."
    assert server.requests[0][2]["reasoning_effort"] == "low"


def test_a_reply_that_is_all_reasoning_names_the_cure(connect):
    with pytest.raises(ModelError, match="reasoning_effort"):
        connect(Server(delta("Hmm.", "reasoning") + DONE)).chat().complete(QUESTION, Generation())


def test_a_server_that_refuses_to_be_told_not_to_think_is_not_told_again(connect):
    def refuse_unknown_fields():
        is_told = "reasoning_effort" in server.requests[-1][2]
        server.status, server.body = (400, error("No")) if is_told else (200, delta("Hi") + DONE)

    server = Server(on_request=refuse_unknown_fields)
    model = connect(server).chat()
    assert [model.complete(QUESTION, Generation()) for _ in range(2)] == ["Hi", "Hi"]
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"status": 503, "body": error("Loading model")}, "503: Loading model"),
        ({"body": b"data: " + error("Out of memory") + b"\n\n"}, "Out of memory"),
        ({"body": b"<html>Welcome</html>\n"}, "whole reply"),
        ({"body": b"data: nonsense\n\n"}, "OpenAI's format"),
        ({"stalls": True}, "silent for"),
        ({}, "hung up"),
    ],
)
def test_a_server_that_is_down_is_an_error_or_falls_back(fault, message, connect, caplog):
    server = Server(**fault)
    timeout = 0.2 if server.stalls else 30
    with pytest.raises(ModelError, match=message):
        connect(server, timeout=timeout).chat().complete(QUESTION, Generation())

    models = connect(server, timeout=timeout, fallback="small")
    assert [models.chat().complete(QUESTION, Generation()) for _ in range(2)] == ["Local."] * 2
    assert caplog.text.count("small answers") == 1
    assert ModelInfo(role="chat", name="small", fallback_for="big") in models.describe()


def test_a_server_that_is_not_started_falls_back(connect, dead_url):
    assert connect(dead_url, fallback="small").chat().complete(QUESTION, Generation()) == "Local."


def test_a_server_that_is_back_is_used_again(connect, monkeypatch):
    server = Server(error("Loading model"), status=503)
    model = connect(server, fallback="small").chat()
    assert model.complete(QUESTION, Generation()) == "Local."
    server.status, server.body = 200, delta("Remote.") + DONE
    monkeypatch.setattr("mindgate.inference.pool.monotonic", lambda: time.monotonic() + 60)
    assert model.complete(QUESTION, Generation()) == "Remote."


def conversation(opening, *rest):
    return [SystemMessage("You keep an inn."), *map(HumanMessage, (opening, *rest))]


def test_a_pool_keeps_each_conversation_on_one_server_and_uses_them_all(connect):
    model = connect([Server(delta(name) + DONE) for name in "AB"]).chat()
    firsts = [model.complete(conversation(str(n)), Generation()) for n in range(30)]
    assert firsts[:8] == [model.complete(conversation(str(n), "?"), Generation()) for n in range(8)]
    assert set(firsts) == {"A", "B"}


def test_a_pool_passes_over_a_busier_server(connect):
    model = connect([Server(delta(name), stalls=True) for name in "AB"]).chat()
    streams = [model.stream(QUESTION, Generation()) for _ in range(4)]
    first, second, third = map(next, streams[:3])
    assert first == second != third
    streams[0].close()
    assert next(streams[3]) == first
    for stream in streams:
        stream.close()


def test_a_pool_fails_over_and_only_then_falls_back(connect):
    down, up = Server(error("Loading model"), status=503), Server(delta("Remote.") + DONE)
    model = connect([down, up], fallback="small").chat()
    assert {model.complete(conversation(str(n)), Generation()) for n in range(8)} == {"Remote."}
    assert not model.is_falling_back
    up.status = 503
    assert model.complete(QUESTION, Generation()) == "Local."

    model = connect([down, up]).chat()
    with pytest.raises(ModelError, match="503"):
        model.complete(QUESTION, Generation())
    up.status = 200
    assert model.complete(QUESTION, Generation()) == "Remote."


def test_a_request_that_every_server_fails_leaves_the_pool_up(connect):
    servers = [Server(error("Bad grammar"), status=500) for _ in range(2)]
    model = connect(servers, fallback="small").chat()
    assert model.complete(QUESTION, Generation()) == "Local."
    assert [len(server.requests) for server in servers] == [1, 1]

    servers[1].status, servers[1].body = 200, delta("Remote.") + DONE
    assert model.complete(QUESTION, Generation()) == "Remote."


def test_a_server_that_fails_what_another_answers_is_passed_over(connect, monkeypatch):
    monkeypatch.setattr("mindgate.inference.pool.monotonic", lambda: 0)
    down, up = Server(error("Loading model"), status=503), Server(delta("Remote.") + DONE)
    model = connect([down, up]).chat()
    for number in range(30):
        model.complete(conversation(str(number)), Generation())
    assert len(down.requests) <= 1


def test_a_reply_cut_short_is_an_error_and_gets_no_second_ending(connect):
    stream = connect(Server(delta("Par")), fallback="small").chat().stream(QUESTION, Generation())
    assert next(stream) == "Par"
    with pytest.raises(ModelError, match="whole reply"):
        next(stream)


def test_a_refused_key_is_not_hidden_by_the_fallback_nor_repeated(connect, monkeypatch):
    monkeypatch.setenv("SERVER_KEY", "sesame")
    server = Server(error("Wrong key: sesame"), status=401)
    model = connect(server, fallback="small", api_key_variable="SERVER_KEY").chat()
    with pytest.raises(ModelError, match=r"Wrong key: \[key\]\. Check the key"):
        model.complete(QUESTION, Generation())


def test_cancel_hangs_up_on_a_server_that_has_not_answered(connect):
    generation = Generation()
    server = Server(stalls=True, on_request=generation.cancel.set)
    assert connect(server, fallback="small").chat().complete(QUESTION, generation) == ""
    assert server.client_hung_up.wait(30)


def test_closing_a_stream_hangs_up(connect):
    server = Server(delta("Once"), stalls=True)
    stream = connect(server).chat().stream(QUESTION, Generation())
    next(stream)
    stream.close()
    assert server.client_hung_up.wait(30)


@pytest.mark.parametrize(
    ("entry", "message"),
    [({"api_key_variable": "UNSET_KEY"}, "UNSET_KEY is empty"), ({"fallback": "default"}, "local")],
)
def test_bad_settings_are_found_on_loading(entry, message, connect, dead_url):
    with pytest.raises(ConfigError, match=message):
        connect(dead_url, **entry).chat()


@pytest.fixture
def llama_server(open_models):
    if not shutil.which("llama-server"):
        pytest.skip("llama-server isn't on PATH")
    with socket.create_server(("127.0.0.1", 0)) as reserved:
        port = reserved.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    weights = open_models().pull("smollm2-135m").path
    options = ["--host", "127.0.0.1", "--port", str(port), "--ctx-size", "512", "--threads", "1"]
    with subprocess.Popen(["llama-server", "--model", weights, *options]) as process:
        try:
            while not _is_ready(url):
                assert process.poll() is None
                time.sleep(0.1)
            yield url
        finally:
            process.kill()


def _is_ready(url):
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/health", trust_env=False).is_success
    return False


@pytest.mark.real_model
def test_a_real_llama_server(connect, llama_server):
    model = connect(llama_server).chat()
    assert "Paris" in model.complete(QUESTION, Generation(20))

    schema = {"type": "array", "items": {"enum": ["Paris"]}, "minItems": 1, "maxItems": 1}
    assert json.loads(model.complete(QUESTION, Generation(schema=schema))) == ["Paris"]

    with pytest.raises(TooLargeError):
        model.complete([HumanMessage("word " * 600)], Generation())
