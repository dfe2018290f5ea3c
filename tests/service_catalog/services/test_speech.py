"""These run the real Piper, where it is installed."""

import io
import sys
import wave
from importlib.util import find_spec

import numpy as np
import pytest

SPEECH = "text_to_speech"

needs_piper = pytest.mark.skipif(not find_spec("piper"), reason="the voice extra isn't installed")


def seconds(data):
    """Checks that it is the plain PCM that Unity plays, and that something is heard."""
    with wave.open(io.BytesIO(data)) as wav:
        assert (wav.getnchannels(), wav.getsampwidth()) == (1, 2)
        assert len(data) == 44 + 2 * wav.getnframes()
        assert np.frombuffer(wav.readframes(wav.getnframes()), np.int16).std() > 500
        return wav.getnframes() / wav.getframerate()


@pytest.fixture
def speaker(stand_in):
    return stand_in(lambda _: (200, b"OggS", {"Content-Type": "audio/ogg"}))


@pytest.fixture
def spoken(connect, speaker):
    """Asks for speech, and gives the words that were sent to be spoken."""
    gateway = connect(text_to_speech={"kind": "openai_speech", "url": speaker.url, "wait": 60})

    def ask(prompt, route=SPEECH, **fields):
        speaker.requests.clear()
        status = gateway.ask(route, prompt, **fields)["status"]
        return speaker.requests[0].json["input"] if speaker.requests else status

    return ask


def test_the_words_are_found_or_asked_for(spoken):
    cases = {
        'Have "Bob" say "Note: we ride at dawn" gruffly.': "Note: we ride at dawn",
        "Say 'the king's men aren't here' in the guard's voice.": "the king's men aren't here",
        "Please voice “Mind the gap”.": "Mind the gap",
        'Read this aloud: She said "run", so we ran.': 'She said "run", so we ran.',
        'The guard\'s line: "Halt!" Make it loud.': "Halt!",
        "For the 10:30 tour, narrate:\nFollow me.\nStay close.": "Follow me.\nStay close.",
        "Say welcome to the tavern in a deep, slow voice.": "welcome to the tavern",
        "Have the computer announce that the hull is breached.": "the hull is breached.",
        "okay read this out loud the gates close at midnight": "the gates close at midnight",
        "Can you say something in a pirate voice?": "needs_input",
        "Read my notes out loud so that I can time them.": "needs_input",
        "Generate a voice line for the shopkeeper's greeting.": "needs_input",
        'Read this aloud: "..."': "needs_input",
        "Read that aloud.": "needs_input",
        "I need some audio.\nSpeech, I mean.": "needs_input",
    }
    assert {p: spoken(p, session_id=str(n)) for n, p in enumerate(cases)} == cases


def test_the_words_may_come_from_another_turn(spoken):
    assert spoken("I need a voice line.") == "needs_input"
    assert spoken("Warning: the floor is wet.") == "Warning: the floor is wet."
    assert spoken("Once more.", follow_up=True) == "Warning: the floor is wet."
    assert spoken('Now "It is dry".', follow_up=True) == "It is dry"
    spoken("Greet me.", route="coding_support")
    assert spoken("Read that aloud.") == "Good to see you."


def test_the_pace_follows_the_manner_and_not_the_words(spoken, speaker):
    for prompt, follow_up, speed in [
        ('Say "run faster".', False, 1),
        ('Say "run faster" slowly.', False, 0.8),
        ("That is too slow.", True, 1),
    ]:
        assert spoken(prompt, follow_up=follow_up) == "run faster"
        assert speaker.requests[0].json["speed"] == pytest.approx(speed)


@needs_piper
def test_piper_speaks_out_of_the_box(connect):
    gateway = connect()

    def duration(line):
        job = gateway.ending(gateway.ask(SPEECH, f"Read this aloud: {line}"))
        assert [asset["media_type"] for asset in job["assets"]] == ["audio/wav"], job
        return seconds(*gateway.files(job))

    assert 0.5 < duration("The bridge is out.") < 3
    # As phonemes the digits would take a moment, and a NUL would end the line.
    assert duration("Go\0 [[777777]]") > 2


@needs_piper
def test_a_reply_is_voiced(connect):
    gateway = connect()
    assert seconds(*gateway.files(gateway.ask("coding_support", voice=True))) > 0.4


@needs_piper
def test_a_voiced_replys_audio_expires(connect, wait_until):
    gateway = connect({"services": {"keep_voiced_hours": 0.1 / 3600}})
    reply = gateway.ask("coding_support", voice=True)
    wait_until(lambda: gateway.client.get(reply["assets"][0]["url"]).status_code == 404)


@needs_piper
@pytest.mark.parametrize(("content", "cause"), [(None, "no voice"), ("{}", "isn't a usable")])
def test_a_voice_that_cannot_be_had_stops_nothing_else(connect, tmp_path, content, cause):
    for name in ("voice.onnx", "voice.onnx.json") if content else ():
        (tmp_path / name).write_text(content)
    gateway = connect({"services": {"voice": str(tmp_path / "voice.onnx")}})
    gateway.mind.resources.services.prepare()
    assert cause in gateway.ending(gateway.ask(SPEECH, 'Say "hello".'))["error"]
    assert gateway.ask("coding_support")["status"] == "ok"


def test_without_piper_the_cure_is_named(connect, monkeypatch):
    monkeypatch.setitem(sys.modules, "piper", None)
    gateway = connect()
    assert gateway.ask(SPEECH, 'Say "hello".')["status"] == "unavailable"
    assert "install piper-tts" in gateway.ask("coding_support", voice=True)["voice_error"]
