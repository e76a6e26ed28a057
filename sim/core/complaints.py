"""Turns pydantic's list of failures into one error that a person can act on."""

from collections.abc import Iterator
from typing import Any, TypeVar, cast, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from whyworlds.core.errors import InputError, KeyPath, suggest

M = TypeVar("M", bound=BaseModel)

_WANTED = {
    "bool": ("true or false", "Write true or false."),
    "dict": ("a mapping", "Write it as {key: value}."),
    "finite": ("a finite number", "Write an ordinary number."),
    "float": ("a number", "Write a number such as 0.5, with a point and no quotes."),
    "int": ("a whole number", "Write a number such as 3, with no quotes."),
    "list": ("a list", "Write it as [a, b]."),
    "model": ("a mapping", "Write it as {key: value}."),
    "path": ("a file's path", "Write it as text."),
    "string": ("text", "Put it in quotes."),
    "tuple": ("a list", "Write it as [a, b]."),
}
_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}


def validated(model: type[M], data: Any) -> M:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise _complaint(error, model, data) from None


def _complaint(error: ValidationError, model: type[BaseModel], data: Any) -> InputError:
    failures = [(failure, _path(failure, data)) for failure in error.errors(include_url=False)]

    def rank(pair: tuple[ErrorDetails, KeyPath]) -> tuple[bool, int, bool]:
        # Each branch of a union fails; the one that got furthest is the one that the user meant.
        # A missing key is most often the other half of a misspelt one.
        failure, path = pair
        missing = failure["type"] == "missing"
        return not missing or len(failures) == 1, len(path), not failure["type"].endswith("_type")

    failure, path = max(failures, key=rank)
    kind, context, got = failure["type"], failure.get("ctx", {}), _brief(failure["input"])
    if isinstance(own := context.get("error"), InputError):
        return InputError(own.cause, own.mend, path=(*path, *own.path))
    if kind in ("extra_forbidden", "invalid_key"):
        key = str(failure["loc"][-1])
        mend = suggest(key, _keys(model, path))
        if key.isdecimal() or (key.endswith(")") and "(" not in key):  # the rest of a split value
            mend = "Inside {} a comma ends a value: write 0.5 with a point, and put such a name in quotes."
        return InputError(f"unknown key '{key}'", mend, path=path)
    if kind == "missing":
        last = failure["loc"][-1]
        return InputError(
            f"'{last}' is missing" if isinstance(last, str) else "too few items", "Add it.", path=path
        )
    if kind == "literal_error":
        options = [option.strip("'") for option in context["expected"].replace(" or ", ", ").split(", ")]
        return InputError(f"{got} is not a choice here", suggest(failure["input"], options), path=path)
    if bound := next((name for name in _BOUNDS if name in context), None):
        wanted = f"{_BOUNDS[bound]} {context[bound]:g}"
        return InputError(f"{got} is out of range", f"Give a number that is {wanted}.", path=path)
    if kind.split("_")[0] in _WANTED and "_too_" not in kind:
        forms = {
            _WANTED[f["type"].split("_")[0]]: 0
            for f, p in failures
            if p == path and f["type"].split("_")[0] in _WANTED
        }
        wanted = " or ".join(dict.fromkeys(name for name, _ in forms))
        return InputError(f"expected {wanted}, but found {got}", _WANTED[kind.split("_")[0]][1], path=path)
    return InputError(f"{got} will not do", failure["msg"].removeprefix("Value error, ") + ".", path=path)


def _brief(value: Any) -> str:
    text = "nothing" if value is None else str(value).lower() if isinstance(value, bool) else repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def _path(failure: ErrorDetails, data: Any) -> KeyPath:
    """The failure's place in the data, without the names that pydantic gives to a union's branches."""
    path = []
    for key in failure["loc"]:
        if (isinstance(data, dict) and key in data) or (
            isinstance(data, list | tuple) and isinstance(key, int) and key < len(data)
        ):
            path.append(key)
            data = cast(Any, data)[key]
    return tuple(path)


def _models(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and not get_args(annotation) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models(argument)


def _keys(model: type[BaseModel], path: KeyPath) -> list[str]:
    """The keys that are allowed beside the last one of `path`."""
    models = [model]
    for key in path[:-1]:
        if fields := [model.model_fields[str(key)] for model in models if key in model.model_fields]:
            models = [inner for field in fields for inner in _models(field.annotation)]
    names = (
        field.serialization_alias or name for model in models for name, field in model.model_fields.items()
    )
    return list(dict.fromkeys(names))
