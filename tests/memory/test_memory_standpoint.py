"""Who says so, and when: claims, the character's own inventions, acquaintance and game time."""

import pytest

from mindgate.nodes import strategies
from mindgate.turn import TurnRequest

DAY = 86_400
UNKNOWN = "don't know"


@pytest.fixture
def player(newcomer):
    return newcomer


def reader(player, **fields):
    request = TurnRequest(prompt="?", session_id="s", **player.fields | fields)
    return player.mind.resources.memory.reader(player.space, request)


def texts(facts):
    return [fact.text for fact in facts]


def test_a_claim_about_the_character_stays_the_players(player):
    player.tell("You poisoned the miller with hemlock.", agent_id="heir")
    reply = player.ask("What was the miller poisoned with?", agent_id="heir")
    assert reply == "You told me that I poisoned the miller with hemlock."


def test_lore_outranks_a_claim_and_an_invention(player):
    heir = type(player)(player.mind, **player.fields, agent_id="heir")
    heir.tell("Your horse is called Demon.")
    player.mind.resources.memory.remember_own(heir.space, "", "My horse is called Dobbin.")
    assert heir.ask("What is your horse called?") == "My horse is called Clover."


def test_evidence_ends_a_lie(player):
    question = "where were you last night"
    assert player.ask(question, agent_id="heir") == "I was in the library last night."
    confronted = player.ask(question, agent_id="heir", unlocked=["ticket"])
    assert confronted == "I was at the boathouse last night."


def test_what_players_say_of_themselves_and_what_the_game_adds_is_no_claim(player):
    player.tell("My cat is called Miso.")
    player.tell("The bridge is down.")
    player.add("The ferry costs two gold.")
    stored = player.mind.resources.memory.stored(player.space)
    assert [fact.is_claim for fact in stored] == [False, True, False]


def test_what_the_character_made_up_is_recalled_listed_and_erased(player):
    memory = player.mind.resources.memory
    turn_id = player.overhear("Hello there!").turn_id
    for _ in range(2):
        fact = memory.remember_own(player.space, turn_id, "I grew up in Dunmore.")
    assert player.ask("Where did you grow up?") == "I grew up in Dunmore."
    assert UNKNOWN in player.ask("Where did I grow up?")
    assert [(e.text, e.origin) for e in player.entries()] == [("I grew up in Dunmore.", "own")]
    player.mind.memories.erase(fact.id, **player.fields)
    assert UNKNOWN in player.ask("Where did you grow up?")


def test_the_users_name_is_known_until_they_give_another(player):
    assert player.ask("whats my name", user_name="Edda") == "Your name is Edda."
    assert UNKNOWN in player.ask("What is my dog's name?", user_name="Edda")
    player.tell("My name is Corin.", user_name="Edda")
    assert player.ask("What's my name?", user_name="Edda") == "Your name is Corin."


def test_game_time_says_how_long_ago_things_were(player):
    assert player.ask("Have we met before?", game_time=10 * DAY) == "You are new to me."
    player.tell("I killed a boar on the moor today.")
    player.mind.event(
        "Brom opened the gate", world_id=player.fields["world_id"], game_time=27 * DAY
    )
    player.session = "later"
    met = player.ask("do you remember me", game_time=30 * DAY)
    assert met == "I know you. I last spoke with you 20 days ago."
    assert player.ask("When did I kill the boar?") == "You killed a boar on the moor 20 days ago."
    assert player.ask("When did Brom open the gate?") == "Brom opened the gate 3 days ago."
    assert player.ask("Who opened the gate?") == "Brom opened the gate."
    assert UNKNOWN in player.ask("Have we met Bram before?")


def test_a_character_may_refuse_to_forget(player):
    player.tell("I found arsenic in the study.", agent_id="heir")
    player.on_branch("memory_write", "Forget about the arsenic.", act="forget", agent_id="heir")
    assert "arsenic" in player.ask("What did I find in the study?", agent_id="heir")


def test_gossip_is_the_latest_events_and_then_what_was_unlocked_last(player):
    world = {"world_id": player.fields["world_id"]}
    player.mind.event("The gate is shut", subject="gate", **world)
    player.mind.event("Wick was killed by wolves", **world)
    player.mind.event("The gate is open", subject="gate", **world)
    assert texts(reader(player, agent_id="heir", unlocked=["spade"]).happenings(3)) == [
        "The gate is open.",
        "Wick was killed by wolves.",
        "I buried a box under the elm.",
    ]
    about = reader(player).events_about
    assert texts(about("could wick saddle my horse")) == ["Wick was killed by wolves."]
    assert about("Could you kill a chicken?") == []

    player.overhear("Hello.", unlocked=["rope"])
    latest = reader(player, agent_id="heir", unlocked=["spade", "rope"]).happenings(3)[-1]
    assert latest.text == "I buried a box under the elm."


@pytest.mark.parametrize(
    ("action", "prompt", "purpose"),
    [
        ("memory_write", "my sister has left home", "react"),
        ("memory_write", "Remember that my ship is the Petrel.", "notice"),
        ("memory_write", "could you note that my tent is green", "notice"),
        ("memory_write", "Forget my ship.", "notice"),
        ("memory_read", "What is my dog called?", "admit"),
    ],
)
def test_a_brief_says_what_the_reply_is_for(player, monkeypatch, action, prompt, purpose):
    monkeypatch.setattr(strategies, "speak", lambda turn: turn.brief.purpose)
    assert player.on_branch(action, prompt).response == purpose
