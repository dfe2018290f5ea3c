"""Rewriting a safetensors checkpoint as GGUF, one tensor in memory at a time."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf.utility import LocalTensor, SafetensorsLocal
from numpy.typing import NDArray

from mindgate.errors import ModelError
from mindgate.inference.weights.vocabulary import (
    add_vocabulary,
    chat_template,
    pre_tokenizer,
    read_json,
)

_ARCHITECTURES = {
    "llama": gguf.MODEL_ARCH.LLAMA,
    "qwen2": gguf.MODEL_ARCH.QWEN2,
    "smollm3": gguf.MODEL_ARCH.SMOLLM3,
}
_TYPES = {kind.name: kind for kind in gguf.GGMLQuantizationType}


class UnconvertibleError(ModelError):
    """No second try will convert this model."""


def check_convertible(folder: Path, name: str) -> None:
    """Refuse a model by its configuration and tokenizer, which needs none of its weights."""
    config = read_json(folder / "config.json")
    architecture, rope = config.get("model_type", ""), _rope(config)
    # llama.cpp leaves positions out of every fourth layer of SmolLM3, whatever the file says.
    rotated = config.get("no_rope_layers") or []
    if architecture not in _ARCHITECTURES:
        problem = f"it is a {architecture!r} model, and not Llama, Qwen2 or SmolLM3"
    elif rope.get("rope_type", rope.get("type", "default")) != "default":
        problem = "it uses RoPE scaling"
    elif rotated != [layer % 4 != 3 for layer in range(len(rotated))]:
        problem = "its `no_rope_layers` aren't SmolLM3's"
    elif not (folder / "tokenizer.json").is_file():
        problem = "it has no tokenizer.json"
    elif not pre_tokenizer(read_json(folder / "tokenizer.json")):
        problem = "its tokenizer isn't of SmolLM's or Qwen2's kind"
    elif not chat_template(folder):
        problem = "it has no chat template"
    else:
        return
    raise UnconvertibleError(f"Can't convert {name}: {problem}. Use a GGUF file of a chat model.")


class Checkpoint:
    def __init__(self, folder: Path):
        self._folder = folder
        self._config: dict[str, Any] = read_json(folder / "config.json")
        self._architecture = self._config.get("model_type", "")
        self._tensors = self._find_tensors()

    @property
    def parameters(self) -> int:
        return sum(math.prod(tensor.shape) for tensor in self._tensors.values())

    def write_gguf(self, path: Path, advance: Callable[[int], None]) -> None:
        """`advance` is told how many more parameters have been written."""
        writer = gguf.GGUFWriter(path, self._architecture)
        try:
            self._add_dimensions(writer)
            add_vocabulary(writer, self._folder, self._config["vocab_size"])
            for name, tensor in self._tensors.items():
                kind = _TYPES[tensor.dtype if len(tensor.shape) > 1 else "F32"]
                size = math.prod(tensor.shape) * gguf.GGML_QUANT_SIZES[kind][1]
                writer.add_tensor_info(name, tensor.shape, np.dtype(np.float32), size, kind)
            writer.write_header_to_file()
            writer.write_kv_data_to_file()
            writer.write_ti_data_to_file()
            for name, tensor in self._tensors.items():
                writer.write_tensor_data(self._read(name, tensor))
                advance(math.prod(tensor.shape))
        finally:
            writer.close()

    def _find_tensors(self) -> dict[str, LocalTensor]:
        names = gguf.get_tensor_name_map(
            _ARCHITECTURES[self._architecture], self._config["num_hidden_layers"]
        )
        tensors = {}
        for file in sorted(self._folder.glob("model*.safetensors")):
            with SafetensorsLocal(file) as found:
                for name, tensor in found.items():
                    renamed = names.get_name(name, try_suffixes=(".weight", ".bias"))
                    if renamed is None:
                        raise ValueError(f"the tensor {name} is unknown")
                    tensors[renamed] = tensor
        if not tensors:
            raise ValueError("it has no model*.safetensors file")
        return tensors

    def _add_dimensions(self, writer: gguf.GGUFWriter) -> None:
        config = self._config
        heads = config["num_attention_heads"]
        head_size = config.get("head_dim") or config["hidden_size"] // heads
        writer.add_block_count(config["num_hidden_layers"])
        writer.add_context_length(config["max_position_embeddings"])
        writer.add_embedding_length(config["hidden_size"])
        writer.add_feed_forward_length(config["intermediate_size"])
        writer.add_head_count(heads)
        writer.add_head_count_kv(self._key_heads)
        writer.add_key_length(head_size)
        writer.add_value_length(head_size)
        writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
        writer.add_rope_freq_base(_rope(config).get("rope_theta") or config.get("rope_theta", 1e4))

    @property
    def _key_heads(self) -> int:
        return int(self._config.get("num_key_value_heads") or self._config["num_attention_heads"])

    def _read(self, name: str, tensor: LocalTensor) -> NDArray[Any]:
        rows: NDArray[Any] = np.asarray(tensor.mmap_bytes()).reshape(tensor.shape[0], -1)
        if len(tensor.shape) == 1:
            rows = gguf.dequantize(rows.reshape(1, -1), _TYPES[tensor.dtype]).reshape(-1, 1)
        if self._architecture != "qwen2" and ".attn_q." in name:
            return _interleave(rows, self._config["num_attention_heads"])
        if self._architecture != "qwen2" and ".attn_k." in name:
            return _interleave(rows, self._key_heads)
        return rows


def _rope(config: dict[str, Any]) -> dict[str, Any]:
    return config.get("rope_scaling") or config.get("rope_parameters") or {}


def _interleave(rows: NDArray[Any], heads: int) -> NDArray[Any]:
    """llama.cpp rotates neighbouring rows, where the checkpoint pairs two halves."""
    return rows.reshape(heads, 2, -1, rows.shape[1]).swapaxes(1, 2).reshape(rows.shape)
