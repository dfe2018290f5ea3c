import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from mindgate import Decision
from mindgate.errors import ConfigError
from mindgate.evals.metrics import calibration_error
from mindgate.evals.routing import Case, read_cases, report, run_case
from mindgate.gateway.cli.main import app
from mindgate.inference.scripted import ScriptedModel

DATA = Path(__file__).parents[2] / "evals" / "data"


def evaluate(*arguments):
    result = CliRunner().invoke(app, ["eval", "routing", *arguments], catch_exceptions=False)
    return json.loads(result.stdout), result.stderr


def test_the_papers_csv_is_scored_by_forced_choice():
    Path("paper.csv").write_text(
        "id,user_message,expected_route\n"
        '1,"Hello, how are you?",router_orchestrator\n'
        "2,Make a brick texture.,texture_generation\n"
        "3,Make a moss texture.,texture_generation\n"
        "4,Make a sand texture.,sound_generation\n"
        "5,Order me a taxi.,oos\n",
        "utf-8-sig",
    )
    figures, misses = evaluate("paper.csv", "--misses")
    assert (figures["n"], figures["accuracy"], figures["kept_from_services"]) == (5, 75, 100)
    assert figures["per_route"]["texture_generation"] == {
        "n": 2,
        "precision": 66.7,
        "recall": 100,
        "f1": 80,
    }
    assert (figures["macro_precision"], figures["macro_recall"], figures["macro_f1"]) == (
        55.6,
        66.7,
        60,
    )
    assert list(figures["latency"]) == ["mean_ms", "median_ms", "p95_ms"]
    assert "sound_generation | texture_generation | Make a sand texture." in misses


def test_the_default_classifier_holds_its_accuracy_on_held_out_messages():
    figures, _ = evaluate("--sample", "200")
    assert figures["accuracy"] >= 93
    assert figures["calibration_error"] <= 0.05


def test_the_innkeeper_holds_its_accuracy_on_held_out_commands(mind):
    cases = read_cases(DATA / "innkeeper_check.jsonl")
    figures = report(
        [run_case(mind, case, str(n), "innkeeper", 600) for n, case in enumerate(cases)]
    )
    assert figures["right_with_arguments"] >= 90
    assert figures["kept_from_services"] >= 95


def test_no_held_out_message_is_a_training_example(mind):
    taught = {
        example.text.casefold()
        for agent_id in mind.resources.characters
        for example in mind.resources.classifiers.fitted(agent_id).examples
    }
    taught |= {
        example.text.casefold()
        for example in mind.resources.classifiers.repertoire("innkeeper").examples
    }
    files = [*DATA.glob("*.jsonl"), DATA / "paper" / "routing.csv"]
    held_out = [case.prompt.casefold() for path in files for case in read_cases(path)]
    assert len(held_out) > 1000
    assert [prompt for prompt in held_out if prompt in taught] == []


def test_invalid_outputs_and_timeouts_are_counted_as_wrong(make_mind):
    case = Case(prompt="Make it roar.", route="sound_generation")
    babbling = make_mind(chat_models={"": ScriptedModel("um")}, profile="paper")

    def slow(turn):
        turn.cancel.wait()
        return Decision(action="route", route="sound_generation")

    stuck = make_mind(nodes={"classify": {"strategy": slow}})
    figures = report(
        [run_case(babbling, case, "a", "default", 600), run_case(stuck, case, "b", "default", 0)]
    )
    assert (figures["invalid_outputs"], figures["timeouts"], figures["accuracy"]) == (1, 1, 0)


def test_a_file_for_another_catalog_is_refused():
    Path("other.csv").write_text("text,label\nbook a table,restaurant\n")
    with pytest.raises(ConfigError, match=r"'restaurant' isn't a route.*--catalog"):
        evaluate("other.csv")


def test_calibration_error_is_the_gap_between_confidence_and_accuracy():
    assert calibration_error([0.95, 0.95, 0.5, 0.5], [True, False, True, False]) == 0.225
