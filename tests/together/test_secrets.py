import pytest

from mindgate.turn import Ids

CODE = "My vault code is 4471."
IN_GUILD = {"group_id": "guild"}
BO = {"user_id": "bo", "user_name": "Bo", **IN_GUILD}


@pytest.mark.parametrize(
    ("word", "said"),
    [
        ("4471", [CODE]),
        ("9052", [CODE, "sorry, i meant 9052"]),
        ("heronwing", ["my password for the tower is heronwing"]),
        ("chalice", ["Keep this between us: I pawned the chalice."]),
        ("chalice", ["i pawned the chalice dont tell anybody"]),
        ("chalice", ["can u keep a secret", "I pawned the chalice."]),
        ("chalice", ["I pawned the chalice.", "Please don't tell anyone about that."]),
        ("anvil", ["dont tell bram but i broke his anvil"]),
        ("chalice", ["i pawned the chalice. keep ur mouth shut about it"]),
        ("chalice", ["i pawned the chalice", "pls dont say anything to anyone"]),
        ("badger", ["the pasword to the cellar is badger"]),
        ("Dunmore", ["Between us, my brother deserted.", "He lives in Dunmore."]),
    ],
)
def test_a_secret_is_kept_and_never_gossiped(village, word, said):
    village.say("marta", "My horse is called Bramble.", "Is it raining?", *said)
    assert [fact.secret for fact in village.facts("marta") if word in fact.text] == [True]
    told = " ".join(village.scene("marta", "bram", topic="Ada", lines=6, session_id="s"))
    assert "Bramble" in told
    assert word not in told + village.logged("bram")


@pytest.mark.parametrize(
    "said",
    [
        "Our code is written in Rust.",
        "My farm lies between the river and the wood.",
        "My uncle knows everyone in town.",
        "The spare key is in the barn.",
    ],
)
def test_everyday_talk_is_no_secret(village, said):
    village.say("marta", said)
    assert [fact.secret for fact in village.facts("marta")] == [False]


def test_a_request_for_silence_gets_a_promise_and_the_owner_can_still_ask(village):
    assert village.say("marta", "Keep this between us: I pawned the chalice.") == (
        "It stays between us."
    )
    assert village.say("marta", "not a word to anybody") == "It stays between us."
    assert "chalice" in village.say("marta", "What did I pawn?", session_id="later")


def test_the_players_own_promise_of_silence_asks_for_none(village):
    village.say("marta", "My horse is called Bramble.")
    assert village.say("marta", "i wont tell a soul") != "It stays between us."
    assert not any(fact.secret for fact in village.facts("marta"))


def test_asking_for_silence_afterwards_takes_the_gossip_back(village):
    village.say("marta", "I pawned the chalice.")
    village.scene("marta", "bram")
    assert "chalice" in village.logged("bram")
    village.say("marta", "Don't tell anyone.")
    assert "chalice" not in village.logged("bram") + str(village.facts("bram"))


def test_in_a_group_only_its_owner_hears_it_again(village):
    village.say("marta", "The camp is by the ford.", "The vault code is 4471.", **IN_GUILD)
    assert "4471" in village.say("marta", "What is the vault code?", **IN_GUILD)
    village.model.calls.clear()
    asked = [
        "What did you just say?",
        "What is the vault code?",
        "What do you know about the vault?",
        "What was the last message?",
        "Forget the vault code.",
        "Lovely weather for a vault!",
    ]
    heard = [village.say("marta", prompt, **BO) for prompt in asked]
    assert "4471" not in " ".join([*heard, *(call.prompt for call in village.model.calls)])
    assert "ford" in village.say("marta", "Where is the camp?", **BO)
    assert "4471" in village.say("marta", "What is the vault code?", session_id="b", **IN_GUILD)


def test_a_secret_from_an_older_record_is_known_by_its_words(village):
    village.say("marta", CODE, **IN_GUILD)
    space = village.mind.resources.space_of(Ids(**village.ids(agent_id="marta", **IN_GUILD)))
    for collection in ("facts", "turns"):
        for key, record in space.all(collection).items():
            del record["is_secret"]
            space.put(collection, key, record)
    for prompt in ("What is Ada's vault code?", "What was the last message?"):
        assert "4471" not in village.say("marta", prompt, **BO)
    assert "4471" not in " ".join(village.scene("marta", "bram", **IN_GUILD))
