import pytest


@pytest.mark.parametrize(
    ("old", "new", "question", "now", "then"),
    [
        (
            "My main weapon is the crossbow.",
            "These days my main weapon is the halberd.",
            "What is my main weapon?",
            "halberd",
            "crossbow",
        ),
        (
            "My banner is green.",
            "My banner is purple.",
            "What colour is my banner?",
            "purple",
            "green",
        ),
        (
            "My banner is green.",
            "sorry, I meant blue",
            "What colour is my banner?",
            "blue",
            "green",
        ),
        ("I have 7 goats.", "no wait, make that 9", "How many goats do I have?", "9", "7"),
        (
            "The rehearsal is on Monday.",
            "The rehearsal has moved from Monday to Friday.",
            "When is the rehearsal?",
            "Friday",
            "Monday",
        ),
        (
            "My tent is green.",
            "Actually my tent is orange, not green.",
            "What colour is my tent?",
            "orange",
            "green",
        ),
        (
            "My horse is called Pepper.",
            "Actually it's called Storm now.",
            "What is my horse called?",
            "Storm",
            "Pepper",
        ),
    ],
)
def test_a_new_value_supersedes_the_old(player, old, new, question, now, then):
    player.say(old, new)
    [current] = player.facts()
    assert now in current
    reply = player.later(question)
    assert now in reply
    assert then not in reply
    assert [entry.current for entry in player.entries(with_history=True)] == [False, True]


@pytest.mark.parametrize(
    "facts",
    [
        ["I like sailing.", "I like baking."],
        ["The swamp level has 5 torches.", "The castle level has 11 torches."],
        ["Kim Ito is our tester.", "Kim Novak is our composer."],
        ["My boat is white.", "My boat is called Wren."],
        ["Ann owes Bob 5 gold.", "Bob owes Ann 5 gold."],
    ],
)
def test_values_that_can_stand_together_both_stay(player, facts):
    player.say(*facts)
    assert player.facts() == facts


def test_history_keeps_every_step(player):
    player.say("My banner is red.", "My banner is blue now.", "My banner is red again.")
    assert len(player.entries(with_history=True)) == 3
    assert "red" in player.later("What colour is my banner?")
    assert "blue" in player.later("What colour was my banner before?")


def test_the_first_value_and_the_last_but_one_differ(player):
    player.say("The ogre has 100 health.", "The ogre has 150 health now.")
    player.say("Actually the ogre has 180 health.")
    assert "100" in player.later("How much health did the ogre have originally?")
    assert "150" in player.later("How much health did the ogre have previously?")
    now = player.later("How much health does the ogre have?")
    assert now == "You told me that the ogre has 180 health."


def test_a_change_that_names_the_old_value_gives_it_a_history(player):
    player.say("Update Noor's role from tester to producer.")
    assert player.later("What is Noor's role?") == "You told me that Noor's role is now producer."
    assert "tester" in player.later("What was Noor's role before?")


def test_a_range_is_not_a_change(player):
    player.say("The smithy is open from 9 to 5.")
    assert player.facts() == ["The smithy is open from 9 to 5."]


def test_when_unsure_both_stay_and_the_newer_is_said(make_mind, player_of):
    player = player_of(make_mind())
    head = player.mind.resources.memory._kit.heads.replaces
    head.weights, head.bias = {}, -0.3  # every likeness is now a 43% chance
    player.say("My flat is in Leith.", "My flat is in Partick.")
    assert len(player.facts()) == 2
    assert player.later("Where is my flat?") == "Your flat is in Partick."
