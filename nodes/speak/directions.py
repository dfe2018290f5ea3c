"""Tells the chat model, in one short bracket after the player's words, what to say."""

import random
from dataclasses import dataclass

from mindgate.decision import Act
from mindgate.nodes.mood import mood
from mindgate.nodes.turn import Turn
from mindgate.text import sentences, spoken_list

_FOR_TOPIC = {
    "greeting": "Greet them in your own way.",
    "farewell": "Say goodbye.",
    "thanks": "They are thanking you. Answer briefly.",
    "apology": "They say sorry. Tell them that it is all right.",
    "insult": "They are being rude. Tell them off.",
    "compliment": "They are being kind. Answer them.",
    "how_are_you": "Say how you are, and ask about them.",
    "self": "Answer about yourself.",
    "advice": "Give them one piece of practical advice.",
    "more": "Stand by what you just said, in a few new words.",
    "perform": "Do so, very briefly.",
    "accusation": "They doubt you. Answer for yourself, and blame nobody.",
}
# Left to itself, a small model praises a thing and says nothing of it.
_FOR_WARES = {"suggestion": "I'd suggest {}, since", "description": "{}", "stock": "I have"}
_FOR_FEELING = {
    "sadness": "They are sad. Say how sorry you are.",
    "fear": "They are afraid. Comfort them.",
    "joy": "Be glad for them.",
    "anger": "They are angry. React to that.",
}
# A mood that is left over from earlier turns.
_FOR_MOOD = {
    "sadness": "Be gentle: they are still sad.",
    "anger": "You are still cross.",
    "disgust": "You are still offended.",
    "fear": "You are still uneasy.",
}
_ADMISSIONS = ("I don't know", "I couldn't say", "I couldn't tell you")
_PUZZLEMENT = ("I don't know what", "I've never heard of such")
_MOST_KNOWN = 2
_LONGEST_NOTE = 30


@dataclass(frozen=True)
class Direction:
    text: str
    opening: str = ""
    """Words that the reply is made to begin with."""
    evidence: tuple[str, ...] = ()
    """Sentences that the reply may draw on, as the character would say them."""


def direct(turn: Turn, plain: str) -> Direction:
    """`plain` is what the character would say without the model."""
    brief = turn.brief
    if brief.purpose == "answer":
        opening = _FOR_WARES.get(brief.topic, "").format(brief.subject)
        opening = opening[:1].upper() + opening[1:]
        return Direction(f'Tell them: "{plain}"', opening, tuple(sentences(plain)))
    if brief.purpose == "admit":
        if brief.topic == "outside":
            return Direction("That means nothing to you. Say so.", random.choice(_PUZZLEMENT))
        return Direction("You don't know. Say so.", random.choice(_ADMISSIONS))
    if brief.purpose == "refuse":
        return Direction("You can't do that. Say so.", "I can't")
    if brief.purpose == "acknowledge":
        return Direction(f"You agree to this: {_deeds(turn)}. Tell them so, in a few words.")
    known = (*brief.notes, *_known(turn))[:_MOST_KNOWN]
    aim, feeling = _aim(turn), mood(turn)
    if feeling.emotion in _FOR_MOOD and feeling.emotion != turn.reading.emotion:
        aim += f" {_FOR_MOOD[feeling.emotion]}"
    if not known:
        return Direction(aim)
    return Direction(f'{aim} You know: "{" ".join(known)}"', evidence=known)


def _aim(turn: Turn) -> str:
    topic = turn.brief.topic
    if turn.brief.direction:
        return turn.brief.direction
    if turn.request.kind == "cue":
        return f"A direction for you, not the player's words: {turn.text}"
    if turn.decision.act is Act.DECLINE and topic == "remark":
        return "They don't want that. Say that it is fine by you."
    if topic in _FOR_TOPIC:
        return _FOR_TOPIC[topic]
    if turn.reading.questions and turn.brief.purpose != "react":
        return "Answer them."
    return _FOR_FEELING.get(turn.reading.emotion, "React to that.")


def _known(turn: Turn) -> list[str]:
    asker, today = turn.request.user_id, turn.resources.clock().date()
    said = (fact.as_said_to(asker, today) for fact in turn.brief.known)
    return [sentence for sentence in said if len(sentence.split()) <= _LONGEST_NOTE]


def _deeds(turn: Turn) -> str:
    names = {thing.id: thing.name for thing in turn.request.things}
    return spoken_list(
        [
            " ".join([c.name, *(names.get(a.value, a.value) for a in c.args)]).replace("_", " ")
            for c in turn.brief.commands
        ]
    )
