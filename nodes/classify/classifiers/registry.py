"""Each character's catalog and classifiers, built on first use and shared where they are alike."""

from collections.abc import Sequence
from threading import Lock

from mindgate.decision import Act, Example
from mindgate.errors import ConfigError, InvalidInputError
from mindgate.inference.classifiers.features import Features
from mindgate.inference.models import Models
from mindgate.inference.shelf import Shelf
from mindgate.nodes.classify.classifiers.base import Classifier
from mindgate.nodes.classify.classifiers.baselines import KeywordClassifier, SimilarityClassifier
from mindgate.nodes.classify.classifiers.cascade import Cascade, QuickFirst
from mindgate.nodes.classify.classifiers.fitted import FittedClassifier
from mindgate.nodes.classify.classifiers.generative import GenerativeClassifier
from mindgate.nodes.classify.classifiers.lessons import Lesson, Lessons
from mindgate.service_catalog.catalog import Catalog
from mindgate.service_catalog.characters import Characters, catalog_for
from mindgate.service_catalog.loading import labelled
from mindgate.settings import Settings
from mindgate.settings.nodes import ClassifySettings

NAMES = ("default", "keyword", "similarity", "generative", "cascade")

# Among many routes few messages are clear, and a second fit takes long.
_MOST_QUICK_ROUTES = 40


class _Kit:
    """One catalog, and the classifiers built for it so far."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.baselines: Shelf[Classifier] = Shelf()
        self.fitted: Shelf[FittedClassifier] = Shelf()


class Classifiers:
    def __init__(
        self, settings: Settings, models: Models, catalog: Catalog, characters: Characters
    ) -> None:
        self.whole_catalog, self.characters = catalog, characters
        self._settings, self._models = settings.nodes.classify, models
        self._cache_dir = settings.model_dir / "classifiers"
        self._lessons = Lessons(settings.data_dir)
        self._features: Shelf[Features] = Shelf()
        self._teaching = Lock()
        self._kits: dict[str, _Kit] = {}
        self._taught: list[Lesson] | None = None
        self.learn_from(self._lessons)

    def learn_from(self, lessons: Lessons) -> None:
        """Keep taught examples there from now on. Call it before any turn."""
        self._lessons = lessons
        self._adopt(lessons.read(), fit=False)

    def catch_up(self) -> None:
        """Fit again if the taught examples were changed elsewhere."""
        with self._teaching:
            self._adopt(self._lessons.read(), fit=True)

    def catalog(self, agent_id: str) -> Catalog:
        return self._kit(agent_id).catalog

    def get(
        self, agent_id: str, name: str, settings: ClassifySettings, always_routes: bool = False
    ) -> Classifier:
        return self._build(self._kit(agent_id), name, settings, always_routes)

    def fitted(self, agent_id: str) -> FittedClassifier:
        return self._fitted(self._kit(agent_id), self._settings.encoder)

    def read_acts(self, texts: Sequence[str]) -> list[dict[Act, float]]:
        classifier = self.get("default", "default", self._settings)
        return [dict(classifier.read(text).acts) for text in texts]

    def warm_up(self) -> None:
        # Memory and yes-or-no answers use the default classifier, whatever the strategy.
        for kit in self._kits.values():
            self._warm_up_default(kit)
            self._warm_up(kit)

    def teach(self, agent_id: str, text: str, label: str) -> None:
        """Keep a corrected example, and fit again. Turns use the old fit until the new is ready."""
        try:
            example = labelled(text.strip(), label, self.catalog(agent_id).routes, "label")
        except ConfigError as error:
            raise InvalidInputError(str(error)) from error
        lesson = Lesson(agent_id=agent_id, **example._asdict())
        with self._teaching:
            kit = self._kit_for(agent_id, [*self._lessons.read(), lesson])
            self._warm_up(kit)
            self._lessons.add(lesson)
            self._kits[agent_id] = kit

    def _adopt(self, lessons: list[Lesson], *, fit: bool) -> None:
        if lessons != self._taught:
            for agent_id in self.characters:
                kit = self._kit_for(agent_id, lessons)
                if fit and kit is not self._kits[agent_id]:
                    self._warm_up(kit)
                self._kits[agent_id] = kit
            self._taught = lessons

    def _kit(self, agent_id: str) -> _Kit:
        self.characters[agent_id]  # an unknown character is an error
        return self._kits[agent_id]

    def _kit_for(self, agent_id: str, lessons: list[Lesson]) -> _Kit:
        catalog = catalog_for(self.characters[agent_id], self.whole_catalog)
        if own := [Example(x.text, x.act, x.route) for x in lessons if x.agent_id == agent_id]:
            catalog = catalog.corrected(own)
        return next((kit for kit in self._kits.values() if kit.catalog == catalog), _Kit(catalog))

    def _warm_up(self, kit: _Kit) -> None:
        strategy = self._settings.strategy
        for name in self._settings.cascade if strategy == "cascade" else [strategy]:
            if name == "default":
                self._warm_up_default(kit)
            elif name in NAMES:
                self._build(kit, str(name), self._settings, always_routes=False)

    def _warm_up_default(self, kit: _Kit) -> None:
        self._build(kit, "default", self._settings, always_routes=False)
        self._fitted(kit, self._settings.encoder)

    def _build(
        self, kit: _Kit, name: str, settings: ClassifySettings, always_routes: bool
    ) -> Classifier:
        if name == "cascade":
            first, second = settings.cascade
            return Cascade(
                self._build(kit, first, settings, always_routes),
                lambda: self._build(kit, second, settings, always_routes),
                settings.unsure_below,
            )
        if name == "generative":
            model = self._models.chat(settings.model)
            return GenerativeClassifier(
                kit.catalog, model, settings.temperature or 0, always_routes
            )
        if name == "keyword":
            return kit.baselines.get(name, lambda: KeywordClassifier(kit.catalog))
        if name == "similarity":
            features = self._features_of(settings.encoder)
            return kit.baselines.get(
                f"{name} {settings.encoder}", lambda: SimilarityClassifier(kit.catalog, features)
            )
        if settings.first_encoder and len(kit.catalog.routes) <= _MOST_QUICK_ROUTES:
            quick = self._fitted(kit, settings.first_encoder)
            return QuickFirst(quick, lambda: self._fitted(kit, settings.encoder))
        return self._fitted(kit, settings.encoder)

    def _fitted(self, kit: _Kit, encoder: str) -> FittedClassifier:
        features = self._features_of(encoder)
        return kit.fitted.get(
            encoder, lambda: FittedClassifier(kit.catalog, features, self._cache_dir)
        )

    def _features_of(self, encoder: str) -> Features:
        return self._features.get(
            encoder, lambda: Features(self._models.encoder(encoder), self._cache_dir)
        )
