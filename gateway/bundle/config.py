"""The bundle's settings file."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import SecretStr

from mindgate.settings import Settings, merge

_OF_THIS_MACHINE = {"host", "port", "data_dir", "model_dir", "parser_model", "logs"}


def config_text(settings: Settings, changes: Mapping[str, Any]) -> str:
    """The chosen settings as TOML, without secrets or anything about this machine."""
    secrets = {key for key, value in settings if isinstance(value, SecretStr)}
    chosen = settings.model_dump(
        mode="json", exclude=secrets | _OF_THIS_MACHINE, exclude_unset=True, exclude_none=True
    )
    return "".join(_lines(merge(chosen, changes)))


def _lines(table: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in table.items():
        name = prefix + (key if key.isascii() and key.isidentifier() else _toml(key))
        if isinstance(value, Mapping):
            yield from _lines(value, f"{name}.")
        else:
            yield f"{name} = {_toml(value)}\n"


def _toml(value: Any) -> str:
    """TOML reads text, numbers and lists as JSON writes them."""
    return json.dumps(value, ensure_ascii=False)
