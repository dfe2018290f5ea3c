import json
import threading

import pytest

from mindgate.inference.scripted import ScriptedModel

REMARK = "My brother Anton drives a tram in Lisbon, isn't that funny?"


def proposing(*facts):
    proposals = json.dumps([{"fact": fact} for fact in facts])
    return {"": ScriptedModel(lambda _, generation: proposals if generation.schema else "I see.")}


def observed(player):
    return [entry.text for entry in player.entries() if entry.origin == "observed"]


def drain(player):
    assert player.mind.resources.memory.wait_for_observations(120)


def test_a_fact_said_in_passing_is_found_at_once(make_mind, player_of):
    player = player_of(make_mind(memory={"extraction": "off"}))
    player.overhear(REMARK)
    assert "tram" in player.later("What does my brother drive?")
    [remark] = player.entries()
    assert (remark.text, remark.origin) == ("My brother Anton drives a tram in Lisbon.", "remark")
    player.mind.memories.erase(remark.id, **player.fields)
    assert "don't know" in player.later("What does my brother drive?")


def test_a_fact_beside_a_request_is_stored(player):
    reply = player.say("Our game is called Saltmarsh. Generate a mossy stone texture for it.")
    assert reply.action == "route"
    assert "Saltmarsh" in player.later("What is our game called?")


def test_only_proposals_that_the_message_bears_out_are_stored(make_mind, player_of):
    proposals = ["My brother drives a tram.", "My brother drives a bus.", "I drive a tram."]
    player = player_of(make_mind(chat_models=proposing(*proposals)))
    player.overhear(REMARK)
    drain(player)
    assert observed(player) == [proposals[0]]


def test_a_pets_name_is_not_taken_for_the_speakers(make_mind, player_of):
    player = player_of(make_mind(chat_models=proposing("My name is Pickle.")))
    player.overhear("Do you like cats? Mine is called Pickle and she hates everyone.")
    drain(player)
    assert observed(player) == []


def test_a_late_proposal_does_not_undo_a_correction(make_mind, player_of):
    resume = threading.Event()

    def script(_, generation):
        if generation.schema:
            resume.wait(60)
            return '[{"fact": "My brother lives in Lisbon."}]'
        return "I see."

    player = player_of(make_mind(chat_models={"": ScriptedModel(script)}))
    player.overhear("My brother lives in Lisbon, isn't that lovely?")
    player.say("Actually my brother lives in Porto now.")
    resume.set()
    drain(player)
    assert player.facts() == ["My brother lives in Porto now."]
    assert "Lisbon" not in player.later("Where does my brother live?")


def test_small_talk_and_plain_facts_never_reach_langmem(player, model):
    player.say("Hello there!", "My cat is called Miso.", "What is my cat called?")
    drain(player)
    assert not any(call.generation.schema for call in model.calls)


def test_cut_off_json_loses_nothing(make_mind, player_of):
    model = ScriptedModel('[{"fact": "My bro')
    player = player_of(make_mind(chat_models={"": model}))
    player.overhear(REMARK)
    drain(player)
    assert any(call.generation.schema for call in model.calls)
    assert "tram" in player.later("What does my brother drive?")


def test_an_observation_survives_a_restart(make_mind, player_of, tmp_path):
    reached = threading.Event()

    def stalls(_, generation):
        if generation.schema:
            reached.set()
            generation.cancel.wait(60)
        return "I see."

    first = player_of(
        make_mind(data_dir=tmp_path / "kept", chat_models={"": ScriptedModel(stalls)})
    )
    first.overhear(REMARK)
    assert reached.wait(60)
    first.mind.close()
    fact = "My brother drives a tram."
    second = player_of(make_mind(data_dir=tmp_path / "kept", chat_models=proposing(fact)))
    drain(second)
    assert observed(second) == [fact]


@pytest.mark.real_model
def test_langmem_on_a_real_model_stores_a_remark(make_mind, player_of):
    player = player_of(make_mind(chat_models={}, chat_model="smollm2-1.7b"))
    player.overhear("I live in Bergen so I'm used to rain, are you?", max_tokens=4)
    drain(player)
    assert any("Bergen" in e.text and e.origin == "observed" for e in player.entries())
    player.say('Remember that my ship is called "Gull {II}".')
    assert '"Gull {II}"' in player.later("What is my ship called?")
