"""Conversation: talk that asks for no fact to be found or stored, and for no work."""

from mindgate.decision import Act
from mindgate.nodes.brief import Brief
from mindgate.nodes.converse.things import about_things
from mindgate.nodes.turn import Branch, Turn
from mindgate.text import spoken_list
from mindgate.wording import Line

_FACTS = 3
_THINGS_NAMED = 10


def converse(turn: Turn) -> Brief:
    wording, act = turn.character.wording, turn.decision.act
    # A small model would invent abilities, or claim to have run the errand.
    if act is Act.CAPABILITIES:
        return about_things(turn) or Brief.saying(_abilities(turn))
    if act is Act.ERRAND:
        return Brief.saying(Line(wording.cannot_do), purpose="refuse")
    if act is Act.DECLINE and turn.pending:
        return Brief.saying(Line(wording.never_mind))
    brief = Brief.saying(Line(wording.lost_for_words), purpose="chat")
    if not turn.character.is_natural:  # a natural reply's facts depend on its topic
        with turn.stopwatch.stage("converse.retrieve"):
            reader = turn.reader
            brief.known = reader.relevant(turn.text, _FACTS)
    return brief


def _abilities(turn: Turn) -> Line:
    things = [
        route.spoken_name
        for route in turn.catalog.services
        if turn.resources.can_serve(turn.request.agent_id, route)
    ]
    if not things:
        return Line(turn.character.wording.can_only_talk)
    if len(things) > _THINGS_NAMED:
        things = [*things[:_THINGS_NAMED], "more"]
    return Line(turn.character.wording.can_do, things=spoken_list(things))


STRATEGIES: dict[str, Branch] = {"default": converse}
