"""Reads a catalog file and the CSV files of examples beside it."""

from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import Field

from mindgate.character import Name
from mindgate.decision import Act, Example
from mindgate.errors import ConfigError, suggest
from mindgate.files import Section, read_table, read_toml, validate
from mindgate.service_catalog.catalog import Catalog, Route

BUILTIN = Path(__file__).parent / "builtin"
EXAMPLE_COLUMNS = {
    "text": ("text", "example", "prompt", "user_message"),
    "label": ("label", "route", "expected_route", "intent"),
}

_ACTS = {act.value: act for act in Act if act is not Act.REQUEST} | {
    "converse": Act.CHAT,
    "memory_write": Act.TELL_SEMANTIC,
    "memory_read": Act.ASK_FACT,
    "clarify": Act.UNCLEAR,
}


class CatalogFile(Section):
    extends: Literal["default"] | None = None
    example_files: list[Path] = Field([], description="CSV files with `text` and `label` columns.")
    route: list[Route] = []
    actions: dict[str, list[Name]] = Field({}, description="Examples by action or act.")


def load_catalog(path: Path | None) -> Catalog:
    return _builtin() if path is None else _read(path)


def read_examples(path: Path, routes: Collection[str]) -> list[Example]:
    rows = read_table(path, EXAMPLE_COLUMNS)
    return [labelled(row["text"], row["label"], routes, path) for row in rows]


def labelled(text: str, label: str, routes: Collection[str], source: object) -> Example:
    """An example whose label names a route, an action or an act, in any letter case."""
    for names in ({name: name for name in routes}, {name.casefold(): name for name in routes}):
        if route := names.get(label) or names.get(label.casefold()):
            return Example(text, Act.REQUEST, route)
    if act := _ACTS.get(label.casefold()):
        return Example(text, act)
    raise ConfigError(
        f"{source}: the label {label!r} is no route or action. {suggest(label, [*routes, *_ACTS])}"
    )


@cache
def _builtin() -> Catalog:
    catalog = _read(BUILTIN / "catalog.toml", Catalog({}))
    unrouted = tuple(example._replace(route="") for example in catalog.own_examples())
    return Catalog(catalog.routes, background=unrouted)


def _read(path: Path, base: Catalog | None = None) -> Catalog:
    file = validate(CatalogFile, read_toml(path), path)
    base = base or _builtin()
    routes = dict(base.routes) if file.extends else {}
    for number, route in enumerate(file.route, start=1):
        place = f"{path}: route[{number}] ({route.name})"
        if any(earlier.name == route.name for earlier in file.route[: number - 1]):
            raise ConfigError(f"{place} repeats an earlier name. Rename one, or merge the two.")
        routes[route.name] = _located(_extended(routes.get(route.name), route), path.parent)
        if not routes[route.name].description.strip():
            raise ConfigError(f"{place} has no description. Say in a sentence what it does.")
    examples = [
        labelled(text, label, (), f"{path}: actions")
        for label, texts in file.actions.items()
        for text in texts
    ]
    for name in file.example_files:
        examples += read_examples(path.parent / name, routes)
    return Catalog(routes, background=base.background).taught(examples)


def _extended(builtin: Route | None, route: Route) -> Route:
    if builtin is None:
        return route
    changes = {key: getattr(route, key) for key in route.model_fields_set}
    return builtin.model_copy(update=changes | {"examples": [*route.examples, *builtin.examples]})


def _located(route: Route, folder: Path) -> Route:
    if route.backend is None:
        return route
    return route.model_copy(update={"backend": route.backend.located(folder)})
