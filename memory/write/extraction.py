"""LangMem proposes facts from a message; the speaker's own words decide which stand."""

from collections.abc import Sequence
from threading import Event

from langchain_core.messages import HumanMessage
from pydantic import BaseModel

from mindgate.decision import tells
from mindgate.inference.chat import ChatModel, Generation, Priority
from mindgate.inference.tool_calling import ToolCallingModel
from mindgate.language import closed_classes as classes
from mindgate.language.lexicon import as_sentence, content, terms, tokenize
from mindgate.language.statements import asides
from mindgate.language.syntax import is_clause, is_hedged, is_question, is_supposition
from mindgate.memory.toolkit import Toolkit

_INSTRUCTIONS = """Copy the fact that the human states, as one short sentence in their own words.
"As a nurse I work nights." -> [{"fact": "I am a nurse."}]
"I love my nephew, he is called Otto." -> [{"fact": "My nephew is called Otto."}]
"Our server runs on Linux if that helps." -> [{"fact": "Our server runs on Linux."}]
"Just home from my job at the zoo." -> [{"fact": "My job is at the zoo."}]"""
MAY_TELL = 0.1
_ENTAILED = 0.5
_STATES_A_FACT = 0.2
# A proposal may supply these: "my cat Tom" is rightly "I have a cat called Tom".
_LINKING = classes.word_set("named called own")


class Memory(BaseModel):
    """A fact that the user stated."""

    fact: str


def telling_parts(kit: Toolkit, message: str) -> str:
    """The parts that may state a fact. Shown the rest, a small model answers or obeys it."""
    parts = asides(message)
    readings = zip(parts, kit.read_acts(parts), strict=True)
    return " ".join(as_sentence(part) for part, acts in readings if tells(acts) >= MAY_TELL)


def propose(model: ChatModel, message: str, priority: Priority, cancel: Event) -> list[str]:
    from langmem import create_memory_manager  # takes seconds to import

    generation = Generation(max_tokens=80, priority=priority, cancel=cancel)
    manager = create_memory_manager(
        ToolCallingModel(model=model, generation=generation, max_calls=2),
        schemas=[Memory],
        instructions=_INSTRUCTIONS,
        enable_updates=False,
    )
    extracted = manager.invoke(
        {"messages": [HumanMessage(message)]},
        {"recursion_limit": 4, "configurable": {"max_attempts": 1}},
    )
    facts = [item.content.fact for item in extracted if isinstance(item.content, Memory)]
    return list(dict.fromkeys(as_sentence(fact) for fact in facts if content(fact)))


def borne_out(kit: Toolkit, message: str, proposals: Sequence[str]) -> list[str]:
    """The proposals that the message states: in its words, entailed by it, and facts at all."""
    worded = [fact for fact in proposals if _is_statement(fact) and _uses_its_words(fact, message)]
    if not worded:
        return []
    inferred = kit.infer([(message, fact) for fact in worded])
    return [
        fact
        for fact, inference, acts in zip(worded, inferred, kit.read_acts(worded), strict=True)
        if inference["entailment"] >= _ENTAILED and tells(acts) >= _STATES_A_FACT
    ]


def _is_statement(text: str) -> bool:
    unsettled = is_question(text) or is_supposition(text) or is_hedged(text)
    is_about_character = tokenize(text)[0].bare in classes.SECOND_PERSON
    return is_clause(text) and not (unsettled or is_about_character)


def _uses_its_words(fact: str, message: str) -> bool:
    needed = " ".join(token.text for token in tokenize(fact) if token.word not in _LINKING)
    return set(terms(needed)) <= set(terms(message))
