"""Downloads from the Hugging Face hub. A cached copy is used without any network call."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import huggingface_hub
from filelock import FileLock
from huggingface_hub.errors import (  # type: ignore[attr-defined]
    HfHubHTTPError,
    HTTPError,  # of whichever HTTP library this version of the client uses
    LocalEntryNotFoundError,
)

from mindgate.errors import ModelError

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_CHECKPOINT_FILES = [
    "config.json",
    "*/config.json",
    "*_config.json",
    "modules.json",
    "special_tokens_map.json",
    "tokenizer.json",
    "vocab.txt",
    "chat_template.jinja",
    "model*.safetensors",
]
_WHOLE = ".whole"
_LISTING_SECONDS = 60
_REFUSALS = (401, 403, 404, 410, 451)


class HubRefusedError(ModelError):
    """The hub answered, and won't serve this model."""


class HubUnreachableError(ModelError):
    """The hub didn't answer. Trying later may work."""


def is_hub_name(source: str) -> bool:
    return _HUB_NAME.fullmatch(source) is not None


def download_folder(repo: str, model_dir: Path) -> Path:
    return model_dir / "hub" / repo.replace("/", "--")


def is_downloaded(repo: str, model_dir: Path) -> bool:
    return (download_folder(repo, model_dir) / _WHOLE).exists()


def fetch_folder(source: str, model_dir: Path, *, weights: bool = True) -> Path:
    """A local folder as it is, or a hub model's configuration, tokenizer and safetensors."""
    if (local := Path(source).expanduser()).is_dir():
        return local
    if not is_hub_name(source):
        raise ModelError(
            f"The model {source!r} isn't a folder. Give a folder, or a hub name as owner/name."
        )
    folder = download_folder(source, model_dir)
    if not is_downloaded(source, model_dir):
        with _downloading(source, folder):
            # Listed first: without a network, `snapshot_download` accepts a half-filled folder.
            if not any(name.endswith(".safetensors") for name in list_files(source)):
                raise ModelError(f"{source} has no safetensors weights. Choose another model.")
            huggingface_hub.snapshot_download(
                source,
                local_dir=folder,
                allow_patterns=_CHECKPOINT_FILES,
                ignore_patterns=["onnx/*", "openvino/*", *([] if weights else ["*.safetensors"])],
            )
            if weights:
                (folder / _WHOLE).touch()
    return folder


def fetch_file(repo: str, filename: str, model_dir: Path) -> Path:
    folder = download_folder(repo, model_dir)
    # The hub client moves a file into place only once it is whole.
    if not (folder / filename).is_file():
        with _downloading(f"{repo}:{filename}", folder):
            huggingface_hub.hf_hub_download(repo, filename, local_dir=folder)
    return folder / filename


def list_files(repo: str) -> list[str]:
    with _translated(repo):
        listing = huggingface_hub.HfApi().model_info(repo, timeout=_LISTING_SECONDS)
    return [file.rfilename for file in listing.siblings or []]


def discard_download(repo: str, model_dir: Path) -> None:
    folder = download_folder(repo, model_dir)
    (folder / _WHOLE).unlink(missing_ok=True)
    shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _downloading(what: str, folder: Path) -> Iterator[None]:
    with _translated(what):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            # The client neither resumes nor deletes the file that a killed download was writing.
            for leftover in folder.rglob("*.incomplete"):
                leftover.unlink()
            yield


@contextmanager
def _translated(what: str) -> Iterator[None]:
    try:
        yield
    except (OSError, HTTPError, ValueError) as error:
        raise _explain(what, error) from error


def _explain(what: str, error: Exception) -> ModelError:
    # The client reports some refusals as a missing local copy, with the answer as the cause.
    cause = error.__cause__ if isinstance(error, LocalEntryNotFoundError) else error
    if isinstance(cause, HfHubHTTPError) and cause.response.status_code in _REFUSALS:
        return HubRefusedError(
            f"The hub won't serve {what} (HTTP {cause.response.status_code}). Check the name, "
            "set HF_TOKEN if the model is gated, or give a local path."
        )
    if isinstance(error, HTTPError | LocalEntryNotFoundError | ConnectionError):
        return HubUnreachableError(
            f"Can't reach the hub to download {what}. Connect and try again, or copy the model "
            "here and give its path."
        )
    return ModelError(
        f"Can't download {what}: {error}. Check the name, and that model_dir is writable and has "
        "free space."
    )
