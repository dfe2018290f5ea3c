"""A game may mix its own written dialogue with free talk."""

from mindgate.turn import MAX_THINGS


def test_written_lines_are_logged_and_heard_and_run_no_model(make_mind, model):
    mind = make_mind(memory={"extraction": "off"})
    ids = {"agent_id": "innkeeper", "user_id": "ada"}
    said = mind.turn("You look cold.", kind="character_line", **ids)
    assert (said.action, said.response) == ("converse", "You look cold.")
    for line in ("Give me an ale.", "My horse is called Bramble."):
        picked = mind.turn(line, kind="player_line", **ids)
        assert (picked.action, picked.response, picked.commands) == ("converse", "", [])
    assert model.calls == []
    assert [(turn.prompt, turn.response) for turn in mind.turns.page(**ids)[0]] == [
        ("", "You look cold."),
        ("Give me an ale.", ""),
        ("My horse is called Bramble.", ""),
    ]
    assert "Bramble" in mind.turn("What is my horse called?", "later", **ids).memories[0].text


def test_a_written_line_closes_the_question_before_it(mind):
    mind.turn("My banner is purple.", user_id="ada")
    mind.turn("Forget everything about me.", user_id="ada")
    mind.turn("Is it raining out there?", user_id="ada", kind="character_line")
    mind.turn("yes", user_id="ada")
    assert "purple" in mind.turn("What colour is my banner?", user_id="ada").response


def test_a_request_may_hold_500_full_things(client):
    properties = [{"name": f"p{n}", "value": "1"} for n in range(16)]
    full = {"kind": "crate", "description": "A crate.", "properties": properties, "focus": False}
    things = [
        full | {"id": str(n), "name": f"crate {n}", "aliases": [f"box {n} {a}" for a in range(16)]}
        for n in range(MAX_THINGS)
    ]
    turn = {"prompt": "Hello!", "session_id": "s", "things": things}
    assert client.post("/v1/turn", json=turn).status_code == 200
