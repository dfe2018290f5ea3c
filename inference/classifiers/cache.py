"""Plain arrays on disk. Never pickles, so a cache file can't run code."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from mindgate.errors import ModelError
from mindgate.files import replacing

_KEPT_OF_A_KIND = 64


def cached(
    folder: Path,
    kind: str,
    content: Any,
    make: Callable[[], dict[str, Any]],
    kept: int = _KEPT_OF_A_KIND,
) -> dict[str, Any]:
    """The arrays made from this content, made now if they weren't before."""
    path = folder / f"{kind}-{hashlib.sha256(json.dumps(content).encode()).hexdigest()[:24]}.npz"
    if not (arrays := load_arrays(path)):
        save_arrays(path, **(arrays := make()))
        by_age = sorted(folder.glob(f"{kind}-*.npz"), key=lambda file: file.stat().st_mtime)
        for old in by_age[:-kept]:
            old.unlink(missing_ok=True)
    return arrays


def load_arrays(path: Path) -> dict[str, np.ndarray]:
    """Empty when the file is missing or damaged: its content can always be made again."""
    try:
        with path.open("rb") as file:
            return dict(np.load(file, allow_pickle=False))
    except (OSError, ValueError, EOFError, BadZipFile):
        return {}


def save_arrays(path: Path, **arrays: Any) -> None:
    try:
        with replacing(path) as partial, partial.open("wb") as file:
            np.savez(file, allow_pickle=False, **arrays)
    except OSError as error:
        raise ModelError(
            f"Can't write to {path.parent}: {error.strerror}. Free space, or set model_dir."
        ) from error
