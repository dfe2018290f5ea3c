"""Settings, a catalog and a character that use every key of release 1."""

import shutil
import tomllib
from pathlib import Path

import pytest

from mindgate import Mind, MindgateError

AUTHORED = Path(__file__).parent / "authored"
USER_SAVE = Path(__file__).parent / "release_1" / "user_save.json"
CHOICES = {
    "PROFILE": ["default", "paper"],
    "LOGS__FORMAT": ["text", "json"],
    "LOGS__LEVEL": ["debug", "info", "warning", "error"],
    "MEMORY__EXTRACTION": ["background", "every_turn", "off"],
    "NODES__CLASSIFY__CASCADE": ['["default", "generative"]', '["keyword", "similarity"]'],
}


@pytest.fixture
def check_settings(mindgate):
    """Signing a token reads all the settings, and opens nothing that they name."""
    return lambda file: mindgate("token", "--user-id", "ada", "--config", file)


@pytest.fixture
def copies(tmp_path):
    return shutil.copytree(AUTHORED, tmp_path / "authored")


def add_unknown_key(file):
    file.write_text(f"no_such_key = 1\n{file.read_text('utf-8')}", "utf-8")


def test_every_setting_is_known(check_settings, copies):
    assert check_settings(copies / "settings.toml")

    add_unknown_key(copies / "settings.toml")
    with pytest.raises(MindgateError, match="no_such_key"):
        check_settings(copies / "settings.toml")


@pytest.mark.parametrize("variable", CHOICES)
def test_every_choice_can_be_made_by_a_variable(check_settings, monkeypatch, variable):
    for choice in CHOICES[variable]:
        monkeypatch.setenv(f"MINDGATE_{variable}", choice)
        assert check_settings(AUTHORED / "settings.toml")

    monkeypatch.setenv(f"MINDGATE_{variable}", "no such choice")
    with pytest.raises(MindgateError):
        check_settings(AUTHORED / "settings.toml")


def test_a_flag_outranks_a_variable_which_outranks_a_file(mindgate, monkeypatch, tmp_path):
    def assert_stores_in(folder, *flags):
        mindgate("state", "import", USER_SAVE, "--user-id", "ada", *flags)
        assert (tmp_path / folder / "format_version").exists()

    monkeypatch.delenv("MINDGATE_DATA_DIR")
    (tmp_path / "game").mkdir()
    for file in ("mindgate.toml", "game/named.toml"):
        (tmp_path / file).write_text('data_dir = "by_file"')

    assert_stores_in("by_file")
    monkeypatch.setenv("MINDGATE_CONFIG", "game/named.toml")
    assert_stores_in("game/by_file")
    monkeypatch.setenv("MINDGATE_DATA_DIR", "by_variable")
    assert_stores_in("by_variable")
    assert_stores_in("by_flag", "--data-dir", "by_flag")


def test_every_key_of_a_catalog_and_a_character_is_known(make_mind, client_for, monkeypatch):
    monkeypatch.setenv("SERVICE_KEY", "unused")
    mind = make_mind(catalog=AUTHORED / "catalog.toml", characters=AUTHORED / "characters")
    client = client_for(mind)
    written = tomllib.loads((AUTHORED / "catalog.toml").read_text("utf-8"))["route"]
    routes = {route["name"]: route for route in client.get("/v1/routes").json()["routes"]}
    agents = {agent["id"]: agent for agent in client.get("/v1/agents").json()["agents"]}

    assert routes.keys() >= {"coding_support", *(route["name"] for route in written)}
    assert routes["paint"]["examples"] == ["Paint the door red.", "Paint my shield blue."]
    assert routes["paint"]["constraints"] == ["Not for portraits."]
    assert routes["paint"]["requires"] == ["image", "audio", "model"]
    assert (agents["smith"]["name"], agents["smith"]["actions"]) == ("Brom", ["forge"])
    assert set(agents["smith"]["routes"]) == {"conversational_generator", "paint"}


@pytest.mark.parametrize("file", ["catalog.toml", "characters/smith.toml"])
def test_an_unknown_key_is_refused(copies, file):
    add_unknown_key(copies / file)
    with pytest.raises(MindgateError, match="no_such_key"):
        Mind(catalog=copies / "catalog.toml", characters=copies / "characters")


def test_the_built_in_routes_and_actions_keep_their_names(client):
    agents = {agent["id"]: agent for agent in client.get("/v1/agents").json()["agents"]}

    assert set(agents["innkeeper"]["actions"]) >= {"follow", "wait", "give", "go_to"}
    assert set(agents["default"]["routes"]) >= {
        "conversational_generator",
        "coding_support",
        "gameplay_mechanics",
        "game_ai_guidance",
        "generation_3d",
        "image_to_3d_generation",
        "motion_generation",
        "texture_generation",
        "sound_generation",
        "text_to_speech",
    }
