"""A game's own nodes, the built-in strategies, and how a turn is timed and streamed."""

import sys
from functools import partial
from threading import Event

import pytest

from mindgate import Decision, Outcome, Turn, built_in
from mindgate.inference.scripted import ScriptedModel

BRANCHES = ("converse", "memory_read", "memory_write", "route", "clarify")
PROMPTS = {
    "converse": "Hello there!",
    "memory_read": "What is my horse called?",
    "memory_write": "My banner is red.",
    "route": "Write a C# script that opens a door.",
    "clarify": "Do the thing.",
}
HORSE = "My horse is called Bramble."
PATIENCE_S = 60


def decided(action):
    route = "coding_support" if action == "route" else ""
    return lambda turn: Decision(action=action, route=route)


def text_of(outcome):
    return outcome.response if isinstance(outcome.response, str) else "".join(outcome.response)


@pytest.fixture(scope="module")
def switchboard(make_shared_mind):
    """A Mind whose nodes are all a game's own: each runs the function now under its name."""
    functions = {}

    def run(node, turn):
        return functions.get(node, partial(built_in, node))(turn)

    nodes = {node: {"strategy": partial(run, node)} for node in ("classify", *BRANCHES)}
    nodes["converse"]["temperature"] = 0.25
    return make_shared_mind(nodes=nodes), functions


@pytest.fixture
def nodes(switchboard):
    yield switchboard[1]
    switchboard[1].clear()


@pytest.fixture
def say(switchboard, world_id):
    return partial(switchboard[0].turn, user_id="ada", world_id=world_id)


@pytest.fixture
def stream(switchboard, world_id):
    return partial(switchboard[0].stream, user_id="ada", world_id=world_id)


def test_a_decision_of_ones_own_chooses_the_branch_and_is_reported(nodes, say):
    fields = {"action": "route", "route": "coding_support", "intent": "roll", "confidence": 0.75}
    nodes["classify"] = lambda turn: Decision(**fields, reason="It is a command.")
    nodes["route"] = lambda turn: Outcome(f"{turn.decision.intent} {turn.decision.route}")
    reply = say("/roll")

    assert reply.model_dump().items() >= fields.items()
    assert (reply.reason, reply.response) == ("It is a command.", "roll coding_support")


@pytest.mark.parametrize("branch", BRANCHES)
def test_an_outcome_of_ones_own_is_said_as_it_is(nodes, say, branch):
    nodes["classify"] = decided(branch)
    nodes[branch] = lambda turn: Outcome("You rolled a 4.")
    reply = say("/roll")
    assert (reply.action, reply.response, reply.status) == (branch, "You rolled a 4.", "ok")

    nodes[branch] = lambda turn: Outcome(iter(["Which", " die?"]), "needs_input")
    reply = say("/roll")
    assert (reply.response, reply.status) == ("Which die?", "needs_input")


def test_the_innkeeper_also_says_an_outcome_of_ones_own_as_it_is(nodes, say):
    nodes["converse"] = lambda turn: Outcome(response="Zork rolled a 4.", status="unavailable")
    reply = say("Hello there!", agent_id="innkeeper")

    assert (reply.response, reply.status) == ("Zork rolled a 4.", "unavailable")


@pytest.mark.parametrize("branch", BRANCHES)
def test_a_node_reads_and_changes_what_a_built_in_one_says(nodes, say, branch):
    said = []

    def shout(turn):
        outcome = built_in(branch, turn)
        assert isinstance(outcome, Outcome) and outcome.status == "ok"
        said.append(text_of(outcome))
        outcome.response = said[0].upper()
        return outcome

    say(HORSE)
    nodes |= {"classify": decided(branch), branch: shout}

    assert say(PROMPTS[branch]).response == said[0].upper() != ""


@pytest.mark.parametrize("agent_id", ["default", "innkeeper"])
def test_a_built_in_outcome_holds_the_answer_and_its_grounds(nodes, say, agent_id):
    def hedge(turn):
        found = built_in("memory_read", turn, strategy="quote")
        return Outcome(f"I think so. {text_of(found)}", found.status, memories=found.memories)

    say(HORSE, agent_id=agent_id)
    nodes["memory_read"] = hedge
    reply = say(PROMPTS["memory_read"], agent_id=agent_id)

    assert reply.response.startswith("I think so. ") and "Bramble" in reply.response
    assert [memory.text for memory in reply.memories] == [HORSE]


def test_an_outcome_sets_the_reply_and_what_the_log_keeps(nodes, say):
    def whisper(turn):
        lists = {"memories": [], "source_turns": [], "assets": [], "commands": []}
        return Outcome("Hush.", job_id="mine", pending=None, logged_prompt="(secret)", **lists)

    nodes |= {"classify": decided("converse"), "converse": whisper}
    assert say("The word is marigold.").job_id == "mine"

    nodes["converse"] = lambda turn: Outcome(turn.history[-1].prompt)
    assert say("What was that?").response == "(secret)"


def test_a_turn_has_its_fields(nodes, say, switchboard, world_id):
    turns = []

    def keep(turn):
        turns.append(turn)
        with turn.stopwatch.stage("converse.mine"):
            return Outcome("Kept.")

    told = say(HORSE, "s", group_id="guild", user_id="cy")
    nodes |= {"classify": decided("converse"), "converse": keep}
    reply = say("Hello there!", "s", group_id="guild", user_name="Ada", world_context="It rains.")
    say("Greet the guest.", kind="cue", agent_id="archivist")
    turn, cue = turns

    assert isinstance(turn, Turn)
    assert (turn.id, turn.text, turn.pending) == (reply.turn_id, "Hello there!", None)
    request = turn.request
    assert (request.prompt, request.session_id, request.user_id) == ("Hello there!", "s", "ada")
    assert (request.user_name, request.world_context) == ("Ada", "It rains.")
    assert (request.agent_id, request.kind, cue.request.kind) == ("default", "say", "cue")
    assert isinstance(turn.decision, Decision) and turn.decision.action == "converse"
    assert (cue.character.name, cue.character.action) == ("Orsolya", [])
    assert cue.character.persona.startswith("You are Orsolya")
    (earlier,) = turn.history
    assert (earlier.id, earlier.prompt, earlier.response) == (told.turn_id, HORSE, told.response)
    assert (earlier.action, earlier.route) == ("memory_write", told.route)
    assert turn.own_history == []
    scope = turn.space.scope
    assert (scope.world, scope.kind, scope.owner) == (world_id, "group", "guild")
    assert [fact.text for fact in turn.resources.memory.facts.page(turn.space).memories] == [HORSE]
    assert turn.resources.storage is switchboard[0].resources.storage
    assert (turn.settings.temperature, turn.settings.model) == (0.25, "")
    assert "coding_support" in turn.catalog.routes
    assert isinstance(turn.model, ScriptedModel)
    assert turn.priority < cue.priority
    assert not turn.cancel.is_set()
    assert "converse.mine" in [timing.stage for timing in reply.timings]


def test_a_node_asks_a_question_that_the_next_turn_finds_open(nodes, say):
    def roll(turn):
        if turn.pending is None:
            return Outcome("Which die?", "needs_input", pending=turn.waiting_for("input"))
        asked = turn.pending
        return Outcome(f"{asked.waits_for} {asked.decision.text} {turn.own_history[-1].response}")

    nodes |= {"classify": decided("converse"), "converse": roll}
    say("/roll")

    assert say("d20").response == "input /roll Which die?"
    assert say("/roll").response == "Which die?"


def test_text_is_the_whole_request_that_a_message_continues(nodes, say):
    nodes["route"] = lambda turn: Outcome(turn.text)
    say("Make a mossy stone wall texture.")

    assert say("darker").response.splitlines() == ["Make a mossy stone wall texture.", "darker"]


def test_a_node_is_named_by_its_module_and_function(make_mind, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    source = "from mindgate import Outcome\ndef converse(turn): return Outcome('You rolled a 4.')"
    (tmp_path / "loaded_dice.py").write_text(source)
    mind = make_mind(nodes={"converse": {"strategy": "loaded_dice:converse"}})

    assert mind.turn("Hello there!").response == "You rolled a 4."


@pytest.mark.parametrize(
    ("classify", "memory_write", "memory_read"),
    [
        ("default", "default", "default"),
        ("keyword", "default", "auto"),
        ("similarity", "default", "quote"),
        ("cascade", "default", "generate"),
        ("generative", "paper", "paper"),
    ],
)
def test_the_built_in_strategies_are_chosen_by_name(make_mind, classify, memory_write, memory_read):
    def script(messages, generation):
        if not generation.schema:
            return "Bramble is your horse."
        if "memory_read" in generation.schema.get("enum", []):
            return '"memory_write"' if messages[-1].text == HORSE else '"memory_read"'
        return "[]"

    chosen = {"classify": classify, "memory_write": memory_write, "memory_read": memory_read}
    mind = make_mind(
        nodes={node: {"strategy": strategy} for node, strategy in chosen.items()},
        chat_models={"": ScriptedModel(script)},
    )
    told, asked = mind.turn(HORSE), mind.turn(PROMPTS["memory_read"])

    assert (told.action, asked.action) == ("memory_write", "memory_read")
    assert classify == "cascade" or told.decided_by == classify
    assert "Bramble" in asked.response
    assert (asked.response == "Bramble is your horse.") == (memory_read in ("generate", "paper"))


@pytest.mark.parametrize(
    ("prompt", "stages"),
    [
        (PROMPTS["converse"], {"converse", "converse.retrieve"}),
        (PROMPTS["memory_read"], {"memory_read", "memory_read.retrieve", "memory_read.generate"}),
        (PROMPTS["memory_write"], {"memory_write", "memory_write.store"}),
        ("Forget my horse's name.", {"memory_write", "memory_write.erase"}),
        (f"My game is called Saltmarsh. {PROMPTS['route']}", {"route", "store_told"}),
        (PROMPTS["clarify"], {"clarify"}),
    ],
)
def test_a_turn_is_timed_by_its_stages(nodes, say, prompt, stages):
    say(HORSE, "earlier")
    nodes["memory_read"] = partial(built_in, "memory_read", strategy="generate")
    if "clarify" in stages:
        nodes["classify"] = decided("clarify")
    reply = say(prompt)

    assert {timing.stage for timing in reply.timings} >= {"classify", *stages, "record"}
    assert all(0 <= timing.ms <= reply.latency_ms for timing in reply.timings)


def test_events_come_in_order_and_pieces_as_they_are_made(nodes, stream):
    first_sentence_came = Event()

    def pieces():
        yield from ("You", " rolled.", " It")
        assert first_sentence_came.wait(PATIENCE_S)
        yield " is a 4."

    nodes |= {"classify": decided("converse"), "converse": lambda turn: Outcome(pieces())}
    events = []
    for name, content in stream("/roll"):
        if name == "sentence":
            first_sentence_came.set()
        if name in ("token", "sentence"):
            events.append((name, content.text))
        elif name in ("decision", "done"):
            events.append((name, content.response))

    assert events == [
        ("decision", ""),
        ("token", "You"),
        ("token", " rolled."),
        ("token", " It"),
        ("sentence", "You rolled."),
        ("token", " is a 4."),
        ("sentence", "It is a 4."),
        ("done", "You rolled. It is a 4."),
    ]


@pytest.mark.parametrize("agent_id", ["default", "innkeeper"])
@pytest.mark.parametrize("branch", ["converse", "memory_write"])
def test_a_built_in_reply_streams_in_the_same_order(mind, world_id, branch, agent_id):
    events = list(mind.stream(PROMPTS[branch], "s", agent_id=agent_id, world_id=world_id))
    names = [name for name, _ in events]
    spoken = [name for name in names if name in ("token", "sentence")]
    tokens = [content.text for name, content in events if name == "token"]

    assert (names[0], spoken[0], spoken[-1], names[-1]) == ("decision", "token", "sentence", "done")
    assert names.count("decision") == names.count("done") == 1
    assert "".join(tokens) == events[-1][1].response


def test_closing_a_stream_cancels_its_turn(nodes, stream):
    was_cancelled = []

    def pieces(turn):
        try:
            yield "Once upon a time"
        finally:
            was_cancelled.append(turn.cancel.wait(PATIENCE_S))

    nodes |= {"classify": decided("converse"), "converse": lambda turn: Outcome(pieces(turn))}
    events = stream("Tell me a story.")
    next(name for name, _ in events if name == "token")
    events.close()

    assert was_cancelled == [True]


def test_a_failure_after_the_decision_ends_the_stream_with_an_error(nodes, switchboard, client_for):
    def pieces():
        yield "Once"
        raise RuntimeError("The die fell off the table.")

    nodes |= {"classify": decided("converse"), "converse": lambda turn: Outcome(pieces())}
    body = {"prompt": "/roll", "session_id": "failing", "stream": True}
    lines = client_for(switchboard[0]).post("/v1/turn", json=body).text.strip().splitlines()

    assert (lines[0], lines[-2]) == ("event: decision", "event: error")
    assert '"code":"internal"' in lines[-1].replace(" ", "")
