"""The prompts of the experiments: the paper's, from the user's folder, or a few of our own."""

from pathlib import Path
from typing import Any

from pydantic import RootModel

from mindgate.errors import ConfigError
from mindgate.evals.memory_rows import Row, read_rows
from mindgate.evals.metrics import stratified
from mindgate.evals.routing import Case, check_labels, read_cases
from mindgate.files import read_jsonl, read_table
from mindgate.service_catalog.loading import load_catalog

BUILT_IN = Path(__file__).parents[1] / "data" / "paper"
_ROUTING_FILES = ("router_eval_1000_all_routes_clear.csv", "routing.csv")
_MEMORY_FILES = ("all_500_prompts.csv", "memory.jsonl")


def routing_cases(folder: Path) -> list[Case]:
    path = _find(folder, _ROUTING_FILES)
    cases = read_cases(path)
    check_labels(cases, load_catalog(None).routes, path)
    return cases


def memory_rows(folder: Path) -> list[Row]:
    path = _find(folder, _MEMORY_FILES)
    rows = _with_our_key(path) if path.suffix == ".csv" else read_rows(path)
    kinds = [row.kind for row in rows]
    if not rows or kinds != ["write", "read"] * (len(rows) // 2):
        raise ConfigError(
            f"{path} isn't pairs of a fact and its question. Give each `write` row one `read` row "
            "after it, or use `mindgate eval memory`."
        )
    return rows


def sample_cases(cases: list[Case], size: int, seed: int) -> list[Case]:
    return [cases[at] for at in stratified([case.label for case in cases], size, seed)]


def sample_pairs(rows: list[Row], pairs: int, seed: int) -> list[Row]:
    """In the file's order, since later facts correct earlier ones."""
    chosen = sorted(stratified([row.category for row in rows[::2]], pairs, seed))
    return [row for at in chosen for row in rows[2 * at : 2 * at + 2]]


def _find(folder: Path, names: tuple[str, str]) -> Path:
    for name in names:
        if (folder / name).is_file():
            return folder / name
    raise ConfigError(
        f"{folder} has no {' or '.join(names)}. Name the folder XRAG2026 of "
        "github.com/AimiliosHadjiliasis/CEAA, or no folder for the built-in prompts."
    )


def _with_our_key(path: Path) -> list[Row]:
    """The authors published no answers. Ours go by row number, and hold none of their prompts."""
    table = read_table(path, {"phase": ["phase"], "prompt": ["prompt"]})
    prompts = [row["prompt"] for row in table if row["phase"] == "memory"]
    key = [line.root for line in read_jsonl(BUILT_IN / "key.jsonl", RootModel[dict[str, Any]])]
    if [prompt.endswith("?") for prompt in prompts] != [line["kind"] == "read" for line in key]:
        raise ConfigError(
            f"{path} doesn't hold the {len(key)} memory prompts that the answer key was written "
            "for. Get the file again, unchanged."
        )
    return [
        Row(conversation="paper", session="s1", prompt=prompt, **line)
        for prompt, line in zip(prompts, key, strict=True)
    ]
