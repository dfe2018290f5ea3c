"""Two gateways on one PostgreSQL behave as one."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from typer.testing import CliRunner

from mindgate import Outcome
from mindgate.errors import ConfigError
from mindgate.gateway.cli.main import app

ADA = {"user_id": "ada"}


@pytest.fixture
def pair(make_mind, database_url):
    return make_mind(database_url=database_url), make_mind(database_url=database_url)


def test_no_replica_serves_a_stale_fact(pair, client_for):
    first, second = pair

    def colours():
        said = [mind.turn("What colour is my banner?", "later", **ADA).response for mind in pair]
        return [re.findall("purple|green", answer) for answer in said]

    first.turn("My banner is purple.", **ADA)
    assert colours() == [["purple"]] * 2
    save = client_for(first).get("/v1/state", params=ADA).json()
    second.turn("My banner is green now.", **ADA)
    assert colours() == [["green"]] * 2
    client_for(second).put("/v1/state", params=ADA, json=save).raise_for_status()
    assert colours() == [["purple"]] * 2
    (fact,) = client_for(second).get("/v1/memories", params=ADA).json()["memories"]
    client_for(first).delete(f"/v1/memories/{fact['id']}", params=ADA).raise_for_status()
    assert colours() == [[]] * 2


def test_a_sessions_turns_stay_in_order_and_each_sees_the_one_before(make_mind, database_url):
    def count(turn):
        return Outcome(str(int(turn.history[-1].response) + 1 if turn.history else 1))

    nodes = {"converse": {"strategy": count}}
    pair = [make_mind(database_url=database_url, nodes=nodes) for _ in range(2)]
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda n: pair[n % 2].turn("Go\0on.", kind="cue"), range(16)))
    in_order = sorted(replies, key=lambda reply: reply.turn_id)
    assert [int(reply.response) for reply in in_order] == list(range(1, 17))


def test_replicas_that_start_at_once_share_their_lore(make_mind, database_url, tmp_path):
    (folder := tmp_path / "characters").mkdir()
    (folder / "lore.md").write_text("The well is behind the stable.")
    (folder / "maud.toml").write_text('name = "Maud"\npersona = "A host."\nlore = ["lore.md"]\n')
    with ThreadPoolExecutor(2) as pool:
        pair = list(
            pool.map(lambda _: make_mind(database_url=database_url, characters=folder), "ab")
        )
    assert all("stable" in m.turn("Where is the well?", agent_id="maud").response for m in pair)


def test_commands_use_the_database_while_it_is_served(make_mind, database_url, monkeypatch):
    def run(command):
        return CliRunner().invoke(app, command.split(), catch_exceptions=False).stdout

    monkeypatch.setenv("MINDGATE_DATABASE_URL", database_url)
    with pytest.raises(ConfigError, match="database holds no"):
        run("state export save.json --user-id ada")
    mind = make_mind()
    mind.turn("My banner is purple.", **ADA)
    assert "My banner is purple." in run("memories list --user-id ada")
    with pytest.raises(ConfigError, match="Leave one of them out"):
        run("state erase --user-id ada --yes --data-dir elsewhere")
    run("state erase --user-id ada --yes")
    assert "purple" not in mind.turn("What colour is my banner?", **ADA).response
