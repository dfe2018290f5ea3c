"""What a game that was written for release 1 sends and reads."""

import json
from pathlib import Path

import pytest

from .interfaces import breaks, describe_routes

ROUTES = json.loads((Path(__file__).parent / "release_1" / "routes.json").read_text("utf-8"))


def test_no_route_or_field_is_removed_retyped_narrowed_or_newly_required(client):
    assert breaks(ROUTES, describe_routes(client.get("/openapi.json").json())) == []


def test_a_stream_sends_the_decision_then_tokens_and_sentences_then_the_reply(client, world_id):
    body = {"prompt": "Hello there!", "session_id": "s", "world_id": world_id, "stream": True}
    reply = client.post("/v1/turn", json=body)
    blocks = [block.split("\n") for block in reply.text.strip().split("\n\n")]
    events = [
        (name.removeprefix("event: "), json.loads(data.removeprefix("data: ")))
        for name, data in blocks
    ]
    (first, decision), *_, (last, done) = events
    tokens, sentences = ([e for name, e in events if name == n] for n in ("token", "sentence"))

    assert reply.headers["content-type"].startswith("text/event-stream")
    assert (first, last) == ("decision", "done")
    assert (decision["turn_id"], decision["response"]) == (done["turn_id"], "")
    assert "".join(token["text"] for token in tokens) == done["response"] != ""
    assert " ".join(sentence["text"] for sentence in sentences) == done["response"]
    assert {sentence["audio_url"] for sentence in sentences} == {""}


def test_blank_fields_are_unset_and_unknown_ones_ignored(client, world_id):
    blanks = {"agent_id": "", "kind": "", "max_tokens": 0, "attachments": [], "from_a_mod": 1}
    body = {"prompt": "My horse is called Bramble.", "session_id": "s", "world_id": world_id}

    assert client.post("/v1/turn", json=body | blanks).json()["action"] == "memory_write"


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "code"),
    [
        ("POST", "/v1/turn", {"prompt": "Hello."}, 422, "invalid_request"),
        ("GET", "/v1/state", None, 400, "invalid_request"),
        ("PUT", "/v1/state?user_id=ada", {"format_version": 1, "data": "x.y"}, 400, "bad_save"),
        ("GET", "/v1/jobs/none", None, 404, "not_found"),
        ("GET", "/v1/turn", None, 405, "wrong_method"),
    ],
)
def test_errors_keep_their_status_and_code(client, method, path, body, status, code):
    reply = client.request(method, path, json=body)

    assert (reply.status_code, reply.json()["status"]) == (status, "error")
    assert reply.json()["code"] == code and reply.json()["error"]


def schema(**properties):
    return {"type": "object", "properties": properties, "required": ["id"]}


TEXT = {"type": "string"}
THING = schema(
    id={"type": "string", "minLength": 1, "maxLength": 8},
    count={"type": "integer"},
    kind={"type": "string", "enum": ["say", "cue"]},
    at={"type": "string", "format": "date-time"},
    parts={"type": "array", "items": schema(id=TEXT)},
)
JSON = {"content": {"application/json": {"schema": {"$ref": "#/thing"}}}}


def described(thing=THING, path="/things/{thing_id}", **operation):
    name = path.partition("{")[2].rstrip("}")
    parameter = {"in": "path", "name": name, "required": True, "schema": TEXT}
    operation = {"requestBody": JSON, "responses": {"200": JSON}} | operation
    operation["parameters"] = [parameter, *operation.get("parameters", [])]
    security = [{"admin_key": []}, {"player_token": []}]
    document = {"security": security, "thing": thing, "paths": {path: {"put": operation}}}
    return describe_routes(document)


def with_fields(**changes):
    properties = THING["properties"] | changes
    return described(schema(**{name: rules for name, rules in properties.items() if rules}))


@pytest.mark.parametrize(
    ("changed", "complaint"),
    [
        (described(path="/items/{thing_id}"), "PUT /things/{} is gone"),
        (described(responses={}), "200.id is gone"),
        (described(security=[{"admin_key": []}]), "caller allows fewer values"),
        (
            described(parameters=[{"in": "query", "name": "q", "required": True, "schema": TEXT}]),
            "query q is newly required",
        ),
        (described(THING | {"required": ["id", "kind"]}), "body.kind is newly required"),
        (described(THING | {"required": []}), "200.id may be missing"),
        (described(THING | {"additionalProperties": False}), "body refuses unknown fields"),
        (with_fields(count=None), "body.count is gone"),
        (with_fields(count=TEXT), "body.count has another type"),
        (with_fields(count={"type": "number"}), "200.count has another type"),
        (with_fields(id={"anyOf": [TEXT, {"type": "null"}]}), "200.id has another type"),
        (with_fields(count={"type": "integer", "minimum": 0}), "count has a tighter lower limit"),
        (with_fields(id=TEXT | {"maxLength": 7}), "body.id has a tighter upper limit"),
        (with_fields(id=TEXT | {"pattern": "a"}), "body.id has another form"),
        (with_fields(at=TEXT), "200.at has another form"),
        (with_fields(kind=TEXT | {"const": "say"}), "body.kind allows fewer values"),
        (with_fields(kind=TEXT | {"const": "say"}), "200.kind has lost a value"),
        (with_fields(parts={"type": "array", "items": schema()}), "body.parts[].id is gone"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_breaking_change_is_found(changed, complaint):
    assert any(found.endswith(complaint) for found in breaks(described(), changed))


@pytest.mark.parametrize(
    "changed",
    [
        described() | described(path="/items/{item_id}"),
        described(path="/things/{renamed}"),
        described(parameters=[{"in": "query", "name": "q", "schema": TEXT}]),
        with_fields(mood=schema(id=TEXT)),
        with_fields(id=TEXT | {"maxLength": 9}),
        with_fields(kind=TEXT | {"enum": ["say", "cue", "whisper"]}),
    ],
)
def test_an_addition_is_allowed(changed):
    assert breaks(described(), changed) == []
