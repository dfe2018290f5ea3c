"""What a bundle's program runs, on the player's computer."""

import json
import os
from pathlib import Path

from mindgate.gateway.bundle.levels import best_level

CONFIG = "mindgate.toml"
LLAMA = "llama"
MODELS = "models"
PATHS = "paths.json"
"""Variables for the settings whose paths a config file can't give relative to itself."""


def start(home: Path) -> None:
    from numpy._core._multiarray_umath import __cpu_features__  # type: ignore[import-not-found]

    level = best_level(__cpu_features__)
    os.environ["LLAMA_CPP_LIB_PATH"] = str(home / LLAMA / level.name)
    os.environ["MINDGATE_MODEL_DIR"] = str(home / MODELS)
    os.environ["HF_HUB_OFFLINE"] = "1"
    paths = {"MINDGATE_CONFIG": CONFIG, **json.loads((home / PATHS).read_bytes())}
    for variable, path in paths.items():
        os.environ.setdefault(variable, str(home / path))

    from mindgate.gateway.cli.main import main

    main()
