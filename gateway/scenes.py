"""`mind.scenes`: runs a scene as one turn a line, and has the other characters hear each."""

from dataclasses import dataclass, field

from pydantic import BaseModel

from mindgate.errors import ConflictError
from mindgate.gateway.turns import Turns
from mindgate.nodes.channel import Channel, EventName, Listener, Sentence, Token
from mindgate.nodes.resources import Resources
from mindgate.nodes.scene import first_addressed, overhear
from mindgate.scene import SceneLine, SceneReply, SceneRequest, SceneTurn
from mindgate.storage import Space
from mindgate.turn import Ids, TurnReply, TurnRequest

_NOTHING_SAID = "..."


class SceneToken(Token):
    agent_id: str


class SceneSentence(Sentence):
    agent_id: str


_EVENTS: dict[EventName, type[BaseModel]] = {
    "decision": SceneLine,
    "token": SceneToken,
    "sentence": SceneSentence,
}


class SceneChannel(Channel):
    """Passes on each line's events with their speaker. Interrupting a line ends the scene."""

    def __init__(self, listener: Listener | None = None) -> None:
        super().__init__(listener)
        self._line = Channel()

    def for_line(self, agent_id: str) -> Channel:
        def relay(name: EventName, content: BaseModel) -> None:
            self.emit(name, _EVENTS[name](agent_id=agent_id, **dict(content)))

        self._line = Channel(relay)
        self._line.cancel = self.cancel
        return self._line

    def interrupt(self, sentences_heard: int | None = None) -> None:
        self._line.interrupt(sentences_heard)
        self.cancel.set()


@dataclass
class _Progress:
    spaces: dict[str, Space]
    lines: list[SceneLine] = field(default_factory=list)
    last_heard: str = ""
    drew_on: list[str] = field(default_factory=list)


class Scenes:
    def __init__(self, resources: Resources, turns: Turns) -> None:
        self._resources, self._turns = resources, turns

    def run(self, scene: SceneRequest, channel: SceneChannel) -> SceneReply:
        cast = scene.agent_ids
        so_far = _Progress({a: self._resources.space_of(Ids(**scene.for_turn(a))) for a in cast})
        first = cast.index(first_addressed(self._resources, scene))
        for place in range(scene.lines):
            if channel.cancel.is_set():
                break
            if not all(space.is_current() for space in so_far.spaces.values()):
                raise ConflictError("A saved game was loaded during this scene. Start it again.")
            speaker = cast[(first + place) % len(cast)]
            is_answer = scene.prompt and not place
            request = self._joining(scene, speaker) if is_answer else _line(scene, speaker, so_far)
            reply = self._turns.run(request, channel.for_line(speaker))
            self._pass_round(request, reply, so_far)
            channel.emit("line", so_far.lines[-1])
        return SceneReply(lines=so_far.lines)

    def _joining(self, scene: SceneRequest, speaker: str) -> TurnRequest:
        """The others hear the player now. Returns the turn of the one who answers."""
        for other in scene.agent_ids:
            if other != speaker:
                heard = scene.for_turn(other) | {"kind": "player_line", "voice": False}
                self._turns.run(TurnRequest(prompt=scene.prompt, **heard), Channel())
        return TurnRequest(prompt=scene.prompt, **scene.for_turn(speaker))

    def _pass_round(self, request: TurnRequest, reply: TurnReply, so_far: _Progress) -> None:
        so_far.last_heard, sources = overhear(self._resources, request, reply, so_far.spaces)
        so_far.drew_on = list(dict.fromkeys([*so_far.drew_on, *sources]))
        so_far.lines.append(SceneLine(agent_id=request.agent_id, **dict(reply)))


def _line(scene: SceneRequest, speaker: str, so_far: _Progress) -> SceneTurn:
    before = so_far.lines[-1] if so_far.last_heard else None
    own = [line for line in so_far.lines if line.agent_id == speaker]
    return SceneTurn(
        **scene.for_turn(speaker),
        kind="cue",
        prompt=so_far.last_heard or scene.topic or _NOTHING_SAID,
        topic=scene.topic,
        listeners=[other for other in scene.agent_ids if other != speaker],
        answers=before.agent_id if before else "",
        follows_news=bool(before and (before.memories or before.goal)),
        only_listened=bool(own and not own[-1].memories),
        open_tags=scene.unlocked,
        drew_on=so_far.drew_on,
    )
