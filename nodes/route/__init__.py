"""Hands a request to its route's back end, and says truthfully what came of it."""

from collections.abc import Sequence
from threading import Event

from mindgate.decision import Act
from mindgate.memory import TurnRecord
from mindgate.nodes.brief import Brief
from mindgate.nodes.route.chat_service import answer
from mindgate.nodes.turn import Branch, Turn
from mindgate.service_catalog import voice_line
from mindgate.service_catalog.assets import Attached
from mindgate.service_catalog.backends.base import BaseBackend
from mindgate.service_catalog.backends.chat import ChatBackend
from mindgate.service_catalog.backends.server import ServerBackend
from mindgate.service_catalog.catalog import Route
from mindgate.service_catalog.jobs import Job, load_job
from mindgate.service_catalog.media import File, family
from mindgate.text import spoken_list
from mindgate.wording import Line

_NAMES = {"image": "picture", "audio": "recording", "model": "3D model"}


def route(turn: Turn) -> Brief:
    services, wording = turn.resources.services, turn.character.wording
    name = turn.decision.route
    wanted = turn.catalog.routes[name]
    backend = wanted.backend
    continued = _continued_job(turn)
    attached = _attached(turn, continued)
    required = dict.fromkeys([*wanted.requires, *(backend.requires if backend else ())])
    if not required.keys() <= {family(item.media_type) for item in attached}:
        things = spoken_list([_NAMES[kind] for kind in required])
        return _ask(turn, Line(wording.ask_attachment, thing=things))
    if backend is None or not services.is_connected(name):
        return Brief.saying(Line(wording.unavailable, service=wanted.spoken_name), "unavailable")

    begun = load_job(turn.space, turn.job_id) if turn.job_id else None
    if begun and (begun.state == "succeeded" or not isinstance(backend, ChatBackend)):
        return _report(turn, wanted, _resumed(turn, begun))
    job = Job(
        id=turn.job_id or services.new_job_id(turn.space),
        route=name,
        text=turn.text,
        session_id=turn.request.session_id,
        speaker=turn.request.user_id,
        voice=turn.character.voice,
        sources=[turn.id, *turn.decision.continues, *([continued.id] if continued else [])],
    )
    if _would_send_a_secret(turn, backend, job):
        return Brief.saying(Line(wording.secret_not_sent), "unavailable")
    if isinstance(backend, ChatBackend):
        return answer(turn, wanted, backend, job)
    if backend.speaks:
        job.text, repeated = _words_to_speak(turn, continued)
        job.sources += [repeated.id, *repeated.sources] if repeated else []
        if _would_send_a_secret(turn, backend, job):
            return Brief.saying(Line(wording.secret_not_sent), "unavailable")
        if not job.text:
            return _ask(turn, Line(wording.ask_words))
        request, before = (turn.request.prompt, continued.pace) if continued else (turn.text, 1.0)
        job.pace = min(max(before * voice_line.pace(request, job.text), 0.5), 2.0)
    job.inputs = [
        services.assets.add(turn.space, item, [turn.id]) if isinstance(item, File) else item
        for item in attached
    ]
    job.sources += [asset.id for asset in job.inputs]
    return _report(turn, wanted, services.submit(turn.space, job, turn.cancel))


def _would_send_a_secret(turn: Turn, backend: BaseBackend, job: Job) -> bool:
    if not (turn.is_confided or turn.resources.memory.secrets.among(turn.space, job.sources)):
        return False
    if isinstance(backend, ChatBackend):
        return backend.chat_model(turn.resources.models, turn.settings.model).is_remote
    return isinstance(backend, ServerBackend)


def _resumed(turn: Turn, job: Job) -> Job:
    """A crash can come between storing a job and queueing it."""
    at_once = Event()
    at_once.set()
    with turn.space.lock():  # so that no worker starts it between the look and the write
        job = load_job(turn.space, job.id) or job
        if job.state == "queued":
            return turn.resources.services.submit(turn.space, job, at_once)
    return job


def _ask(turn: Turn, question: Line) -> Brief:
    return Brief.saying(question, "needs_input", pending=turn.waiting_for("input"))


def _continued_job(turn: Turn) -> Job | None:
    if turn.decision.act is Act.FOLLOW_UP:
        for earlier in reversed(turn.own_history):
            if earlier.job_id and earlier.route == turn.decision.route:
                return load_job(turn.space, earlier.job_id)
    return None


def _attached(turn: Turn, continued: Job | None) -> Sequence[Attached]:
    """What came with the request, and whatever the job that it continues had of other kinds."""
    assets = turn.resources.services.assets
    new = assets.attached(turn.space, turn.request.attachments)
    replaced = {family(item.media_type) for item in new}
    earlier = (assets.find(turn.space, asset.id) for asset in continued.inputs) if continued else ()
    return [*new, *(old for old in earlier if old and family(old.media_type) not in replaced)]


def _words_to_speak(turn: Turn, continued: Job | None) -> tuple[str, TurnRecord | None]:
    """The words, and the earlier turn whose reply they are."""
    prompt, asked = turn.request.prompt, turn.pending
    if asked and asked.waits_for == "input" and asked.decision.route == turn.decision.route:
        return voice_line.answer_words(prompt), None
    request = prompt if continued else turn.text
    if words := voice_line.marked_words(request):
        return words, None
    if turn.history and voice_line.points_back(request):
        last = turn.history[-1]
        spoken = load_job(turn.space, last.job_id) if last.route == turn.decision.route else None
        return (spoken.text if spoken else last.response), last
    return voice_line.unmarked_words(request) or (continued.text if continued else ""), None


def _report(turn: Turn, wanted: Route, job: Job) -> Brief:
    wording = turn.character.wording
    if job.state == "succeeded":
        if job.response:
            return Brief(job.response, job_id=job.id, assets=job.assets)
        return Brief.saying(Line(wording.finished), job_id=job.id, assets=job.assets)
    if job.is_over:
        return Brief.saying(
            Line(wording.failed, service=wanted.spoken_name), "unavailable", job_id=job.id
        )
    return Brief.saying(Line(wording.working), "queued", job_id=job.id)


STRATEGIES: dict[str, Branch] = {"default": route}
