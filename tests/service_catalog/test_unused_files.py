from mindgate.service_catalog.characters import load_characters
from mindgate.service_catalog.loading import load_catalog


def test_files_that_no_character_uses_are_named(tmp_path, caplog):
    used = ["lore/inn.md", "maud.onnx", "maud.onnx.json", "README.md", ".DS_Store"]
    for name in [*used, "lore/cellar.md", "old/bard.toml", "card.png"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "maud.toml").write_text(
        'name = "Maud"\npersona = "You keep an inn."\nlore = ["lore/inn.md"]\nvoice = "maud.onnx"'
    )
    load_characters(tmp_path, load_catalog(None))
    assert "uses card.png, lore/cellar.md, old. " in caplog.text
