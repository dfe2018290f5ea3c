"""Loopback stand-ins for the hub and for a model server, and a tiny random checkpoint."""

import hashlib
import json
import socket
from contextlib import ExitStack, closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import numpy as np
import pytest
from huggingface_hub import constants
from safetensors.numpy import save_file
from tokenizers import Regex, Tokenizer, pre_tokenizers
from tokenizers.models import BPE

from mindgate.inference.models import Models
from mindgate.settings import load_settings

COMMIT = "0" * 40
CHAT_TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>{% endfor %}"
    "<|im_start|>assistant\n"
)
QWEN2_SPLIT = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*"
    r"|\s*[\r\n]+|\s+(?!\S)|\s+"
)
SPLITS = {"qwen2": QWEN2_SPLIT, "smollm3": QWEN2_SPLIT.replace(r"|\p{N}|", r"|\p{N}{1,3}|")}


@contextmanager
def serving(answer):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            answer(self)

        do_HEAD = do_POST = do_GET  # noqa: N815

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def stand_in():
    """Start a server that hands each request to a function, and return its address."""
    with ExitStack() as stack:
        yield lambda answer: stack.enter_context(serving(answer))


@pytest.fixture
def dead_url():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


@pytest.fixture
def open_models():
    with ExitStack() as stack:
        yield lambda given=None, **settings: stack.enter_context(
            closing(Models(load_settings(**settings), given))
        )


class Hub:
    """Serves `repos`, and refuses any other."""

    def __init__(self):
        self.repos: dict[str, dict[str, bytes]] = {}
        self.requests: list[str] = []
        self.hangs_up_on: str | None = None

    def answer(self, request):
        self.requests.append(request.path)
        path = request.path.partition("?")[0]
        if self.hangs_up_on is not None and self.hangs_up_on in path:
            return
        owner, name, *rest = path.removeprefix("/api/models").strip("/").split("/")
        files = self.repos.get(f"{owner}/{name}")
        if files is None:
            request.send_error(403)
            return
        if rest[:1] == ["resolve"]:
            body = files.get("/".join(rest[2:]))
        elif rest[:1] == ["tree"]:
            entries = [
                {"type": "file", "path": file, "size": len(data), "oid": self._digest(data)}
                for file, data in files.items()
            ]
            body = json.dumps(entries).encode()
        else:
            siblings = [{"rfilename": file} for file in files]
            body = json.dumps({"id": name, "sha": COMMIT, "siblings": siblings}).encode()
        if body is None:
            request.send_error(404)
            return
        request.send_response(200)
        request.send_header("Content-Length", str(len(body)))
        request.send_header("ETag", self._digest(body))
        request.send_header("X-Repo-Commit", COMMIT)
        request.end_headers()
        if request.command == "GET":
            request.wfile.write(body)

    @staticmethod
    def _digest(data):
        return hashlib.sha1(data).hexdigest()


@pytest.fixture
def hub(stand_in, monkeypatch, tmp_path):
    hub = Hub()
    url = stand_in(hub.answer)
    monkeypatch.setattr(constants, "ENDPOINT", url)
    monkeypatch.setattr(
        constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}"
    )
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub-cache"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr("huggingface_hub.utils._http.time.sleep", lambda _: None)
    return hub


@pytest.fixture
def make_checkpoint(tmp_path):
    """Write a one-layer model with random weights, which writes only lower-case letters."""

    def make(architecture="llama", seed=0, template=CHAT_TEMPLATE, **config):
        folder = tmp_path / "tiny"
        folder.mkdir(exist_ok=True)
        tokenizer = _byte_tokenizer(architecture)
        tokenizer.save(str(folder / "tokenizer.json"))
        tokenizer_config = {"eos_token": "<|im_end|>", "chat_template": template}
        (folder / "tokenizer_config.json").write_text(json.dumps(tokenizer_config))
        config = {
            "model_type": architecture,
            "vocab_size": 288,
            "hidden_size": 64,
            "intermediate_size": 64,
            "num_hidden_layers": 1,
            "num_attention_heads": 4,
            "num_key_value_heads": 2,
            "max_position_embeddings": 1024,
            "rms_norm_eps": 1e-6,
            "rope_theta": 50.0,
            **config,
        }
        (folder / "config.json").write_text(json.dumps(config))
        letters = [tokenizer.token_to_id(letter) for letter in "abcdefghijklmnopqrstuvwxyz"]
        save_file(_random_weights(architecture, seed, letters), folder / "model.safetensors")
        return folder

    return make


def _byte_tokenizer(architecture):
    alphabet = [*sorted(pre_tokenizers.ByteLevel.alphabet()), "ĠĠ"]
    tokenizer = Tokenizer(BPE({text: at for at, text in enumerate(alphabet)}, [("Ġ", "Ġ")]))
    is_llama = architecture == "llama"
    split = (
        pre_tokenizers.Digits(individual_digits=True)
        if is_llama
        else pre_tokenizers.Split(Regex(SPLITS[architecture]), "isolated")
    )
    to_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=is_llama)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([split, to_bytes])
    tokenizer.add_special_tokens(["<|im_start|>", "<|im_end|>"])
    return tokenizer


def _random_weights(architecture, seed, letters):
    shapes = {
        "self_attn.q_proj.weight": (64, 64),
        "self_attn.k_proj.weight": (32, 64),
        "self_attn.v_proj.weight": (32, 64),
        "self_attn.o_proj.weight": (64, 64),
        "mlp.gate_proj.weight": (64, 64),
        "mlp.up_proj.weight": (64, 64),
        "mlp.down_proj.weight": (64, 64),
    }
    if architecture == "qwen2":
        shapes |= {f"self_attn.{x}_proj.bias": (64 if x == "q" else 32,) for x in "qkv"}
    shapes = {f"model.layers.0.{name}": shape for name, shape in shapes.items()}
    shapes |= {"model.embed_tokens.weight": (288, 64), "lm_head.weight": (288, 64)}
    random = np.random.default_rng(seed)
    weights = {name: random.normal(0, 0.2, shape) for name, shape in shapes.items()}
    for norm in ("layers.0.input_layernorm", "layers.0.post_attention_layernorm", "norm"):
        weights[f"model.{norm}.weight"] = random.normal(1, 0.1, 64)
    weights["lm_head.weight"][np.setdiff1d(range(288), letters)] = 0
    return {name: weight.astype(np.float16) for name, weight in weights.items()}
