"""The built-in classifiers of talk. Their examples are in service_catalog/builtin/talk."""

from functools import cached_property

from mindgate.files import read_toml
from mindgate.inference.classifiers.features import Features
from mindgate.inference.classifiers.labeller import Labeller
from mindgate.inference.models import Models
from mindgate.service_catalog.loading import BUILTIN
from mindgate.settings import Settings


class Labellers:
    def __init__(self, settings: Settings, models: Models) -> None:
        self._settings, self._models = settings, models

    @cached_property
    def sentences(self) -> Labeller:
        """Whether a character's sentence promises a deed, or speaks as a chatbot."""
        return self._load("sentences", self._settings.memory.encoder)

    @cached_property
    def manners(self) -> Labeller:
        """How a player treats the character."""
        return self._load("manners", self._settings.nodes.classify.encoder)

    @cached_property
    def quick_manners(self) -> Labeller:
        """The same on the small encoder, which clears most talk as neutral."""
        return self._load("manners", self._settings.memory.encoder)

    def warm_up(self) -> None:
        _ = self.sentences, self.manners, self.quick_manners

    def _load(self, name: str, encoder: str) -> Labeller:
        cache_dir = self._settings.model_dir / "classifiers"
        features = Features(self._models.encoder(encoder), cache_dir)
        return Labeller(read_toml(BUILTIN / "talk" / f"{name}.toml"), features, cache_dir)
