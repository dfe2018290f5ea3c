"""Whether the configured model servers and back ends answer. No request here starts work."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import httpx

from mindgate.errors import ServiceError
from mindgate.gateway.operations.doctor import Finding
from mindgate.service_catalog.backends.chat import OpenAIChat
from mindgate.service_catalog.backends.piper import Piper
from mindgate.service_catalog.backends.server import LOOPBACK, ServerBackend, origin_of, read_key
from mindgate.service_catalog.catalog import Catalog
from mindgate.settings import Settings

_WAIT_S = 5
_MODELS = "/models"
_STATUS_PATHS = {"ComfyUI": "/system_stats", "OpenAIChat": _MODELS}


class _Server(NamedTuple):
    subject: str
    url: str
    key_variable: str
    status_path: str
    """Unset, any address of it might start work, so only its root is asked for its OPTIONS."""


def check_servers(settings: Settings, catalog: Catalog) -> Iterator[Finding]:
    servers = [
        _Server(f"Model {name}", url, entry.api_key_variable, _MODELS)
        for name, entry in settings.models.items()
        for url in entry.urls
    ]
    for name, route in catalog.routes.items():
        backend, subject = route.backend, f"Route {name}"
        if isinstance(backend, ServerBackend | OpenAIChat):
            path = _STATUS_PATHS.get(type(backend).__name__, "")
            servers.append(_Server(subject, backend.url, backend.api_key_variable, path))
        elif isinstance(backend, Piper) and not backend.is_usable():
            text = "Speech is off until you run: pip install piper-tts"
            yield Finding("problem" if settings.catalog else "note", subject, text)
    with ThreadPoolExecutor() as pool:
        for server, (is_well, text) in zip(servers, pool.map(_ask, servers), strict=True):
            yield Finding("ok" if is_well else "problem", server.subject, text)


def _ask(server: _Server) -> tuple[bool, str]:
    """Whether a server is well, and what to say. An address's path may be secret: it is cut."""
    try:
        key, url = read_key(server.key_variable), httpx.URL(server.url)
        origin = origin_of(url)
    except ServiceError as error:
        return False, str(error)
    except (httpx.InvalidURL, ValueError):
        return False, "`url` isn't a web address. Write it as http://host:8080/v1."
    try:
        status = _status(url, server.status_path, key)
    except httpx.TimeoutException:
        return False, f"{origin} was silent for {_WAIT_S} s. Check the server, and any firewall."
    except (httpx.HTTPError, OverflowError, ValueError):
        return False, f"Can't reach {origin}. Start the server, or correct `url`."
    answered = f"{origin} answered HTTP {status}."
    if status in (502, 503, 504):
        return False, f"{answered} Wait until it has started, or check its log."
    if server.status_path and status in (401, 403):
        return False, f"{answered} Check `api_key_variable`, and the key in it."
    if server.status_path and status >= 300:
        ending = ", which usually ends in /v1" if server.status_path == _MODELS else ""
        return False, f"{answered} Check its log, and `url`{ending}."
    return True, f"{origin} answers."


def _status(url: httpx.URL, status_path: str, key: str) -> int:
    method, headers = "OPTIONS", {}
    if status_path:
        method, url = "GET", url.copy_with(path=url.path.rstrip("/") + status_path)
        headers = {"Authorization": f"Bearer {key}"} if key else {}
    else:
        url = httpx.URL(origin_of(url))
    with (
        httpx.Client(timeout=_WAIT_S, trust_env=url.host not in LOOPBACK) as client,
        client.stream(method, url, headers=headers) as response,
    ):
        return response.status_code
