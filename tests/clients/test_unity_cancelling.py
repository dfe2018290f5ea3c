import threading

import pytest

from mindgate.service_catalog.voice import piper_is_installed

THREE = "The road is long. The night is cold. Stay a while."

needs_piper = pytest.mark.skipif(not piper_is_installed(), reason="needs the voice extra")


def until_stopped(generation):
    yield "The road is long. The night is cold. Stay"
    assert generation.cancel.wait(120)
    yield " a while."


@pytest.mark.parametrize("order", [["Cancel"], ["enable", False]])
def test_stopping_keeps_only_the_sentences_given(play, order):
    game = play(until_stopped)
    game.in_one_frame(["on", "sentence", order], ["Cue", "Talk."])
    game.until("sentence")
    game.settle()
    assert game.events[-1] == ("sentence", "The road is long.")
    assert game.remembered_replies() == ["The road is long."]


@pytest.mark.parametrize("stream", [True, False])
def test_a_new_line_cuts_off_one_whose_id_is_not_known_yet(play, stream):
    game = play(lambda _: THREE)
    game.set(stream=stream)
    game.in_one_frame(["Cue", "Talk."], ["Cue", "Talk again."])
    game.until("reply")
    assert len(game.seen("decision")) == 1
    assert "".join(game.seen("token")) == THREE
    assert game.remembered_replies() == ["", THREE]


def test_a_game_that_paces_sentences_itself_can_cancel_late(play):
    game = play(lambda _: THREE)
    game.ask("Cue", "Talk.", answer="reply")
    game.do("Cancel")
    game.settle()
    assert game.remembered_replies() == [THREE]
    game.do("CancelAt", 2)
    game.settle()
    assert game.remembered_replies() == ["The road is long. The night is cold."]


def test_a_save_waits_for_the_reply_and_outlives_its_component(play):
    go_on = threading.Event()

    def lines(_):
        yield "The road is long. Stay"
        go_on.wait(120)

    game = play(lines)
    game.ask("Cue", "Talk.", answer="sentence")
    game.in_one_frame(["enable", False], ["Save", "Player"])
    game.look()
    go_on.set()
    save = game.until("saved")
    game.set(userId="copy")
    game.ask("Load", "Player", save, answer="done")
    assert game.remembered_replies(user_id="copy") == ["The road is long."]


@needs_piper
def test_voiced_sentences_come_as_they_are_played(play):
    game = play(lambda _: THREE)
    game.set(voice=True)
    game.in_one_frame(["use_source"], ["Cue", "Talk."])
    assert game.until("audio") > 0
    if not game.seen("reply"):
        game.until("reply")
    assert game.look()["playing"]
    assert game.seen("sentence") == ["The road is long."]
    shape = game.seen("face")[0]["visemes"][2]
    game.do("seek", (shape["ms"] + 1) / 1000)
    assert game.look()["viseme"] == shape["name"] != "sil"
    game.ask("end_clip", answer="audio")
    game.do("Cancel")
    game.settle()
    assert game.look()["viseme"] == "sil"
    assert game.seen("sentence") == ["The road is long.", "The night is cold."]
    assert game.remembered_replies() == ["The road is long. The night is cold."]

    game.set(audioSource=None, stream=False, agentId="default")  # the innkeeper would stop sooner
    game.do("Cue", "Talk again.")
    assert all(game.until("audio") > 0 for _ in range(3))
    assert game.look()["clips"] == 3  # the game plays these, so they are its own
