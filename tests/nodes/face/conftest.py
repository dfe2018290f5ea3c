"""One Mind for each module. A test keeps apart from the others by having a world of its own."""

from datetime import UTC, datetime

import pytest

from mindgate import Mind
from mindgate.inference.scripted import ScriptedModel

CHARACTERS = {
    "plain": 'replies = "brief"',
    "still": 'replies = "brief"\ngestures = []',
    "knight": """replies = "brief"
gestures = ["doff_cap", "ThumbsUp", "clench_fist", "polish_shield", "weep"]""",
}


class Stage:
    """`line` is what the chat model says next, and `now` is the time."""

    def __init__(self):
        self.line, self.now = "Good to see you.", datetime(2030, 1, 1, tzinfo=UTC)
        self.model = ScriptedModel(lambda *_: self.line)
        self.mind, self.world = None, ""

    def say(self, prompt, **fields):
        return self.mind.turn(prompt, **self._with_ids(fields))

    def stream(self, prompt, **fields):
        """The events' contents, by name."""
        events = {"decision": [], "token": [], "sentence": [], "done": []}
        for name, content in self.mind.stream(prompt, **self._with_ids(fields)):
            events[name].append(content)
        [events["decision"]], [events["done"]] = events["decision"], events["done"]
        assert "".join(token.text for token in events["token"]) == events["done"].response
        return events

    @property
    def ids(self):
        return {"agent_id": "plain", "user_id": "ann", "world_id": self.world}

    def _with_ids(self, fields):
        return self.ids | fields


@pytest.fixture(scope="module")
def _stage(tmp_path_factory):
    folder, stage = tmp_path_factory.mktemp("face"), Stage()
    (folder / "characters").mkdir()
    for name, keys in CHARACTERS.items():
        text = f'name = "{name}"\npersona = "You keep a gate."\n{keys}\n'
        (folder / "characters" / f"{name}.toml").write_text(text)
    with Mind(
        chat_models={"": stage.model},
        clock=lambda: stage.now,
        data_dir=folder / "data",
        characters=folder / "characters",
        memory={"extraction": "off"},
        guard={"words": ["frak", "smeg head"]},
    ) as stage.mind:
        yield stage


@pytest.fixture
def stage(_stage, request):
    _stage.world, _stage.line = request.node.name[:100], "Good to see you."
    _stage.model.calls.clear()
    return _stage
