"""Has the chat model speak as the character."""

from collections.abc import Iterator, Sequence
from contextlib import closing

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from mindgate.character import Character
from mindgate.errors import TooLargeError
from mindgate.inference.chat import ChatModel, Generation
from mindgate.memory import TurnRecord
from mindgate.nodes.speak.stage_directions import spoken
from mindgate.nodes.turn import Turn

_MANNER = (
    "Reply aloud in one or two short sentences, with no stage directions or lists. "
    "Never claim to have done a task, and never invent what you were told before."
)
_TEMPLATE_TOKENS = 8  # what a chat template adds to a message, at most
_EARLIER_CHARACTERS = 400


def generate(
    turn: Turn, notes: Sequence[str] = (), *, temperature: float = 0.6, history: bool = True
) -> Iterator[str]:
    """Stream a reply to the turn. `notes` are lines of background, such as facts."""
    model = turn.model
    generation = Generation(
        max_tokens=min(turn.request.max_tokens, model.context_size // 4),
        temperature=temperature if turn.settings.temperature is None else turn.settings.temperature,
        priority=turn.priority,
        cancel=turn.cancel,
        conversation=_conversation(turn) if history else "",
    )
    earlier = turn.history if history else []
    messages = _prompt(turn, notes, earlier, model, model.context_size - generation.max_tokens)
    with closing(model.stream(messages, generation)) as pieces:
        yield from spoken(pieces, turn.character.name, turn.request.user_name)


def opening(character: Character) -> list[BaseMessage]:
    """A prompt that starts as each of this character's does."""
    return [_instructions(character), HumanMessage("Hello.")]


def _instructions(character: Character) -> BaseMessage:
    return SystemMessage(f"{character.persona}\n{_MANNER}")


def _conversation(turn: Turn) -> str:
    return f"{turn.space.thread_id(turn.request.session_id)}@{turn.space.epoch}"


def _prompt(
    turn: Turn, notes: Sequence[str], earlier: list[TurnRecord], model: ChatModel, room: int
) -> list[BaseMessage]:
    """What changes comes last, so that the model can reuse its work on the start."""

    def size(messages: Sequence[BaseMessage]) -> int:
        return sum(model.count_tokens(message.text) + _TEMPLATE_TOKENS for message in messages)

    request = turn.request
    scene = [f"What you see now: {request.world_context}"] if request.world_context else []
    line = _line(request.kind, request.user_name if request.group_id else "", turn.text)
    messages = [
        _instructions(turn.character),
        HumanMessage("\n".join([*scene, *notes, line])),
    ]
    room -= size(messages) + _TEMPLATE_TOKENS
    if room < 0:
        raise TooLargeError(
            f"The message is {-room} tokens too long for {model.name}. Shorten the prompt or "
            "world_context, or raise the model's `context`."
        )
    for record in reversed(earlier):
        speaker = record.speaker_name if request.group_id else ""
        exchange = [
            HumanMessage(_line(record.kind, speaker, _clipped(record.prompt))),
            AIMessage(_clipped(record.response)),
        ]
        room -= size(exchange)
        if room < 0:
            break
        if record.prompt and record.response:
            messages[1:1] = exchange
    return messages


def _line(kind: str, speaker: str, text: str) -> str:
    if kind == "cue":
        return f"(A direction for you, not the player's words: {text}) Say your line."
    return f"{speaker}: {text}" if speaker else text


def _clipped(text: str) -> str:
    return text if len(text) <= _EARLIER_CHARACTERS else f"{text[:_EARLIER_CHARACTERS]}..."
