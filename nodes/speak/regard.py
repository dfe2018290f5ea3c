"""Tells the chat model how the character stands toward the player. It never sees the number."""

from mindgate.nodes.turn import Turn
from mindgate.scene import SceneTurn

# The first that the affinity reaches.
_TIERS = (
    (60, "They are a dear friend: be warm."),
    (20, "You like them: be friendly."),
    (-14, ""),
    (-49, "You dislike them: be curt."),
)
_LOWEST = "You can't stand them: be cold and curt."


def regard(turn: Turn) -> list[str]:
    """One note, or none for a stranger, and none in a scene, where it speaks to someone else."""
    if isinstance(turn.request, SceneTurn):
        return []
    affinity = turn.standing.affinity
    note = next((note for least, note in _TIERS if affinity >= least), _LOWEST)
    return [note] if note else []
