import json

import pytest

from mindgate import MindgateError
from mindgate.inference.scripted import ScriptedModel


def test_a_goal_hears_other_words_says_its_line_and_unlocks(game, mute):
    game.set("night")
    game.stand_at(1)
    reply = game.say("right, i'd better be going")
    assert (reply.goal, reply.response) == ("warn_of_wolves", "Not the moor road, not tonight.")
    assert reply.decided_by == "goal"
    assert all(part in reply.reason for part in ("warn_of_wolves", "heard", "flags = night"))
    assert mute.calls == []
    assert (game.standing.tags, game.standing.goals) == (["wolves"], ["warn_of_wolves"])
    assert "gallows" in game.say("Where is the wolves' den?").response


def test_the_most_pressing_wins_and_once_is_for_each_player(game):
    assert game.say("I'm off").goal == ""
    game.set("night")
    assert game.say("I'm off").response == "Good night {to you}."
    for player in (game, game.beside(user_id="bo")):
        player.stand_at(1)
        goals = [player.say("I'm off", session_id=session).goal for session in "ab"]
        assert goals == ["warn_of_wolves", "say_goodbye"]


@pytest.mark.parametrize(
    "talk", ["what time is it", "take your hat off", "my horse is lame", "How much is the troll?"]
)
def test_other_talk_fires_nothing(game, talk):
    game.set("night")
    assert game.say(talk).goal == ""


def test_a_silent_goal_opens_lore_for_the_question_that_fired_it(game):
    reply = game.say("so how much is the toll then")
    assert reply.goal == "hear_of_the_toll"
    assert "three pennies" in reply.response


def test_the_rest_of_the_message_is_still_carried_out(game):
    game.set("night")
    reply = game.say("I'm off. Follow me.")
    assert (reply.goal, [command.name for command in reply.commands]) == ("say_goodbye", ["follow"])


def test_route_only_names_the_goal_and_uses_nothing_up(game):
    game.set("night")
    game.stand_at(1)
    assert game.say("I'm off", route_only=True).goal == "warn_of_wolves"
    assert game.standing.goals == []


def test_an_idle_turn_with_nothing_to_do_leaves_no_trace(game, mute, client_for):
    game.stand_at(7)
    before = game.mind.saves.export(**game.world)
    body = {"kind": "idle", "prompt": "", "session_id": "s", **game.ids}
    reply = client_for(game.mind).post("/v1/turn", json=body).json()
    assert (reply["response"], reply["goal"], reply["affinity"]) == ("", "", 7)
    assert [event for event, _ in game.mind.stream(**body)] == ["decision", "done"]
    assert mute.calls == []
    assert game.mind.saves.export(**game.world) == before


def test_only_an_idle_turn_may_be_blank(game, client_for):
    reply = client_for(game.mind).post("/v1/turn", json={"prompt": " ", "session_id": "s"})
    assert (reply.status_code, "prompt: it is blank" in reply.json()["error"]) == (422, True)


def test_it_speaks_first_and_cools_down_by_the_games_time(game, client_for):
    game.set("watch")
    body = {"kind": "idle", "session_id": "s", "game_time": 100, "stream": True, **game.ids}
    events = client_for(game.mind).post("/v1/turn", json=body).text
    assert json.loads(events.rpartition("data: ")[2])["response"] == "All's well."
    assert [game.idle(game_time=time).response for time in (699, 700)] == ["", "All's well."]
    assert [(turn.kind, turn.prompt) for turn in game.logged()] == [("idle", "")] * 2


def test_what_it_wants_to_say_waits_for_the_answer_to_a_question(game):
    game.set("watch")
    assert game.say("Where is the mill?").goal == ""
    assert game.say("hello").goal == "call_the_hour"


def test_a_retried_idle_turn_gets_its_line_again(game):
    game.set("fire")
    assert [game.idle(request_id=each).goal for each in "aab"] == ["cry_fire", "cry_fire", ""]


def test_a_direction_is_worded_by_the_model_or_else_its_line_stands_in(
    game, make_mind, wardens, game_in
):
    game.set("fire", "watch", "rain")
    assert game.beside(user_id="bo").idle().goal == "call_the_hour"
    game.set(clears=["rain"])
    assert game.idle().response == "Fire at the mill!"

    model = ScriptedModel("The mill is burning, run for water!")
    worded = game_in(make_mind(characters=wardens, chat_models={"": model}))
    worded.set("fire")
    assert worded.idle().response == "The mill is burning, run for water!"
    assert "Shout that the mill is burning." in model.calls[0].messages[-1].text


def test_a_stage_follows_another_without_a_word(game):
    game.set("night")
    game.stand_at(1)
    assert game.idle(unlocked=["guild"]).goal == ""
    game.say("I'm off")
    assert game.idle().goal == ""
    reply = game.idle(unlocked=["guild"])
    assert (reply.goal, reply.response, reply.affinity) == ("befriend", "", 31)
    assert (game.standing.affinity, len(game.logged())) == (31, 1)


def test_only_a_scenes_own_goals_fire_in_it(game, mute):
    def opening(*others, user_id="ann"):
        return game.mind.scene(["warden", *others], user_id=user_id, **game.world).lines[0]

    game.set("watch")
    game.stand_at(70)
    assert opening("default").goal == ""
    assert opening("innkeeper").response == "Bar your door tonight, Marta."
    assert not any("gallows" in call.prompt or "be warm" in call.prompt for call in mute.calls)
    assert (game.standing.tags, opening("innkeeper").goal) == (["wolves"], "")
    game.beside(user_id="bo").say("How much is the toll?")
    assert opening("innkeeper", user_id="bo").goal == ""


@pytest.mark.parametrize(
    ("written", "problem"),
    [
        ('[[goal]]\nname = "a"\n[[goal]]\nname = "a"', "two goals are named 'a'"),
        ('[[goal]]\nname = "a"\nwhen.herd = ["x"]', "Did you mean 'heard'"),
        ('[[goal]]\nname = "a"\nonce = true\ncooldown_s = 5', "Remove one"),
        ('[[goal]]\nname = "a"\nwhen.heard_as = "a"', "Name an earlier goal"),
        ('[[action]]\nname = "a"\ndescription = "A."\ngives = ["has.{x}"]', "isn't an argument"),
    ],
)
def test_a_slip_in_the_file_is_named(make_mind, tmp_path, written, problem):
    (tmp_path / "cast").mkdir()
    (tmp_path / "cast" / "al.toml").write_text(f'name = "Al"\npersona = "You are Al."\n{written}')
    with pytest.raises(MindgateError, match=problem):
        make_mind(characters=tmp_path / "cast")
