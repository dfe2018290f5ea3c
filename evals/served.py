"""A gateway in a process of its own, for measurements from outside."""

import json
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, Self

import httpx
import psutil

from mindgate.errors import ConfigError

_STOP_S = 30


class Served:
    """Runs `mindgate serve` on a free port. `settings` are those of `Mind`, as plain data."""

    def __init__(self, data_dir: Path, config: Path | None = None, **settings: Any) -> None:
        port, key = free_port(), secrets.token_urlsafe()
        # A data folder or database in the user's own settings must stay untouched.
        self._settings = {"database_url": "", "admin_key": key} | settings
        self._settings |= {"data_dir": str(data_dir), "host": "127.0.0.1", "port": port}
        self._config = config
        self.client = connect(f"http://127.0.0.1:{port}", self._settings["admin_key"])

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self.client.close()

    def start(self) -> None:
        """Return once it serves. After `kill` or `stop`, it comes back on the same port."""
        started = time.perf_counter()
        with TemporaryFile() as log:
            self._process = subprocess.Popen(
                [sys.executable, "-m", __name__], stdin=subprocess.PIPE, stdout=log, stderr=log
            )
            with self._process.stdin or TemporaryFile() as orders:
                config = str(self._config) if self._config else None
                orders.write(json.dumps([config, self._settings], default=str).encode())
            try:
                while not is_healthy(self.client):
                    if self._process.poll() is not None:
                        log.seek(0)
                        cause = log.read()[-2000:].decode(errors="replace")
                        raise ConfigError(f"The gateway didn't start:\n{cause}")
                    time.sleep(0.05)
            except BaseException:
                self.kill()
                raise
        self.start_s = time.perf_counter() - started

    def pending_observations(self) -> int:
        return int(self.client.get("/health").raise_for_status().json()["pending_observations"])

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def stop(self) -> None:
        self._process.terminate()
        try:
            self._process.wait(_STOP_S)
        except subprocess.TimeoutExpired:
            self.kill()

    @property
    def process(self) -> psutil.Process:
        return psutil.Process(self._process.pid)

    def turn(self, prompt: str, session_id: str, **fields: Any) -> dict[str, Any]:
        body = {"prompt": prompt, "session_id": session_id, **fields}
        reply: dict[str, Any] = self.client.post("/v1/turn", json=body).raise_for_status().json()
        return reply


def connect(url: str, admin_key: str = "") -> httpx.Client:
    headers = {"Authorization": f"Bearer {admin_key}"} if admin_key else {}
    # Past httpx's own cap, turns would queue here and not at the gateway.
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=20)
    return httpx.Client(base_url=url, headers=headers, limits=limits, timeout=600, trust_env=False)


def models_served(gateway: httpx.Client) -> list[str]:
    try:
        gateway.get("/v1/agents").raise_for_status()  # /health needs no key
        return [model["name"] for model in gateway.get("/health").json()["models"]]
    except httpx.HTTPError as error:
        cause = str(error).partition("\n")[0]
        raise ConfigError(
            f"The gateway can't be used: {cause}. Check --url and MINDGATE_ADMIN_KEY."
        ) from error


def listed(gateway: httpx.Client, what: str, **ids: str) -> Iterator[dict[str, Any]]:
    """All of an owner's "turns" or "memories", with the corrected ones."""
    query = ids | {"history": "true", "limit": "1000"}
    while True:
        page = gateway.get(f"/v1/{what}", params=query).raise_for_status().json()
        yield from page[what]
        if not page["next_cursor"]:
            return
        query["cursor"] = page["next_cursor"]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def is_healthy(server: httpx.Client) -> bool:
    try:
        return server.get("/health").is_success
    except httpx.TransportError:
        return False


if __name__ == "__main__":
    from mindgate.gateway.cli.serve import run_gateway
    from mindgate.settings import load_settings

    _config, _settings = json.load(sys.stdin)
    run_gateway(load_settings(_config, **_settings))
