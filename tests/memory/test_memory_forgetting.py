import threading

from mindgate.inference.scripted import ScriptedModel

UNKNOWN = "don't know"


def test_forgetting_erases_the_fact_its_history_and_its_echoes(player, on_disk):
    player.say("My vault code is zq4471.", "My vault code is zq9052 now.", "My cat is called Miso.")
    assert "zq9052" in player.say("What is my vault code?").response
    assert on_disk(player.mind, "zq4471")
    player.say("Is my vault code still zq9052?")
    player.say("Please forget my vault code zq9052.")
    assert player.facts(with_history=True) == ["My cat is called Miso."]
    assert UNKNOWN in player.say("What is my vault code?").response
    assert UNKNOWN in player.later("What was my vault code before?")
    assert not on_disk(player.mind, "zq4471")
    assert not on_disk(player.mind, "zq9052")


def test_the_window_does_not_bring_it_back(player, model):
    player.say("My vault code is zq4471.", "Forget my vault code.", "Hello, how are you?")
    assert "zq4471" not in model.calls[-1].prompt


def test_forget_that_means_the_last_thing_told(player):
    player.say("My cat is called Miso.", "My uncle is in prison.", "Actually, forget that.")
    assert player.facts() == ["My cat is called Miso."]


def test_the_other_fact_of_the_same_message_stays(player, on_disk):
    player.say("My cat is called Miso and my vault code is zq4471.", "Forget my vault code.")
    assert player.facts() == ["My cat is called Miso."]
    assert not on_disk(player.mind, "zq4471")


def test_forgetting_a_person_takes_every_fact_about_them(player):
    player.say("Bram is our tester.", "Bram lives in Cork.", "Isla is our composer.")
    player.say("Forget what I told you about Bram.")
    assert player.facts() == ["Isla is our composer."]


def test_a_look_alike_is_not_erased(player):
    player.say("My alarm code is 9031.", "Forget my locker code.")
    assert player.facts() == ["My alarm code is 9031."]


def test_a_new_value_beside_the_order_is_kept(player, on_disk):
    player.say("My vault code is zq4471.")
    player.on_branch("memory_write", "Delete my vault code, it is 9052 now.", act="forget")
    assert "9052" in player.later("What is my vault code?")
    assert not on_disk(player.mind, "zq4471")


def test_a_doubtful_erasure_asks_first(player):
    player.say("My cat is called Miso.", "What is my cat called?")
    assert "Shall I forget" in player.say("Please forget that.").response
    assert len(player.facts()) == 1
    player.say("Yes.")
    assert player.facts() == []


def test_dont_forget_stores(player):
    player.say("My cat is called Miso.", "Don't forget that my cat is diabetic.")
    assert player.facts() == ["My cat is called Miso.", "My cat is diabetic."]


def test_a_pending_observation_does_not_bring_it_back(make_mind, player_of, on_disk):
    reached, resume = threading.Event(), threading.Event()

    def script(_, generation):
        if not generation.schema:
            return "I see."
        reached.set()
        resume.wait(60)
        return '[{"about": "my brother"}]'

    player = player_of(make_mind(chat_models={"": ScriptedModel(script)}))
    player.overhear("My brother flew off in a zeppelin and hasn't come back.")
    player.say("Goodbye!")
    assert reached.wait(60)
    player.say("Forget what I said about my brother.")
    resume.set()
    assert player.mind.resources.memory.wait_for_observations(60)
    assert player.facts() == []
    assert not on_disk(player.mind, "zeppelin")


def test_erasing_everything_asks_first(player):
    player.say("My banner is green.")
    assert "?" in player.say("Forget everything about me.").response
    player.say("No.")
    assert player.facts() == ["My banner is green."]


def test_erasing_one_player_leaves_another(mind, player_of, on_disk):
    first, second = player_of(mind, "a"), player_of(mind, "b")
    first.say("My banner is chartreuse.")
    second.say("My banner is purple.")
    first.say("Forget everything about me.", "Yes.")
    assert UNKNOWN in first.later("What colour is my banner?")
    assert "purple" in second.later("What colour is my banner?")
    assert not on_disk(mind, "chartreuse")


def test_in_a_group_only_the_speaker_is_erased(mind, player_of):
    mira, theo = (player_of(mind, name, group_id="team") for name in ("Mira", "Theo"))
    mira.say("My desk is by the window.")
    theo.say("My favourite snack is popcorn.")
    mira.say("Forget Theo's favourite snack.")
    mira.say("Forget everything about me.", "Yes.")
    assert theo.facts() == ["My favourite snack is popcorn."]
