"""The JSON Schema of scenario files, for editors."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, models_json_schema
from pydantic_core.core_schema import BeforeValidatorFunctionSchema, ModelSchema

from whyworlds.core.agent import AGENTS
from whyworlds.core.delays import Delay
from whyworlds.core.params import listed
from whyworlds.core.theory import THEORIES
from whyworlds.core.world import WORLDS
from whyworlds.loading.plugins import Plugins, plug_in
from whyworlds.loading.scenario import Outline

_BOUNDS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}


class Shorthands(GenerateJsonSchema):
    """Lets the schema accept the short forms that validators expand."""

    def function_before_schema(self, schema: BeforeValidatorFunctionSchema) -> JsonSchemaValue:
        full = super().function_before_schema(schema)
        if schema["function"]["function"] is listed and "items" in full:
            return {"anyOf": [full["items"], full]}
        return full

    def model_schema(self, schema: ModelSchema) -> JsonSchemaValue:
        full = super().model_schema(schema)
        return full | {"type": ["object", "number"], "minimum": 0} if schema["cls"] is Delay else full

    def generate_inner(self, schema: Any) -> JsonSchemaValue:
        # pydantic leaves a bound under its own name when it follows a validator.
        return {_BOUNDS.get(key, key): value for key, value in super().generate_inner(schema).items()}


def schema(*, plugins: Plugins = ()) -> dict[str, Any]:
    plug_in(plugins)
    worlds = {kind: cls.Params for kind, cls in WORLDS.all().items()}
    agents = {kind: cls.Params for kind, cls in AGENTS.all().items()}
    models: list[Any] = [Outline, *worlds.values(), *agents.values()]
    references, shared = models_json_schema(
        [(model, "validation") for model in models], schema_generator=Shorthands
    )

    # Any of a theory's numbers may be a prior instead, so the schema holds only their names.
    theories = {
        key: {"description": field.description or ""}
        for cls in THEORIES.all().values()
        for key, field in cls.Params.model_fields.items()
    }

    def definition(model: Any) -> dict[str, Any]:
        return dict(shared["$defs"][references[model, "validation"]["$ref"].rpartition("/")[2]])

    def one_of(kinds: dict[str, Any]) -> dict[str, Any]:
        cases = []
        for kind, model in kinds.items():
            own = definition(model)
            own["properties"] = {"kind": {"const": kind}, **own["properties"]}
            if "theory" in model.model_fields:
                own |= {"properties": theories | own["properties"], "additionalProperties": False}
            cases.append({"if": {"properties": {"kind": {"const": kind}}}, "then": own})
        return {
            "type": "object",
            "required": ["kind"],
            "properties": {"kind": {"enum": [*kinds]}},
            "allOf": cases,
        }

    top = definition(Outline)
    top["properties"] = top["properties"] | {
        "world": one_of(worlds),
        "agents": {"type": "object", "additionalProperties": one_of(agents)},
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **top,
        "title": "whyworlds scenario",
        **shared,
    }
