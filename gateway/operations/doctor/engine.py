"""Checks that llama.cpp was built for this machine, and says what it will run on."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping
from importlib.metadata import version

from mindgate.gateway.operations.doctor import Finding
from mindgate.inference.cpus import available_threads
from mindgate.settings import Settings

# llama.cpp's names, and numpy's.
_FEATURES = {
    "AVX": "AVX",
    "AVX2": "AVX2",
    "FMA": "FMA3",
    "F16C": "F16C",
    "AVX512": "AVX512_SKX",
    "AVX512_VNNI": "AVX512VNNI",
    "NEON": "ASIMD",
    "DOTPROD": "ASIMDDP",
}
_ESSENTIAL = {"AVX", "AVX2", "FMA", "F16C", "NEON", "DOTPROD"}
_REBUILD = (
    "Build it on this machine: pip install --force-reinstall --no-deps --no-cache-dir "
    "--no-binary llama-cpp-python llama-cpp-python==VERSION"
)


def build_info() -> str | None:
    """llama.cpp's features, or None. Asked in a child process, which a wrong build kills."""
    if getattr(sys, "frozen", False):  # a bundle has no Python to start
        return _ask_llama_cpp()
    asked = subprocess.run([sys.executable, "-P", "-m", __name__], capture_output=True, text=True)
    return None if asked.returncode else asked.stdout


def cpu_features() -> Mapping[str, bool]:
    from numpy._core._multiarray_umath import __cpu_features__  # type: ignore[import-not-found]

    return dict(__cpu_features__)


def check_engine(settings: Settings, build: str | None) -> Iterator[Finding]:
    yield _instructions(build)
    usable, threads = available_threads(0), available_threads(settings.threads)
    advice = " Set `threads` to leave some to the game." if threads == usable > 2 else ""
    yield Finding("ok", "Threads", f"{threads} of {usable} usable cores.{advice}")
    if build is not None:
        yield _gpu(settings, "GPU_OFFLOAD = 1" in build)


def _instructions(build: str | None) -> Finding:
    if build is None:
        return Finding("problem", "CPU", f"llama.cpp can't start here. {_rebuild()}")
    cpu = cpu_features()
    present = {name for name, as_numpy in _FEATURES.items() if cpu.get(as_numpy)}
    built = set(re.findall(r"(\w+) = 1\b", build)) & _FEATURES.keys()
    if lacking := {name for name in built - present if _FEATURES[name] in cpu}:
        text = f"llama.cpp was built for {_listed(lacking)}, which this CPU lacks. It will crash."
        return Finding("problem", "CPU", f"{text} {_rebuild()}")
    if unused := present - built:
        text = f"llama.cpp leaves this CPU's {_listed(unused)} unused, and is slower for it."
        return Finding("problem" if unused & _ESSENTIAL else "note", "CPU", f"{text} {_rebuild()}")
    return Finding("ok", "CPU", f"llama.cpp uses {_listed(built) or 'no vector instructions'}.")


def _gpu(settings: Settings, can_offload: bool) -> Finding:
    if can_offload:
        if kept := [name for name, model in settings.models.items() if model.gpu_layers == 0]:
            text = f"Not used by {', '.join(kept)}. Raise `gpu_layers` to use it."
            return Finding("note", "GPU", text)
        return Finding("ok", "GPU", "Chat models run on it.")
    if shutil.which("nvidia-smi"):
        text = "NVIDIA's driver is here, but llama.cpp uses no GPU. Set CMAKE_ARGS=-DGGML_CUDA=on."
        return Finding("note", "GPU", f"{text} {_rebuild()}")
    return Finding("ok", "GPU", "None in use. Chat models run on the CPU.")


def _rebuild() -> str:
    if getattr(sys, "frozen", False):
        return "Use a bundle that was built for this kind of machine."
    return _REBUILD.replace("VERSION", version("llama-cpp-python"))


def _listed(features: set[str]) -> str:
    return ", ".join(name for name in _FEATURES if name in features)


def _ask_llama_cpp() -> str:
    import llama_cpp

    llama_cpp.llama_backend_init()
    features: str = llama_cpp.llama_print_system_info().decode()
    return f"{features} GPU_OFFLOAD = {int(llama_cpp.llama_supports_gpu_offload())}"


if __name__ == "__main__":
    print(_ask_llama_cpp())
