from datetime import UTC, datetime, timedelta
from itertools import count
from unittest.mock import patch

import pytest

from mindgate import Decision
from mindgate.memory.write.editor import Edit
from mindgate.nodes import strategies
from mindgate.scope import Scope
from mindgate.turn import Ids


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


@pytest.fixture
def on_disk():
    """Whether any file in a Mind's data folder holds the text."""

    def holds(mind, text):
        files = [f for f in mind.resources.settings.data_dir.rglob("*") if f.is_file()]
        return any(text.encode() in file.read_bytes() for file in files)

    return holds
