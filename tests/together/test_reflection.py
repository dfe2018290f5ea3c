import json
import threading

import pytest

from mindgate.inference.scripted import ScriptedModel
from mindgate.turn import Ids

MISSING = "My sister has gone missing."
DEBT = "I'll pay you back for the saddle."
LAST_TIME = "What did we talk about last time?"
IN_GUILD = {"group_id": "guild"}


def naming(*subjects):
    return json.dumps([{"about": subject} for subject in subjects])


def drain(village):
    assert village.mind.resources.memory.wait_for_observations(120)


def leave(village, *said, **fields):
    village.say("marta", *said, "Goodbye!", **fields)
    drain(village)


def back(village, *said, **fields):
    return village.say("marta", *said, session_id="later", **fields)


def stored(village, **fields):
    space = village.mind.resources.space_of(Ids(**village.ids(agent_id="marta", **fields)))
    return list(space.all("reflections").values())


def stalling(reached, resume):
    def script(_, generation):
        if not generation.schema:
            return "I see."
        reached.set()
        (resume or generation.cancel).wait(60)
        return naming("my sister")

    return {"": ScriptedModel(script)}


def test_a_returning_player_is_asked_once_after_what_langmem_named(village):
    village.proposals = naming("my sister")
    leave(village, "My roof is leaking badly.", MISSING)
    assert back(village, "Hello!") == "Welcome back. Any word of your sister?"
    assert "Welcome back" not in back(village, "Hello!")
    leave(village, session_id="later")
    assert "sister" not in village.say("marta", "Hello!", session_id="third")


def test_each_note_has_its_kind_and_its_turn(village):
    said = ["Lovely weather today.", MISSING, DEBT, "I won the pie contest.", "Where is the mill?"]
    leave(village, *said)
    turns = village.mind.turns.page(**village.ids(agent_id="marta"))[0]
    prompts = {turn.id: turn.prompt for turn in turns}
    notes = {note["kind"]: (note["text"], prompts[note["turns"][0]]) for note in stored(village)}
    kinds = ["open", "promised", "happened", "asked"]
    assert notes == {kind: (text, text) for kind, text in zip(kinds, said[1:], strict=True)}


@pytest.mark.parametrize("proposals", [naming("my wife"), '[{"about": "my si', '[{"who": 1}]'])
def test_nothing_that_the_model_makes_up_is_kept(village, proposals):
    village.proposals = proposals
    leave(village, MISSING)
    assert [(note["text"], note["about"]) for note in stored(village)] == [(MISSING, "")]
    assert back(village, "Hello!") == (
        "Welcome back. You told me that your sister has gone missing. Any news?"
    )


@pytest.mark.parametrize("question", [LAST_TIME, "hey wat did we chat about before"])
def test_the_last_talk_is_retold(village, question):
    leave(village, MISSING, DEBT)
    assert back(village, "My cat is called Miso.", question) == (
        "I remember our last talk. You told me that your sister has gone missing, and that "
        "you'll pay me back for the saddle."
    )


def test_a_promise_is_recalled_whoever_made_it(village):
    village.say("marta", "I'll have your cloak mended by spring.", kind="character_line")
    leave(village, "I won the pie contest.", DEBT)
    answer = back(village, "what did we promise")
    assert 'I said, "I\'ll have your cloak mended by spring."' in answer
    assert "saddle" in answer
    assert "pie" not in answer


@pytest.mark.parametrize(
    "then", ["lol jk", "Oh, never mind, I found her.", "Please don't tell anyone."]
)
def test_what_was_taken_back_settled_or_hushed_is_not_asked_after(village, then):
    leave(village, MISSING, then)
    assert "sister" not in back(village, "Hello!")


def noted(village, *said):
    leave(village, *said)
    return {note["text"]: note["kind"] for note in stored(village) if note["by"] == "player"}


@pytest.mark.parametrize(
    "said",
    [
        ["a thief took my lantern", "what a day", "brr", "so cold", "oh wait its on my belt nvm"],
        ["my ferret has escaped", "hm", "ah there he is, in the flour bin"],
        ["ill paint your fence tomorrow", "hmm", "actually no, i changed my mind"],
        ["suppose i was the queen", "id ban all turnips", "my palace has a hundred rooms"],
        ["what if we were pirates", "we would bury the gold on an island"],
        ["they doubled my rent??"],
    ],
)
def test_what_was_undone_or_never_stated_leaves_no_note(village, said):
    assert noted(village, *said) == {}


@pytest.mark.parametrize(
    ("said", "kind"),
    [
        ("Got a lovely new cloak.", "happened"),
        ("We drove the wolves off the farm.", "happened"),
        ("Im not fond of horses.", "told"),
        ("My uncle keeps pigeons.", "told"),
        ("Robbers took my mule.", "open"),
    ],
)
def test_only_an_event_happened_and_only_a_trouble_is_open(village, said, kind):
    assert noted(village, said) == {said: kind}


@pytest.mark.parametrize(
    "said",
    [
        "I got the bakers dog out.",
        "I bought a farm but the deed was a forgery.",
        "I won the archery prize. But the judges gave it to Rolf.",
    ],
)
def test_a_statement_is_kept_with_all_that_qualifies_it(village, said):
    assert list(noted(village, said)) == [said]


def test_news_is_parted_from_a_question_and_from_other_news(village):
    notes = noted(village, "My son is lost, have you seen him?", f"I won the pie contest. {DEBT}")
    assert notes.items() >= {
        ("My son is lost.", "open"),
        ("I won the pie contest.", "happened"),
        (DEBT, "promised"),
    }


def test_later_news_of_the_same_thing_replaces_an_open_matter(village):
    notes = noted(village, "my loom is broken", MISSING, "got the loom fixed btw")
    assert notes == {MISSING: "open", "Got the loom fixed.": "happened"}


def test_a_laugh_or_a_curt_goodbye_undoes_nothing(village):
    notes = noted(village, "lol i beat the troll", MISSING, "cya")
    assert notes.keys() == {"I beat the troll.", MISSING}


def test_a_promise_falls_with_the_request_that_was_refused(village):
    village.say("marta", "Lend me your ladder.", "I'll bring it back tomorrow.", kind="player_line")
    village.say("marta", "No, I won't part with that ladder.", kind="character_line")
    notes = noted(village, DEBT)
    assert [text for text, kind in notes.items() if kind == "promised"] == [DEBT]


def test_correcting_either_half_of_a_note_retires_it(village):
    leave(village, "My brother lives in Lisbon and my horse is called Pepper.", MISSING)
    assert "Pepper" not in back(village, "Actually my horse is called Storm now.", LAST_TIME)


def test_what_the_player_has_spoken_of_since_is_not_asked_after(village):
    leave(village, MISSING)
    assert "Welcome back" not in back(village, "My sister sends her love.", "Goodbye!", "Hello!")


def test_a_note_never_guesses_what_it_stands_for(village):
    leave(village, "Priya is working on the bridge.", "I'll let you know how it goes.")
    assert "I'll let you know how it goes." in [note["text"] for note in stored(village)]
    assert "you'll let me know how it goes" in back(village, LAST_TIME)


def test_a_note_keeps_its_hedge_and_a_fragment_is_quoted(village):
    leave(village, "my cart was stolen i think", "got thrown out of the guild")
    answer = back(village, LAST_TIME)
    assert "your cart was stolen you think" in answer
    assert 'You said, "Got thrown out of the guild."' in answer


def test_a_corrected_fact_is_not_retold(village):
    leave(village, "My brother lives in Lisbon.", "I won the pie contest.")
    answer = back(village, "Actually my brother lives in Porto now.", LAST_TIME)
    assert "pie" in answer
    assert "Lisbon" not in answer


def test_a_conversation_ends_only_after_a_gap_of_either_clock(village):
    village.say("marta", MISSING, game_time=1000)
    assert "sister" not in village.say("marta", "Hello!")
    assert "sister" in village.say("marta", "Hello!", game_time=90_000)
    village.say("marta", DEBT)
    village.wait(hours=1)
    assert "saddle" in village.say("marta", "Hello!")
    assert not any(call.generation.schema for call in village.model.calls)


def test_talking_on_after_a_goodbye_is_the_same_conversation_but_a_greeting_is_not(village):
    leave(village, MISSING)
    leave(village, DEBT)
    answer = village.say("marta", LAST_TIME)
    assert ("sister" in answer, "saddle" in answer, len(stored(village))) == (True, True, 2)
    leave(village, "My horse has been stolen.")
    assert "your horse" in village.say("marta", "Hello!")


def test_silence_starts_the_reflection(own_village, wait_until):
    village = own_village(memory={"conversation_gap_s": 0.2})
    village.say("marta", MISSING)
    wait_until(lambda: stored(village))


def test_no_secret_is_reflected_on(village):
    leave(village, "My vault code is 4471.", "Between us, I pawned the chalice.", MISSING)
    shown = [call.prompt for call in village.model.calls if call.generation.schema]
    seen = " ".join([*shown, str(stored(village)), back(village, LAST_TIME)])
    assert "sister" in shown[0]
    assert "4471" not in seen
    assert "chalice" not in seen


def test_asking_for_silence_afterwards_takes_the_note_back(village):
    leave(village, MISSING)
    village.say("marta", "Don't tell anyone.")
    assert stored(village) == []


def test_in_a_group_the_notes_are_each_players_own(village):
    leave(village, MISSING, **IN_GUILD)
    assert "sister" not in back(village, "Hello!", user_id="bo", user_name="Bo", **IN_GUILD)
    assert "your sister" in back(village, "Hello!", **IN_GUILD)


def test_it_can_be_turned_off(own_village):
    village = own_village(memory={"extraction": "off"})
    leave(village, MISSING)
    assert stored(village) == []
    assert "sister" not in back(village, "Hello!")


def test_nobody_waits_for_it_and_it_survives_a_restart(own_village, tmp_path):
    reached = threading.Event()
    first = own_village(data_dir=tmp_path / "kept", chat_models=stalling(reached, None))
    first.say("marta", MISSING, "Goodbye!")
    assert reached.wait(60)
    assert "your sister" in back(first, "Hello!")
    assert first.mind.resources.memory.pending_observations() == 1
    first.mind.close()
    resume = threading.Event()
    resume.set()
    second = own_village(data_dir=tmp_path / "kept", chat_models=stalling(reached, resume))
    drain(second)
    assert [note["about"] for note in stored(second)] == ["my sister"]


def test_a_save_in_mid_conversation_leaves_each_note_once(village):
    saves, ids = village.mind.saves, village.ids()
    village.say("marta", MISSING)
    saves.load(saves.export(**ids), **ids)
    drain(village)
    leave(village, DEBT)
    assert sorted(note["text"] for note in stored(village)) == [DEBT, MISSING]


def test_it_is_saved_rewound_forgotten_and_erased(own_village, either_url):
    village = own_village(database_url=either_url)
    saves, ids = village.mind.saves, village.ids()
    village.proposals = naming("Zanzibar")
    before = saves.export(**ids)
    leave(village, "Zanzibar has gone missing.", "I won the pie contest.")
    after = saves.export(**ids)
    saves.load(before, **ids)
    assert (stored(village), "Zanzibar" in back(village, "Hello!")) == ([], False)
    saves.load(after, **ids)
    assert back(village, "Hello!") == "Welcome back. Any word of Zanzibar?"
    back(village, "Forget about Zanzibar.")
    assert [note["text"] for note in stored(village)] == ["I won the pie contest."]
    assert "Zanzibar" not in village.logged("marta")
    assert not village.on_disk("Zanzibar")
    saves.erase(**ids)
    assert stored(village) == []


@pytest.mark.real_model
def test_langmem_on_a_real_model_names_what_to_ask_after(own_village):
    village = own_village(chat_models={}, chat_model="smollm2-1.7b")
    leave(village, MISSING, max_tokens=4)
    assert back(village, "Hello!") == "Welcome back. Any word of your sister?"
