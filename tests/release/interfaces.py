"""Lists the fields of the HTTP routes and the commands, and finds what a new version breaks.

An interface is `{route or command: {"accepts": fields, "returns": fields}}`. Fields are keyed by
their place, as in `body.attachments[].data`, so the names of schemas and classes may change.
"""

import logging
import re
import runpy
from functools import cache
from unittest.mock import patch

import typer
from pydantic import TypeAdapter

LOWER_LIMITS = ("minimum", "exclusiveMinimum", "minLength", "minItems")
UPPER_LIMITS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems")
ANY_TYPE = ["array", "boolean", "null", "number", "object", "string"]


@cache
def command_line():
    """The Typer app that `python -m mindgate.gateway` runs, whichever module holds it."""
    with (
        patch.object(typer.Typer, "__call__", autospec=True) as run,
        # Its logging setup would outlast the test.
        patch.object(logging, "basicConfig"),
        patch.object(logging.getLogger("mindgate"), "setLevel"),
    ):
        runpy.run_module("mindgate.gateway", run_name="__main__")
    return run.call_args.args[0]


def describe_routes(openapi):
    routes = {}
    for path, operations in openapi["paths"].items():
        for method, operation in operations.items():
            # A path parameter's name is never sent.
            name = f"{method.upper()} {re.sub(r'{[^}]*}', '{}', path)}"
            routes[name] = {
                "accepts": _request(openapi, path, operation),
                "returns": _replies(openapi, operation),
            }
    return routes


def describe_commands(app):
    def walk(command, name):
        accepts = {}
        arguments = [p for p in command.params if p.param_type_name == "argument"]
        for parameter in command.params:
            if parameter in arguments:
                spellings = [f"argument {arguments.index(parameter) + 1}"]
            else:
                spellings = [*parameter.opts, *parameter.secondary_opts]
            for spelling in spellings:
                accepts |= _parameter(spelling, parameter)
        yield name, {"accepts": accepts, "returns": {}}
        for word, subcommand in getattr(command, "commands", {}).items():
            yield from walk(subcommand, f"{name} {word}")

    return dict(walk(typer.main.get_command(app), "mindgate"))


def breaks(old, new):
    """Each way in which `new` would fail a caller who was written for `old`."""
    found = [f"{name} is gone" for name in old if name not in new]
    for name in filter(new.__contains__, old):
        for side, compare in (("accepts", _narrowings), ("returns", _surprises)):
            for place, rules in old[name][side].items():
                now = new[name][side].get(place)
                changes = ["is gone"] if now is None else compare(rules, now)
                found += [f"{name}: {place} {change}" for change in changes]
        known = old[name]["accepts"]
        for place, rules in new[name]["accepts"].items():
            parent = place.rpartition(".")[0]
            was_sent = not parent or parent in known
            if rules.get("required") and was_sent and not known.get(place, {}).get("required"):
                found.append(f"{name}: {place} is newly required")
    return found


def _narrowings(old, new):
    if not _fits(old["types"], new["types"]):
        yield "has another type"
    if "enum" in new and not ("enum" in old and set(old["enum"]) <= set(new["enum"])):
        yield "allows fewer values"
    if any(new[key] > old.get(key, float("-inf")) for key in LOWER_LIMITS if key in new):
        yield "has a tighter lower limit"
    if any(new[key] < old.get(key, float("inf")) for key in UPPER_LIMITS if key in new):
        yield "has a tighter upper limit"
    if any(new[key] != old.get(key) for key in ("pattern", "format") if key in new):
        yield "has another form"
    if new.get("closed") and not old.get("closed"):
        yield "refuses unknown fields"


def _surprises(old, new):
    if not _fits(new["types"], old["types"]):
        yield "has another type"
    if "enum" in new and not set(old.get("enum", [])) <= set(new["enum"]):
        yield "has lost a value"
    if "format" in old and old["format"] != new.get("format"):
        yield "has another form"
    if old.get("required") and not new.get("required"):
        yield "may be missing"


def _fits(types, allowed):
    return all(kind in allowed or (kind == "integer" and "number" in allowed) for kind in types)


def _request(openapi, path, operation):
    security = operation.get("security", openapi["security"])
    callers = sorted("+".join(schemes) or "anyone" for schemes in security)
    fields = {"caller": {"types": ["string"], "enum": callers}}
    in_path = re.findall(r"{([^}]*)}", path)
    for parameter in operation.get("parameters", []):
        where, name = parameter["in"], parameter["name"]
        place = f"{where} {in_path.index(name) + 1 if where == 'path' else name}"
        fields |= _fields(openapi, place, [parameter["schema"]], parameter.get("required"))
    body = operation.get("requestBody", {})
    for media_type, content in body.get("content", {}).items():
        place = _placed("body", media_type)
        fields |= _fields(openapi, place, [content["schema"]], body.get("required"))
    return fields


def _replies(openapi, operation):
    fields = {}
    for status, reply in operation["responses"].items():
        for media_type, content in reply.get("content", {}).items():
            fields |= _fields(openapi, _placed(status, media_type), [content.get("schema", {})])
    return fields


def _placed(place, media_type):
    return place if media_type == "application/json" else f"{place} {media_type}"


def _parameter(spelling, parameter):
    schema = TypeAdapter(parameter.type_descriptor.annotation).json_schema()
    limits = {"minimum": parameter.min, "maximum": parameter.max}
    schema |= {key: limit for key, limit in limits.items() if limit is not None}
    return _fields(schema, spelling, [schema], parameter.required)


def _fields(document, place, schemas, required=False):
    """The rules of a value that may fit any of the schemas, and of all that it holds."""
    variants = [variant for schema in schemas for variant in _variants(document, schema)]
    fields = {place: _rules(variants) | ({"required": True} if required else {})}
    if items := [variant["items"] for variant in variants if "items" in variant]:
        fields |= _fields(document, f"{place}[]", items)
    objects = [variant for variant in variants if "properties" in variant]
    for name in dict.fromkeys(name for variant in objects for name in variant["properties"]):
        own = [variant["properties"][name] for variant in objects if name in variant["properties"]]
        always = all(name in variant.get("required", []) for variant in objects)
        fields |= _fields(document, f"{place}.{name}", own, always)
    return fields


def _variants(document, schema):
    if "$ref" in schema:
        target = document
        for step in schema["$ref"].split("/")[1:]:
            target = target[step]
        return _variants(document, target)
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return [variant for option in options for variant in _variants(document, option)]
    return [schema | {"enum": [schema["const"]]} if "const" in schema else schema]


def _rules(variants):
    """The loosest rules among the variants."""
    types = {kind for v in variants for kind in ([v["type"]] if "type" in v else ANY_TYPE)}
    rules = {"types": sorted(types)}
    values = [variant for variant in variants if variant.get("type") != "null"]
    for key in ("enum", "pattern", "format", *LOWER_LIMITS, *UPPER_LIMITS):
        if values and all(key in variant for variant in values):
            given = [variant[key] for variant in values]
            if key == "enum":
                rules[key] = list(dict.fromkeys(value for each in given for value in each))
            else:
                rules[key] = max(given) if key in UPPER_LIMITS else min(given)
    if values and all(variant.get("additionalProperties") is False for variant in values):
        rules["closed"] = True
    return rules
