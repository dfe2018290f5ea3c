"""Saving a measurement with all that is needed to repeat it, and reading a process's peak."""

import json
import platform
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import psutil

from mindgate.files import write_text
from mindgate.inference.cpus import available_threads

_PACKAGES = (
    "mindgate",
    "langgraph",
    "langmem",
    "llama-cpp-python",
    "numpy",
    "onnxruntime",
    "mem0ai",
    "semantic-router",
)


def provenance(models: Iterable[str], seed: int) -> dict[str, Any]:
    versions = {"python": platform.python_version()}
    for package in _PACKAGES:
        with suppress(PackageNotFoundError):
            versions[package] = version(package)
    machine = {
        "system": platform.platform(),
        "cpu": _cpu_name(),
        "threads": available_threads(0),
        "memory_gb": round(psutil.virtual_memory().total / 1e9, 1),
    }
    return {
        "at": datetime.now(UTC).isoformat(timespec="seconds"),
        "machine": machine,
        "versions": versions,
        "models": list(dict.fromkeys(models)),
        "seed": seed,
    }


def save(path: Path, result: Mapping[str, Any]) -> None:
    write_text(path, json.dumps(result, indent=2) + "\n")


def _cpu_name() -> str:
    with suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text("utf-8").splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


def peak_mb(process: psutil.Process) -> int:
    if sys.platform == "win32":
        return round(process.memory_info().peak_wset / 1e6)
    if sys.platform == "linux":
        status = Path(f"/proc/{process.pid}/status").read_text("utf-8")
        return round(int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6)
    # macOS keeps no peak for another process, so this is what it holds now.
    return round(process.memory_info().rss / 1e6)
