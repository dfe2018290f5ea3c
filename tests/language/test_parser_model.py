import hashlib
import io
import tarfile
import zipfile

import pytest
import rattler.package_streaming
import zstandard

from mindgate.errors import ModelError
from mindgate.gateway.bundle import notices
from mindgate.gateway.bundle.config import config_text
from mindgate.inference import parser_model
from mindgate.inference.parser_model import FOLDER, NAME, fetch_parser, find_parser
from mindgate.language import pipeline
from mindgate.settings import load_settings


def _package() -> bytes:
    """A conda package that holds only the model's config.cfg."""
    inner, outer = io.BytesIO(), io.BytesIO()
    with tarfile.open(fileobj=inner, mode="w") as files:
        files.addfile(tarfile.TarInfo(f"site-packages/{NAME}/{FOLDER.name}/config.cfg"))
    with zipfile.ZipFile(outer, "w") as package:
        package.writestr("pkg-model.tar.zst", zstandard.compress(inner.getvalue()))
    return outer.getvalue()


@pytest.fixture
def channel(monkeypatch):
    """What the channel answers, in turn. Nothing is installed."""
    answers = []

    async def download(client, url):
        assert url.endswith(".conda")
        if isinstance(answer := answers.pop(0), Exception):
            raise answer
        return answer

    monkeypatch.setattr(rattler.package_streaming, "download_bytes", download)
    monkeypatch.setattr(parser_model, "find_spec", lambda name: None)
    return answers


def test_the_model_is_downloaded_once(channel, tmp_path, monkeypatch):
    channel.append(package := _package())
    monkeypatch.setattr(parser_model, "_SHA256", hashlib.sha256(package).hexdigest())
    assert find_parser(tmp_path) is None
    assert fetch_parser(tmp_path) == fetch_parser(tmp_path) == tmp_path / FOLDER
    assert (tmp_path / FOLDER / "config.cfg").is_file()


@pytest.mark.parametrize(
    ("answer", "cause"), [(_package(), "checksum"), (OSError("no route"), "Can't download")]
)
def test_a_failed_download_leaves_nothing_and_names_the_cure(channel, tmp_path, answer, cause):
    channel.append(answer)
    with pytest.raises(ModelError, match=f"{cause}.*parser_model"):
        fetch_parser(tmp_path)
    assert not any(path.is_dir() for path in (tmp_path / FOLDER).parent.iterdir())


def test_an_installed_package_or_a_given_folder_serves(tmp_path, monkeypatch):
    folder = tmp_path / "site" / NAME / FOLDER.name
    folder.mkdir(parents=True)
    (folder / "config.cfg").touch()
    (folder.parent / "__init__.py").touch()
    assert fetch_parser(tmp_path / "models", folder) == folder
    monkeypatch.syspath_prepend(tmp_path / "site")
    assert fetch_parser(tmp_path / "models") == folder
    assert not (tmp_path / "models").exists()


def test_a_damaged_model_is_named(tmp_path, monkeypatch):
    (tmp_path / "config.cfg").write_text("[nlp")
    monkeypatch.setattr(pipeline, "_loaded", None)
    monkeypatch.setattr(pipeline, "_folder", None)
    with pytest.raises(ModelError, match="damaged"):
        pipeline.load_parser(tmp_path, tmp_path)


def test_a_bundle_has_the_licence_and_not_this_machines_path():
    folder = fetch_parser(load_settings().model_dir)
    notice = notices.of_parser(folder)
    assert (notice.licence, NAME in notice.name, "ExplosionAI" in notice.text) == (
        "MIT",
        True,
        True,
    )
    assert "parser_model" not in config_text(load_settings(parser_model=folder), {})
