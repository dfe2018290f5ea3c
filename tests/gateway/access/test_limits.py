import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from starlette.exceptions import HTTPException

from mindgate.gateway.http.limits import MAX_DEPTH, _Shape
from mindgate.inference.scripted import ScriptedModel

AS_JSON = {"Content-Type": "application/json"}
HELLO, TEXTURE = "Good morning!", "Make a tileable lava texture."


def refusal(response):
    assert list(response.json()) == ["status", "code", "error"]
    return response.status_code, response.json()["code"], response.headers.get("Retry-After")


def upload(client, path, chunks, method="POST", **headers):
    """The status, and how many chunks the gateway took. TestClient would join them first."""
    taken = []

    async def body():
        for chunk in chunks:
            taken.append(chunk)
            yield chunk

    async def send():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(client.app)) as sender:
            sent = {**client.headers, **AS_JSON, **headers}
            return await sender.request(
                method, f"http://127.0.0.1{path}", content=body(), headers=sent
            )

    return refusal(asyncio.run(send()))[0], len(taken)


def test_a_refusal_comes_before_the_body_is_buffered(admin_of):
    admin = admin_of(limits={"body_mb": 2, "save_mb": 3})
    mebibytes = [b" " * 2**20] * 20
    declared = {"Content-Length": str(20 * 2**20)}
    assert upload(admin.bearing(""), "/v1/turn", mebibytes) == (401, 0)
    assert upload(admin.player("ada"), "/v1/state", mebibytes, "PUT") == (403, 0)
    assert upload(admin, "/v1/turn", mebibytes, **declared) == (413, 0)
    assert upload(admin, "/v1/memories", mebibytes) == (413, 2)
    assert upload(admin, "/v1/turn", mebibytes) == (413, 3)
    assert upload(admin, "/v1/state", mebibytes, "PUT") == (413, 4)
    assert upload(admin, "/v1/turn", [b"[" * 20] * 1000) == (413, 2)
    assert upload(admin, "/v1/turn", [b"[", *[b"0," * 24_000] * 250]) == (413, 3)
    assert upload(admin, "/v1/turn", ['{"a": 1}'.encode("utf-16")] * 2) == (400, 1)
    assert upload(admin, "/v1/turn", [b"]", b"[" * 1000]) == (400, 1)


def test_a_turn_at_every_limit_is_served(admin):
    tags = [f"tag {number}" for number in range(1000)]
    picture = {"media_type": "image/png", "data": "AAAA" * 250_000}
    reply = admin.turn(
        HELLO,
        session_id="s" * 128,
        world_context='[{"\\, ' * 1333,
        unlocked=tags,
        allowed_actions=tags,
        attachments=[picture] * 16,
        max_tokens=2**31 - 1,
        extra=json.loads("[" * 31 + "]" * 31),
    )
    assert reply.status_code == 200
    for over in (
        {"unlocked": [*tags, "a"]},
        {"allowed_actions": [*tags, "a"]},
        {"attachments": [{}] * 17},
        {"world_context": "a" * 8001},
        {"max_tokens": 2**64},
    ):
        refused = admin.turn(HELLO, **over)
        assert refused.status_code == 422 and refused.json()["error"].startswith(*over)


@given(
    text=st.text('\\"[]{},a'),
    depth=st.integers(MAX_DEPTH - 1, MAX_DEPTH + 2),
    step=st.integers(1, 7),
)
def test_nesting_is_counted_outside_strings_wherever_the_body_is_cut(text, depth, step):
    value = text
    for _ in range(depth):
        value = {text: value}
    body, shape = json.dumps(value).encode(), _Shape()
    try:
        for start in range(0, len(body), step):
            shape.check(body[start : start + step])
    except HTTPException:
        assert depth > MAX_DEPTH
    else:
        assert depth <= MAX_DEPTH


def test_a_save_that_unpacks_past_the_limit_is_refused(admin_of):
    roomy, tight = admin_of(), admin_of(limits={"save_mb": 1})
    ada = {"user_id": "ada"}
    roomy.say(HELLO, **ada)
    [space] = roomy.app.state.mind.resources.storage.spaces("default", "user")
    space.put("padding", "a", {"text": "a" * 2**20})
    save = roomy.get("/v1/state", params=ada).json()
    assert refusal(tight.put("/v1/state", params=ada, json=save)) == (413, "too_large", None)


def test_a_players_rate_is_their_own_and_the_admin_has_none(admin_of, monkeypatch):
    now = [100.0]
    monkeypatch.setattr("mindgate.gateway.http.traffic.monotonic", lambda: now[0])
    admin = admin_of(limits={"player_per_minute": 3})
    ada = admin.player("ada")
    assert all(ada.get("/v1/turns").is_success for _ in range(3))
    now[0] += 45.5
    assert refusal(admin.player("ada", groups=["g"]).get("/v1/turns")) == (429, "too_many", "15")
    assert admin.player("bo").get("/v1/turns").is_success
    assert all(admin.get("/v1/turns?user_id=ada").is_success for _ in range(5))
    now[0] += 15
    assert ada.get("/v1/turns").is_success


@pytest.fixture
def held():
    """A model whose replies wait for `go`."""
    go = Event()

    def script(_, generation):
        return "[]" if generation.schema else go.wait() and "Good to see you."

    model = ScriptedModel(script)
    model.go = go
    return model


def test_a_full_queue_refuses_at_once_and_frees_up(admin_of, held, serve, wait_until):
    limits = {"turns": 4, "turns_per_session": 1, "player_at_once": 2}
    admin = admin_of(chat_models={"": held}, limits=limits)
    url, key, token = serve(admin.app.state.mind), admin.secret, admin.player("ada").secret

    def turn(secret, session_id, **fields):
        body = {"prompt": HELLO, "session_id": session_id, **fields}
        return client.post("/v1/turn", json=body, headers={"Authorization": f"Bearer {secret}"})

    def hold(*turns):
        waiting.extend(pool.submit(turn, *arguments) for arguments in turns)
        wait_until(lambda: len(held.calls) == len(waiting))

    waiting = []
    with (
        httpx.Client(base_url=url, timeout=None, trust_env=False) as client,
        ThreadPoolExecutor(4) as pool,
    ):
        try:
            hold((key, "a"), (token, "a"), (token, "b"))
            assert refusal(turn(key, "a")) == (429, "too_many", "1")
            assert refusal(turn(token, "c", stream=True)) == (429, "too_many", "1")
            hold((key, "b"))
            assert refusal(turn(key, "c")) == (503, "busy", "1")
            assert client.get("/health").is_success
        finally:
            held.go.set()
        assert all(reply.result().is_success for reply in waiting)
        assert all(turn(key, "a", agent_id="nobody").status_code == 404 for _ in range(5))
        assert turn(key, "a").is_success
        wait_until(lambda: turn(token, "a").is_success)
    assert len(admin.get("/v1/turns?session_id=a").json()["turns"]) == 2


def test_a_backlog_of_observations_refuses_no_turn(admin_of):
    def script(_, generation):
        return generation.cancel.wait() and "[]" if generation.schema else "I see."

    limits = {"turns": 1, "turns_per_session": 1, "jobs_per_route": 1}
    admin = admin_of(chat_models={"": ScriptedModel(script)}, limits=limits)
    for pet in ("cat", "dog", "crow", "goat"):
        for prompt in (f"My {pet} has gone missing.", "Goodbye!"):
            admin.say(prompt, user_id=pet)
    assert admin.get("/health").json()["pending_observations"] > 1


def test_jobs_are_limited_for_a_player_and_for_a_route(admin_of, service, wait_until):
    service.may_answer.clear()
    limits = {"player_at_once": 2, "jobs_per_route": 3}
    admin = admin_of(catalog=service.catalog, services={"wait": 0, "drain": 0}, limits=limits)
    ada, bo = admin.player("ada"), admin.player("bo")
    first, _ = (ada.say(TEXTURE, session_id=name) for name in "ab")
    assert refusal(ada.turn(TEXTURE)) == (429, "too_many", "10")
    assert bo.say(TEXTURE)["status"] == "queued"
    assert refusal(admin.turn(TEXTURE, stream=True)) == (503, "busy", "10")
    assert admin.get("/v1/turns?session_id=s").json()["turns"] == []
    assert admin.say(TEXTURE, route_only=True)["route"] == "texture_generation"
    assert admin.say(HELLO)["response"]
    ada.delete(f"/v1/jobs/{first['job_id']}")
    wait_until(lambda: ada.turn(TEXTURE).is_success)
