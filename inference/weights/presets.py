"""Short names for chat models."""

from dataclasses import dataclass

from mindgate.inference.sampling import Sampling


@dataclass(frozen=True)
class Preset:
    source: str
    licence: str
    sampling: Sampling
    """What its makers recommend."""


def _qwen(size: str, licence: str, repetition_penalty: float) -> Preset:
    source = f"Qwen/Qwen2.5-{size}-Instruct-GGUF:qwen2.5-{size.lower()}-instruct-q4_k_m.gguf"
    return Preset(source, licence, Sampling(20, 0.8, repetition_penalty))


def _smollm2(size: str) -> Preset:
    return Preset(f"HuggingFaceTB/SmolLM2-{size}-Instruct", "Apache-2.0", Sampling(top_p=0.9))


PRESETS = {
    "qwen2.5-0.5b": _qwen("0.5B", "Apache-2.0", 1.1),
    "qwen2.5-1.5b": _qwen("1.5B", "Apache-2.0", 1.1),
    "qwen2.5-3b": _qwen("3B", "Qwen Research", 1.05),
    "smollm2-135m": _smollm2("135M"),
    "smollm2-360m": _smollm2("360M"),
    "smollm2-1.7b": _smollm2("1.7B"),
    "smollm3-3b": Preset("HuggingFaceTB/SmolLM3-3B", "Apache-2.0", Sampling(top_p=0.95)),
}
DEFAULT_MODEL = "qwen2.5-1.5b"
FALLBACK_MODEL = "smollm2-1.7b"


def recommended_sampling(name: str) -> Sampling:
    preset = PRESETS.get(name.lower())
    return preset.sampling if preset else Sampling()
