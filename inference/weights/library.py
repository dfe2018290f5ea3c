"""The chat models in model_dir: finding one, and fetching it when it is missing."""

import hashlib
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock

from mindgate.errors import ModelError, suggest
from mindgate.inference import hub
from mindgate.inference.weights.presets import DEFAULT_MODEL, FALLBACK_MODEL, PRESETS

logger = logging.getLogger(__name__)

_PART = re.compile(r"-(\d{5})-of-(\d{5})\.gguf$")


@dataclass(frozen=True)
class Weights:
    name: str
    path: Path
    fallback_for: str = ""


class Library:
    def __init__(self, model_dir: Path, threads: int):
        self._model_dir = model_dir
        self._threads = threads
        self._refusal = model_dir / f"{DEFAULT_MODEL}.refused"

    def fetch(self, source: str = "") -> Weights:
        """Any source as a GGUF file. Only the default, "", may fall back."""
        if not source:
            return self._fetch_default()
        if found := self.find(source):
            return found
        local, repo, filename = self._parse(source)
        if local:
            path = self._converted_path(local)
            with _locked(path):
                if not path.exists():
                    self._convert(local, path, local.name)
        else:
            path = self._download(repo, filename, source)
        return Weights(_display_name(source), path)

    def find(self, source: str) -> Weights | None:
        """The model, if it is ready on disk. Makes no network call."""
        local, repo, filename = self._parse(source)
        folder = hub.download_folder(repo, self._model_dir)
        if local:
            path = local if local.is_file() else self._converted_path(local)
        elif filename:
            path = folder / filename
        elif (choice := self._choice_path(repo)).is_file():
            path = folder / choice.read_text("utf-8")
        else:
            path = self._converted_path(repo)
        is_whole = all(path.with_name(part).is_file() for part in _parts(path.name))
        return Weights(_display_name(source), path) if is_whole else None

    def default_name(self) -> str:
        """The preset that the default stands for at present."""
        falls_back = self._refusal.exists() and not self.find(DEFAULT_MODEL)
        return FALLBACK_MODEL if falls_back else DEFAULT_MODEL

    def _fetch_default(self) -> Weights:
        why = "the hub refused it"
        if self.default_name() == DEFAULT_MODEL:
            try:
                return self.fetch(DEFAULT_MODEL)
            except hub.HubRefusedError as refusal:
                self._refusal.write_text(f"{refusal}\n", "utf-8")
            except hub.HubUnreachableError:
                if not self.find(FALLBACK_MODEL):
                    raise
                why = "the hub can't be reached"
        logger.warning(
            f"Using {FALLBACK_MODEL} in place of {DEFAULT_MODEL}, because {why}. To try again, "
            f"run `mindgate models pull {DEFAULT_MODEL}`."
        )
        return replace(self.fetch(FALLBACK_MODEL), fallback_for=DEFAULT_MODEL)

    def _parse(self, source: str) -> tuple[Path | None, str, str]:
        """A local path, or else a hub name and perhaps a file in it."""
        if preset := PRESETS.get(source.lower()):
            source = preset.source
        elif (local := Path(source).expanduser()).exists():
            return local.resolve(), "", ""
        repo, _, filename = source.partition(":")
        if hub.is_hub_name(repo) and not repo.lower().endswith(".gguf"):
            return None, repo, filename
        if re.search(r"[/\\]|\.gguf$", source):
            raise ModelError(f"The chat model {source} doesn't exist. Check the path.")
        raise ModelError(
            f"The chat model {source!r} isn't a preset, a file, a folder or a hub name. "
            + suggest(source, PRESETS)
        )

    def _download(self, repo: str, filename: str, name: str) -> Path:
        if filename:
            return self._download_gguf(repo, filename)
        converted = self._converted_path(repo)
        with _locked(converted):
            if found := self.find(repo):
                return found.path
            if files := sorted(file for file in hub.list_files(repo) if file.endswith(".gguf")):
                filename = _choose_gguf(repo, files)
                path = self._download_gguf(repo, filename)
                self._choice_path(repo).write_text(filename, "utf-8")
                return path
            self._download_and_convert(repo, converted, name)
        return converted

    def _download_and_convert(self, repo: str, target: Path, name: str) -> None:
        from mindgate.inference.weights.checkpoint import UnconvertibleError
        from mindgate.inference.weights.convert import check  # loads llama.cpp

        # An encoder named here by mistake keeps the download that it is run from.
        was_there = hub.is_downloaded(repo, self._model_dir)
        try:
            check(hub.fetch_folder(repo, self._model_dir, weights=False), name)
            self._convert(hub.fetch_folder(repo, self._model_dir), target, name)
        except UnconvertibleError:
            if not was_there:
                hub.discard_download(repo, self._model_dir)
            raise
        hub.discard_download(repo, self._model_dir)

    def _download_gguf(self, repo: str, filename: str) -> Path:
        for part in _parts(filename):
            hub.fetch_file(repo, part, self._model_dir)
        return hub.download_folder(repo, self._model_dir) / filename

    def _convert(self, folder: Path, target: Path, name: str) -> None:
        from mindgate.inference.weights.convert import convert  # loads llama.cpp

        convert(folder, target, name, self._threads)

    def _choice_path(self, repo: str) -> Path:
        return hub.download_folder(repo, self._model_dir) / ".chosen"

    def _converted_path(self, origin: str | Path) -> Path:
        name = _fingerprint(origin) if isinstance(origin, Path) else origin.replace("/", "--")
        return self._model_dir / "converted" / f"{name}.gguf"


def _display_name(source: str) -> str:
    path = Path(source).expanduser()
    return path.resolve().name if path.exists() else source


def _fingerprint(folder: Path) -> str:
    """Changes when the folder's model is trained again."""
    files = sorted(f for f in folder.iterdir() if f.suffix in (".safetensors", ".json", ".jinja"))
    state = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return f"{folder.name}-{hashlib.sha256(repr(state).encode()).hexdigest()[:12]}"


def _parts(filename: str) -> list[str]:
    """A large GGUF comes in numbered parts; llama.cpp finds the rest beside the first."""
    if not (match := _PART.search(filename)):
        return [filename]
    stem, count = filename[: match.start()], match[2]
    return [f"{stem}-{part:05}-of-{count}.gguf" for part in range(1, int(count) + 1)]


def _choose_gguf(repo: str, files: list[str]) -> str:
    models = [file for file in files if file == _parts(file)[0]]
    preferred = [file for file in models if "q4_k_m" in file.lower()] or models
    if len(preferred) != 1:
        raise ModelError(
            f"{repo} holds several models. Name one, as in {repo}:FILE, from: {', '.join(files)}."
        )
    return preferred[0]


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """Two processes that want one model convert it once."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{path}.lock"):
            yield
    except OSError as error:
        raise ModelError(
            f"Can't write to {path.parent}: {error.strerror}. Set model_dir to a writable folder."
        ) from error
