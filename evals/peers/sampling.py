"""Samples a file of conversations: a few questions, with every fact that they depend on."""

import random
from collections import Counter
from collections.abc import Sequence

from mindgate.errors import ConfigError
from mindgate.evals.memory_rows import Row
from mindgate.language.lexicon import terms

# A word in more of a conversation's facts than this is part of their phrasing, not their subject.
_RARE = 3


def sample_rows(rows: Sequence[Row], most_facts: int, seed: int) -> list[Row]:
    """Rows keep their order, and small talk is left out. With `most_facts` 0, all the rest stay."""
    rows = [row for row in rows if row.kind != "chat"]
    questions = [at for at, row in enumerate(rows) if row.kind != "write"]
    if not questions:
        raise ConfigError("The file has no questions. Add rows of the kind `read`.")
    if not 0 < most_facts < len(rows) - len(questions):
        return rows
    words = [set(terms(row.prompt)) for row in rows]
    random.Random(seed).shuffle(questions)
    facts: set[int] = set()
    asked = set()
    for question in questions:
        needed = _facts_behind(question, rows, words)
        if needed and len(facts | needed) <= most_facts:
            facts |= needed
            asked.add(question)
    if not asked:
        raise ConfigError(f"Every question needs over {most_facts} facts. Raise --sample.")
    return [rows[at] for at in sorted(facts | asked)]


def _facts_behind(question: int, rows: Sequence[Row], words: Sequence[set[str]]) -> set[int]:
    """The earlier facts that hold the answer, name the question's subject, or were corrected."""
    row, asked = rows[question], words[question]
    told = [
        at
        for at, other in enumerate(rows)
        if other.kind == "write" and other.conversation == row.conversation
    ]
    counts = Counter(word for at in told for word in words[at])
    rare = {word for word, count in counts.items() if count <= _RARE}
    earlier = [at for at in told if at < question]
    needed = {at for at in earlier if words[at] & asked & rare}
    for group in row.expect:
        part = row.model_copy(update={"expect": [group]})
        holders = [at for at in earlier if part.is_answered_by(rows[at].prompt)]
        if not holders:
            continue
        holder = max(
            holders,
            key=lambda at: (row.is_answered_by(rows[at].prompt), len(words[at] & asked), at),
        )
        needed.add(holder)
        needed |= {
            at
            for at in earlier
            if words[at] & words[holder] & rare and row.is_spoilt_by(rows[at].prompt)
        }
        if not words[holder] & asked:  # "No, I meant twelve" leans on the fact before it
            needed.update(earlier[: earlier.index(holder)][-1:])
    return needed
