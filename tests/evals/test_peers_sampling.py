import sys

import pytest
from typer.testing import CliRunner

from mindgate.errors import ConfigError
from mindgate.evals.memory_rows import DATA, read_rows
from mindgate.evals.peers.sampling import sample_rows
from mindgate.gateway.cli.main import app

ROWS = read_rows(DATA / "conversations.jsonl")


@pytest.mark.parametrize("seed", range(5))
def test_a_sample_keeps_its_order_and_the_facts_that_answer_it(seed):
    sample = sample_rows(ROWS, 8, seed)
    assert sample == [row for row in ROWS if row in sample]
    assert sample == sample_rows(ROWS, 8, seed) != sample_rows(ROWS, 8, seed + 1)
    assert 0 < sum(row.kind == "write" for row in sample) <= 8
    for at, row in enumerate(sample):
        told = " ".join(earlier.prompt for earlier in sample[:at] if earlier.kind == "write")
        assert row.is_answered_by(told)


@pytest.mark.parametrize(
    ("question", "facts"),
    [
        ("What's each sailor's pay?", ["ten doubloons", "I meant twelve"]),
        ("Where are we sailing to?", ["for Tortuga", "for Nassau"]),
        ("What did Ondine do before she sailed with us?", ["mate is Ondine", "pearl diver"]),
    ],
)
def test_a_question_brings_what_its_fact_corrects_or_leans_on(question, facts):
    rows = [row for row in ROWS if row.kind == "write" or row.prompt == question]
    told = " ".join(row.prompt for row in sample_rows(rows, 6, 0))
    assert all(fact in told for fact in facts)


def test_a_file_without_questions_is_refused():
    with pytest.raises(ConfigError, match="no questions"):
        sample_rows([row for row in ROWS if row.kind == "write"], 0, 0)


@pytest.mark.parametrize(("what", "module"), [("routing", "semantic_router"), ("memory", "mem0")])
def test_a_missing_peer_names_the_extra(monkeypatch, what, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ConfigError, match=r"\.\[peers\]"):
        CliRunner().invoke(app, ["eval", "peers", what], catch_exceptions=False)
