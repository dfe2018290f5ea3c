"""Turning a safetensors folder into a quantised GGUF file."""

import ctypes
import logging
import os
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path

import llama_cpp
from rich.console import Console
from rich.progress import Progress

from mindgate.errors import ModelError
from mindgate.inference.weights.checkpoint import Checkpoint, UnconvertibleError, check_convertible

# Four bits cost a tiny model much of its sense, and save it little.
_SMALL_MODEL_PARAMETERS = 600_000_000


def check(folder: Path, name: str) -> None:
    """Refuse a model that can't be converted. The folder needn't hold the weights yet."""
    with _explained(name):
        check_convertible(folder, name)


def convert(folder: Path, target: Path, name: str, threads: int) -> None:
    """`target` appears only once it is whole. The caller holds its lock."""
    check(folder, name)
    # A fixed name, so that the next attempt clears what a killed one left.
    workshop = target.with_suffix(".partial")
    plain, quantised = workshop / "plain", workshop / "quantised"
    try:
        with _explained(name):
            checkpoint = Checkpoint(folder)
            workshop.mkdir(exist_ok=True)
            with Progress(console=Console(stderr=True)) as progress:
                task = progress.add_task(f"Converting {name}", total=checkpoint.parameters)
                checkpoint.write_gguf(plain, lambda count: progress.advance(task, count))
                _quantise(plain, quantised, checkpoint.parameters, threads, progress)
            with quantised.open("rb+") as file:
                os.fsync(file.fileno())
            quantised.replace(target)
    finally:
        shutil.rmtree(workshop, ignore_errors=True)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ModelError(
            f"Can't convert {name}: {error}. Check that the model is complete, and that model_dir "
            "has free space."
        ) from error
    except (ValueError, LookupError, TypeError) as error:
        problem = f"{error} is missing" if isinstance(error, KeyError) else error
        raise UnconvertibleError(
            f"Can't convert {name}: {problem}. Give a whole chat model, as `save_pretrained` "
            "writes it with its tokenizer."
        ) from error


def _quantise(plain: Path, target: Path, parameters: int, threads: int, progress: Progress) -> None:
    options = llama_cpp.llama_model_quantize_default_params()
    options.nthread = threads
    if parameters < _SMALL_MODEL_PARAMETERS:
        options.ftype, bits = llama_cpp.LLAMA_FTYPE_MOSTLY_Q8_0, 8.5
    else:
        options.ftype, bits = llama_cpp.LLAMA_FTYPE_MOSTLY_Q4_0, 4.6
    size = parameters * bits / 8
    task = progress.add_task("Quantising", total=size)
    logging.getLogger("llama-cpp-python").setLevel(logging.CRITICAL)
    with ThreadPoolExecutor(1) as pool:
        status = pool.submit(
            llama_cpp.llama_model_quantize, bytes(plain), bytes(target), ctypes.pointer(options)
        )
        # llama.cpp reports no progress, but its output grows.
        while wait([status], timeout=0.2).not_done:
            progress.update(task, completed=target.stat().st_size if target.exists() else 0)
    if status.result() != 0:
        raise OSError("llama.cpp couldn't quantise it")
    progress.update(task, completed=size)
