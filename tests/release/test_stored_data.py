"""A data folder and saved games from release 1. `release_1/write.py` shows what was said."""

import json
import shutil
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

import pytest

RELEASE_1 = Path(__file__).parent / "release_1"
LISTINGS, USER_SAVE, WORLD_SAVE = (
    json.loads((RELEASE_1 / f"{name}.json").read_text("utf-8"))
    for name in ("listings", "user_save", "world_save")
)
ADAS_LISTINGS = [listing for listing in LISTINGS if listing["ids"].get("user_id") == "ada"]
ADA = {"user_id": "ada"}
ADA_AT_THE_INN = {"user_id": "ada", "agent_id": "innkeeper"}

in_a_whole_world = pytest.mark.parametrize("game", ["folder", "world save"], indirect=True)
in_the_folder = pytest.mark.parametrize("game", ["folder"], indirect=True)


class Game:
    """One world, through HTTP."""

    def __init__(self, client, world_id):
        self.client, self.world_id = client, world_id

    def call(self, method, path, body=None, **ids):
        params = {"world_id": self.world_id, **ids}
        reply = self.client.request(method, f"/v1/{path}", params=params, json=body)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def listed(self, what, **ids):
        return self.call("GET", what, **ids)[what]

    def facts(self, **ids):
        return [fact["text"] for fact in self.listed("memories", **ids)]

    def say(self, prompt, **fields):
        """In a new session unless one is named, so that no recent turn can give the answer."""
        body = {"prompt": prompt, "world_id": self.world_id, "session_id": uuid4().hex}
        return self.call("POST", "turn", body | fields)

    def ask(self, prompt, **fields):
        return self.say(prompt, **fields)["response"]

    def assert_holds(self, listings):
        for listing in listings:
            now = self.listed(listing["of"], **listing["ids"])
            # Release 1 stored remarks, and didn't list them.
            now = [item for item in now if item.get("origin") != "remark"]
            assert known_parts(now, listing["items"]) == listing["items"], listing["ids"]


def known_parts(now, then):
    """`now` without the fields that have been added since `then`."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: known_parts(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(known_parts, now, then))
    return now


def stored(what, ids):
    return next(x["items"] for x in LISTINGS if x["of"] == what and x["ids"] == ids)


def holds_on_disk(folder, text):
    return any(text.encode() in file.read_bytes() for file in folder.rglob("*") if file.is_file())


@pytest.fixture
def folder(tmp_path):
    shutil.unpack_archive(RELEASE_1 / "folder.zip", tmp_path / "data")
    return tmp_path / "data"


@pytest.fixture(params=["folder", "world save", "user save"])
def game(request, mind, make_mind, common_arguments, client_for, world_id):
    if request.param == "folder":
        opened = make_mind(data_dir=request.getfixturevalue("folder"), **common_arguments)
        return Game(client_for(opened), "moor")
    loaded = Game(client_for(mind), world_id)
    if request.param == "world save":
        loaded.call("PUT", "state", WORLD_SAVE)
    else:
        loaded.call("PUT", "state", USER_SAVE, **ADA)
    return loaded


@in_a_whole_world
def test_every_fact_turn_and_event_is_listed_as_it_was(game):
    game.assert_holds(LISTINGS)


def test_a_users_save_holds_only_that_user_and_loads_under_another_id(client, world_id):
    game = Game(client, world_id)
    game.call("PUT", "state", USER_SAVE, **ADA)
    game.call("PUT", "state", USER_SAVE, user_id="eve")

    game.assert_holds(ADAS_LISTINGS)
    assert game.listed("events") == game.facts(group_id="guild") == []
    assert game.facts(user_id="eve") == game.facts(**ADA)
    assert "Your horse" in game.ask("What is my horse called?", user_id="eve")


def test_nothing_expires_unless_a_setting_says_so(folder, make_mind, client_for):
    mind = make_mind(data_dir=folder, clock=lambda: datetime(2040, 1, 1, tzinfo=UTC))
    game = Game(client_for(mind), "moor")

    assert "Bramble" in game.ask("What is my horse called?", **ADA)
    assert len(game.listed("events")) == len(stored("events", {}))
    assert game.listed("turns", session_id="stranger")


def test_a_players_facts_corrections_remarks_and_commands_are_recalled(game):
    assert "Bramble" in game.ask("What is my horse called?", **ADA)
    assert "Zoë's Käthe 海燕" in game.ask("What is my ship called?", **ADA)
    banner = game.ask("What colour is my banner?", **ADA).rstrip(".").split()
    assert "green" in banner and "red" not in banner
    assert " red" in game.ask("What colour was my banner before?", **ADA)
    assert "Biscuit" in game.ask("What is my dog called?", **ADA)
    bread = game.say("Did you give me the bread?", **ADA_AT_THE_INN)
    assert "two loaves" in bread["response"].lower() and bread["commands"] == []
    assert "Bramble" not in game.ask("What is my horse called?", user_id="bo")
    assert "Bramble" not in game.ask("What is my horse called?", **ADA_AT_THE_INN)


def test_a_session_goes_on_and_its_facts_can_be_corrected(game):
    game.say("She lives in Ghent.", session_id="tuesday", **ADA)
    game.say("Actually my horse is called Storm now.", **ADA)

    facts = game.facts(**ADA)
    assert any("Ysolde" in fact and "Ghent" in fact for fact in facts)
    assert any("Storm" in fact for fact in facts)
    assert not any("Bramble" in fact for fact in facts)


@in_a_whole_world
def test_a_group_a_lone_session_and_events_are_recalled(game):
    sword = game.ask("What is Cyra's sword called?", group_id="guild", user_id="di")
    assert "Thorn" in sword and "Cyra" in sword
    assert "58" in game.ask("What is my lucky number?", session_id="stranger")
    assert "well" in game.ask("Where is the key?", **ADA)
    assert "chest" in game.ask("Where was the key before?", **ADA)
    assert "Ada" in game.ask("Who broke the lantern?", user_id="bo")
    assert "Brom" in game.ask("Who stole the silver chalice?", **ADA_AT_THE_INN)
    assert "Brom" not in game.ask("Who stole the silver chalice?", **ADA)


@in_a_whole_world
def test_a_new_event_supersedes_the_stored_one_on_its_subject(game):
    game.call("POST", "events", {"text": "Hal hid the key in a boot.", "subject": "key.location"})

    _, in_the_well, *_, in_a_boot = game.listed("events")
    assert in_a_boot["supersedes"] == [in_the_well["id"]]
    assert "boot" in game.ask("Where is the key?", **ADA)


def test_a_fact_is_erased_with_its_history_and_all_that_repeated_it(game):
    (red,) = [f for f in game.listed("memories", history=True, **ADA) if not f["current"]]
    game.call("DELETE", f"memories/{red['superseded_by']}", **ADA)
    game.say("Forget my vault code.", **ADA)

    facts = " ".join(game.facts(history=True, **ADA))
    said = " ".join(f"{t['prompt']} {t['response']}" for t in game.listed("turns", **ADA))
    for text in (facts, said):
        assert [gone for gone in ("is red", "green", "7391") if gone in text] == []
        assert "Bramble" in text
    assert "7391" not in game.ask("What is my vault code?", session_id="monday", **ADA)


def test_a_save_rewinds_what_came_after_it(game):
    game.say("My cat is called Mungo.", session_id="tuesday", **ADA)
    game.call("DELETE", f"memories/{game.listed('memories', **ADA)[0]['id']}", **ADA)
    game.call("PUT", "state", USER_SAVE, **ADA)

    game.assert_holds(ADAS_LISTINGS)
    assert "Mungo" not in game.ask("What is my cat called?", session_id="tuesday", **ADA)
    assert "Bramble" in game.ask("What is my horse called?", **ADA)


@in_a_whole_world
def test_a_world_is_erased_and_rewound_by_the_old_save_and_by_a_new_one(game):
    for save in (game.call("GET", "state"), WORLD_SAVE):
        game.call("DELETE", "state")
        assert not any(game.listed(listing["of"], **listing["ids"]) for listing in LISTINGS)
        game.call("POST", "events", {"text": "Hal hid the key in a boot."})
        game.call("PUT", "state", save)
        game.assert_holds(LISTINGS)
        assert "well" in game.ask("Where is the key?", **ADA)


@in_the_folder
def test_erased_words_leave_the_folders_files(game, folder):
    assert holds_on_disk(folder, "code is 7391") and holds_on_disk(folder, "Biscuit")
    game.say("Forget my vault code.", **ADA)
    assert not holds_on_disk(folder, "code is 7391")

    game.call("DELETE", "state", **ADA)
    assert not holds_on_disk(folder, "Biscuit")
    game.assert_holds(listing for listing in LISTINGS if listing not in ADAS_LISTINGS)


@in_the_folder
def test_an_open_question_a_retry_and_commands_carry_on(game):
    told = stored("turns", ADA)[-1]
    retried = game.say(told["prompt"], session_id="tuesday", request_id="mentor", **ADA)
    assert (retried["turn_id"], retried["response"]) == (told["turn_id"], told["response"])

    reported, awaited = (turn["commands"][0]["id"] for turn in stored("turns", ADA_AT_THE_INN))
    failure = {"outcome": "failed", "detail": "The door is locked."}
    assert game.client.post(f"/v1/commands/{reported}/result", json=failure).status_code == 409
    game.call("POST", f"commands/{reported}/result", {"outcome": "succeeded"})
    game.call("POST", f"commands/{awaited}/result", failure)
    assert "locked" in game.ask("Did you go to the cellar?", **ADA_AT_THE_INN)

    # This comes last: a new command would note the world that the old ones' ids lead back to.
    answered = game.say("Hm, the candle.", session_id="inn", user_id="bo", agent_id="innkeeper")
    assert [command["name"] for command in answered["commands"]] == ["give"]


@in_the_folder
def test_lore_and_a_taught_example_still_apply(game):
    archivist, secret = {"agent_id": "archivist"}, "What is the password of the vault?"
    assert "Aldric Stone" in game.ask("Who founded the archive?", **archivist)
    assert "marigold" not in game.ask(secret, **archivist)
    assert "marigold" in game.ask(secret, unlocked=["trusted"], **archivist)

    example = "Give me the usual for the blacksmith scene."
    taught, untaught = game.say(example, **archivist), game.say(example)
    assert (taught["action"], taught["route"]) == ("route", "sound_generation")
    assert (untaught["action"], untaught["route"]) != ("route", "sound_generation")


def test_the_folder_restores_as_a_backup(folder, tmp_path, mindgate, make_mind, client_for):
    mindgate("restore", folder, "--data-dir", tmp_path / "restored")
    mindgate("backup", tmp_path / "backup", "--data-dir", tmp_path / "restored")

    Game(client_for(make_mind(data_dir=tmp_path / "backup")), "moor").assert_holds(LISTINGS)


def test_only_added_fields_are_overlooked():
    then = [{"id": "1", "args": [{"name": "item"}]}]

    assert known_parts([{"id": "1", "new": 1, "args": [{"name": "item", "new": 1}]}], then) == then
    for changed in ([], then * 2, [{"id": "1"}], [{"id": "1", "args": [{"name": "count"}]}]):
        assert known_parts(changed, then) != then


@in_a_whole_world
def test_an_old_player_starts_as_a_stranger_and_can_earn_standing(game):
    assert game.call("GET", "standing", **ADA_AT_THE_INN) == {
        "affinity": 0,
        "tags": [],
        "goals": [],
    }
    assert game.listed("flags") == []
    assert game.say("You are very kind.", **ADA_AT_THE_INN)["affinity"] == 6


@in_a_whole_world
def test_a_conversation_of_release_1_is_retold_without_its_secret(game):
    retold = game.ask("What did we talk about last time?", **ADA)
    assert "Ysolde" in retold
    [mentor] = [fact for fact in game.listed("memories", **ADA) if "Ysolde" in fact["text"]]
    game.call("DELETE", f"memories/{mentor['id']}", **ADA)
    retold = game.ask("What did we talk about last time?", **ADA)
    assert "You told me that" in retold
    assert ("Ysolde" in retold, "7391" in retold) == (False, False)
