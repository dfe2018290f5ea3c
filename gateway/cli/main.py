"""The `mindgate` command."""

import logging
import sys
from importlib.metadata import entry_points

import typer

from mindgate.errors import MindgateError
from mindgate.gateway.cli import (
    bundle,
    catalog,
    chat,
    data,
    doctor,
    memories,
    models,
    serve,
    state,
    tokens,
)

app = typer.Typer(
    help="The brain of a character in a virtual world.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(serve.serve)
app.command()(chat.chat)
app.command()(catalog.explain)
app.add_typer(catalog.app, name="catalog")
app.add_typer(models.app, name="models")
app.add_typer(memories.app, name="memories")
app.add_typer(state.app, name="state")
for _module in (data, tokens, doctor, bundle):
    app.add_typer(_module.app)
# `eval` measures the gateway, so the gateway must not import it.
for _plugin in entry_points(group="mindgate.commands"):
    app.add_typer(_plugin.load(), name=_plugin.name)


def main() -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("mindgate").setLevel(logging.INFO)
    try:
        app()
    except MindgateError as error:
        sys.exit(f"mindgate: {error}")
