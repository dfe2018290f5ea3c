import pytest

from mindgate import MindgateError

GOLD = "Where does the captain hide his gold?"


def test_kindness_earns_less_and_less_until_time_has_passed(game):
    compliments = [
        "you are a good man",
        "you do fine work",
        "you're so wise",
        "i like you",
    ]
    assert [game.say(each, game_time=1).affinity for each in compliments] == [6, 9, 10, 10]
    assert game.say("you are very brave", game_time=4000).affinity == 16


def test_the_same_compliment_again_earns_nothing(game):
    assert [game.say("you are a good man").affinity for _ in range(2)] == [6, 6]


def test_an_apology_mends_half_of_an_insult_and_earns_nothing_alone(game):
    said = ["I'm sorry.", "you useless fool", "sorry, that was rude of me", "forgive me"]
    assert [game.say(each).affinity for each in said] == [0, -10, -5, -5]


def test_talk_of_others_moves_nothing_and_nor_does_route_only(game):
    assert game.say("my cousin is a fool").affinity == 0
    assert game.say("you useless fool", route_only=True).affinity == 0
    assert game.standing.affinity == 0


@pytest.mark.parametrize("doubt", ["i do not believe a word you say", "you stole it, didn't you"])
def test_doubt_is_no_kindness(game, doubt):
    assert game.say(doubt).affinity <= 0


def test_a_goals_own_affinity_takes_the_place_of_the_usual_step(game):
    assert game.say("you old goat").affinity == 3


def test_forgetting_a_player_forgets_how_it_stood(game):
    game.stand_at(50, "wolves")
    game.say("Forget everything about me.")
    game.say("yes")
    assert (game.standing.affinity, game.standing.tags) == (0, [])


def test_affinity_stays_within_its_bounds(game):
    game.stand_at(-95)
    assert game.say("you useless fool").affinity == -100
    with pytest.raises(MindgateError, match="affinity"):
        game.stand_at(101)


def test_it_belongs_to_one_character_and_one_player_even_in_a_group(game):
    game.beside(group_id="party").say("you useless fool")
    assert game.standing.affinity == -10
    others = ({"user_id": "bo", "group_id": "party"}, {"agent_id": "innkeeper"}, {"world_id": "x"})
    assert [game.beside(**ids).standing.affinity for ids in others] == [0, 0, 0]


def test_affinity_opens_lore_in_the_very_turn_that_earns_it(game, mute):
    game.stand_at(39)
    assert "dovecote" not in game.say(GOLD).response + str([call.prompt for call in mute.calls])
    assert "dovecote" in game.say(f"You are a good man. {GOLD}").response
    game.stand_at(0)
    assert "dovecote" not in game.say(GOLD, session_id="later").response


@pytest.mark.parametrize(("affinity", "note"), [(70, "be warm"), (-30, "be curt")])
def test_the_model_is_told_how_the_character_stands(game, mute, affinity, note):
    game.say("hello")
    assert note not in mute.calls[-1].prompt
    game.stand_at(affinity)
    game.say("hello")
    assert note in mute.calls[-1].messages[-1].text


def test_an_offended_character_refuses_until_it_is_mollified(game):
    game.say("you useless fool")
    refused = game.say("Follow me.")
    assert (refused.commands, refused.status) == ([], "unavailable")
    assert refused.response == "I won't do that for you."
    game.say("I'm sorry, I didn't mean it.")
    assert [command.name for command in game.say("Follow me.").commands] == ["follow"]


def test_a_retry_moves_it_once(game):
    assert [game.say("you useless fool", request_id="r").affinity for _ in range(2)] == [-10, -10]
    assert game.standing.affinity == -10


def test_over_http_put_replaces_both_and_zero_is_a_value(game, client_for):
    client = client_for(game.mind)
    game.say("how much is the toll")
    put = client.put("/v1/standing", params=game.ids, json={"affinity": 40, "tags": ["wolves"]})
    assert put.json() == {"affinity": 40, "tags": ["wolves"], "goals": ["hear_of_the_toll"]}
    body = {"prompt": "Where is the wolves' den?", "session_id": "s", **game.ids}
    reply = client.post("/v1/turn", json=body).json()
    assert "gallows" in reply["response"]
    assert (reply["affinity"], reply["goal"]) == (40, "")
    client.put("/v1/standing", params=game.ids, json={"affinity": 0, "tags": []})
    now = client.get("/v1/standing", params=game.ids).json()
    assert (now["affinity"], now["tags"]) == (0, [])
    assert client.get("/v1/standing", params=game.ids | {"agent_id": "x"}).status_code == 404
    assert client.get("/v1/standing").status_code == 400


def test_events_set_and_clear_a_worlds_flags(game, client_for):
    client = client_for(game.mind)

    def post(**body):
        return client.post("/v1/events", json=game.world | body)

    assert post(text="Night fell.", sets=["night", "at.gate", "at.inn"]).json()["id"]
    assert post(text="", clears=["at.*"], sets=["at.mill"]).is_success
    assert client.get("/v1/flags", params=game.world).json() == {"flags": ["at.mill", "night"]}
    assert client.get("/v1/flags").json() == {"flags": []}
    assert len(game.mind.events.page(**game.world).events) == 1
    assert "text is missing" in post().json()["error"]
    assert "may end in *" in post(sets=["at.*"]).json()["error"]
    assert post(text="Dawn came.", sets=["dawn"], witnesses=["nobody"]).status_code == 404
    assert game.flags == ["at.mill", "night"]


def test_a_players_token_does_nothing_that_is_the_games(make_mind, wardens, client_for, game_in):
    key = "k" * 32
    game = game_in(make_mind(characters=wardens, admin_key=key))
    client = client_for(game.mind)

    def statuses(**grant):
        admin = {"Authorization": f"Bearer {key}"}
        token = client.post("/v1/tokens", json={"user_id": "ann", **grant}, headers=admin).json()
        sent = {"params": game.ids, "headers": {"Authorization": f"Bearer {token['token']}"}}
        result = f"/v1/commands/{game.say('Fetch the key.').commands[0].id}/result"
        replies = [
            client.get("/v1/standing", **sent),
            client.put("/v1/standing", json={"affinity": 99}, **sent),
            client.get("/v1/flags", **sent),
            client.post(result, json={"outcome": "succeeded"}, **sent),
            client.post("/v1/events", json={"sets": ["gate.open"]}, **sent),
        ]
        return [reply.status_code for reply in replies]

    assert statuses() == [200, 403, 403, 403, 403]
    assert (game.standing.affinity, game.flags) == (0, [])
    assert statuses(plays_alone=True) == [200, 200, 200, 200, 403]
    assert (game.standing.affinity, game.flags) == (99, ["has.key"])


def test_all_of_it_is_saved_rewound_and_erased(make_mind, wardens, either_url, game_in, tmp_path):
    settings = {"characters": wardens, "database_url": either_url, "data_dir": tmp_path / "kept"}
    game = game_in(make_mind(**settings))
    game.say("you are a good man")
    game.set("night", "dawn")
    fetch, *_ = game.idle().commands
    save, before = game.mind.saves.export(**game.world), (game.standing, game.flags)
    game.succeed(fetch)
    assert game.say("I'm off").goal == "warn_of_wolves"

    game.mind.saves.load(save, **game.world)
    game.mind.close()
    game = game_in(make_mind(**settings), **game.ids)
    assert (game.standing, game.flags) == before
    game.mind.command_result(fetch.id, "failed")
    assert "borrow" in game.idle().response  # the saved plan is taken up again
    assert game.say("I'm off").goal == "warn_of_wolves"

    game.mind.saves.erase(user_id="ann", **game.world)
    assert game.standing.model_dump() == {"affinity": 0, "tags": [], "goals": []}
    assert game.flags == ["dawn", "night"]
    game.mind.saves.erase(**game.world)
    assert game.flags == []
