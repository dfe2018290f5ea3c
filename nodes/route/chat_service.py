"""Has a chat model answer a service request within the turn, and records that as a job."""

import re
from collections.abc import Generator, Iterator
from contextlib import closing, suppress

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from mindgate.decision import Act
from mindgate.errors import ConfigError, ConflictError, ModelError, ServiceError, TooLargeError
from mindgate.inference.chat import ChatModel, Generation
from mindgate.memory import TurnRecord
from mindgate.nodes.brief import Brief
from mindgate.nodes.turn import Turn
from mindgate.service_catalog.backends.chat import ChatBackend
from mindgate.service_catalog.catalog import Route
from mindgate.service_catalog.jobs import Job, save_job
from mindgate.wording import Line

_MOST_EXCHANGES = 3
_TEMPLATE_TOKENS = 8  # what a chat template adds to a message, at most
_SHORTEST_ANSWER = 64
_REFERS_BACK = re.compile(
    r"^\W*(?:and|but|now|also|then)\b"
    r"|\b(?:same|instead|above|your|still|again|(?:does|is|do|make|add|to|in|of) (?:it|that))\b",
    re.IGNORECASE,
)


def answer(turn: Turn, route: Route, backend: ChatBackend, job: Job) -> Brief:
    """The brief's status is settled once its response has been read."""
    earlier = _exchanges_continued(turn)
    job.sources += [source for record in earlier for source in (record.id, *record.sources)]

    def pieces() -> Iterator[str]:
        job.state = "cancelled"  # unless it gets to an ending of its own
        try:
            with closing(_generate(turn, route, backend, earlier)) as generated:
                for piece in generated:
                    if job.age_s > backend.deadline:
                        raise ServiceError(backend.too_late)
                    job.response += piece
                    yield piece
            if not turn.cancel.is_set():
                if not job.response.strip():
                    raise ServiceError("The model wrote nothing. Ask again, or try another model.")
                job.state = "succeeded"
        except (ConfigError, ModelError, ServiceError) as error:
            job.state, job.error, brief.status = "failed", str(error), "unavailable"
            if job.response:
                yield "\n\n"  # sets the apology apart
        finally:
            if job.state == "cancelled":
                job.response = ""  # only the turn log knows how much of it was heard
            with suppress(ConflictError):  # forgotten while it was being written
                save_job(turn.space, job)

    apology = Line(turn.character.wording.failed, service=route.spoken_name)
    brief = Brief.saying(apology, purpose="relay", response=pieces(), job_id=job.id)
    brief.source_turns = [record.id for record in earlier]
    return brief


def _exchanges_continued(turn: Turn) -> list[TurnRecord]:
    """A new subject gets none: they would slow a small model down, and distract it."""
    answered = [
        record
        for record in turn.history
        if record.route == turn.decision.route and record.status == "ok" and record.response
    ]
    follows_on = answered[-1:] == turn.history[-1:] and _REFERS_BACK.search(turn.text)
    return answered[-_MOST_EXCHANGES:] if turn.decision.act is Act.FOLLOW_UP or follows_on else []


def _generate(
    turn: Turn, route: Route, backend: ChatBackend, earlier: list[TurnRecord]
) -> Generator[str, None, None]:
    model = backend.chat_model(turn.resources.models, turn.settings.model)
    if model.is_remote:
        earlier = [each for each in earlier if not turn.resources.memory.secrets.in_turn(each)]
    instructions = backend.instructions or f"Do as asked, directly. Your job: {route.description}"
    while True:
        messages = [SystemMessage(instructions), *_dialogue(turn, earlier)]
        room = _room_after(messages, model)
        # Older exchanges give way to a full answer; the last one only to a short answer.
        wanted = turn.request.max_tokens if len(earlier) > 1 else _SHORTEST_ANSWER
        if room >= min(wanted, turn.request.max_tokens, model.context_size // 2):
            break
        if not earlier:
            raise TooLargeError(
                f"The request leaves {model.name} no room to answer. Shorten the prompt or "
                "world_context, or raise the model's `context`."
            )
        earlier = earlier[1:]
    temperature = turn.settings.temperature
    generation = Generation(
        max_tokens=min(turn.request.max_tokens, room),
        temperature=backend.temperature if temperature is None else temperature,
        priority=turn.priority,
        cancel=turn.cancel,
    )
    return model.stream(messages, generation)


def _dialogue(turn: Turn, earlier: list[TurnRecord]) -> list[BaseMessage]:
    messages: list[BaseMessage] = []

    def asked(act: Act | None, prompt: str, whole: str) -> str:
        return prompt if messages and act is Act.FOLLOW_UP else whole or prompt

    for record in earlier:
        request = asked(record.act, record.prompt, record.text)
        messages += [HumanMessage(request), AIMessage(record.response)]
    request = asked(turn.decision.act, turn.request.prompt, turn.text)
    if scene := turn.request.world_context:
        request = f"Context: {scene}\n\n{request}"
    return [*messages, HumanMessage(request)]


def _room_after(messages: list[BaseMessage], model: ChatModel) -> int:
    used = sum(model.count_tokens(message.text) + _TEMPLATE_TOKENS for message in messages)
    return model.context_size - used - _TEMPLATE_TOKENS
