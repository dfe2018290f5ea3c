"""How the character looks as it says each sentence."""

from collections.abc import Sequence

from mindgate.nodes.mood import mood
from mindgate.nodes.read.feelings import feeling_in
from mindgate.nodes.speak.gestures import BUILT_IN, gesture_for
from mindgate.nodes.turn import Turn
from mindgate.text import words
from mindgate.turn import Face, Feeling, Thing

PLAYER = "player"

# A sentence must clearly sound of a feeling to show it, and counts for less than a strong mood.
_CLEAR = 0.6
_SHOWN = 0.8


def face_for(turn: Turn, sentence: str, before: Sequence[Face]) -> Face:
    """`before` are the faces of this reply's earlier sentences."""
    models, gestures = turn.resources.models, turn.character.gestures
    felt, own = mood(turn), feeling_in(models, sentence)
    if own.strength >= _CLEAR and _SHOWN * own.strength > felt.strength:
        felt = Feeling(own.emotion, round(_SHOWN * own.strength, 2))
    gesture = gesture_for(models, sentence, BUILT_IN if gestures is None else gestures)
    return Face(
        emotion=felt.emotion,
        intensity=felt.strength,
        gesture="" if before and before[-1].gesture == gesture else gesture,
        gaze=_gaze(turn, sentence, is_first=not before),
    )


def face_of_reply(turn: Turn, sentences: Sequence[Face]) -> Face:
    """Its strongest feeling, its first gesture and the first thing that it looks at."""
    if not sentences:
        felt = mood(turn)
        return Face(emotion=felt.emotion, intensity=felt.strength)
    strongest = max(sentences, key=lambda face: face.intensity)
    return Face(
        emotion=strongest.emotion,
        intensity=strongest.intensity,
        gesture=next((face.gesture for face in sentences if face.gesture), ""),
        gaze=next((face.gaze for face in sentences if face.gaze != PLAYER), PLAYER),
    )


def _gaze(turn: Turn, sentence: str, is_first: bool) -> str:
    """A reply opens with a look at what it is about, and returns to the player."""
    here = {thing.id: thing for thing in turn.request.things}
    values = (argument.value for command in turn.brief.commands for argument in command.args)
    at_issue = [*(here[value] for value in values if value in here), *turn.reading.things]
    looked_at = [thing for thing in at_issue if _names(sentence, thing)]
    looked_at += at_issue if is_first else []
    return looked_at[0].id if looked_at else PLAYER


def _names(sentence: str, thing: Thing) -> bool:
    said = f" {' '.join(words(sentence))} "
    return any(f" {' '.join(words(name))} " in said for name in (thing.name, *thing.aliases))
