"""For the notebooks: finding or making results, and listing wrong answers."""

from pathlib import Path

from mindgate.evals.paper.experiment import Experiment
from mindgate.evals.paper.figures import journals
from mindgate.evals.paper.setups import Task


def results_or_sample(folder: str, model: str, sample: int, *tasks: Task) -> Path:
    """The folder as it is, with a small run on the built-in prompts for a task that it lacks."""
    results = Path(folder).expanduser()
    if lacking := [task for task in tasks if not journals(results, task)]:
        only = lacking[0] if len(lacking) == 1 else None
        pairs = max(sample // 2, 1)
        Experiment(results, models=[model], only=only, sample=sample, pairs=pairs).run()
    return results


def misses(results: Path, most: int = 10) -> str:
    """Each run's first wrong reads, with the branch that each fact and question took."""
    lines = []
    for label, journal in journals(results, "memory").items():
        records = journal.turns()
        pairs = list(zip(records[::2], records[1::2], strict=False))
        wrong = [pair for pair in pairs if not pair[1].asked.is_right(pair[1].reply.response)]
        lines.append(f"{label}: {len(wrong)} of {len(pairs)} wrong\n")
        for told, asked in wrong[:most]:
            lines += [
                f"  told   {told.asked.prompt}  [{told.reply.action}]",
                f"  asked  {asked.asked.prompt}  [{asked.reply.action}]",
                f"  said   {' '.join(asked.reply.response.split())[:200]}\n",
            ]
    return "\n".join(lines)
