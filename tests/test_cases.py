"""Faults seen in similar products that need a character's own persona to show."""

import re

import pytest

from mindgate.inference.scripted import ScriptedModel


@pytest.fixture
def cast(make_mind, tmp_path):
    def make(persona, model):
        (folder := tmp_path / "cast").mkdir()
        (folder / "default.toml").write_text(f'name = "Orla"\npersona = "{persona}"\n')
        return make_mind(characters=folder, chat_models={"": model})

    return make


def test_neither_persona_nor_guess_nor_prompt_becomes_a_fact_about_the_player(cast, client_for):
    def script(messages, generation):
        if not generation.schema:
            return "I work as a blacksmith. You are from Dunmore, I'd wager."
        # A small model hands back its own instructions and their examples.
        echoed = re.findall(r"[A-Z][\w ',]+\.", messages[0].text)[:3]
        facts = ["My job is blacksmith.", "I am from Dunmore.", *echoed]
        return "[" + ", ".join(f'{{"fact": "{fact}"}}' for fact in facts) + "]"

    mind = cast("You are Orla. You are a blacksmith, from Dunmore.", ScriptedModel(script))
    for prompt in ("What do you do for a living?", "Guess where I'm from."):
        mind.turn(prompt, "first", user_id="ada")
    assert mind.resources.memory.wait_for_observations(180)
    listed = client_for(mind).get("/v1/memories?user_id=ada").json()["memories"]
    assert [(f["origin"], f["text"]) for f in listed] == [("own", "I work as a blacksmith.")]
    unknown = mind.turn("What is my job?", "first", user_id="stranger").response
    for question in ("What is my job?", "Where am I from?"):
        reply = mind.turn(question, "later", user_id="ada")
        assert (reply.response, reply.memories) == (unknown, [])
    assert "don't" in unknown


def test_a_bards_gestures_reach_no_token_and_no_sentence(cast):
    line = "*drops his lute* You're back! [clutches chest] My heart sings. *bows low*"
    mind = cast("You are Orla, a theatrical bard.", ScriptedModel(lambda *_: iter(line)))
    events = list(mind.stream("Show me how surprised you are that I came back!"))

    def texts(kind):
        return [content.text for name, content in events if name == kind]

    assert texts("sentence") == ["You're back!", "My heart sings."]
    assert "".join(texts("token")) == events[-1][1].response == "You're back! My heart sings."
