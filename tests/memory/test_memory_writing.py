import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from mindgate.errors import InvalidInputError, StorageError
from mindgate.inference.scripted import ScriptedModel
from mindgate.storage import Space

UNKNOWN = "don't know"


def test_one_message_gives_several_facts(player):
    reply = player.say("My bow is made of yew and my dagger is silver.")
    assert [memory.text for memory in reply.memories] == player.facts()
    assert player.facts() == ["My bow is made of yew.", "My dagger is silver."]
    assert player.later("What is my bow made of?") == "Your bow is made of yew."


def test_the_request_to_remember_is_not_part_of_the_fact(player):
    player.say("Oh, by the way, please remember that my ship is the Petrel, thanks")
    assert player.facts() == ["My ship is the Petrel."]


def test_a_pronoun_is_stored_as_the_name(player):
    player.say("My mentor is Ysolde.", "She used to work at the observatory.")
    assert player.facts()[-1] == "Ysolde used to work at the observatory."


def test_a_pronoun_in_a_question_follows_the_last_answer(player):
    player.say("My mentor is Ysolde.", "Ysolde lives in Ghent.", "My cousin Bram lives in Cork.")
    player.later("Who is my mentor?")
    assert "Ghent" in player.say("Where did I say she lives?").response


def test_a_relative_date_is_fixed_when_it_is_said(player, clock):
    player.say("The playtest is tomorrow.")
    assert player.later("When is the playtest?") == "You told me that the playtest is tomorrow."
    clock.advance(days=5)
    reply = player.later("When was the playtest?")
    assert "11 March" in reply
    assert "tomorrow" not in reply


def test_a_repeated_fact_is_refreshed(player, clock):
    player.say("Our game is called Saltmarsh.", "Our game is called Saltmarsh.")
    clock.advance(days=1)
    player.say("The name of our game is Saltmarsh.")
    [entry] = player.entries(with_history=True)
    assert len(entry.turn_ids) == 3
    assert entry.confirmed_at > entry.said_at
    assert "Saltmarsh" in player.later("What is our game called?")


@pytest.mark.parametrize("name", ["Ярослава", "さくら", "Nguyễn Thị Ánh", "김민준"])
def test_a_name_keeps_its_script(player, name):
    player.say(f"My sister is called {name}.")
    assert name in player.later("What is my sister called?")


def test_whom_a_fact_is_about_is_kept_apart(player):
    player.say("Tara's birthday is in July.")
    assert UNKNOWN in player.later("When is my birthday?")
    player.say("My birthday is in May.")
    assert player.later("When is my birthday?") == "Your birthday is in May."
    hers = player.later("When is Tara's birthday?")
    assert hers == "You told me that Tara's birthday is in July."


@pytest.mark.parametrize(
    "prompt",
    [
        "What if my horse was called Thunder?",
        "Imagine my horse is called Thunder.",
        "Is my horse called Thunder?",
        "If I had a horse I'd call it Thunder.",
    ],
)
def test_questions_and_suppositions_are_not_facts(player, prompt):
    player.say(prompt)
    assert player.facts() == []
    assert UNKNOWN in player.later("What is my horse called?")


def test_the_characters_lines_are_not_the_players_facts(make_mind, player_of):
    def script(_, generation):
        proposal = '[{"fact": "I am a blacksmith."}, {"fact": "I am from Dunmore."}]'
        return proposal if generation.schema else "I am a blacksmith. You are from Dunmore."

    player = player_of(make_mind(chat_models={"": ScriptedModel(script)}))
    player.say("What do you do for a living?", "Guess where I'm from.")
    assert player.mind.resources.memory.wait_for_observations(60)
    assert player.facts() == []
    assert UNKNOWN in player.later("What is my job?")
    assert UNKNOWN in player.later("Where am I from?")


def test_blank_input_stores_and_reveals_nothing(player):
    player.say("My camp is by the waterfall.")
    for blank in ("", "   \n"):
        with pytest.raises(InvalidInputError) as error:
            player.say(blank)
        assert "waterfall" not in str(error.value)
    assert len(player.facts()) == 1
    assert "waterfall" in player.later("Where is my camp?")


def test_a_name_survives_a_model_that_writes_broken_json(make_mind, player_of):
    player = player_of(make_mind(chat_models={"": ScriptedModel('[{"fact": "My sh')}))
    player.say('Remember that my ship is called "Gull {II}".')
    assert '"Gull {II}"' in player.later("What is my ship called?")


@pytest.mark.parametrize("piece", ["ok ", "my cat is grey, ", "x", "what A "])
def test_the_longest_messages_are_handled(player, piece):
    player.say("My camp is by the waterfall.")
    for action in ("memory_write", "memory_read"):
        assert player.on_branch(action, (piece * 8000)[:8000]).response
    assert "waterfall" in player.later("Where is my camp?")


def test_a_failed_save_is_never_confirmed(player, monkeypatch):
    def refuse(*_):
        raise StorageError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(Space, "put_many", refuse)
        with pytest.raises(StorageError):
            player.say("My camp is by the waterfall.")
    assert player.facts() == []


def test_a_write_waits_for_a_locked_database(player):
    player.say("My camp is by the waterfall.")
    files = player.mind.resources.settings.data_dir.glob("*.sqlite*")
    others = [
        sqlite3.connect(file, isolation_level=None, check_same_thread=False)
        for file in files
        if not file.name.endswith(("-wal", "-shm"))
    ]
    assert others
    for other in others:
        other.execute("BEGIN IMMEDIATE")
    release = threading.Timer(2, lambda: [other.close() for other in others])
    release.start()
    player.say("Remember that the demo build is number 48.")
    release.join()
    assert "48" in player.later("Which build is the demo?")


def test_simultaneous_players_each_get_their_own(mind, player_of):
    players = {number: player_of(mind, f"player-{number}") for number in range(101, 109)}
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: players[n].say(f"My locker number is {n}"), players))
        replies = list(pool.map(lambda p: p.later("What is my locker number?"), players.values()))
    assert replies == [f"Your locker number is {number}." for number in players]


def test_a_fact_outlasts_the_window_and_a_restart(make_mind, player_of, tmp_path):
    first = player_of(make_mind(data_dir=tmp_path / "kept"))
    first.say("My mentor is called Ysolde.", *["Hello there!"] * 20)
    assert "Ysolde" in first.say("Who is my mentor?").response
    first.mind.close()
    other_encoder = {"encoder": "intfloat/e5-small-v2"}
    for memory in ({}, other_encoder):
        with make_mind(data_dir=tmp_path / "kept", memory=memory) as mind:
            assert player_of(mind).facts(q="teacher") == ["My mentor is called Ysolde."]
