"""Reads a card of version 1, 2 or 3 from JSON, a PNG or a CHARX archive."""

import base64
import json
import struct
import zipfile
import zlib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, field_validator, model_validator

from mindgate.errors import ConfigError
from mindgate.files import read_text, validate

_PNG = b"\x89PNG\r\n\x1a\n"
_MOST_BYTES = 32 * 2**20  # of a card's JSON, once unpacked
_CURE = "Export the card again, as JSON"


class _Lenient(BaseModel):
    """Every editor adds keys of its own, and many write null for what is unset."""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {key: value for key, value in data.items() if value is not None}


class Entry(_Lenient):
    keys: list[str] = []
    content: str = ""
    enabled: bool = True
    use_regex: bool = False

    @field_validator("keys", mode="before")
    @classmethod
    def _listed(cls, keys: Any) -> Any:
        return keys.split(",") if isinstance(keys, str) else keys


class Lorebook(_Lenient):
    entries: list[Entry] = []

    @field_validator("entries", mode="before")
    @classmethod
    def _listed(cls, entries: Any) -> Any:
        return list(entries.values()) if isinstance(entries, dict) else entries


class Card(_Lenient):
    name: str
    nickname: str = ""
    description: str = ""
    personality: str = ""
    scenario: str = ""
    first_mes: str = ""
    mes_example: str = ""
    system_prompt: str = ""
    post_history_instructions: str = ""
    character_book: Lorebook = Lorebook()


def read_card(path: Path) -> Card:
    try:
        # Not strict, since people who edit a card by hand break its lines.
        found = json.loads(_json_in(path), strict=False)
    except json.JSONDecodeError as error:
        raise ConfigError(
            f"{path} isn't a card: its JSON breaks at line {error.lineno} ({error.msg}). {_CURE}."
        ) from error
    except OSError as error:
        raise ConfigError(f"Can't read {path}: {error.strerror}. Check the path.") from error
    except (ValueError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise ConfigError(f"The card in {path} is damaged: {error}. {_CURE}.") from error
    data = found.get("data", found) if isinstance(found, dict) else None
    if not isinstance(data, dict) or "name" not in data or "entries" in data:
        raise ConfigError(f"{path} isn't a character's card: it names no character. {_CURE}.")
    return validate(Card, data, path)


def _json_in(path: Path) -> str | bytes:
    with path.open("rb") as file:
        if file.read(len(_PNG)) == _PNG:
            return _json_in_png(file.read(), path)
    if not zipfile.is_zipfile(path):
        if path.suffix.lower() in (".png", ".charx", ".webp", ".jpg", ".jpeg"):
            raise ConfigError(f"{path} isn't a PNG or a whole CHARX archive. {_CURE}.")
        return read_text(path)
    with zipfile.ZipFile(path) as archive:
        if "card.json" not in archive.namelist():
            raise ConfigError(f"{path} holds no card.json, so it isn't a CHARX card. {_CURE}.")
        if archive.getinfo("card.json").file_size > _MOST_BYTES:
            raise ConfigError(f"The card in {path} is over {_MOST_BYTES >> 20} MiB. Shorten it.")
        with archive.open("card.json") as member:
            return member.read(_MOST_BYTES)


def _json_in_png(chunks: bytes, path: Path) -> bytes:
    texts, at = {}, 0
    while at + 8 <= len(chunks):
        length, kind = struct.unpack_from(">I4s", chunks, at)
        if kind == b"tEXt":
            keyword, _, text = chunks[at + 8 : at + 8 + length].partition(b"\0")
            texts[keyword.lower()] = text
        at += length + 12  # with its length, kind and checksum
    if not (encoded := texts.get(b"ccv3") or texts.get(b"chara")):
        raise ConfigError(
            f"{path} is only a picture. Image editors and chat sites strip a card from it, so get "
            "the original file, or the card's JSON."
        )
    return base64.b64decode(encoded + b"==")  # some editors leave the padding out
