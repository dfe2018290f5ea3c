from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from mindgate.errors import ModelError
from mindgate.inference.scripted import ScriptedModel

BRANCHES = {
    "Good morning!": "converse",
    "My camp is by the waterfall.": "memory_write",
    "Where is my camp?": "memory_read",
    "Make a tileable lava texture.": "route",
    "I need help with a thing": "clarify",
}


def turn(client, prompt, **fields):
    return client.post("/v1/turn", json={"prompt": prompt, "session_id": "s", **fields})


def log(client, **ids):
    return client.get("/v1/turns", params={"session_id": "s", **ids}).json()["turns"]


def holds_null(value):
    if isinstance(value, dict):
        return holds_null(list(value.values()))
    return any(map(holds_null, value)) if isinstance(value, list) else value is None


def test_all_five_branches_reply_in_one_shape_and_are_logged(client):
    replies = [turn(client, prompt).json() for prompt in BRANCHES]
    assert [reply["action"] for reply in replies] == list(BRANCHES.values())
    assert len({tuple(reply) for reply in replies}) == 1
    assert all(reply["response"] and reply["timings"] for reply in replies)
    assert [(t["prompt"], t["response"]) for t in log(client)] == [
        (prompt, reply["response"]) for prompt, reply in zip(BRANCHES, replies, strict=True)
    ]
    others = ("/health", "/v1/routes", "/v1/agents", "/v1/turns?session_id=s")
    assert not holds_null([replies, [client.get(path).json() for path in others]])


def test_a_route_with_no_back_end_says_so(client):
    reply = turn(client, "Make a tileable lava texture.").json()
    assert (reply["status"], reply["job_id"], reply["assets"]) == ("unavailable", "", [])


def test_unitys_blank_fields_mean_not_set(client):
    blanks = {"user_id": "", "agent_id": "", "world_id": "", "kind": "", "max_tokens": 0}
    reply = turn(client, "Good morning!", attachments=[], stream=False, novel=1, **blanks)
    assert reply.json()["response"] == "Good to see you."


def test_route_only_reads_the_session_and_stores_nothing(client, model):
    turn(client, "Make a tileable lava texture.")
    assert turn(client, "a bit darker", route_only=True).json()["route"] == "texture_generation"
    told = turn(client, "Our boss music is by Ines.", route_only=True).json()
    assert told["action"] == "memory_write" and told["route"] and not told["response"]
    assert len(log(client)) == 1
    assert client.get("/v1/memories?session_id=s").json()["memories"] == []


def test_two_users_with_one_session_id_share_nothing(client):
    turn(client, "My banner is green.", user_id="a.b/%_")
    assert "green" not in turn(client, "What colour is my banner?", user_id="a").json()["response"]
    assert [t["prompt"] for t in log(client, user_id="a")] == ["What colour is my banner?"]


def test_the_window_is_bounded_while_the_whole_log_is_kept(make_mind, client_for):
    mind = make_mind(memory={"window": 4})
    client = client_for(mind)
    for number in range(12):
        turn(client, f"Hello there, friend {'!' * number}", world_context="A secret scene.")
    (saved,) = mind.resources.storage.checkpointer.list(None)
    start = saved.checkpoint["channel_values"]["window_start"]
    assert 2 <= sum(logged["turn_id"] >= start for logged in log(client)) <= 4
    assert "Hello there" not in str(saved)
    assert "secret scene" not in str(saved)
    first = client.get("/v1/turns?session_id=s&limit=10").json()
    assert len(first["turns"]) == 10
    assert len(log(client, cursor=first["next_cursor"])) == 2


@pytest.mark.parametrize(
    ("fields", "status", "cause"),
    [
        ({"prompt": ""}, 422, "prompt: it is blank"),
        ({"prompt": "   \n"}, 422, "prompt: it is blank"),
        ({"prompt": "a" * 8001}, 422, "at most 8000"),
        ({"prompt": 7}, 422, "prompt: Input should be a valid string"),
        ({"session_id": ""}, 422, "session_id"),
        ({"user_id": "u" * 129}, 422, "user_id"),
        ({"max_tokens": "lots"}, 422, "max_tokens"),
        ({"kind": "shout"}, 422, "Input should be 'say', 'cue'"),
        ({"agent_id": "inkeeper"}, 404, "Did you mean 'innkeeper'"),
        ({"agent_id": "inkeeper", "stream": True}, 404, "Did you mean 'innkeeper'"),
    ],
)
def test_bad_input_gets_the_error_shape_and_stores_nothing(client, fields, status, cause):
    refused = client.post("/v1/turn", json={"prompt": "Hello", "session_id": "s"} | fields)
    assert refused.status_code == status
    assert list(refused.json()) == ["status", "code", "error"]
    assert cause in refused.json()["error"]
    assert log(client) == []


def test_other_failures_have_the_same_shape(client):
    as_json = {"Content-Type": "application/json"}
    failures = {
        "invalid_request": client.post("/v1/turn", content=b"{oops", headers=as_json),
        "too_large": client.post("/v1/turn", content=iter([b" " * 2**20] * 17), headers=as_json),
        "not_found": client.get("/v2/turn"),
        "wrong_method": client.get("/v1/turn"),
    }
    for code, failure in failures.items():
        assert (failure.json()["status"], failure.json()["code"]) == ("error", code)


def test_half_an_emoji_and_a_nul_are_ordinary_text(client):
    body = b'{"prompt": "Hello \\ud83d \\u0000 there!", "session_id": "s"}'
    reply = client.post("/v1/turn", content=body, headers={"Content-Type": "application/json"})
    assert reply.status_code == 200
    assert log(client)[0]["prompt"] == "Hello \ufffd \0 there!"


def test_a_failing_model_is_a_clear_error_and_the_session_goes_on(make_mind, client_for):
    def fail(*_):
        raise ModelError("The model ran out of memory. Use a smaller one.")

    client = client_for(mind := make_mind(chat_models={"": ScriptedModel(fail)}))
    failed = turn(client, "Good morning!", world_context="A secret scene.")
    assert "secret scene" not in str(list(mind.resources.storage.checkpointer.list(None)))
    assert (failed.status_code, failed.json()["code"]) == (503, "model_failed")
    assert turn(client, "My camp is by the waterfall.").json()["action"] == "memory_write"


@pytest.mark.real_model
def test_simultaneous_turns_neither_crash_the_model_nor_get_lost(make_mind, serve):
    url = serve(make_mind(chat_models={}, chat_model="smollm2-135m"))
    with httpx.Client(base_url=url, timeout=600) as client, ThreadPoolExecutor(8) as pool:

        def everyone(prompt, user="{}"):
            def send(n):
                return turn(client, prompt.format(n), user_id=user.format(n), max_tokens=8).json()

            return list(pool.map(send, range(31, 39)))

        everyone("My locker number is {}.")
        for number, reply in enumerate(everyone("What is my locker number?"), start=31):
            assert reply["response"] == f"Your locker number is {number}."
        assert all(reply["response"] for reply in everyone("Hello, friend!", user="one"))
        assert len(log(client, user_id="one")) == 8


def test_the_api_docs_load_nothing_from_elsewhere(client):
    page = client.get("/docs").text
    assert "http://" not in page and "https://" not in page
    script = page.split('<script src="')[1].split('"')[0]
    assert client.get(script).status_code == 200


def test_a_web_build_may_call_from_an_allowed_origin(make_mind, client_for):
    client = client_for(make_mind(allowed_origins=["https://game.example"]))

    def allowed(origin):
        headers = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        return client.options("/v1/turn", headers=headers).status_code == 200

    assert allowed("https://game.example") and not allowed("https://other.example")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:8000", "Origin": "http://localhost:8000"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Origin": "https://page.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "page.example:8000", "Origin": "http://page.example:8000"}, 403),
    ],
)
def test_a_foreign_page_cant_read_memories(client, headers, status):
    assert client.get("/v1/memories?user_id=ada", headers=headers).status_code == status
