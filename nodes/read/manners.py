"""Hears whether the player's words are kind, grateful, sorry or rude to the character."""

from typing import TYPE_CHECKING, cast

from mindgate.memory import Manner
from mindgate.nodes.read.guard import SELF_HARM
from mindgate.text import sentences, words

if TYPE_CHECKING:
    from mindgate.nodes.turn import Turn

_SURE = 0.6
_MOST_SENTENCES = 3


def manner_of(turn: "Turn", flags: list[str]) -> Manner:
    """`flags` are the guard's. A kindness that was just said in the same words counts for none."""
    if turn.request.route_only or turn.resources.settings.profile == "paper" or SELF_HARM in flags:
        return ""
    if flags:
        return "insult"
    prompt, labeller = turn.request.prompt, turn.resources.labellers.manners
    quick = turn.resources.labellers.quick_manners
    if all(quick.chances(part)["neutral"] > _SURE for part in sentences(prompt)[:_MOST_SENTENCES]):
        return ""
    manner, chance = labeller.best(prompt)
    if (manner == "neutral" or chance < _SURE) and (parts := sentences(prompt))[1:]:
        heard = (labeller.best(part) for part in parts[:_MOST_SENTENCES])
        manner, chance = max(heard, key=lambda pair: pair[1] * (pair[0] != "neutral"))
    is_repeat = any(words(earlier.prompt) == words(prompt) for earlier in turn.own_history)
    if manner == "neutral" or chance < _SURE or (is_repeat and manner in ("kindness", "thanks")):
        return ""
    return cast(Manner, manner)
