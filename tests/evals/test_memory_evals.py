import json

import pytest
from typer.testing import CliRunner

from mindgate.errors import ConfigError
from mindgate.evals import memory_passing, memory_reflections
from mindgate.evals.commands import app
from mindgate.evals.memory_fitting import Choice, fit


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    return json.loads(result.stdout)


def counts(shares):
    return {name: (share["count"], share["out_of"]) for name, share in shares.items()}


def test_each_stage_is_measured_apart(tmp_path):
    rows = [
        ("write", "", "My banner is green.", [], []),
        ("write", "", "My banner is blue now.", [], []),
        ("read", "correction", "What colour is my banner?", [["blue"]], ["green"]),
        ("read", "fact", "What is my cat called?", [["Miso"]], []),
        ("abstain", "fact", "Where was I born?", [], []),
    ]
    keys = ("kind", "category", "prompt", "expect", "reject")
    lines = [dict(zip(keys, row, strict=True), conversation="c", session=1) for row in rows]
    file = tmp_path / "rows.jsonl"
    file.write_text("\n".join(map(json.dumps, lines)))
    measures = counts(run("memory", file, "--scripted")["measures"])
    assert measures["answers"] == measures["extraction"] == (1, 2)
    assert measures["retrieval recall"] == measures["correction resolution"] == (1, 1)
    assert (measures["abstention"], measures["leakage"]) == ((1, 1), (0, 5))


def test_locomo_counts_answerable_questions_with_evidence(tmp_path):
    lines = ["I adopted a puppy.", *(f"The weather was fine on day {n}." for n in range(14))]
    turns = [{"speaker": "Ann", "dia_id": f"D1:{n}", "text": t} for n, t in enumerate(lines)]
    asked = [(4, ["D1:0"]), (1, ["D1:0; D9:9"]), (5, ["D1:0"]), (4, [])]
    qa = [{"question": "Which pet has Ann?", "category": c, "evidence": e} for c, e in asked]
    file = tmp_path / "locomo.json"
    file.write_text(
        json.dumps([{"sample_id": "a", "conversation": {"session_1": turns}, "qa": qa}])
    )
    assert counts(run("locomo", file)["found"]) == {"5": (2, 2), "10": (2, 2)}
    file.write_text("{}")
    with pytest.raises(ConfigError, match=r"locomo10\.json"):
        run("locomo", file)


def test_scale_measures_run():
    assert run("retrieval", "--facts", 40)["found"]["count"] == 40
    assert list(run("disk", "--turns", 2, "--turns", 10)["bytes_after_turns"]) == ["2", "10"]


def test_passing_counts_what_was_kept(make_mind):
    remarks = [
        memory_passing.Remark(
            prompt=prompt, question="What does my brother drive?", expect=[["tram"]]
        )
        for prompt in ("My brother drives a tram, lol", "Does my brother drive a tram?")
    ]
    report = memory_passing.evaluate(make_mind(), remarks)
    assert (report.stored.count, report.answered.count) == (1, 1)


def test_reflections_are_printed_with_their_turns(make_mind):
    said = [{"prompt": prompt} for prompt in ("Hello!", "My son has gone missing.", "Goodbye!")]
    settings = memory_reflections.settings_for(scripted=True)
    settings["memory"]["conversation_gap_s"] = 0.2
    talk, _ = memory_reflections.report(
        make_mind(**settings), [memory_reflections.Talk(turns=said)]
    )
    assert "- open, said by the player in 2: My son has gone missing." in talk
    assert "your son" in talk.partition("On return")[2]


def test_a_fitted_head_separates_what_it_was_shown():
    near, far = {"cosine": 0.9}, {"cosine": 0.1}
    head = fit([Choice([near, far], [True, False]), Choice([far], [False])] * 20)
    assert head.logit(near) > 0 > head.logit(far)
