"""Recall is right or silent, and what is stored is what was stated. The text is model-written."""

import json

import pytest

from mindgate.language.questions import Question
from mindgate.memory.heads import BUILT_IN
from mindgate.memory.read.excerpts import excerpt
from mindgate.memory.read.restating import as_statement

UNKNOWN = "don't know"


def test_facts_dropped_in_chat_are_found_in_other_words(newcomer):
    for line in (
        "ha, same here. i havent touched meat in years, im vegetarian",
        "not bad, my corgi woke me up at five tho",
        "i weld pipelines for a living",
        "what is your favourite pudding? mine is treacle tart",
    ):
        newcomer.overhear(line)
    assert "vegetarian" in newcomer.ask("Have I got any dietary rules?")
    assert "corgi" in newcomer.ask("Have I got a pet?")
    assert "weld" in newcomer.ask("What's my line of work?")
    assert "treacle tart" in newcomer.ask("Which pudding is my favourite?")
    assert UNKNOWN in newcomer.ask("Which novelist is my favourite?")


@pytest.mark.parametrize(
    ("fact", "question"),
    [
        ("My horse is called Bramble.", "What is my dog called?"),
        ("My horse is called Bramble.", "What is my name?"),
        ("I owe Hodge 50 gold.", "How much do I owe Bram?"),
        ("i owe hodge 50 gold", "how much do i owe bram"),
        ("Mabel owes me 9 silver.", "How much do I owe Mabel?"),
        ("Brom knows that Ana lives in Dunmore.", "Where does Brom live?"),
        ("My niece is nine years old.", "How old am I?"),
    ],
)
def test_a_neighbouring_fact_is_no_answer(newcomer, fact, question):
    newcomer.tell(fact)
    assert UNKNOWN in newcomer.ask(question)


def test_one_question_gathers_several_facts(newcomer):
    for line in ("I have two cats.", "I live in Lyon.", "I also keep a parrot."):
        newcomer.tell(line)
    reply = newcomer.ask("Which animals do I have?")
    assert ("cats" in reply, "parrot" in reply, "Lyon" in reply) == (True, True, False)


def test_a_paragraph_is_answered_with_the_part_asked_for(newcomer):
    reply = newcomer.ask("Who made the great staircase of Ashby Hall?", agent_id="heir")
    assert "Joos Verhaal" in reply
    assert len(reply.split()) < 45
    fire = newcomer.ask("What is the burning of the east wing called?", agent_id="heir")
    assert "Candlemas Fire" in fire
    assert UNKNOWN in newcomer.ask("Who rebuilt the east wing of Ashby Hall?", agent_id="heir")


def test_an_excerpt_keeps_whole_clauses_around_the_answer():
    text = "The first king ruled well, " * 9 + "but the last was Odo, " + "whom none mourned, " * 9
    part = excerpt(text, "Odo")
    assert part.startswith("...The first king")
    assert "the last was Odo" in part
    assert len(part.split()) <= 40
    assert excerpt("It rained. Odo came.", "Odo") == "Odo came."


@pytest.mark.parametrize(
    ("question", "answer", "statement"),
    [
        ("what is my dog called", "Rex", "My dog is called Rex."),
        ("Where does my aunt live?", "Cork", "My aunt live in Cork."),
        ("Who opened the gate?", "Brom", "Brom opened the gate."),
        ("How many goats do I have?", "9", "I have 9 goats."),
        ("Am I married?", "", "I am married."),
    ],
)
def test_a_question_and_its_answer_make_a_statement(question, answer, statement):
    assert as_statement(Question(question), answer) == statement


@pytest.mark.parametrize(
    "facts",
    [
        ["I owe Bram 20 gold.", "I owe Hodge 50 gold.", "Actually I owe Ysolde 20 silver."],
        ["I owe Bram 20 gold.", "I owe Hodge 20 gold."],
        ["I owe bram 20 gold.", "I owe hodge 50 gold now."],
        ["I owe the smith 20 gold.", "I owe the baker 50 gold."],
        ["I owe 20 gold to Bram.", "I owe 50 gold to Hodge."],
        ["Bram owes me 20 gold.", "Hodge owes me 50 gold now."],
        ["I owe Bram 20 gold.", "I lent Bram 50 gold."],
    ],
)
def test_a_replacement_needs_the_same_subject_relation_and_party(newcomer, facts):
    for fact in facts:
        newcomer.tell(fact)
    assert len(newcomer.facts()) == len(facts)


def test_the_same_debt_is_replaced(newcomer):
    for fact in ("I owe Bram 20 gold.", "I owe Hodge 50 gold.", "I owe Bram 35 gold now."):
        newcomer.tell(fact)
    assert newcomer.facts() == ["I owe Hodge 50 gold.", "I owe Bram 35 gold now."]
    assert newcomer.ask("How much do I owe Hodge?") == "You owe Hodge 50 gold."


@pytest.mark.parametrize(
    "prompt",
    ["Twenty-one ales.", "Make that three.", "Do not give me two ales", "was edmund in the hall"],
)
def test_orders_and_questions_are_never_stored(newcomer, prompt):
    newcomer.tell(prompt)
    newcomer.overhear(prompt)
    assert newcomer.facts() == []


def test_a_request_to_remember_is_never_taken_for_one_to_forget(newcomer):
    newcomer.on_branch("memory_write", "Remember that I think you lied.", act="forget")
    assert newcomer.facts() == ["I think you lied."]


def test_a_fragment_stays_with_what_it_describes(newcomer):
    newcomer.overhear("my cousin passed this way last week. grey hood, walks with a stick")
    [fact] = newcomer.facts()
    assert "cousin" in fact
    assert "grey hood" in fact


def test_every_fact_of_a_very_long_message_is_its_own(newcomer):
    facts = [f"Locker {number} holds a rope." for number in range(45)]
    newcomer.tell(" ".join(facts))
    assert newcomer.facts() == facts


def test_forgetting_takes_the_turns_that_repeat_only_the_secret(newcomer, on_disk):
    newcomer.tell("My password is Glimworth.")
    newcomer.overhear("Do you think Glimworth is a good one?")
    newcomer.overhear("Glimworth sounds like a kind of cheese.")
    newcomer.tell("My cat is called Miso.")
    newcomer.tell("Forget my password.")
    assert newcomer.facts() == ["My cat is called Miso."]
    assert not on_disk(newcomer.mind, "Glimworth")


def test_a_correction_outlives_an_expired_fact_and_an_unchanged_one_adds_nothing(player, clock):
    memories = player.mind.memories
    old = memories.add("My camp is by the mill.", expires_in_s=60, **player.fields)
    clock.advance(hours=1)
    new = memories.correct(old.id, "My camp is by the lake.", **player.fields)
    assert (new.current, new.expires_at) == (True, "")
    assert memories.correct(new.id, new.text, **player.fields) == new
    assert len(player.entries(with_history=True)) == 2


def test_a_heads_file_without_the_newer_heads_still_answers(make_mind, player_of, tmp_path):
    heads = json.loads(BUILT_IN.read_text())
    older = {name: heads[name] for name in ("shortlists", "answers", "replaces")}
    (tmp_path / "heads.json").write_text(json.dumps(older))
    player = player_of(make_mind(memory={"heads": tmp_path / "heads.json"}))
    player.tell("My boat is moored at pier 4.")
    assert player.ask("Where is my boat moored?") == "Your boat is moored at pier 4."
    assert UNKNOWN in player.ask("Who is the mayor?")
