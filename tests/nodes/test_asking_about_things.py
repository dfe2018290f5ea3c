"""Questions about what is here, answered in a brief character's plain lines."""

from itertools import count

import pytest

from mindgate import Mind
from mindgate.inference.scripted import ScriptedModel


def ware(name, sort, price, damage, description):
    values = {"type": sort, "price": f"{price} gold", "damage": str(damage)}
    return {
        "id": name.lower().replace(" ", "_"),
        "name": name,
        "kind": "weapon",
        "description": description,
        "properties": [{"name": key, "value": value} for key, value in values.items()],
    }


STOCK = [
    ware("Yew Bow", "bow", 120, 12, "A quiet weapon for hunting deer from afar."),
    ware("Horn Bow", "bow", 450, 20, "Short enough to shoot from the saddle."),
    ware("Silver Mace", "mace", 800, 35, "Blessed, and deadly to ghosts and the undead."),
    ware("Boot Knife", "knife", 30, 4, "Small and easy to hide."),
    ware("War Pick", "pick", 600, 40, "It punches through plate armour."),
]
SESSIONS = count()


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    (folder / "seller.toml").write_text(
        'name = "Ott"\npersona = "You are Ott, who sells arms."\nroutes = []\nreplies = "brief"\n'
    )
    settings = {"data_dir": tmp_path_factory.mktemp("data"), "memory": {"extraction": "off"}}
    with Mind(characters=folder, chat_models={"": ScriptedModel("Hm.")}, **settings) as mind:

        def ask(*prompts, focus=""):
            things = [thing | {"focus": thing["id"] == focus} for thing in STOCK]
            ids = {"session_id": str(next(SESSIONS)), "agent_id": "seller"}
            return [mind.turn(prompt, things=things, **ids) for prompt in prompts][-1].response

        yield ask


@pytest.mark.parametrize(
    ("prompt", "answer"),
    [
        ("how much for the horn bow", "It's 450 gold for the Horn Bow."),
        ("How hard does the War Pick hit?", "The damage of the War Pick is 40."),
        ("whats your cheapest bow", "That would be the Yew Bow, at 120 gold."),
        (
            "Which is the most expensive?",
            "That would be the Silver Mace, at 800 gold.",
        ),
        ("which does the most damage", "That would be the War Pick. Its damage is 40."),
        ("tell me about the boot knife", "That's the Boot Knife. Small and easy to hide."),
        ("what bows do you have", "I have Yew Bow and Horn Bow."),
        ("what do you sell?", "I have Yew Bow, Horn Bow, Silver Mace, Boot Knife and more."),
    ],
)
def test_a_question_gets_the_figure_or_thing_that_it_asks_for(ask, prompt, answer):
    assert ask(prompt) == answer


def test_that_one_is_what_the_player_points_at(ask):
    assert "800" in ask("how much is that one?", focus="silver_mace")


def test_a_bare_question_is_about_the_thing_last_spoken_of(ask):
    assert "600" in ask("tell me about the war pick", "whats the price")
    both = ask("tell me about the yew bow", "and the horn bow?", "how much are they both")
    assert "120" in both and "450" in both


def test_a_suggestion_fits_the_need_and_the_purse(ask):
    assert ask("i need something for killing ghosts").startswith("I'd suggest the Silver Mace.")
    assert "Boot Knife" in ask("what do you recommend for under 50 gold")


def test_no_price_is_given_for_what_is_not_here(ask):
    assert "600" not in ask("tell me about the war pick", "how much is a room")
    assert "Bow" not in ask("do you sell horses")
