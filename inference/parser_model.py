"""Finding and downloading the model of the English parser, spaCy's en_core_web_sm."""

import asyncio
import hashlib
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from mindgate.errors import ModelError

NAME = "en_core_web_sm"
LICENCE = "MIT"
FOLDER = Path("parser", f"{NAME}-3.8.0")
"""Where it is kept, inside `model_dir`."""

# Its makers don't publish it on PyPI. conda-forge packages their files unchanged.
_CHANNEL = "conda-forge"
_PACKAGE = f"noarch/spacy-model-{NAME}-3.8.0-pyhd8ed1ab_0.conda"
_SHA256 = "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"
_DOWNLOAD_SECONDS = 600


def find_parser(model_dir: Path, given: Path | None = None) -> Path | None:
    """The `given` folder, the downloaded copy or an installed package. Uses no network."""
    if given:
        if not _is_model(given):
            raise ModelError(
                f"parser_model, {given}, isn't a spaCy model: it has no config.cfg. Give the "
                "folder that holds that file, or leave the setting out."
            )
        return given
    package = find_spec(NAME)
    places = (package.submodule_search_locations if package else None) or []
    installed = [folder for place in places for folder in Path(place).glob(f"{NAME}-3.8.*")]
    return next(filter(_is_model, [model_dir / FOLDER, *installed]), None)


def fetch_parser(model_dir: Path, given: Path | None = None) -> Path:
    """The model's folder, downloaded into `model_dir` unless it is here already."""
    if found := find_parser(model_dir, given):
        return found
    folder = model_dir / FOLDER
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"), TemporaryDirectory(dir=folder.parent) as scratch:
            if not _is_model(folder):
                _unpacked(Path(scratch), folder).rename(folder)
    except OSError as error:
        raise ModelError(
            f"Can't keep the parser's model in {folder}: {error}. Delete that folder if it is "
            "there, and check that model_dir is writable and has free space."
        ) from error
    return folder


def _is_model(folder: Path) -> bool:
    return (folder / "config.cfg").is_file()


def _unpacked(scratch: Path, folder: Path) -> Path:
    from rattler.package_streaming import extract

    package = scratch / Path(_PACKAGE).name
    package.write_bytes(content := _download())
    if hashlib.sha256(content).hexdigest() != _SHA256:
        raise ModelError(
            f"The download of {NAME} doesn't match its checksum, and wasn't used. Try again, or "
            "copy the model here and set parser_model to its folder."
        )
    extract(package, scratch / "unpacked")
    return next((scratch / "unpacked").rglob(folder.name))


def _download() -> bytes:
    from rattler import Channel, Client
    from rattler.package_streaming import download_bytes

    url = f"{Channel(_CHANNEL).base_url}{_PACKAGE}"
    try:
        # On a thread of its own, since the caller's may be running an event loop.
        with ThreadPoolExecutor(1) as pool:
            downloading = download_bytes(Client(timeout=_DOWNLOAD_SECONDS), url)
            return pool.submit(asyncio.run, downloading).result()
    except Exception as error:  # rattler's errors have no common base
        raise ModelError(
            f"Can't download the parser's model, {NAME}, from {_CHANNEL}. Connect and try again, "
            "or copy the model here and set parser_model to its folder."
        ) from error
