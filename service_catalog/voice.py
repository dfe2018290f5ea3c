"""Speech by Piper. It is an extra, under the GPL, so nothing else imports it."""

import io
import json
import logging
import re
import textwrap
import wave
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from threading import Event, Lock
from typing import TYPE_CHECKING, NamedTuple

from mindgate.errors import ModelError, ServiceError
from mindgate.files import read_text
from mindgate.inference.cpus import available_threads
from mindgate.inference.hub import fetch_file
from mindgate.service_catalog.media import WAV, File
from mindgate.service_catalog.visemes import visemes
from mindgate.settings import Settings
from mindgate.text import sentences
from mindgate.turn import Viseme

if TYPE_CHECKING:
    from piper import PiperVoice

logger = logging.getLogger(__name__)

_NO_PIPER = "Speech needs Piper, which isn't installed. Run: pip install piper-tts"
_REPOSITORY = "rhasspy/piper-voices"
_VOICE_NAME = re.compile(r"(?P<locale>(?P<language>[a-z]+)_[A-Z]+)-(?P<name>\w+)-(?P<quality>\w+)")
_LONGEST_BREATH = 300  # characters; the model's memory grows with the square of its input
_PAUSE_S = 0.15
_SAMPLE_BYTES = 2
# Piper reads [[ ]] as phonemes, and its phonemiser ends at a NUL and obeys other control codes.
_NOT_TEXT = re.compile(r"[\[\]\x00-\x09\x0b-\x1f]")


class Speech(NamedTuple):
    wav: File
    visemes: list[Viseme]


class PiperMissingError(ServiceError):
    code = "voice_unavailable"


def piper_is_installed() -> bool:
    return find_spec("piper") is not None


def is_voice_name(voice: str) -> bool:
    return _VOICE_NAME.fullmatch(voice) is not None


def fetch_voice(voice: str, model_dir: Path) -> Path:
    """The model file of a voice, with its description beside it."""
    if named := _VOICE_NAME.fullmatch(voice):
        folder = "/".join(named.group("language", "locale", "name", "quality"))
        fetch_file(_REPOSITORY, f"{folder}/{voice}.onnx.json", model_dir)
        return fetch_file(_REPOSITORY, f"{folder}/{voice}.onnx", model_dir)
    model = Path(voice).expanduser()
    if not (model.is_file() and Path(f"{model}.json").is_file()):
        raise ModelError(
            f"There is no voice {voice!r}. Give a Piper voice's name, such as en_US-john-medium, "
            "or an .onnx file with its .onnx.json beside it."
        )
    return model


class Voices:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._loaded: dict[str, PiperVoice] = {}
        self._loading: dict[str, Lock] = {}

    def fetch(self, voices: Iterable[str]) -> None:
        """Download voices ahead of their use. One that can't be had stops nothing else."""
        if not piper_is_installed():
            logger.warning(_NO_PIPER)
            return
        for voice in sorted({voice or self._settings.services.voice for voice in voices}):
            try:
                fetch_voice(voice, self._settings.model_dir)
            except ModelError as error:
                logger.warning("The voice %s can't speak yet. %s", voice, error)

    def speak(self, text: str, voice: str, speed: float = 1, stop: Event | None = None) -> Speech:
        """A mono 16-bit WAV. Text with nothing to pronounce gives a moment of silence."""
        speaker = self._speaker(voice or self._settings.services.voice)
        from piper import SynthesisConfig

        pace = SynthesisConfig(length_scale=speaker.config.length_scale / speed)
        pause = bytes(_SAMPLE_BYTES * int(_PAUSE_S * speaker.config.sample_rate))
        spoken: list[bytes] = []
        phonemes: list[tuple[str, int]] = []
        for breath in _breaths(text):
            if stop and stop.is_set():
                break
            for chunk in speaker.synthesize(breath, pace, include_alignments=True):
                at = sum(len(sound) + len(pause) for sound in spoken) // _SAMPLE_BYTES
                for aligned in chunk.phoneme_alignments or ():
                    phonemes.append((aligned.phoneme, 1000 * at // chunk.sample_rate))
                    at += int(aligned.num_samples)
                spoken.append(chunk.audio_int16_bytes)
        buffer = io.BytesIO()
        with wave.open(buffer, "wb") as wav:
            wav.setnchannels(1)
            wav.setsampwidth(_SAMPLE_BYTES)
            wav.setframerate(speaker.config.sample_rate)
            wav.writeframes(pause.join(spoken) or pause)
        return Speech(File(WAV, buffer.getvalue()), visemes(phonemes))

    def _speaker(self, voice: str) -> "PiperVoice":
        if not piper_is_installed():
            raise PiperMissingError(_NO_PIPER)
        with self._loading.setdefault(voice, Lock()):
            if voice not in self._loaded:
                self._loaded[voice] = self._load(fetch_voice(voice, self._settings.model_dir))
            return self._loaded[voice]

    def _load(self, model: Path) -> "PiperVoice":
        import onnxruntime
        from piper import PiperConfig, PiperVoice

        # `PiperVoice.load` would take every core, and keep them spinning against the chat model.
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = available_threads(self._settings.threads)
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.enable_cpu_mem_arena = False
        try:
            network = _with_durations(model)
            return PiperVoice(
                onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"]),
                PiperConfig.from_dict(json.loads(read_text(Path(f"{model}.json")))),
                download_dir=self._settings.model_dir,
            )
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise ModelError(
                f"{model} isn't a usable Piper voice. Delete it to download it again, or give "
                "another."
            ) from error


def _with_durations(model: Path) -> bytes:
    """A voice works out how long each phoneme lasts, but as published it doesn't output that."""
    import onnx
    from piper.patch_voice_with_alignment import add_alignment_output

    network = onnx.load(model)
    with suppress(ValueError):  # it has that output already, or can speak only without visemes
        add_alignment_output(network)
    content: bytes = network.SerializeToString()
    return content


def _breaths(text: str) -> Iterator[str]:
    for sentence in sentences(_NOT_TEXT.sub(" ", text)):
        if any(character.isalnum() for character in sentence):
            yield from textwrap.wrap(sentence, _LONGEST_BREATH)
