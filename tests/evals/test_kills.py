import json
from dataclasses import replace
from itertools import islice

import pytest
from typer.testing import CliRunner

from mindgate.evals.stress.commands import app
from mindgate.evals.stress.kills import FAULTS, audit, lines
from mindgate.scope import Scope
from mindgate.storage import new_id
from mindgate.storage.kinds import FACTS, REQUESTS, TURNS


@pytest.mark.slow
def test_real_kills_lose_and_double_nothing():
    result = CliRunner().invoke(app, ["kills", "--kills", "2"])
    assert result.exit_code == 0, result.output
    report = json.loads(result.stdout)
    assert report["passed"]
    assert report["facts_confirmed"] >= 8
    assert report["damaged_databases"] == []


def test_the_audit_finds_each_fault(mind, client):
    told = [replace(x, reply=x.send(client).json()) for x in islice(lines(0, seed=0), 4)]
    assert not any(audit(client, told)[fault] for fault in FAULTS)

    space = mind.resources.storage.space(Scope("default", "user", "player-0", "default"))
    facts, turns = list(space.all(FACTS).items()), list(space.all(TURNS).items())
    for collection, records in ((FACTS, facts), (TURNS, turns)):
        space.delete(collection, records[0][0])
        space.put(collection, key := new_id(), records[1][1] | {"id": key})
    space.delete(REQUESTS, *space.all(REQUESTS))

    report = audit(client, told)
    assert [report[fault] for fault in FAULTS] == [1, 1, 1, 1, 4]
