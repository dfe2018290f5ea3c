"""Nothing here runs a container or a unit. It keeps their files true to the product."""

import json
import re
import tomllib
from configparser import ConfigParser
from pathlib import Path

import pytest
import yaml
from typer.testing import CliRunner

from mindgate.gateway.cli.main import app
from mindgate.inference.weights.presets import DEFAULT_MODEL, PRESETS
from mindgate.settings import Settings, load_settings

ROOT = Path(__file__).parent.parent
DEPLOY = ROOT / "deploy"
DOCKERFILE = (DEPLOY / "Dockerfile").read_text("utf-8")
UNIT = (DEPLOY / "mindgate.service").read_text("utf-8")
SERVICES = yaml.safe_load((DEPLOY / "compose.yaml").read_text("utf-8"))["services"]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
SECRET = "0123456789abcdef" * 4


def assigned(text):
    return dict(re.findall(r"(MINDGATE_\w+)=(\S+)", text))


@pytest.mark.parametrize("file", [*sorted(DEPLOY.glob("[!.]*.*")), ROOT / "docs/deployment.md"])
def test_every_variable_names_a_setting(file):
    for name in re.findall(r"MINDGATE_(\w+)", file.read_text("utf-8") + DOCKERFILE):
        assert name.lower().partition("__")[0] in Settings.model_fields


def test_the_compose_file_gives_a_replica_its_key_database_and_model(monkeypatch):
    for name, value in (assigned(DOCKERFILE) | SERVICES["gateway"]["environment"]).items():
        monkeypatch.setenv(name, re.sub(r"\$\{.*?\}", SECRET, value))
    settings = load_settings()
    assert (settings.host, settings.logs.format) == ("0.0.0.0", "json")
    assert settings.admin_key.get_secret_value() == SECRET
    assert settings.database_url.get_secret_value().endswith(f":{SECRET}@postgres/mindgate")
    assert "http://llama:8080/v1" in str(settings.models[settings.chat_model].url)
    assert f"port {settings.port}\n" in (DEPLOY / "Caddyfile").read_text("utf-8")
    assert set(PRESETS[DEFAULT_MODEL].source.split(":")) < set(SERVICES["llama"]["command"])
    assert [name for name, service in SERVICES.items() if "ports" in service] == ["proxy"]


def test_the_unit_keeps_its_files_where_systemd_lets_it_write(monkeypatch):
    for name, value in assigned(UNIT).items():
        monkeypatch.setenv(name, value)
    (unit := ConfigParser(strict=False)).read_string(UNIT)
    settings, service = load_settings(), unit["Service"]
    assert settings.data_dir.is_relative_to(Path("/var/lib", service["StateDirectory"]))
    assert settings.model_dir.is_relative_to(Path("/var/cache", service["CacheDirectory"]))


@pytest.mark.parametrize(
    "command",
    [
        json.loads(re.search(r"^CMD (.*)", DOCKERFILE, re.MULTILINE)[1]),
        re.search(r"ExecStart=\S+/mindgate (.*)", UNIT)[1].split(),
        *(service["command"] for service in SERVICES.values() if "build" in service),
    ],
)
def test_every_command_exists(command):
    assert CliRunner().invoke(app, [*command, "--help"]).exit_code == 0


def test_the_image_gets_every_folder_and_no_code_for_the_builders_cpu():
    sent = set(re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text("utf-8"), re.MULTILINE))
    assert set(PROJECT["tool"]["setuptools"]["package-dir"].values()) <= sent
    assert (
        re.search(r"ARG EXTRAS=(.*)", DOCKERFILE)[1] in PROJECT["project"]["optional-dependencies"]
    )
    assert re.search(r"ENV CMAKE_ARGS=.*-DGGML_NATIVE=OFF", DOCKERFILE)
