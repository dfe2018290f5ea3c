"""The record of how release 1 wrote the files beside this one. It runs on release 1 only.

From a checkout of it, with this folder's package on the path: python -m release.release_1.write
"""

import json
import shutil
import sys
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi.testclient import TestClient

from mindgate import Mind
from mindgate.gateway.http.app import create_app
from mindgate.inference.scripted import ScriptedModel

from ..interfaces import command_line, describe_commands, describe_routes

HERE = Path(__file__).parent
WORLD = {"world_id": "moor"}
OWNERS = [
    {"user_id": "ada"},
    {"user_id": "ada", "agent_id": "innkeeper"},
    {"user_id": "bo", "agent_id": "innkeeper"},
    {"group_id": "guild"},
    {"session_id": "stranger"},
]


def script(messages, generation):
    if not generation.schema:
        return "Good to see you."
    is_told = any("beekeeper" in message.text for message in messages)
    return '[{"fact": "I work as a beekeeper."}]' if is_told else "[]"


def play(mind, client):
    def say(prompt, session_id, **fields):
        reply = mind.turn(prompt, session_id, **WORLD, **fields)
        print(f"{prompt} -> {reply.action}: {reply.response}")
        return reply

    for prompt in (
        "My horse is called Bramble.",
        "My banner is red.",
        "Actually my banner is green now.",
        "What colour is my banner?",
        "My vault code is 7391.",
        "What is my vault code?",
        "Morning! My dog Biscuit kept me up all night. How are you?",
        "I work as a beekeeper, by the way. Do you know any good jokes?",
    ):
        say(prompt, "monday", user_id="ada")
    mind.resources.memory.wait_for_observations(120)
    say("My mentor is Ysolde.", "tuesday", user_id="ada", request_id="mentor")
    added = {"text": "My ship is called Zoë's Käthe 海燕.", "kind": "semantic"}
    client.post("/v1/memories", params=WORLD | OWNERS[0], json=added).raise_for_status()

    (bread,) = say("Two loaves of bread, please.", "inn", **OWNERS[1]).commands
    mind.command_result(bread.id, "succeeded")
    say("Go to the cellar.", "inn", **OWNERS[1])
    say("Give me something.", "inn", **OWNERS[2])

    say("My sword is called Thorn.", "hall", group_id="guild", user_id="cy", user_name="Cyra")
    say("My shield is made of oak.", "hall", group_id="guild", user_id="di", user_name="Dirk")
    say("My lucky number is 58.", "stranger")

    mind.event("Wick put the key in the chest.", subject="key.location", **WORLD)
    mind.event("Sela dropped the key down the well.", subject="key.location", **WORLD)
    mind.event("Ada broke the lantern.", user_id="ada", user_name="Ada", **WORLD)
    mind.event("Brom stole the silver chalice.", witnesses=["innkeeper"], **WORLD)

    example = {"text": "Give me the usual for the blacksmith scene.", "label": "sound_generation"}
    client.post("/v1/examples", json=example | {"agent_id": "archivist"}).raise_for_status()
    mind.resources.memory.wait_for_observations(120)


def listings(client):
    asked = [("events", {}), ("events", {"agent_id": "default"})]
    for owner in OWNERS:
        asked += [("memories", owner | {"history": True}), ("turns", owner)]
    return [
        {"of": of, "ids": ids, "items": client.get(f"/v1/{of}", params=WORLD | ids).json()[of]}
        for of, ids in asked
    ]


def compact(value, depth, indent=""):
    """JSON with one line for each thing at that depth."""
    if not (depth and value and isinstance(value, dict | list)):
        return json.dumps(value, ensure_ascii=False)
    inner, is_table = f"{indent} ", isinstance(value, dict)
    pairs = ((f'"{k}": ', v) for k, v in value.items()) if is_table else (("", v) for v in value)
    lines = ",\n".join(f"{inner}{key}{compact(item, depth - 1, inner)}" for key, item in pairs)
    return f"{{\n{lines}\n{indent}}}" if is_table else f"[\n{lines}\n{indent}]"


if __name__ == "__main__":
    if (HERE / "folder.zip").exists():
        sys.exit("These files are release 1's. Give a later release a folder of its own.")
    with TemporaryDirectory() as folder:
        with Mind(
            data_dir=folder,
            characters=HERE / "characters",
            chat_models={"": ScriptedModel(script)},
            clock=lambda: datetime(2026, 12, 25, 12, tzinfo=UTC),
        ) as mind:
            client = TestClient(create_app(mind), base_url="http://127.0.0.1")
            play(mind, client)
            written = {
                "user_save": client.get("/v1/state", params=WORLD | OWNERS[0]).json(),
                "world_save": client.get("/v1/state", params=WORLD).json(),
                "listings": listings(client),
                "routes": describe_routes(client.get("/openapi.json").json()),
                "commands": describe_commands(command_line()),
            }
        for name, content in written.items():
            (HERE / f"{name}.json").write_text(compact(content, 3) + "\n", "utf-8")
        shutil.make_archive(str(HERE / "folder"), "zip", folder)
