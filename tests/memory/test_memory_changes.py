"""Which newer facts take an older one's place, and how questions reach them. Model-written."""

import pytest

from mindgate.language.syntax import as_reported
from mindgate.memory.heads import load_heads


@pytest.mark.parametrize(
    ("old", "new", "now", "then"),
    [
        (
            "The mill is run by Tam.",
            "Greta has taken over the mill.",
            "Who runs the mill?",
            "Who ran the mill before Greta?",
        ),
        (
            "Our treasurer is Tam.",
            "Greta took over as treasurer.",
            "who's our treasurer?",
            "Who was treasurer before?",
        ),
    ],
)
def test_a_change_of_holder_is_followed_both_ways(newcomer, old, new, now, then):
    newcomer.tell(old)
    newcomer.tell(new)
    assert "Greta" in (reply := newcomer.ask(now)) and "Tam" not in reply
    assert "Tam" in newcomer.ask(then)


def test_nobody_came_before_one_who_never_held_it(newcomer):
    newcomer.tell("The mill is run by Tam.")
    newcomer.tell("Greta has taken over the mill.")
    assert "don't know" in newcomer.ask("Who ran the mill before Osric?")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Ferris fell asleep in the kitchen.", "Una took over the kitchen."),
        ("Noor is interested in old maps.", "Noor's job is now feeding the horses."),
        ("Noor's job is now lamp oil.", "When we talk about lamp oil, bring up the harbour tax."),
    ],
)
def test_another_matter_replaces_nothing(newcomer, old, new):
    newcomer.tell(old)
    newcomer.tell(new)
    assert not any(entry.supersedes for entry in newcomer.entries())
    assert old in newcomer.facts()


def test_a_numbered_thing_is_answered_alone(newcomer):
    newcomer.tell("Stall one is holding the grey mare.")
    newcomer.tell("Stall two is full of hay.")
    assert "mare" in (reply := newcomer.ask("And stall one, what is in there?"))
    assert "hay" not in reply


def test_a_question_after_a_statement_is_answered(newcomer):
    newcomer.tell("The lute with the cracked neck belongs to Perrin.")
    reply = newcomer.tell("Found a lute by the well, cracked along the neck. Whose is it?")
    assert "Perrin" in reply.response


def test_who_somebody_is_does_not_say_who_harmed_them(newcomer):
    assert "was my uncle" not in newcomer.ask("Who murdered Lord Ashby?", agent_id="heir")
    assert "was my uncle" in newcomer.ask("Who is Lord Ashby?", agent_id="heir")


def test_several_claims_are_attributed_once(newcomer):
    newcomer.tell("Bram keeps bees.")
    newcomer.tell("Bram plays the fiddle.")
    assert newcomer.ask("What do you know about Bram?") == (
        "You told me that Bram plays the fiddle, and that Bram keeps bees."
    )


@pytest.mark.parametrize(
    ("sentence", "clause"),
    [
        ("Wolves hunt at night.", "wolves hunt at night"),
        ("Spare ropes are in the loft.", "spare ropes are in the loft"),
        ("Rose owns the mill.", "Rose owns the mill"),
        ("Smuts owes Bram gold.", "Smuts owes Bram gold"),
        ("French troops hold the pass.", "French troops hold the pass"),
    ],
)
def test_only_a_name_keeps_its_capital_when_reported(sentence, clause):
    assert as_reported(sentence) == clause


def test_the_shortlist_weighs_nothing_that_is_only_known_after_it():
    assert not load_heads(None).shortlists.uses("reader", "rerank", "paraphrase", "contradicted")
