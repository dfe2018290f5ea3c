from itertools import count
from pathlib import Path
from shutil import copy

import pytest

from mindgate import Mind
from mindgate.inference.scripted import ScriptedModel

_WORLDS = count()


class Game:
    """One player at Odo's gate, in a world of their own."""

    def __init__(self, mind, **ids):
        self.mind, self.world = mind, {"world_id": ids.get("world_id") or f"w{next(_WORLDS)}"}
        self.ids = {"agent_id": "warden", "user_id": "ann"} | self.world | ids

    def beside(self, **ids):
        return Game(self.mind, **self.ids | ids)

    def say(self, prompt, **fields):
        gate = {"id": "gate", "name": "gate", "kind": "door"}
        return self.mind.turn(prompt, **self.ids | {"things": [gate]} | fields)

    def idle(self, **fields):
        return self.say("", kind="idle", **fields)

    def set(self, *flags, clears=()):
        self.mind.event(sets=list(flags), clears=list(clears), **self.world)

    @property
    def flags(self):
        return self.mind.events.flags(**self.world)

    @property
    def standing(self):
        return self.mind.standing.get(**self.ids)

    def stand_at(self, affinity, *tags):
        self.mind.standing.set(affinity, tags, **self.ids)

    def logged(self):
        return self.mind.turns.page(**self.ids)[0]

    def succeed(self, *commands):
        for command in commands:
            self.mind.command_result(command.id, "succeeded")


@pytest.fixture(scope="session")
def wardens(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wardens")
    for file in Path(__file__).parent.glob("warden.*"):
        copy(file, folder)
    return folder


@pytest.fixture(scope="module")
def mute():
    """A model with nothing to say, so that each reply is its plain line."""
    return ScriptedModel("")


@pytest.fixture(scope="module")
def gatehouse(wardens, mute, tmp_path_factory):
    settings = {"data_dir": tmp_path_factory.mktemp("data"), "memory": {"extraction": "off"}}
    with Mind(characters=wardens, chat_models={"": mute}, **settings) as mind:
        yield mind


@pytest.fixture
def game(gatehouse, mute):
    mute.calls.clear()
    return Game(gatehouse)


@pytest.fixture
def game_in():
    return Game
