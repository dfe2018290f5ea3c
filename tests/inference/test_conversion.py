from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from langchain_core.messages import HumanMessage, SystemMessage
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from mindgate.errors import ModelError
from mindgate.inference.chat import Generation


def reference_logits(folder, tokens):
    """The checkpoint's own arithmetic, with no llama.cpp."""
    weights = {
        name.removeprefix("model.").removeprefix("layers.0."): weight.astype(float)
        for name, weight in load_file(folder / "model.safetensors").items()
    }

    def norm(x, name):
        return x / np.sqrt((x**2).mean(-1, keepdims=True) + 1e-6) * weights[f"{name}.weight"]

    def linear(x, name):
        return x @ weights[f"{name}.weight"].T + weights.get(f"{name}.bias", 0)

    def rotate(x):
        angles = np.arange(len(x))[:, None, None] * 50.0 ** -(np.arange(8) / 8)
        turned = (x[..., :8] + 1j * x[..., 8:]) * np.exp(1j * angles)
        return np.concatenate([turned.real, turned.imag], -1)

    x = weights["embed_tokens.weight"][tokens]
    normed = norm(x, "input_layernorm")
    q, k, v = (linear(normed, f"self_attn.{n}_proj").reshape(len(x), -1, 16) for n in "qkv")
    attention = np.exp(np.einsum("hd,thd->th", rotate(q)[-1], rotate(k).repeat(2, 1)) / 4)
    mixed = np.einsum("th,thd->hd", attention / attention.sum(0), v.repeat(2, 1))
    x = x[-1] + linear(mixed.ravel(), "self_attn.o_proj")
    normed = norm(x, "post_attention_layernorm")
    gate = linear(normed, "mlp.gate_proj")
    x = x + linear(gate / (1 + np.exp(-gate)) * linear(normed, "mlp.up_proj"), "mlp.down_proj")
    return linear(norm(x, "norm"), "lm_head")


@pytest.mark.parametrize("architecture", ["llama", "qwen2", "smollm3"])
def test_a_converted_model_computes_what_its_checkpoint_does(
    architecture, make_checkpoint, open_models, tmp_path
):
    folder = make_checkpoint(architecture)
    model = open_models(model_dir=tmp_path / "models").chat(str(folder))
    reply = model.complete([HumanMessage("Room 42,   please")], Generation(max_tokens=20))

    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    prompt = "<|im_start|>user\nRoom 42,   please<|im_end|><|im_start|>assistant"
    tokens = tokenizer.encode(prompt).ids
    assert len(reply) == 20
    for letter in reply:
        logits = reference_logits(folder, tokens)
        tokens.append(tokenizer.token_to_id(letter))
        assert logits[tokens[-1]] > logits.max() - 0.15  # quantisation may flip a near tie


def test_a_folder_is_converted_once_and_again_when_it_changes(
    make_checkpoint, open_models, tmp_path
):
    source = str(make_checkpoint())
    with ThreadPoolExecutor() as pool:
        pulls = [pool.submit(open_models(model_dir=tmp_path).pull, source) for _ in range(3)]
    (path,) = {pull.result().path for pull in pulls}
    written = path.stat().st_mtime_ns
    assert open_models(model_dir=tmp_path).pull(source).path.stat().st_mtime_ns == written

    make_checkpoint(seed=1)
    assert open_models(model_dir=tmp_path).pull(source).path.read_bytes() != path.read_bytes()


def test_what_a_killed_conversion_left_is_cleared(make_checkpoint, open_models, tmp_path):
    source = str(make_checkpoint())
    path = open_models(model_dir=tmp_path).pull(source).path
    whole = path.read_bytes()
    path.with_suffix(".partial").mkdir()
    path.rename(path.with_suffix(".partial") / "plain")

    assert open_models(model_dir=tmp_path).pull(source).path.read_bytes() == whole
    assert not path.with_suffix(".partial").exists()


@pytest.mark.parametrize(
    "config",
    [
        {"model_type": "bert"},
        {"rope_scaling": {"rope_type": "llama3"}},
        {"architecture": "smollm3", "no_rope_layers": [0]},
    ],
)
def test_an_unsupported_model_is_refused(config, make_checkpoint, open_models, tmp_path):
    with pytest.raises(ModelError, match="Use a GGUF file"):
        open_models(model_dir=tmp_path).chat(str(make_checkpoint(**config)))


@pytest.mark.parametrize("file", ["config.json", "tokenizer.json", "model.safetensors"])
@pytest.mark.parametrize("damage", ["missing", "cut"])
def test_a_damaged_folder_leaves_no_model(file, damage, make_checkpoint, open_models, tmp_path):
    path = make_checkpoint() / file
    if damage == "missing":
        path.unlink()
    else:
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(ModelError, match="Can't convert"):
        open_models(model_dir=tmp_path).chat(str(path.parent))
    assert {left.suffix for left in (tmp_path / "converted").iterdir()} <= {".lock"}


def test_a_template_with_no_system_role_still_gets_the_persona(
    make_checkpoint, open_models, tmp_path
):
    template = (
        "{% for m in messages %}{% if m.role == 'system' %}{{ raise_exception('no') }}{% endif %}"
        "{{ m.content }}{% endfor %}"
    )
    models = open_models(model_dir=tmp_path, chat_model=str(make_checkpoint(template=template)))
    models.chat().complete([SystemMessage("persona"), HumanMessage("hi")], Generation(1))
    assert models.usage().prompt_tokens == len("persona\n\nhi")
