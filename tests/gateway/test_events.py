"""The blackboard and `world_context`. The events and questions are model-written."""

import pytest

from mindgate.errors import InvalidInputError

ANN = {"user_id": "u1", "user_name": "Ann"}
OPENERS = ("Al", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ivy", "Brom")
UNKNOWN = "I don't know, love. Nobody's told me."


def ask(mind, prompt, user_id="u1", agent_id="innkeeper", **fields):
    """Each question opens a conversation, so that no answer comes from the one before."""
    return mind.turn(prompt, prompt, user_id=user_id, agent_id=agent_id, **fields).response


def listed(client, **query):
    return [event["text"] for event in client.get("/v1/events", params=query).json()["events"]]


def test_events_are_recorded_and_listed_by_world_and_witness(client):
    blank = {"world_id": "", "witnesses": [], "subject": "", "user_id": "", "user_name": ""}
    first = client.post("/v1/events", json={"text": "The bell rang", **blank}).json()
    client.post("/v1/events", json={"text": "A rat ran by", "witnesses": ["default"]})
    client.post("/v1/events", json={"text": "Night fell", "witnesses": ["innkeeper"]})
    client.post("/v1/events?world_id=moon", json={"text": "The hatch opened", **blank})
    client.post("/v1/events?world_id=moon", json={"text": "Dust rose", "world_id": "mars"})

    assert listed(client) == ["The bell rang", "A rat ran by", "Night fell"]
    assert listed(client, world_id="moon") == ["The hatch opened"]
    assert listed(client, world_id="mars") == ["Dust rose"]
    page = client.get("/v1/events?agent_id=innkeeper&limit=1").json()
    assert first == {"status": "ok", "id": page["events"][0]["id"]}
    rest = client.get(f"/v1/events?agent_id=innkeeper&limit=1&cursor={page['next_cursor']}").json()
    assert ([event["text"] for event in rest["events"]], rest["next_cursor"]) == (
        ["Night fell"],
        "",
    )


def test_a_bad_event_is_refused_whole(client, mind):
    stranger = client.post("/v1/events", json={"text": "Hi", "witnesses": ["default", "inkeeper"]})
    assert stranger.status_code == 404
    assert "'innkeeper'" in stranger.json()["error"]
    assert client.get("/v1/events?agent_id=nobody").status_code == 404
    for body in ({}, {"text": ""}, {"text": " ?! "}, {"text": "x" * 1001}):
        assert client.post("/v1/events", json=body).status_code == 422
    with pytest.raises(InvalidInputError, match="text"):
        mind.event(" ")
    assert listed(client) == []


def test_a_character_recalls_only_what_it_saw_in_this_world(mind):
    mind.event("Brom opened the gate")
    mind.event("Sela stole the ring", witnesses=["default"])

    assert ask(mind, "Who opened the gate?") == "Brom opened the gate."
    assert ask(mind, "Who opened the gate?", user_id="u2") == "Brom opened the gate."
    assert ask(mind, "Who stole the ring?", agent_id="default") == "Sela stole the ring."
    assert ask(mind, "Who stole the ring?") == UNKNOWN
    assert ask(mind, "What happened?") == "Brom opened the gate."
    assert ask(mind, "Who opened the gate?", world_id="other") == UNKNOWN
    assert "gate" not in ask(mind, "What happened?", world_id="other")


def test_a_subject_is_superseded_only_for_those_who_saw_it_change(mind):
    mind.event("Oswin is the mayor", subject="mayor")
    mind.event("Tilda won the election", subject="mayor", witnesses=["default"])
    assert ask(mind, "Who is the mayor?") == "Oswin is the mayor."
    assert ask(mind, "Who is the mayor?", agent_id="default") == "Tilda won the election."

    mind.event("Garrick seized power", subject="mayor")
    for agent_id in ("default", "innkeeper"):
        assert ask(mind, "Who is the mayor?", agent_id=agent_id) == "Garrick seized power."


def test_state_follows_the_last_event_and_deeds_stay_done(mind):
    for text in [
        *(f"{name} opened the gate" for name in OPENERS),
        "Wick put the key in the oak chest",
        "Sela took the key from the chest",
        "Sela dropped the key down the well",
        "Brom asked about the key",
        "Wick closed the gate",
        "Garrick picked up the sword",
        "Garrick gave the sword to Lena",
        "Hal hid the map inside a boot",
        "Nessa pocketed the map",
        "Orla rode to the mill",
        "Orla's cat climbed onto the roof",
    ]:
        mind.event(text)
    answers = {
        "Where is the key now?": "Sela dropped the key down the well.",
        "Marta, where is the key?": "Sela dropped the key down the well.",
        "Is the key still in the chest?": "Sela dropped the key down the well.",
        "Where did Wick put the key?": "Wick put the key in the oak chest.",
        "Who took the key?": "Sela took the key from the chest.",
        "Is the gate open?": "Wick closed the gate.",
        "Who opened the gate?": "Brom opened the gate.",
        "Who has the sword?": "Garrick gave the sword to Lena.",
        "What happened to the map?": "Hal hid the map inside a boot. Nessa pocketed the map.",
        "Where is the map?": "Hal hid the map inside a boot. Nessa pocketed the map.",
        "Have you seen Orla?": "Orla rode to the mill.",
        "Where is the crown?": UNKNOWN,
    }
    assert {question: ask(mind, question) for question in answers} == answers


def test_the_player_is_you_and_the_character_is_i(mind):
    mind.event("Ann paid Marta five silver for her room", **ANN)
    mind.event("The player has lost a glove", **ANN)
    mind.event("Killed a troll", user_id="u3")

    assert ask(mind, "How much did I pay you?") == "You paid me five silver for your room."
    assert ask(mind, "Has Ann paid you?", "u2") == "Ann paid me five silver for her room."
    assert ask(mind, "Who lost a glove?") == "You have lost a glove."
    assert ask(mind, "Who lost a glove?", "") == "Ann has lost a glove."
    assert ask(mind, "Who killed the troll?", "u3") == "You killed a troll."
    assert ask(mind, "Who killed the troll?") == "Someone else killed a troll."


def test_conversation_draws_on_witnessed_events(mind, model):
    mind.event("Ann broke the window", **ANN)
    mind.event("Sela broke the window latch", witnesses=["default"])

    ask(mind, "Grumble about the broken window.", kind="cue")
    assert "You broke the window." in model.calls[-1].prompt
    assert "Sela" not in model.calls[-1].prompt


def test_players_cannot_talk_an_event_away(mind, client):
    mind.event("Brom opened the gate")
    mind.event("Wick put the key in the chest")
    for claim in (
        "No, Wick opened the gate, not Brom.",
        "Remember that I opened the gate.",
        "Remember that the key is in the well now.",
        "Forget that Wick put the key in the chest.",
    ):
        ask(mind, claim)
    assert ask(mind, "Who opened the gate?") == "Brom opened the gate."
    assert ask(mind, "Where is the key?") == "Wick put the key in the chest."

    ask(mind, "Remember that my key is under the mat.", "u2")
    assert "under the mat" in ask(mind, "Where is my key?", "u2")
    assert len(listed(client)) == 2


def test_only_a_worlds_save_or_erasure_rewinds_it(mind, client):
    mind.event("Wick put the key in the chest", subject="key")
    ask(mind, "My name is Ann.")
    saves = {q: client.get(f"/v1/state?{q}").json() for q in ("world_id=default", "user_id=u1")}
    mind.event("Sela threw the key into the river", subject="key")

    client.put("/v1/state?user_id=u1", json=saves["user_id=u1"]).raise_for_status()
    assert "river" in ask(mind, "Where is the key?")
    client.put("/v1/state?world_id=default", json=saves["world_id=default"]).raise_for_status()
    assert ask(mind, "Where is the key?") == "Wick put the key in the chest."
    client.delete("/v1/state?world_id=default").raise_for_status()
    assert ask(mind, "Where is the key?") == UNKNOWN
    assert listed(client) == []


def test_events_outlive_a_restart(make_mind, tmp_path):
    with make_mind(data_dir=tmp_path / "kept") as before:
        before.event("Brom opened the gate")
    after = make_mind(data_dir=tmp_path / "kept")
    assert ask(after, "Who opened the gate?") == "Brom opened the gate."


def test_world_context_is_answered_from_on_any_branch_and_never_kept(make_mind, model, tmp_path):
    mind = make_mind(data_dir=tmp_path / "kept")
    mind.event("Wick put the key in the chest")
    scene = "The key hangs on a hook by the fire. A zebu sleeps in the yard."

    def turn(prompt, agent_id="innkeeper"):
        return mind.turn(prompt, prompt, user_id="u1", agent_id=agent_id, world_context=scene)

    read = turn("Where is the key?")
    assert (read.action, read.response) == ("memory_read", "The key hangs on a hook by the fire.")
    assert "hook" in turn("Remember that my name is Ann. Where is the key?").response
    for prompt, action in (("Hello there!", "converse"), ("Write a C# jump script.", "route")):
        model.calls.clear()
        assert turn(prompt, "default").action == action
        assert any(scene in call.prompt for call in model.calls)

    assert ask(mind, "Where is the key now?") == "Wick put the key in the chest."
    mind.close()
    stored = b"".join(p.read_bytes() for p in (tmp_path / "kept").rglob("*") if p.is_file())
    assert b"Wick put the key" in stored
    assert b"zebu" not in stored
