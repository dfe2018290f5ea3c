"""A checkpoint's byte-level BPE tokenizer and chat template, as GGUF metadata."""

import json
from pathlib import Path
from typing import Any

from gguf import GGUFWriter, TokenType

_QWEN2_SPLIT = r"[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}|"
_LLAMA3_SPLIT = r"[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}|"


def read_json(path: Path) -> Any:
    return json.loads(path.read_text("utf-8"))


def add_vocabulary(writer: GGUFWriter, folder: Path, size: int) -> None:
    tokenizer = read_json(folder / "tokenizer.json")
    config = read_json(folder / "tokenizer_config.json")
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(pre_tokenizer(tokenizer))

    # Some models have more embeddings than tokens.
    tokens = [f"[PAD{index}]" for index in range(size)]
    types = [TokenType.UNUSED] * size
    for text, index in tokenizer["model"]["vocab"].items():
        tokens[index], types[index] = text, TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        tokens[added["id"]] = added["content"]
        types[added["id"]] = TokenType.CONTROL if added["special"] else TokenType.USER_DEFINED
    writer.add_token_list(tokens)
    writer.add_token_types(types)
    merges = tokenizer["model"]["merges"]
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])

    end = _token_text(config["eos_token"])
    writer.add_eos_token_id(tokens.index(end))
    writer.add_bos_token_id(tokens.index(_token_text(config.get("bos_token") or end)))
    writer.add_add_bos_token(bool(config.get("add_bos_token")))
    writer.add_chat_template(chat_template(folder))


def chat_template(folder: Path) -> Any:
    if (template := folder / "chat_template.jinja").is_file():
        return template.read_text("utf-8")
    return read_json(folder / "tokenizer_config.json").get("chat_template")


def _token_text(token: str | dict[str, str]) -> str:
    return token if isinstance(token, str) else token["content"]


def pre_tokenizer(tokenizer: dict[str, Any]) -> str:
    """llama.cpp's name for this way of splitting text, or "". A wrong one fails silently."""
    match (tokenizer.get("pre_tokenizer") or {}).get("pretokenizers"):
        case [{"type": "Digits", "individual_digits": True}, {"type": "ByteLevel"}]:
            return "smollm"
        case [{"pattern": {"Regex": split}}, {"type": "ByteLevel"}] if _QWEN2_SPLIT in split:
            return "qwen2"
        case [{"pattern": {"Regex": split}}, {"type": "ByteLevel"}] if _LLAMA3_SPLIT in split:
            return "llama-bpe"
    return ""
