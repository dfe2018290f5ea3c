import json

import pytest
from typer.testing import CliRunner

from mindgate.errors import ConfigError, InvalidInputError
from mindgate.gateway.cli.main import app

ADA = {"user_id": "ada"}


def add(client, text, **fields):
    reply = client.post("/v1/memories", params=ADA, json={"text": text, **fields})
    assert reply.status_code == 200, reply.text
    return reply.json()


def listed(client, **query):
    return client.get("/v1/memories", params=ADA | query).json()


def texts(client, **query):
    return [entry["text"] for entry in listed(client, **query)["memories"]]


def ask(client, prompt):
    return client.post("/v1/turn", json={"prompt": prompt, "session_id": "s", **ADA}).json()


def test_an_added_fact_is_listed_and_recalled(client):
    entry = add(client, "My cat is called Miso.", kind="", expires_in_s=0)
    assert listed(client, kind="", q="") == {"memories": [entry], "next_cursor": ""}
    assert "null" not in json.dumps(entry)
    assert ask(client, "What is my cat called?")["memories"][0]["id"] == entry["id"]


@pytest.mark.parametrize("query", [{}, {"q": "pet"}])
def test_pages_cover_every_fact_once(client, query):
    facts = ["The well is dry.", "My cat is called Miso.", "Ivo plays the oboe."]
    for fact in facts:
        add(client, fact)
    first = listed(client, limit=2, **query)
    second = listed(client, limit=2, cursor=first["next_cursor"], **query)
    found = [entry["text"] for entry in first["memories"] + second["memories"]]
    assert (sorted(found), second["next_cursor"]) == (sorted(facts), "")
    assert found[0] == (facts[1] if query else facts[0])


def test_a_correction_keeps_history_and_erasing_takes_it(client):
    old = add(client, "My cat is called Miso.", kind="preference")
    path = f"/v1/memories/{old['id']}"
    new = client.patch(path, params=ADA, json={"text": "My cat is called Udon."}).json()
    assert (new["supersedes"], new["kind"]) == ([old["id"]], "preference")
    assert texts(client) == ["My cat is called Udon."]
    assert listed(client, history=True)["memories"][0]["superseded_by"] == new["id"]
    assert client.patch(path, params=ADA, json={"text": "It is Soba."}).status_code == 409
    assert client.delete(f"/v1/memories/{new['id']}", params=ADA).status_code == 200
    assert texts(client, history=True) == []


def test_a_fact_can_expire(client, wait_until):
    add(client, "The bridge is down.", expires_in_s=0.01)
    wait_until(lambda: not texts(client))
    assert texts(client, history=True) == ["The bridge is down."]


def test_loading_a_save_rewinds_recall(client):
    add(client, "My cat is called Miso.")
    save = client.get("/v1/state", params=ADA).json()
    ask(client, "My cat is called Udon now.")
    client.put("/v1/state", params=ADA, json=save)
    assert ask(client, "What is my cat called?")["response"] == "Your cat is called Miso."


def test_nobody_edits_anothers_fact(client):
    path, other = f"/v1/memories/{add(client, 'My cat is called Miso.')['id']}", {"user_id": "bo"}
    assert client.delete(path, params=other).status_code == 404
    assert client.patch(path, params=other, json={"text": "Mine now."}).status_code == 404
    assert texts(client) == ["My cat is called Miso."]


@pytest.mark.parametrize(
    ("method", "query", "body", "names"),
    [
        ("GET", {}, None, "user_id"),
        ("GET", ADA | {"kind": "gossip"}, None, "kind"),
        ("GET", ADA | {"q": "cat", "cursor": "x"}, None, "cursor"),
        ("GET", ADA | {"agent_id": "nobody"}, None, "nobody"),
        ("POST", ADA, {"text": "  "}, "text"),
        ("POST", ADA, {"text": "x" * 8001}, "text"),
        ("POST", ADA, {"text": "It rains.", "expires_in_s": -1}, "expires_in_s"),
    ],
)
def test_bad_requests_name_their_fault(client, method, query, body, names):
    reply = client.request(method, "/v1/memories", params=query, json=body)
    assert 400 <= reply.status_code < 500
    assert names in reply.json()["error"]


def memories(*arguments):
    command = ["memories", *arguments, "--user-id", "ada"]
    return CliRunner().invoke(app, command, catch_exceptions=False).stdout


def test_the_command_line_adds_corrects_lists_and_erases():
    old = memories("add", "My cat is called [b]Miso.").split()[0]
    new = memories("correct", old, "My cat is called Udon.").split()[0]
    assert "[b]Miso.  (corrected)" in memories("list", "--history")
    memories("erase", new)
    assert memories("list", "cat") == "No facts.\n"


def test_the_command_line_names_its_faults():
    with pytest.raises(ConfigError, match="--data-dir"):
        memories("list")
    with pytest.raises(InvalidInputError, match="spatial"):
        memories("list", "--kind", "spacial")
