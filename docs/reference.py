"""Prints docs/reference.md from the commands and the parameter models."""

import inspect
import json
from typing import get_args

import typer
from pydantic import BaseModel

from whyworlds.agents.bayes.priors import FAMILIES
from whyworlds.cli import app
from whyworlds.core.agent import AGENTS
from whyworlds.core.theory import THEORIES
from whyworlds.core.world import WORLDS
from whyworlds.loading.scenario import OfKind, Outline
from whyworlds.loading.schema import Shorthands
from whyworlds.studies.study import Study

WORDS = {"integer": "whole number", "string": "text", "boolean": "true or false", "object": "mapping"}
BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}
parts = {}


def row(*cells):
    return "| " + " | ".join(str(cell).replace("|", "\\|") for cell in cells) + " |"


def summary(cls):
    return " ".join(inspect.cleandoc(cls.__dict__.get("__doc__") or "").split("\n\n")[0].split())


def form(schema):
    """A JSON Schema type, in words."""
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        return "`kind` and parameters" if name == OfKind.__name__ else f"[{name}](#{name.lower()})"
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return " or ".join(dict.fromkeys(form(choice) for choice in choices if choice.get("type") != "null"))
    if "enum" in schema or "const" in schema:
        return " or ".join(f"`{value}`" for value in schema.get("enum") or [schema["const"]])
    if "prefixItems" in schema:
        return f"list of {len(schema['prefixItems'])}"
    if inner := schema.get("items") or schema.get("additionalProperties"):
        outer = "list" if "items" in schema else "mapping"
        if inner is True:
            return outer
        return f"{outer} of ({form(inner)})" if " or " in form(inner) else f"{outer} of {form(inner)}"
    bounds = ", ".join(f"{sign} {schema[key]:,.15g}" for key, sign in BOUNDS.items() if key in schema)
    kind = schema.get("type", "anything")
    return f"{WORDS.get(kind, kind.replace('array', 'list'))} {bounds}".strip()


def stated(default):
    if isinstance(default, dict):
        return {key: stated(value) for key, value in default.items() if value is not None}
    return default


def note_parts(annotation):
    if isinstance(annotation, type(BaseModel)) and annotation is not OfKind:
        first = parts.setdefault(annotation.__name__, annotation)
        assert first is annotation, f"{first} and {annotation} share a name"
    for argument in get_args(annotation):
        note_parts(argument)


def table(model):
    schema = model.model_json_schema(schema_generator=Shorthands)
    if schema["properties"]:
        print("| Key | Form | Default | Meaning |\n|---|---|---|---|")
    for key, entry in schema["properties"].items():
        default = "required" if key in schema.get("required", ()) else ""
        if entry.get("default") not in (None, "", [], {}):
            default = f"`{json.dumps(stated(entry['default']), ensure_ascii=False)}`"
        print(row(f"`{key}`", form(entry), default, entry.get("description", "")))
    print()
    for field in model.model_fields.values():
        note_parts(field.annotation)


def commands():
    print("## Commands\n")
    for name, command in typer.main.get_command(app).commands.items():
        print(f"### whyworlds {name}\n\n{' '.join(command.help.split())}\n")
        if command.params:
            print("| Argument | Meaning |\n|---|---|")
            for param in command.params:
                words = [param.opts[0]] * param.opts[0].startswith("-") + [param.metavar or ""]
                print(row(f"`{' '.join(words).strip()}`", param.help or ""))
            print()


def main():
    print("# Reference\n\nGenerated from the code by `python docs/reference.py > docs/reference.md`.\n")
    commands()
    print("## Scenario files\n")
    table(Outline)
    for title, registry in (("Worlds", WORLDS), ("Agents", AGENTS), ("Theories", THEORIES)):
        print(f"## {title}\n")
        for kind, cls in registry.all().items():
            print(f"### {registry.noun} `{kind}`\n\n{summary(cls)}\n")
            table(cls.Params)
    print("## Priors\n\nAny number among a theory's parameters may be one of these instead.\n")
    for name, family in FAMILIES.items():
        print(f"### prior `{name}`\n")
        table(family)
    print("## Study files\n")
    table(Study)
    print("## Parts\n")
    done = set()
    while waiting := [name for name in parts if name not in done]:
        done.add(name := waiting[0])
        print(f"### {name}\n\n{summary(parts[name])}".strip() + "\n")
        table(parts[name])


if __name__ == "__main__":
    main()
