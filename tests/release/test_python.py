"""A program that embeds release 1, by the names that its manual gives."""

from datetime import UTC, datetime
from queue import SimpleQueue

import pytest

import mindgate
from mindgate import Mind, MindgateError, TurnReply
from mindgate.inference.scripted import ScriptedModel
from mindgate.memory.editing import Edit
from mindgate.scope import Scope
from mindgate.storage import Storage, Worker, new_id

EXPORTS = {"Decision", "Mind", "MindgateError", "Outcome", "Turn", "TurnReply", "built_in"}
REPLY_FIELDS = {
    *("turn_id", "response", "action", "route", "intent", "confidence", "reason", "decided_by"),
    *("calibrated", "candidates", "memories", "status", "job_id", "assets", "commands"),
    *("latency_ms", "timings"),
}


def code_of(call, *arguments, **keywords):
    with pytest.raises(MindgateError) as raised:
        call(*arguments, **keywords)
    return raised.value.code


def test_the_package_exports_its_names():
    assert set(mindgate.__all__) >= EXPORTS
    assert all(getattr(mindgate, name) for name in EXPORTS)


def test_a_mind_takes_a_file_settings_models_and_a_clock_and_frees_its_folder(tmp_path, model):
    (tmp_path / "game.toml").write_text('[nodes.converse]\nmodel = "bard"')
    bard = ScriptedModel("Well met.", name="bard", context_size=2048)
    arguments = {"data_dir": tmp_path / "saved", "chat_models": {"": model, "bard": bard}}

    with Mind("game.toml", clock=lambda: datetime(2027, 3, 10, tzinfo=UTC), **arguments) as mind:
        assert mind.turn("Hello there!", max_tokens=50).response == "Well met."
        (fact,) = mind.turn("The playtest is tomorrow.").memories
    reopened = Mind(config=None, **arguments)
    try:
        recalled = reopened.turn(prompt="When is the playtest?", session_id="default")
    finally:
        reopened.close()

    assert "11 March 2027" in fact.text
    assert [memory.id for memory in recalled.memories] == [fact.id]
    call = bard.calls[0]
    assert "Hello there!" in call.prompt and "Hello there!" in call.messages[-1].text
    assert call.generation.max_tokens <= 50 and call.generation.schema is None


def test_a_script_may_be_a_function_that_gives_pieces(make_mind):
    def script(messages, generation):
        return "[]" if generation.schema else iter(["Well", " met", "."])

    assert make_mind(chat_models={"": ScriptedModel(script)}).turn("Hello!").response == "Well met."


def test_a_mind_warms_up_and_counts_its_models_work(make_mind, tmp_path):
    (tmp_path / "no_services.toml").touch()  # and so no voice to fetch
    mind = make_mind(catalog="no_services.toml")
    mind.warm_up()
    usage = mind.resources.models.usage()

    assert (usage.prompt_tokens, usage.reused_tokens, usage.generated_tokens) == (0, 0, 0)
    assert (usage.prompt_seconds, usage.generation_seconds, usage.switch_seconds) == (0, 0, 0)


def test_a_turn_returns_a_reply(mind, world_id):
    mind.turn("My horse is called Bramble.", "monday", user_id="ada", world_id=world_id)
    reply = mind.turn("What is my horse called?", "friday", user_id="ada", world_id=world_id)

    assert isinstance(reply, TurnReply) and reply.model_dump().keys() >= REPLY_FIELDS
    assert (reply.action, reply.status) == ("memory_read", "ok")
    assert "Bramble" in reply.response
    assert [memory.text for memory in reply.memories] == ["My horse is called Bramble."]
    assert reply.candidates[0].name == "memory_read" and reply.candidates[0].score > 0


def test_a_game_reports_events_and_how_commands_ended(mind, client, world_id):
    marta = {"agent_id": "innkeeper", "user_id": "ann", "world_id": world_id}
    fields = {"witnesses": ["innkeeper"], "subject": "key", "user_id": "w", "user_name": "Wick"}
    event_id = mind.event("Wick put the key in the chest", world_id=world_id, **fields)
    (command,) = mind.turn("Two loaves of bread, please.", **marta).commands
    mind.command_result(command.id, outcome="failed", detail="The oven is cold.")

    (event,) = client.get("/v1/events", params={"world_id": world_id}).json()["events"]
    assert event.items() >= (fields | {"id": event_id}).items()
    assert "chest" in mind.turn("Where is the key now?", **marta).response
    assert command.name == "give"
    assert {arg.name: arg.value for arg in command.args} == {"item": "bread", "count": "2"}
    assert "oven" in mind.turn("Did you give me the bread?", **marta).response
    assert code_of(mind.command_result, command.id, "succeeded") == "conflict"


def test_errors_are_of_one_family(mind):
    assert code_of(mind.turn, " ") == "invalid_request"
    assert code_of(mind.turn, "Hello.", agent_id="nobody") == "not_found"
    assert code_of(Mind, nodes={"converse": {"strategy": "no_such"}}) == "bad_config"


def test_facts_are_paged_added_corrected_and_erased(mind, world_id):
    facts = mind.resources.memory.facts
    space = mind.resources.storage.space(Scope(world_id, "user", "ada", "default"))
    red = facts.add(space, Edit(text="My banner is red."), "ada")
    edit = Edit(text="My camp is by the falls.", kind="spatial", expires_in_s=60)
    camp = facts.add(space=space, edit=edit, speaker="ada")
    green = facts.correct(space, red.id, Edit(text="My banner is green."))

    def ids(**filters):
        return [entry.id for entry in facts.page(space, **filters).memories]

    assert (camp.kind, camp.origin, camp.current) == ("spatial", "added", True)
    assert (camp.speaker, camp.session_id) == ("ada", "")
    assert camp.said_at == camp.confirmed_at < camp.expires_at
    assert (green.supersedes, green.superseded_by, green.turn_ids) == ([red.id], "", [])
    assert ids() == [camp.id, green.id]
    assert ids(with_history=True) == [red.id, camp.id, green.id]
    assert ids(kind="spatial") == ids(limit=1) == [camp.id]
    assert ids(cursor=facts.page(space, limit=1).next_cursor) == [green.id]
    best = facts.page(space=space, q="banner").memories[0]
    assert best.text == "My banner is green." and best.score > 0
    assert "green" in mind.turn("What is my banner?", user_id="ada", world_id=world_id).response
    assert code_of(facts.correct, space, red.id, edit) == "conflict"

    facts.erase(space, green.id)
    assert ids(with_history=True) == [camp.id]
    assert code_of(facts.erase, space, green.id) == "not_found"


def test_a_player_edits_only_their_own_of_a_groups_facts(mind, world_id):
    facts = mind.resources.memory.facts
    space = mind.resources.storage.space(Scope(world_id, "group", "guild", "default"))
    told = facts.add(space, Edit(text="My bow is yew.", user_name="Cyra"), "cy")
    edit = Edit(text="My bow is ash.")

    assert (told.speaker, told.speaker_name) == ("cy", "Cyra")
    assert code_of(facts.correct, space, told.id, edit, "di") == "forbidden"
    assert code_of(facts.erase, space, told.id, "di") == "forbidden"
    corrected = facts.correct(space=space, fact_id=told.id, edit=edit, player="cy")
    facts.erase(space=space, fact_id=corrected.id, player="cy")
    assert facts.page(space).memories == []


def test_storage_keeps_a_games_own_records_and_work():
    with Storage("data") as storage:
        space = storage.space(Scope(world="default", kind="user", owner="ada", character="default"))
        quest = {"title": "Find the key", "sources": []}
        space.put("quests", key := new_id(), quest)
        space.put("clues", clue := new_id(), {"text": "Try the well", "sources": [key]})
        space.put("diary", "day", {"text": "A key!", "sources": [key], "redact": {"text": ""}})
        revision, changed = space.changes("quests", since=0)
        assert changed == [key] and space.changes("quests", since=revision) == (revision, [])

        queue, handled = storage.queue("errands"), SimpleQueue()
        worker = Worker(queue, lambda claim: handled.put(claim.space.get("quests", claim.key)))
        worker.start()
        try:
            queue.add(space, key)
            assert handled.get(timeout=60) == quest
        finally:
            worker.stop()

        assert space.erase([key]) == {key, clue}
        assert space.all("clues") == {} and space.get("diary", "day")["text"] == ""
        assert code_of(space.put, "clues", new_id(), {"sources": [key]}) == "conflict"
        assert storage.store is not None


def test_a_games_own_collection_is_saved_loaded_and_erased_with_the_rest(mind, client, world_id):
    def space():
        return mind.resources.storage.space(Scope(world_id, "user", "ada", "default"))

    ada = {"world_id": world_id, "user_id": "ada"}
    space().put("quests", "first", {"title": "Find the key"})
    save = client.get("/v1/state", params=ada).json()
    client.delete("/v1/state", params=ada)
    assert space().all("quests") == {}

    client.put("/v1/state", params=ada, json=save)
    assert space().all("quests") == {"first": {"title": "Find the key"}}
