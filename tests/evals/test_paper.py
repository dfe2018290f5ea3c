import csv
import json
from collections import Counter
from pathlib import Path

import pytest
from typer.testing import CliRunner

from mindgate.errors import ConfigError
from mindgate.evals.commands import app
from mindgate.evals.metrics import stratified
from mindgate.evals.paper import experiment, measurement, prompts
from mindgate.evals.paper.experiment import Experiment
from mindgate.evals.paper.figures import journals, summarise
from mindgate.evals.paper.journal import Journal
from mindgate.evals.paper.meter import Meter
from mindgate.inference.scripted import ScriptedModel
from mindgate.inference.usage import Usage


def script(messages, generation):
    """Takes a question for a read and all else for a request, and repeats its notes."""
    schema, said = generation.schema or {}, messages[-1].text
    if "enum" in schema:
        return '"memory_read"' if said.endswith("?") else '"route"'
    if "properties" in schema:
        chosen = {"route": "coding_support", "intent": "", "confidence": 1, "rationale": ""}
        return json.dumps(chosen)
    return "[]" if schema else " ".join(said.split("Answer the question")[0].split()[-40:])


@pytest.fixture
def in_process(monkeypatch):
    """Runs each job here, with scripted models, and gives those."""
    models = {name: ScriptedModel(script, name) for name in ("s", "l")}
    for name in models:
        Path(name).touch()  # passes for its weights

    def run(_, input):
        measurement.measure(measurement.Job.model_validate_json(input), models)
        return type("Ended", (), {"returncode": 0})

    monkeypatch.setattr(experiment, "subprocess", type("Stand-in", (), {"run": run}))
    return models


def paper(*arguments):
    result = CliRunner().invoke(app, ["paper", *map(str, arguments)], catch_exceptions=False)
    return result.stdout, json.loads(Path("results/summary.json").read_text())


def test_a_sample_keeps_each_kinds_share_and_grows_from_a_smaller_one():
    kinds = ["a"] * 60 + ["b"] * 30 + ["c"] * 10
    assert Counter(kinds[at] for at in stratified(kinds, 10, 3)) == {"a": 6, "b": 3, "c": 1}
    assert stratified(kinds, 20, 3)[:10] == stratified(kinds, 10, 3) != stratified(kinds, 10, 4)
    assert sorted(stratified(kinds, 0, 3)) == list(range(100))


def test_the_tables_score_the_paper_profile_and_say_what_they_rest_on(in_process):
    shown, summary = paper(
        *("--model", "l", "--profile", "paper", "--sample", 10, "--pairs", 2),
        *("--seed", 7, "--temperature", 0.5),
    )
    routing, memory = summary["routing"]["paper l"], summary["memory"]["paper l"]
    assert routing["accuracy"] == {"percent": 10, "interval": [1.8, 40.4], "count": 1, "out_of": 10}
    assert routing["macro_f1_interval"][0] <= routing["macro_f1"] == 1.8
    assert routing["per_route"]["coding_support"]["recall"] == 100
    counts = [
        memory[k]["count"] for k in ("reads_right", "write_label_recall", "leaked_to_services")
    ]
    assert counts == [2, 0, 2]
    assert (memory["seed"], memory["models"], memory["temperature"]) == (7, ["l"], 0.5)
    assert memory["conditions"]["models"][0]["seed"] == 7
    assert memory["conditions"]["machine"]["cpu"] and memory["conditions"]["versions"]["langmem"]
    assert all(text in shown for text in ("10 of 40", "4 of 36", "10 [1.8-40.4]", "2/2, 100%"))
    calls = in_process["l"].calls
    assert {c.generation.temperature for c in calls if "enum" in (c.generation.schema or {})} == {
        0.5
    }
    assert not any("expert game programmer" in call.prompt for call in calls)
    stages = memory["turns"]["read"]["stages_ms"]
    assert all(stages[name] > 0 for name in ("extraction", "sqlite", "serialisation"))


def test_a_stopped_run_goes_on_with_the_memories_of_its_last_whole_row(in_process, monkeypatch):
    planned = Experiment(Path("results"), models=["l"], profiles=["paper"], only="memory", pairs=2)
    keep = Journal.keep_memories

    def stop_in_the_third(journal, rows, save):
        if rows == 3:
            raise KeyboardInterrupt
        keep(journal, rows, save)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Journal, "keep_memories", stop_in_the_third)
        planned.run()
    (journal,) = journals(Path("results"), "memory").values()
    before = journal.turns()
    with (journal.folder / "rows.jsonl").open("a") as file:
        file.write('{"half a r')
    planned.run()
    after = journal.turns()
    assert len(after) == 4 and after[:2] == before[:2] and after[2] != before[2]
    last_read = [call.prompt for call in in_process["l"].calls if "from these notes" in call.prompt]
    assert [last_read[-1].count(after[at].asked.prompt) for at in (0, 2)] == [1, 1]
    assert "heron" not in last_read[-1]
    assert list(planned.jobs()) == []


def test_variants_share_a_folder_and_a_larger_sample_measures_only_new_rows(
    in_process, monkeypatch
):
    options = ("--model", "s", "--model", "l", "--profile", "default", "--only", "routing")
    paper(*options, "--sample", 2)
    first = journals(Path("results"), "routing")["default"].decisions()
    _, summary = paper(*options, "--sample", 3, "--variants")
    runs = {label: j.decisions() for label, j in journals(Path("results"), "routing").items()}
    assert runs["default"][:2] == first
    assert {label: run["n"] for label, run in summary["routing"].items()} == dict.fromkeys(
        ("keyword", "similarity", "default", "cascade l"), 3
    )
    for name in ("keyword", "similarity"):
        assert {record.reply.decided_by for record in runs[name]} == {name}
    monkeypatch.setenv("MINDGATE_THREADS", "99")
    with pytest.raises(ConfigError, match=r"other conditions \(settings\)"):
        paper(*options)


def test_in_the_hybrid_the_small_model_only_labels(in_process):
    planned = Experiment(Path("results"), None, ["s", "l"], variants=True, only="memory", pairs=1)
    jobs = {job.folders["memory"].name.split("-2-")[0]: job for job in planned.jobs()}
    assert jobs["memory-worded-l"].settings["nodes"]["memory_read"]["strategy"] == "generate"
    measurement.measure(jobs["memory-hybrid-s-l"], in_process)
    small, large = ({c.messages[0].text[:10] for c in in_process[n].calls} for n in "sl")
    assert small == {"Label the ", "Choose the"} and large and not large & small
    assert list(summarise(Path("results"))["memory"]) == ["hybrid s + l"]


def test_the_papers_memory_prompts_meet_our_key_by_row_number():
    def write(texts):
        with Path("all_500_prompts.csv").open("w", newline="") as file:
            rows = [("phase", "prompt"), *(("memory", text) for text in texts), ("routing", "Go.")]
            csv.writer(file).writerows(rows)

    write(f"Row {number}{'.?'[number % 2]}" for number in range(250))
    rows = prompts.memory_rows(Path())
    assert (len(rows), rows[249].prompt, rows[249].category) == (250, "Row 249?", "correction")
    assert all(row.expect for row in rows[1::2])
    write(["A fact.", "A question?"])
    with pytest.raises(ConfigError, match="250 memory prompts"):
        prompts.memory_rows(Path())


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["."], "has no router_eval.*XRAG2026"),
        (["--profile", "papr"], "Did you mean 'paper'"),
        (["--only", "all"], "memory, routing"),
    ],
)
def test_a_mistake_is_named_before_anything_runs(arguments, said):
    with pytest.raises(ConfigError, match=said):
        paper(*arguments)
    assert not Path("results").exists()


def test_stages_do_not_overlap_and_extraction_keeps_its_model_time(monkeypatch):
    now, work = [0.0], [Usage()]
    monkeypatch.setattr("mindgate.evals.paper.meter.perf_counter", lambda: now[0])

    def spend(seconds, **model):
        now[0] += seconds
        work[0] += Usage(**model)

    meter = Meter(lambda: work[0])
    with meter.running():
        with meter.stage("classify"):
            spend(6, prompt_seconds=2, generation_seconds=3)
        with meter.stage("record"), meter.section("extraction"):
            spend(8, prompt_seconds=7)
            with meter.section("sqlite"):
                spend(4)
    seconds = {name: ms / 1000 for name, ms in meter.stages_ms(27_000).items() if ms}
    assert seconds == dict(classifier=1, prompt=2, decoding=3, extraction=8, sqlite=4, other=9)  # noqa: C408


def test_a_part_of_a_write_counts_as_memory():
    meter = Meter(Usage)
    with meter.stage("memory_write.store"):
        sum(range(100_000))
    assert meter.stages_ms(0)["memory"] > 0
