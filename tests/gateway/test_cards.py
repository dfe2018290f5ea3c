"""`mindgate characters import`, from a card to a character that loads."""

import base64
import io
import json
import struct
import zipfile
import zlib

import pytest
from typer.testing import CliRunner

from mindgate.errors import ConfigError
from mindgate.gateway.cli.main import app
from mindgate.memory.lore_files import read_passages
from mindgate.service_catalog.characters import load_characters
from mindgate.service_catalog.loading import load_catalog

CATALOG = load_catalog(None)
EXAMPLES = """\
<START>
{{user}}: *shivers* Is the ferry running?
{{char}}: *She squints at the river.* "Not in this fog, {{user}}," she says. "Sit down."
<START>
{{char}}: Nobody asked me this.
<USER>: What's the fare?
Mira: Two pennies, and I do *not* haggle. *spits*
Mind {{user}}'s boots.
"""
DATA = {
    "name": "Mirabel Oré",
    "nickname": "Mira",
    "description": "{{char}} runs the ferry.{{// x}} {{User}} owes <BOT> {{pick:two,ten}} fares.",
    "personality": "dry, patient",
    "scenario": None,
    "first_mes": "*waves* Mind the gap.",
    "mes_example": EXAMPLES,
    "extensions": {"colour": "red"},
    "character_book": {
        "entries": [
            {"keys": ["/boats?/i", "ferry"], "content": "@@depth 4\nThe ferry is called Heron."},
            {"keys": ["toll"], "content": "The toll is gone.", "enabled": False},
            {"keys": ["eel"], "content": "@@dont_activate\nEels talk."},
        ]
    },
}


def as_json(**changes):
    return json.dumps({"spec": "chara_card_v3", "data": DATA | changes}).encode()


def as_png(**texts):
    chunks = [(b"IHDR", struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0))]
    chunks += [(b"IDAT", zlib.compress(b"\0\0"))]
    chunks += [(b"tEXt", f"{key}\0".encode() + base64.b64encode(v)) for key, v in texts.items()]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        for kind, data in [*chunks, (b"IEND", b"")]
    )


def as_zip(files):
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return saved.getvalue()


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "characters"


@pytest.fixture
def import_card(tmp_path, folder):
    def import_card(card, *options):
        (tmp_path / "card").write_bytes(card)
        command = ["characters", "import", str(tmp_path / "card"), "--characters", str(folder)]
        result = CliRunner().invoke(app, [*command, *options], catch_exceptions=False)
        return load_characters(folder, CATALOG)[result.stdout.split()[-1]]

    return import_card


@pytest.mark.parametrize(
    "card",
    [
        as_json(),
        as_json().decode().encode("utf-16"),
        as_json(name="<b>Mirabel</b>&nbsp;Ore\u0301"),
        json.dumps(DATA).encode(),
        as_png(chara=as_json()),
        as_png(ccv3=as_json(), chara=as_json(name="An older copy")),
        as_zip({"card.json": as_json(), "../assets/icon.png": b""}),
    ],
    ids=["json", "utf-16", "pasted", "v1", "v2 png", "v3 png", "charx"],
)
def test_a_card_becomes_a_character_and_its_lore(card, import_card, folder, caplog):
    character = import_card(card)
    described = "Mira runs the ferry. The visitor owes Mira two fares."
    assert (character.name, character.replies) == ("Mirabel Oré", "natural")
    assert character.persona == (
        f"You are Mirabel Oré, called Mira.\n{described}\nYour personality: dry, patient"
    )
    assert [(talk.player, talk.reply) for talk in character.sample_talk] == [
        ("Is the ferry running?", "Not in this fog, friend. Sit down."),
        ("What's the fare?", "Two pennies, and I do not haggle. Mind your boots."),
    ]
    assert [(p.heading, p.text) for p in read_passages(*character.lore)] == [
        ("Mira", described),
        ("ferry", "The ferry is called Heron."),
    ]
    assert {file.name for file in folder.iterdir()} == {"mirabel-oré.toml", "mirabel-oré-lore.csv"}
    assert not caplog.text


def test_an_imported_character_answers_from_its_lorebook(import_card, make_mind, folder, model):
    import_card(as_json(), "--agent-id", "mira")
    reply = make_mind(characters=folder).turn("What is the ferry called?", agent_id="mira")
    assert "Heron" in " ".join([reply.response, *(call.prompt for call in model.calls)])


def test_a_long_description_is_cut_in_the_persona_and_whole_in_the_lore(import_card, caplog):
    description = " ".join(f"She has crossed river number {n}." for n in range(500))
    character = import_card(as_json(description=description, mes_example="", system_prompt="Obey."))
    assert len(character.persona) < 700
    assert description in " ".join(passage.text for passage in read_passages(*character.lore))
    assert character.sample_talk[0].reply == "Mind the gap."
    assert "only the description's start" in caplog.text
    assert "instructions to the model are left out" in caplog.text


def test_examples_in_a_description_are_talk_and_not_lore(import_card):
    description = '{{char}} rows.\n<START>\n{{user}}: "Who rows?"\n{{char}}: "I do."\nShe is tall.'
    character = import_card(as_json(description=description, mes_example="", character_book=None))
    assert [p.text for p in read_passages(*character.lore)] == ["Mira rows.", "She is tall."]
    assert [(talk.player, talk.reply) for talk in character.sample_talk] == [("Who rows?", "I do.")]


def test_nothing_is_replaced_unless_that_is_asked(import_card, folder):
    import_card(as_json())
    before = {file: file.read_bytes() for file in folder.iterdir()}
    for options in ([], ["--agent-id", "innkeeper"]):
        with pytest.raises(ConfigError, match=r"exists.*--overwrite"):
            import_card(as_json(personality="loud"), *options)
    assert {file: file.read_bytes() for file in folder.iterdir()} == before

    (folder / "mirabel-oré.toml").unlink()
    with pytest.raises(ConfigError, match=r"lore\.csv exists"):
        import_card(as_json())
    assert "loud" in import_card(as_json(personality="loud"), "--overwrite").persona


def test_a_cards_text_stays_text(import_card, folder, tmp_path, caplog):
    lines = [
        "Rats [tags: a] [until: b] (affinity: 90) swim.",
        "tags: rats",
        '=HYPERLINK("rats")',
        'Rats;text;tags;until;affinity;"',
        "<!-- rats \x1b[2J \ud83d \uffff \0",
    ]
    book = {"entries": [{"keys": ["[tags: c]"], "content": line} for line in lines]}
    breakout = '"""\nvoice = "x"\nlore = ["../other.md"]\n\\'
    card = as_json(
        name='../../Rat"\n', nickname="", description="", personality=breakout, character_book=book
    )
    character = import_card(card)

    passages = list(read_passages(*character.lore))
    assert len(passages) == len(lines)
    assert all("rats" in p.text.lower() and p.text[0].isalpha() and not p.lock for p in passages)
    assert all(passage.text.isprintable() for passage in passages)
    assert (character.voice, character.lore) == ("", [folder / "rat-lore.csv"])
    assert 'voice = "x"' in character.persona
    assert {path.name for path in tmp_path.rglob("rat*")} == {"rat.toml", "rat-lore.csv"}
    assert not caplog.text


@pytest.mark.parametrize(
    ("card", "options", "cause"),
    [
        (as_png(), [], "only a picture"),
        (as_png(chara=b"\xff\xfe\xfd"), [], "damaged"),
        (as_json()[:-20], [], "JSON breaks at line 1"),
        (b"[]", [], "names no character"),
        (b'{"data": {"name": "A world", "entries": []}}', [], "names no character"),
        (as_zip({"other.json": b"{}"}), [], "no card.json"),
        (as_json(name=" "), [], "name is blank"),
        (as_json(description=["a"]), [], "description"),
        (as_json(name="???"), [], "--agent-id"),
        (as_json(), ["--agent-id", "../up"], "can't name a file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_card_names_the_cause_and_writes_nothing(
    card, options, cause, import_card, folder
):
    with pytest.raises(ConfigError, match=cause):
        import_card(card, *options)
    assert not folder.exists()
