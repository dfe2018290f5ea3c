"""What a turn does differently when the player confides in the character."""

from dataclasses import replace
from typing import cast

from mindgate.decision import Act
from mindgate.nodes.brief import Brief
from mindgate.nodes.turn import Turn
from mindgate.settings.nodes import ClassifySettings, NodeSettings
from mindgate.wording import Line


def only_asks_for_silence(turn: Turn) -> bool:
    """Such words sound like an errand, or like an order to forget."""
    is_free = turn.request.kind == "say" and not turn.decision.confirmed
    return is_free and turn.is_confided and turn.confiding.only_asks


def promise(turn: Turn) -> Brief:
    return Brief.saying(Line(turn.character.wording.keeps_secret))


def with_promise(turn: Turn, brief: Brief) -> Brief:
    """A secret gets a promise, unless it came with a question or with work to do."""
    if turn.request.kind != "say" or not (turn.is_confided and turn.confiding.wants_silence):
        return brief
    is_talk = turn.decision.action in ("converse", "memory_write") and not brief.pending
    is_erasure = turn.decision.act in (Act.FORGET, Act.FORGET_ALL) or brief.logged_prompt == ""
    if not is_talk or is_erasure or brief.answer or turn.reading.questions:
        return brief
    return replace(promise(turn), memories=brief.memories)


def classifier_for(turn: Turn) -> NodeSettings:
    """Classify's settings, with the default classifier where the chosen one would send a secret."""
    settings = cast(ClassifySettings, turn.settings)
    used = settings.cascade if settings.strategy == "cascade" else [settings.strategy]
    is_sent = "generative" in used and turn.resources.models.chat(settings.model).is_remote
    return NodeSettings() if is_sent and turn.is_confided else settings
