import pytest

from mindgate.inference.scripted import ScriptedModel

UNKNOWN = "don't know"
KINDS = [
    ("semantic", "The capital of the realm is Oster.", "What is the realm's capital?", "Oster"),
    ("episodic", "We defeated the hydra last week.", "Which monster did we beat?", "hydra"),
    ("preference", "I prefer stealth to open combat.", "Which play style do I like?", "stealth"),
    ("spatial", "I keep the spare rope behind the forge.", "Where is the spare rope?", "forge"),
    (
        "procedural",
        "To make ink, first grind the soot, then add gum, then strain it.",
        "How did I say to make ink?",
        "grind the soot, then add gum, then strain",
    ),
]


@pytest.mark.parametrize(("kind", "fact", "question", "answer"), KINDS)
def test_each_kind_is_filtered_and_recalled(player, kind, fact, question, answer):
    player.say(*(row[1] for row in KINDS))
    assert len(player.facts(kind=kind)) == 1
    assert answer in player.facts(kind=kind)[0]
    assert answer in player.later(question)


def test_steps_told_one_by_one_come_back_in_order(player):
    for step in (
        "To open the vault, first turn the dial.",
        "Then pull the lever.",
        "Finally, knock.",
    ):
        player.on_branch("memory_write", step)
    reply = player.later("How did I say to open the vault?")
    assert reply.index("dial") < reply.index("lever") < reply.index("knock")


def test_facts_of_a_kind_can_expire(make_mind, player_of, clock):
    player = player_of(make_mind(clock=clock, memory={"expire_after_days": {"spatial": 2}}))
    player.say("I keep the spare rope behind the forge.", "My cat is called Miso.")
    assert "forge" in player.later("Where is the spare rope?")
    clock.advance(days=3)
    assert UNKNOWN in player.later("Where is the spare rope?")
    assert player.facts() == ["My cat is called Miso."]


def test_a_look_alike_is_no_answer(player):
    player.say("The swamp level has 5 torches.", "The castle level has 11 torches.")
    reply = player.later("How many torches does the castle level have?")
    assert reply == "You told me that the castle level has 11 torches."
    assert UNKNOWN in player.later("How many torches does the glacier level have?")


def test_a_two_step_question(player):
    player.say("My landlord is Osric.", "My dentist is Vanya.", "Vanya lives in Porto.")
    player.say("Osric lives in Bergen.")
    reply = player.later("Where does my landlord live?")
    assert "Bergen" in reply
    assert "Porto" not in reply


def test_a_stored_fact_can_outweigh_the_classifier(make_mind, player_of):
    player = player_of(make_mind())
    question = "We're flooding! Can you explain how to stop a bilge pump?"
    assert player.say(question).action != "memory_read"
    player.add("The bilge pump is stopped with a red lever.")
    assert player.later(question) == "The bilge pump is stopped with a red lever."
    assert player.say("The bilge pump is so noisy!").action != "memory_read"


def test_two_questions_at_once(player):
    player.say("My cat is called Miso.", "My boat is moored at pier 4.", "I was born in Lyon.")
    reply = player.later("What is my cat called, and where is my boat moored?")
    assert reply == "Your cat is called Miso. Your boat is moored at pier 4."


def test_what_did_i_just_ask_for(player):
    player.say("Generate a mossy stone texture.", "Thanks!")
    assert "mossy stone texture" in player.say("What did I just ask for?").response


def test_what_did_you_just_say(player):
    player.say("Hello there!")
    assert player.say("What did you just say?").response == 'I said, "Good to see you."'


def test_what_do_you_know_about_me(player):
    assert UNKNOWN in player.say("What do you know about me?").response
    player.say("My cat is called Miso.", "I live in Lyon.", "I live in Nice now.")
    reply = player.later("What do you know about me?")
    assert "Your cat is called Miso." in reply
    assert "Nice" in reply
    assert "Lyon" not in reply


def test_what_do_you_know_about_someone(player):
    player.say("Bram is our tester.", "Isla is our composer.", "Bram lives in Cork.")
    reply = player.later("What do you remember about Bram?")
    assert reply == "You told me that Bram lives in Cork. Bram is your tester."


def test_the_scene_answers_and_is_not_kept(player, on_disk):
    scene = "A grey wolf sleeps by the hearth. The oubliette is locked."
    reply = player.say("Remind me, where does the wolf sleep?", world_context=scene)
    assert (reply.response, reply.memories) == ("A grey wolf sleeps by the hearth.", [])
    assert UNKNOWN in player.later("Remind me, where does the wolf sleep?")
    assert not on_disk(player.mind, "oubliette")


def test_conversation_draws_on_relevant_facts_only(player, model):
    player.say("My dog is called Biscuit.", "The cellar floods every spring.")
    player.later("I just love taking my dog for walks, don't you?")
    prompt = next(call.prompt for call in reversed(model.calls) if not call.generation.schema)
    assert "The player's dog is called Biscuit." in prompt
    assert "cellar" not in prompt


def test_auto_quotes_without_the_model(player, model):
    player.say("My cat is called Miso.")
    assert player.later("What is my cat called?") == "Your cat is called Miso."
    assert model.calls == []


@pytest.mark.parametrize(
    ("generated", "passes"),
    [
        ("Why, your cat is called Miso, of course.", True),
        ("Your cat is called Miso, and your dog is Rex.", False),
        ("Your cat Miso is 12.", False),
        ("Your cat has a lovely name.", False),
        ("Your cat is not called Miso.", False),
        ("My cat is called Miso.", False),
    ],
)
def test_a_generated_reply_is_checked(make_mind, player_of, generated, passes):
    nodes = {"memory_read": {"strategy": "generate"}}
    player = player_of(make_mind(nodes=nodes, chat_models={"": ScriptedModel(generated)}))
    player.say("My cat is called Miso.")
    expected = generated if passes else "Your cat is called Miso."
    assert player.later("What is my cat called?") == expected


@pytest.mark.parametrize(("strategy", "generates"), [("auto", True), ("quote", False)])
def test_a_rambling_fact_is_never_read_out_whole(make_mind, player_of, strategy, generates):
    model = ScriptedModel("Your boat is moored at Skerry.")
    player = player_of(
        make_mind(nodes={"memory_read": {"strategy": strategy}}, chat_models={"": model})
    )
    player.add("My boat is moored at Skerry, " + "past the long and winding grey sea wall, " * 9)
    reply = player.later("Where is my boat moored?")
    assert "Skerry" in reply
    assert len(reply.split()) <= 60
    assert bool(model.calls) == generates


def test_the_paper_profile_retires_nothing_and_leaves_the_choice_to_the_model(make_mind, player_of):
    def script(messages, generation):
        if not generation.schema:
            return "Blue."
        colours = [
            colour for colour in ("red", "blue") if f"banner is {colour}" in messages[-1].text
        ]
        return f'[{{"fact": "The banner is {colours[0]}."}}]' if colours else "[]"

    model = ScriptedModel(script)
    nodes = {"classify": {"strategy": "default"}}
    player = player_of(make_mind(profile="paper", nodes=nodes, chat_models={"": model}))
    player.say("My banner is red.", "My banner is blue now.")
    assert player.facts() == ["The banner is red.", "The banner is blue."]
    assert player.later("What colour is my banner?") == "Blue."
    prompt = next(call.prompt for call in reversed(model.calls) if not call.generation.schema)
    assert prompt.index("The banner is red.") < prompt.index("The banner is blue.")
