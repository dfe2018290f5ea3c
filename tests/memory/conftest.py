from datetime import UTC, datetime, timedelta
from itertools import count
from unittest.mock import patch

import pytest

from mindgate import Decision, Mind
from mindgate.inference.scripted import ScriptedModel
from mindgate.memory.write.editor import Edit
from mindgate.nodes import strategies
from mindgate.scope import Scope
from mindgate.turn import Ids

LORE = """# The death

Lord Ashby was your uncle. You did not kill your uncle, and you don't know who did.

Your horse is called Clover.

## Last night [until: ticket]

You were in the library last night.

## Last night [tags: ticket]

You were at the boathouse last night.

## The garden [tags: spade]

You buried a box under the elm.

## The harbour [tags: rope]

You keep a boat at the south jetty.

# Ashby Hall

Ashby Hall was begun in 1612 by a wool merchant who had made his fortune in the north, and although
he died before the roof was on, his widow carried the work through, adding a long gallery, a walled
orchard and a dovecote for six hundred birds, and she hired the Flemish carver Joos Verhaal to make
the great staircase. The east wing burned down a century later. This disaster is remembered as the
Candlemas Fire.
"""
_worlds = count()


class Clock:
    def __init__(self):
        self.now = datetime(2027, 3, 10, 12, tzinfo=UTC)

    def __call__(self):
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)


class Player:
    """Talks to a Mind. Every `later` is a new conversation."""

    _sessions = count()

    def __init__(self, mind, user_id="ada", **fields):
        self.mind, self.fields = mind, {"user_id": user_id, **fields}
        self.session = "first"

    def say(self, *prompts, **fields):
        return [self.mind.turn(p, self.session, **self.fields | fields) for p in prompts][-1]

    def later(self, prompt, **fields):
        self.session = f"later-{next(self._sessions)}"
        return self.say(prompt, **fields).response

    def on_branch(self, action, prompt, act=None, **fields):
        """Says it down one branch, whatever the classifier would have chosen."""
        with patch.object(strategies, "decide", lambda _: Decision(action=action, act=act)):
            return self.say(prompt, **fields)

    def tell(self, prompt, **fields):
        return self.on_branch("memory_write", prompt, **fields)

    def overhear(self, prompt, **fields):
        return self.on_branch("converse", prompt, **fields)

    def ask(self, prompt, **fields):
        return self.on_branch("memory_read", prompt, **fields).response

    def add(self, text):
        return self.mind.resources.memory.facts.add(self.space, Edit(text=text), "ada")

    @property
    def space(self):
        return self.mind.resources.storage.space(Scope.of(Ids(**self.fields)))

    def entries(self, **filters):
        return self.mind.resources.memory.facts.page(self.space, **filters).memories

    def facts(self, **filters):
        return [entry.text for entry in self.entries(**filters)]


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def player_of():
    return Player


@pytest.fixture
def player(make_mind, clock):
    return Player(make_mind(clock=clock))


@pytest.fixture(scope="session")
def shared_mind(tmp_path_factory):
    folder = tmp_path_factory.mktemp("memory")
    (folder / "cast").mkdir()
    (folder / "cast/heir.md").write_text(LORE)
    (folder / "cast/heir.toml").write_text(
        'name = "Edmund"\npersona = "You are Edmund."\nlore = ["heir.md"]\nroutes = []\n'
        'replies = "brief"\nforgets_on_request = false\n'
    )
    folders = {"data_dir": folder / "data", "characters": folder / "cast"}
    models = {"": ScriptedModel("I see.")}
    with Mind(chat_models=models, memory={"extraction": "off"}, **folders) as opened:
        yield opened


@pytest.fixture
def newcomer(shared_mind):
    """A player in a world of their own, on a Mind that tests share."""
    return Player(shared_mind, world_id=f"world-{next(_worlds)}")


@pytest.fixture
def on_disk():
    """Whether any file in a Mind's data folder holds the text."""

    def holds(mind, text):
        files = [f for f in mind.resources.settings.data_dir.rglob("*") if f.is_file()]
        return any(text.encode() in file.read_bytes() for file in files)

    return holds
