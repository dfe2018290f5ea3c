from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindgate.language.parser import parse
from mindgate.nodes.read.pointing import Scene
from mindgate.nodes.route.arguments import Arguments
from mindgate.service_catalog.characters import load_characters
from mindgate.service_catalog.loading import load_catalog

ACTIONS = {a.name: a for a in load_characters(None, load_catalog(None))["innkeeper"].action}


@pytest.fixture
def order(mind):
    return partial(mind.turn, agent_id="innkeeper")


def find_arguments(action, text):
    return [order.values for order in Arguments(action, Scene([])).find(parse(text)[:])]


def commands(reply):
    return [
        (c.name, {argument.name: argument.value for argument in c.args}) for c in reply.commands
    ]


@pytest.mark.parametrize(
    ("action", "text", "found"),
    [
        ("give", "three mugs of your best ale", [{"item": "ale", "count": 3}]),
        ("give", "half a dozen loaves", [{"item": "bread", "count": 6}]),
        ("give", "a couple of beers", [{"item": "ale", "count": 2}]),
        ("give", "a pint of your darkest", [{"item": "ale"}]),
        ("give", "a bowl of ale", [{"item": "ale"}]),
        ("give", "candels x4", [{"item": "candle", "count": 4}]),
        ("give", "stew, two of them", [{"item": "stew", "count": 2}]),
        ("give", "the key to room 7", [{"item": "key"}]),
        ("give", "not ale, bread", [{"item": "bread"}]),
        ("give", "bread to go with my stew", [{"item": "bread"}]),
        ("give", "bread and two ales", [{"item": "bread"}, {"item": "ale", "count": 2}]),
        ("give", "twenty-five keys", [{"item": "key", "count": 25}]),
        ("give", "1,000 ales", [{"item": "ale", "count": 1000}]),
        ("give", "my sword can handle it", [{}]),
        ("go_to", "go from the kitchen to the stable", [{"place": "stables"}]),
        ("go_to", "get out of the cellar and into the kitchen", [{"place": "kitchen"}]),
        ("go_to", "the cellar and the kitchen", [{"place": "cellar"}, {"place": "kitchen"}]),
    ],
)
def test_arguments_are_found(action, text, found):
    assert find_arguments(ACTIONS[action], text) == found


@given(
    st.lists(st.sampled_from(["ale", "gold", "99", "x", "a", "of", "and", ",", "dozen", "²", "\n"]))
)
def test_only_declared_values_are_ever_found(words):
    item = ACTIONS["give"].arguments[0]
    for values in find_arguments(ACTIONS["give"], " ".join(words)):
        assert values.keys() <= {"item", "count"}
        assert item.allows(values.get("item", "ale"))


def test_an_order_comes_back_as_a_command(order):
    reply = order("Could I have two bowls of stew?")
    assert (reply.action, reply.route, reply.status) == ("route", "give", "ok")
    assert commands(reply) == [("give", {"item": "stew", "count": "2"})]
    assert commands(order("Hand me the key.")) == [("give", {"item": "key", "count": "1"})]
    assert commands(order("Come along with me.")) == [("follow", {})]


def test_a_missing_argument_is_asked_for(order):
    asked = order("Give me three of those.")
    assert (asked.route, asked.status, asked.commands) == ("give", "needs_input", [])
    assert "ale, bread, stew or something else" in asked.response
    assert commands(order("candles")) == [("give", {"item": "candle", "count": "3"})]


def test_a_value_that_isnt_allowed_never_comes_out(order):
    asked = order("Give me 50 ales.")
    assert (asked.status, asked.commands) == ("needs_input", [])
    assert commands(order("ten")) == [("give", {"item": "ale", "count": "10"})]
    assert order("Give me your sword.").commands == []
    assert order("2 ales and 50 keys").status == "needs_input"
    assert [values["count"] for _, values in commands(order("3"))] == ["2", "3"]
    order("Give me 50 ales.")
    assert order("never mind").response == "Suit yourself."


def test_the_game_says_which_actions_are_possible(order):
    refused = order("Follow me!", restrict_actions=True, allowed_actions=["wait"])
    assert (refused.status, refused.commands) == ("unavailable", [])
    assert order("Follow me!", restrict_actions=True).commands == []
    assert order("Follow me!", restrict_actions=True, allowed_actions=["follow"]).commands


@pytest.mark.parametrize(
    "talk",
    ["Have you ever followed anyone?", "Please don't go to the kitchen.", "I adore your ale."],
)
def test_talk_about_an_action_triggers_none(order, talk):
    assert order(talk).action != "route"


@pytest.mark.parametrize(
    ("said", "wanted"),
    [
        ("Well, give me an ale.", [("give", {"item": "ale", "count": "1"})]),
        ("I lost my key, give me a candle.", [("give", {"item": "candle", "count": "1"})]),
        ("I rode 12 miles, get me a stew", [("give", {"item": "stew", "count": "1"})]),
        ("My horse is lame. Go to the cellar.", [("go_to", {"place": "cellar"})]),
        (
            "Give me an ale.\nAnd two stews.",
            [("give", {"item": "ale", "count": "1"}), ("give", {"item": "stew", "count": "2"})],
        ),
    ],
)
def test_arguments_come_from_the_order_and_not_the_words_around_it(order, said, wanted):
    assert commands(order(said)) == wanted


@pytest.mark.parametrize("remark", ["how much is the ale?", "I hate stew"])
def test_a_remark_that_names_a_value_is_no_answer(order, remark):
    assert order("Give me three of those.").status == "needs_input"
    assert order(remark).commands == []


def test_a_question_waits_for_whoever_was_asked(order):
    party = partial(order, group_id="party")
    assert party("Give me three of those.", user_id="ada").status == "needs_input"
    party("Greet the newcomer.", user_id="ada", kind="cue")
    assert ("give", {"item": "candle", "count": "3"}) not in commands(
        party("candles", user_id="bo")
    )


def test_a_cue_or_anothers_remark_leaves_a_question_open(order):
    party = partial(order, group_id="party")
    party("Give me three of those.", user_id="ada")
    party("Greet the newcomer.", user_id="ada", kind="cue")
    party("Good evening, all!", user_id="bo")
    assert commands(party("candles", user_id="ada")) == [("give", {"item": "candle", "count": "3"})]
