import pytest

from mindgate.errors import ModelError
from mindgate.inference.hub import download_folder, fetch_folder
from mindgate.inference.models import ModelInfo

QWEN = "Qwen/Qwen2.5-1.5B-Instruct-GGUF"
QWEN_FILES = {"qwen2.5-1.5b-instruct-q4_k_m.gguf": b"qwen"}
SMOLLM = "HuggingFaceTB/SmolLM2-1.7B-Instruct"


@pytest.fixture
def checkpoint_files(make_checkpoint):
    return {file.name: file.read_bytes() for file in make_checkpoint().iterdir()}


@pytest.fixture
def start(open_models, tmp_path):
    return lambda **settings: open_models(model_dir=tmp_path / "models", **settings)


def test_a_folder_comes_without_other_formats_and_then_needs_no_network(
    hub, checkpoint_files, tmp_path
):
    hub.repos["a/b"] = {**checkpoint_files, "pytorch_model.bin": b"x", "onnx/config.json": b"x"}
    folder = fetch_folder("a/b", tmp_path)
    assert {file.name for file in folder.glob("[!.]*")} == set(checkpoint_files)

    hub.requests.clear()
    assert fetch_folder("a/b", tmp_path) == folder
    assert hub.requests == []


def test_an_interrupted_download_is_never_used_and_finishes_later(hub, checkpoint_files, tmp_path):
    hub.repos["a/b"] = checkpoint_files
    for failing in ("model.safetensors", "/"):
        hub.hangs_up_on = failing
        with pytest.raises(ModelError, match="Can't reach the hub"):
            fetch_folder("a/b", tmp_path)
    hub.hangs_up_on = None
    leftover = download_folder("a/b", tmp_path) / "killed.incomplete"
    leftover.touch()
    weights = fetch_folder("a/b", tmp_path) / "model.safetensors"
    assert weights.read_bytes() == checkpoint_files["model.safetensors"]
    assert not leftover.exists()


@pytest.mark.parametrize("fault", [{"model_type": "gemma3"}, {"template": None}])
def test_an_unconvertible_model_is_refused_before_its_weights_come(
    fault, hub, start, make_checkpoint, tmp_path
):
    hub.repos["a/b"] = {file.name: file.read_bytes() for file in make_checkpoint(**fault).iterdir()}
    with pytest.raises(ModelError, match=r"Can't convert a/b: .* Use a GGUF file"):
        start().pull("a/b")
    assert not [path for path in hub.requests if path.endswith(".safetensors")]
    assert not download_folder("a/b", tmp_path / "models").exists()


def test_weights_that_turn_out_unusable_do_not_stay(hub, start, checkpoint_files, tmp_path):
    hub.repos["a/b"] = {**checkpoint_files, "model.safetensors": b"not weights"}
    with pytest.raises(ModelError, match="Can't convert a/b"):
        start().pull("a/b")
    assert not download_folder("a/b", tmp_path / "models").exists()


def test_the_default_is_qwen_when_the_hub_serves_it(hub, start):
    hub.repos[QWEN] = QWEN_FILES
    weights = start().pull()
    assert (weights.name, weights.fallback_for) == ("qwen2.5-1.5b", "")
    assert weights.path.read_bytes() == b"qwen"


def test_a_refused_default_falls_back_aloud_and_is_remembered(
    hub, start, checkpoint_files, caplog, tmp_path
):
    hub.repos[SMOLLM] = checkpoint_files
    start().pull()
    assert not list((tmp_path / "models").rglob("*.safetensors"))

    hub.repos[QWEN] = QWEN_FILES
    hub.requests.clear()
    caplog.clear()
    models = start()
    assert models.chat() is models.chat("smollm2-1.7b")
    assert models.describe() == [
        ModelInfo(role="chat", name="smollm2-1.7b", fallback_for="qwen2.5-1.5b")
    ]
    assert "in place of qwen2.5-1.5b" in caplog.text
    assert hub.requests == []

    start().pull("qwen2.5-1.5b")
    assert start().pull().name == "qwen2.5-1.5b"


def test_a_named_model_never_falls_back(hub, start, checkpoint_files):
    hub.repos[SMOLLM] = checkpoint_files
    with pytest.raises(ModelError, match="HTTP 403"):
        start(chat_model="qwen2.5-1.5b").chat()


def test_lack_of_network_is_not_remembered(hub, start, checkpoint_files):
    hub.repos = {QWEN: QWEN_FILES, SMOLLM: checkpoint_files}
    hub.hangs_up_on = "Qwen"
    with pytest.raises(ModelError, match="Can't reach the hub"):
        start().pull()
    start().pull("smollm2-1.7b")
    assert start().pull().fallback_for == "qwen2.5-1.5b"

    hub.hangs_up_on = None
    assert start().pull().name == "qwen2.5-1.5b"


def test_a_gguf_repository_gives_its_q4_k_m_with_every_part(hub, start):
    parts = ["m-Q4_K_M-00001-of-00002.gguf", "m-Q4_K_M-00002-of-00002.gguf"]
    hub.repos["a/b"] = dict.fromkeys([*parts, "m-Q8_0.gguf"], b"x")
    path = start().pull("a/b").path
    assert path.name == parts[0]
    assert sorted(file.name for file in path.parent.glob("*.gguf")) == parts

    hub.requests.clear()
    assert start().pull("a/b").path == path
    assert hub.requests == []


def test_a_repository_with_no_obvious_file_asks_for_one(hub, start):
    hub.repos["a/b"] = {"small.gguf": b"small", "large.gguf": b"large"}
    with pytest.raises(ModelError, match=r"a/b:FILE, from: large\.gguf, small\.gguf"):
        start().pull("a/b")
    assert start().pull("a/b:small.gguf").path.read_bytes() == b"small"


@pytest.mark.parametrize(
    ("source", "message"),
    [("qwen2.5-1.5", "Did you mean 'qwen2.5-1.5b'"), ("models/gone.gguf", "doesn't exist")],
)
def test_a_mistyped_source_is_explained_without_asking_the_hub(source, message, hub, start):
    with pytest.raises(ModelError, match=message):
        start().chat(source)
    assert hub.requests == []


def test_a_model_dir_that_cannot_be_written_is_named(hub, start, tmp_path):
    (tmp_path / "models").touch()
    for name in ("", "smollm2-135m"):
        with pytest.raises(ModelError, match="model_dir"):
            start().pull(name)
