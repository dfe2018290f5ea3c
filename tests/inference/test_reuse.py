"""Work saved is read from the model's counters, never from a clock."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage

from mindgate import Decision
from mindgate.inference.chat import Generation, Priority
from mindgate.inference.local.evaluated import Evaluated, Wanted
from mindgate.inference.local.kv_cache import KvCache

PERSONA = SystemMessage("You are Ada, a friendly guide to the harbour.")
TOPICS = ("ships", "gulls", "tides", "ropes", "fog", "nets")
QUESTION = HumanMessage("What is the capital of France?")


def talk(topics):
    return [
        message
        for topic in topics
        for message in (
            HumanMessage(f"{topic.title()} are on my mind. What about {topic}?"),
            AIMessage(f"{topic.title()} come and go, as {topic} always have."),
        )
    ]


@pytest.fixture
def models(open_models):
    return open_models(models={"default": {"source": "smollm2-135m", "message_tokens": 0}})


def cost(models, messages, **generation):
    before = models.usage()
    reply = models.chat().complete(messages, Generation(6, **generation))
    return reply, (models.usage() - before).prompt_tokens


@pytest.mark.real_model
@pytest.mark.parametrize(("name", "is_reused"), [("ada", True), ("someone else", False)])
def test_only_a_conversation_itself_reuses_what_followed_its_dropped_turns(models, name, is_reused):
    cost(models, [PERSONA, *talk(TOPICS)], conversation="ada")
    cost(models, [PERSONA, *talk(TOPICS[2:]), QUESTION], conversation="ada")
    cost(models, [HumanMessage("Somebody else speaks meanwhile.")])

    reply, tokens = cost(models, [PERSONA, *talk(TOPICS[3:]), QUESTION], conversation=name)
    assert "France" in reply or "Paris" in reply
    assert tokens < 10 if is_reused else tokens > 80


@pytest.mark.real_model
def test_a_long_conversation_never_pays_for_its_window_again(make_mind):
    nodes = {"classify": {"strategy": lambda _: Decision(action="converse")}}
    nodes["converse"] = {"temperature": 0}
    memory = {"window": 4, "extraction": "off"}
    mind = make_mind(chat_models={}, chat_model="smollm2-135m", nodes=nodes, memory=memory)
    models, costs = mind.resources.models, []
    for topic in TOPICS:
        for agent_id in ("default", "innkeeper"):
            before = models.usage()
            mind.turn(f"Any thoughts on {topic}, then?", agent_id=agent_id, max_tokens=8)
            costs.append((models.usage() - before).prompt_tokens)
    assert min(costs[:2]) > 60
    assert max(costs[2:]) < 80  # a line and its direction


@pytest.mark.real_model
def test_a_prepared_opening_is_not_evaluated_again(models):
    models.chat().prepare([PERSONA, *talk(TOPICS)])
    cost(models, [HumanMessage("This waits in line behind it.")], priority=Priority.OBSERVATION)
    assert cost(models, [PERSONA, *talk(TOPICS), QUESTION])[1] < 20


@pytest.mark.real_model
def test_the_context_grows_with_a_reply_and_shrinks_after_it(models, monkeypatch):
    sizes, resize = [], KvCache.resize
    monkeypatch.setattr(KvCache, "resize", lambda kv, n: (resize(kv, n), sizes.append(kv.size)))
    model = models.chat()
    filler = "Waves. " * (1480 * 10 // model.count_tokens("Waves. " * 10 + "Waves"))
    schema = {"const": " ".join(f"wave {number}" for number in range(60))}
    reply = model.complete([HumanMessage(filler + "Waves. " * 25)], Generation(schema=schema))
    assert json.loads(reply) == schema["const"]
    assert cost(models, [QUESTION])[0] == "The capital of France is Paris"
    assert sizes[-2:] == [2048, 1024]


few_tokens = st.lists(st.integers(0, 1), max_size=60)


@given(few_tokens, few_tokens, st.integers(0, 60))
def test_reused_tokens_spell_the_prompt_in_order_and_within_the_context(held, prompt, spare):
    kept = Evaluated(conversation="a").followed_by(held).reusable(Wanted(prompt, "a", spare))
    assert [held[index] for index in kept] == prompt[: len(kept)]
    assert kept == sorted(set(kept))
    assert not kept or kept[-1] + 1 - len(kept) <= spare
