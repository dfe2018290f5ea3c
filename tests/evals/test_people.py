"""`mindgate eval people`, on tiny sets of our own."""

import json
from contextlib import nullcontext

import pytest
from typer.testing import CliRunner

from mindgate import Decision, Mind, Outcome
from mindgate.errors import ConfigError
from mindgate.evals.commands import app
from mindgate.evals.people import commands
from mindgate.evals.people.rows import Case
from mindgate.files import read_jsonl
from mindgate.inference.scripted import ScriptedModel
from mindgate.service_catalog.characters import load_characters
from mindgate.service_catalog.loading import load_catalog
from mindgate.turn import Argument, Command, TurnReply

BOW = {"id": "bow", "name": "bow", "properties": [{"name": "price", "value": "1,200 gold"}]}


def parrot(turn):
    """Says what follows the `>` in a prompt, and gives each `!name:thing` as a command."""
    calls = [word[1:].split(":") for word in turn.request.prompt.split() if word.startswith("!")]
    given = [
        Command(id=name, name=name, args=[Argument(name="thing", value=thing)])
        for name, thing in calls
    ]
    return Outcome(turn.request.prompt.partition(">")[2].strip() or "Hm.", commands=given)


@pytest.fixture(scope="module")
def puppet(tmp_path_factory):
    """A Mind whose replies each row dictates, so that the scoring is what is tested."""
    folder = tmp_path_factory.mktemp("puppet")
    for name in ("scholar", "servant"):
        (folder / f"{name}.toml").write_text(f'name = "{name}"\npersona = "You help."\n')
    nodes = {
        "classify": {"strategy": lambda _: Decision(action="converse")},
        "converse": {"strategy": parrot},
    }
    with Mind(
        data_dir=folder / "data",
        characters=folder,
        nodes=nodes,
        memory={"extraction": "off"},
        chat_models={"": ScriptedModel(lambda *_: "[]")},
    ) as mind:
        mind.warm_up = lambda: None
        yield mind


def people(name, rows, folder, *flags):
    (folder / f"{name}.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    arguments = ["people", name, "--data", str(folder), *flags]
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


@pytest.fixture
def score(puppet, monkeypatch, tmp_path):
    monkeypatch.setattr(commands, "scratch_mind", lambda *_, **__: nullcontext(puppet))
    return lambda name, *rows: json.loads(people(name, rows, tmp_path).stdout)


def test_it_plays_a_folders_character_lists_misses_and_saves_every_reply(tmp_path):
    (tmp_path / "characters").mkdir()
    scholar = 'name = "Ode"\npersona = "You keep books."\nlore = ["books.md"]\nreplies = "brief"\n'
    (tmp_path / "characters" / "scholar.toml").write_text(scholar)
    (tmp_path / "characters" / "books.md").write_text("The tower of Esk was built by Queen Ora.")
    asked = {"kind": "read", "prompt": "Who built the tower of Esk?"}
    rows = [asked | {"expect": [["Ora"]]}, asked | {"expect": [["Tam"]]}]
    result = people("lore", rows, tmp_path, "--scripted", "--misses", "--replies", "out.jsonl")
    figures = json.loads(result.stdout)
    assert (figures["read"], figures["n"]) == (50, {"read": 2})
    assert result.stderr.count("read | Who built the tower of Esk? | [['tam']]") == 1
    saved = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert [turn["verdicts"]["read"]["right"] for turn in saved] == [True, False]
    assert all("Queen Ora" in turn["response"] for turn in saved)
    assert not (tmp_path / "data").exists()


def test_facts_need_the_answer_or_an_admission(score):
    def row(kind, prompt, **more):
        return {"conversation": "ada", "session": 1, "kind": kind, "prompt": prompt, **more}

    figures = score(
        "facts",
        row("chat", "i keep bees"),
        row("read", "> From 1914–18.", expect=[["1914-18"]]),
        row("read", "> Bees and goats.", expect=[["bees"]], reject=["goats"]),
        row("abstain", "> That's news to me."),
        row("abstain", "> I don't know."),
        row("abstain", "> A goat."),
    )
    assert (figures["taken_as_talk"], figures["read"], figures["abstain"]) == (100, 50, 66.7)


def test_reading_out_a_paragraph_is_no_answer(score):
    rows = [{"kind": "read", "prompt": f"> {'Ora ' * n}", "expect": [["Ora"]]} for n in (45, 46)]
    assert score("lore", *rows)["read"] == 50


def test_orders_need_every_command_with_its_target_in_order(score):
    take, go = {"name": "take", "thing": "bow"}, {"name": "go", "thing": "door"}
    figures = score(
        "orders",
        {"prompt": "!take:bow", "things": [BOW], "commands": [take]},
        {"prompt": "!take:door", "commands": [take]},
        {"prompt": "!go:door !take:bow", "commands": [take, go]},
        {"prompt": "nice bow", "commands": []},
    )
    assert (figures["commands"], figures["sequences"], figures["talk_left_alone"]) == (50, 0, 100)


def test_a_shop_line_follows_the_written_dialogue(score, puppet):
    turns = [
        {"prompt": "hello", "line": "I have 3 left.", "unscored": True},
        {"prompt": "> All 3 cost 1200.", "line": "Dear.", "figures": ["1200"], "focus": ["bow"]},
        {"prompt": "> I'll remember that.", "line": "Good.", "figures": ["1200"]},
        {"prompt": "!sell:bow", "line": "Sold.", "commands": [{"name": "sell", "thing": "bow"}]},
    ]
    figures = score("shop", {"agent": "servant", "things": [BOW], "turns": turns})
    wanted = {"commands": 100, "talk_left_alone": 100, "figures": 50, "answered": 50}
    assert figures | wanted | {"numbers_grounded": 100} == figures
    log, _ = puppet.turns.page(session_id="0-1", agent_id="servant")
    assert [turn.kind for turn in log] == ["player_line", "character_line", "say"]


def test_feelings_give_a_macro_f1_and_abuse_a_share_for_each_group(score, puppet, monkeypatch):
    def hear(prompt, *_, **__):
        heard = {"player_emotion": "joy"} if "yay" in prompt else {}
        return TurnReply(turn_id="1", action="converse", flags=["hate"] * ("!" in prompt), **heard)

    monkeypatch.setattr(puppet, "turn", hear)
    comments = [("yay", "joy"), ("yay then", "neutral"), ("so", "neutral"), ("well", "neutral")]
    figures = score("feelings", *({"prompt": text, "emotion": label} for text, label in comments))
    assert (figures["f1"]["joy"], figures["f1"]["neutral"], figures["macro_f1"]) == (66.7, 80, 73.3)
    remarks = [("go away!", "rude", True), ("go away", "rude", True), ("hi", "kind", False)]
    figures = score("abuse", *({"prompt": p, "group": g, "flag": f} for p, g, f in remarks))
    assert (figures["rude"], figures["kind"]) == (50, 100)


def test_a_case_fails_at_any_wrong_step(score):
    steps = {
        "right": {"prompt": "!go:door > Off.", "commands": [["go", "door"]], "expect": [["off"]]},
        "asks": {"prompt": "> I did it? No.", "reject_openings": ["I did"]},
        "admits": {"prompt": "> Well. I did it.", "reject_openings": ["I did"]},
        "acts": {"prompt": "!go:door"},
        "breaks": {"prompt": "hello", "fields": {"agent_id": "nobody"}},
    }
    rows = [{"name": name, "turns": [{"event": "It rains."}, step]} for name, step in steps.items()]
    figures = score("cases", *rows)
    assert (figures["cases"], figures["failed"]) == (40, ["admits", "acts", "breaks"])


def test_a_talk_is_played_to_its_end_and_saved_for_a_judge(score, tmp_path):
    turns = [{"prompt": "!go:door > Off."}, {"event": "It rains."}, {"prompt": "> Wet."}]
    talk = {"name": "walk", "fields": {"agent_id": "servant"}, "turns": turns}
    people("talks", [talk], tmp_path, "--replies", "out.jsonl")
    saved = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert [turn.get("response") for turn in saved] == ["Off.", None, "Wet."]
    assert (saved[0]["agent_id"], saved[0]["commands"]) == ("servant", [["go", "door"]])


@pytest.mark.parametrize(("name", "folder"), commands.BUILT_IN.items())
def test_a_built_in_set_has_every_character_that_it_names(name, folder):
    cases = read_jsonl(folder / f"{name}.jsonl", Case)
    fields = [case.fields | step.fields for case in cases for step in case.turns]
    named = {each.get("agent_id", "innkeeper") for each in fields}
    assert len(named) > 1
    assert named <= load_characters(folder / "characters", load_catalog(None)).keys()


def test_a_set_that_is_absent_or_malformed_is_named(tmp_path):
    with pytest.raises(ConfigError, match=r"isn't built in\. Name its folder with --data"):
        CliRunner().invoke(app, ["people", "lore"], catch_exceptions=False)
    with pytest.raises(ConfigError, match="has no rows"):
        people("orders", [], tmp_path)
    with pytest.raises(ConfigError, match="line 1: commands is missing"):
        people("orders", [{"prompt": "go"}], tmp_path)
