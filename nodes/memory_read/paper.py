"""The published read: facts and turns, ranked by token overlap and recency, go to the model."""

from mindgate.memory import TurnLog
from mindgate.nodes.brief import Brief
from mindgate.nodes.turn import Turn
from mindgate.text import words
from mindgate.turn import MemoryRef

_FACTS = 6
_TURNS = 4
_TURNS_RANKED = 200
_RECENCY = 0.1
_INSTRUCTION = (
    "Answer the question from these notes alone. Where they disagree, the later one holds. "
    "If they don't say, say that you don't know."
)


def read(turn: Turn) -> Brief:
    with turn.stopwatch.stage("memory_read.retrieve"):
        memory, asker = turn.resources.memory, turn.request.user_id
        stored = [f for f in memory.stored(turn.space) if not memory.secrets.is_kept_from(asker, f)]
        logged = memory.secrets.open_to(asker, TurnLog(turn.space).recent(None, _TURNS_RANKED))
        if turn.model.is_remote:
            stored = [fact for fact in stored if not memory.secrets.covers(fact)]
            logged = [record for record in logged if not memory.secrets.in_turn(record)]
        facts = _best(turn.text, {fact.id: fact.text for fact in stored}, _FACTS)
        turns = _best(turn.text, {t.id: t.prompt for t in logged if t.kind == "say"}, _TURNS)
    notes = [
        *(f"Fact: {text}" for text in facts.values()),
        *(f"The player said: {text}" for text in turns.values()),
        _INSTRUCTION,
    ]
    return Brief(
        purpose="summarise_notes",
        notes=notes,
        memories=[MemoryRef(id=key, text=text) for key, text in facts.items()],
        source_turns=list(turns),
    )


def _best(question: str, texts: dict[str, str], limit: int) -> dict[str, str]:
    """The best of the texts, which come oldest first, still in that order."""
    asked = set(words(question))
    scores = {
        key: len(asked & set(words(text))) / (len(asked) or 1) + _RECENCY * age / len(texts)
        for age, (key, text) in enumerate(texts.items())
    }
    chosen = set(sorted(scores, key=scores.__getitem__, reverse=True)[:limit])
    return {key: text for key, text in texts.items() if key in chosen}
