import json
import re

from mindgate.gateway.http.app import create_app
from mindgate.nodes.channel import Sentence, Token
from mindgate.turn import Viseme

SCHEMA_NAMES = {
    "Job": "JobReply",
    "GatewayError": "ErrorReply",
    "WorldEvent": "EventReport",
    "Standing": "StandingReply",
}
NOT_SENT = {"TurnRequest": {"route_only"}}
NEED_DOUBLES = {"game_time"}  # a float loses whole seconds after half a year
CS_TYPES = {"string": "String", "boolean": "Boolean", "integer": "Int32", "number": "Single"}


def cs_type(schema, schemas):
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        return name if schemas[name]["type"] == "object" else cs_type(schemas[name], schemas)
    if schema["type"] == "array":
        return cs_type(schema["items"], schemas) + "[]"
    return CS_TYPES[schema["type"]]


def test_message_types_match_the_gateways_openapi(game_at, mind):
    schemas = create_app(mind).openapi()["components"]["schemas"]
    schemas |= {event.__name__: event.model_json_schema() for event in (Token, Sentence, Viseme)}
    messages = game_at("").ask("describe", answer="describe")
    assert {"TurnRequest", "TurnReply", "Save", *SCHEMA_NAMES} <= messages.keys()
    for name, fields in messages.items():
        expected = {
            field: "Double" if field in NEED_DOUBLES else cs_type(schema, schemas)
            for field, schema in schemas[SCHEMA_NAMES.get(name, name)]["properties"].items()
            if field not in NOT_SENT.get(name, ())
        }
        assert fields == expected, name


def test_the_protocol_compiles_without_unity(compile_cs, package):
    sources = list(package.glob("Runtime/Protocol/**/*.cs"))
    # Here nothing fills a request in, which the compiler would warn of.
    assert compile_cs("Protocol.dll", ["-nowarn:649", *sources]).is_file()


def test_the_package_uses_nothing_that_webgl_lacks(driver, compile_cs, package):
    sources = package.glob("Runtime/**/*.cs")
    assembly = compile_cs(
        "Web.dll", sources, "UnityEngine.dll", platform="UNITY_WEBGL"
    ).read_bytes()
    assert b"UnityEngine.Networking" in assembly
    assert not re.findall(rb"System\.(?:Net|Threading|Timers)[\w.]*|ProcessStartInfo", assembly)


def test_every_imported_file_has_its_own_meta(package):
    imported = {
        path
        for path in package.rglob("*")
        if path.suffix != ".meta" and "~" not in str(path.relative_to(package))
    }
    imported |= set(package.glob("Samples~/*/*.cs"))
    metas = {meta.with_suffix(""): meta.read_text() for meta in package.rglob("*.meta")}
    assert metas.keys() == imported
    guids = {re.search(r"^guid: ([0-9a-f]{32})$", text, re.M)[1] for text in metas.values()}
    assert len(guids) == len(metas)
    assert all(("folderAsset: yes" in text) == path.is_dir() for path, text in metas.items())


def test_the_manifest_lists_the_samples(package):
    manifest = json.loads((package / "package.json").read_text())
    listed = {package / sample["path"] for sample in manifest["samples"]}
    assert listed == set(package.glob("Samples~/*"))


def test_the_docs_examples_compile(driver, compile_cs, package, tmp_path):
    page = (package.parents[1] / "docs" / "unity.md").read_text()
    script, *fragments = re.findall(r"```csharp\n(.*?)```", page, re.S)
    methods = "".join(
        f"public void Example{number}(MindgateCharacter marta) {{\n{fragment}}}\n"
        for number, fragment in enumerate(fragments)
    )
    source = tmp_path / "Docs.cs"
    source.write_text(f"{script}\npublic class Examples {{\n{methods}}}")
    assert compile_cs("Docs.dll", [source], "UnityEngine.dll", "Mindgate.dll").is_file()
