"""The two ways to fail that a user is told about in one line, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches

KeyPath = tuple[str | int, ...]


class InputError(ValueError):
    """Bad input: what is wrong, how to mend it, and where.

    Code that knows no file gives the `path` of the offending key, relative to the parameters that it was
    handed. The scenario loader turns that into a file and a line.
    """

    def __init__(self, cause: str, mend: str = "", *, where: str = "", path: KeyPath = ()) -> None:
        super().__init__(cause)
        self.cause, self.mend, self.where, self.path = cause, mend, where, path

    def __str__(self) -> str:
        parts = (self.where, ".".join(map(str, self.path)), f"{self.cause.rstrip('.')}. {self.mend}".strip())
        return ": ".join(part for part in parts if part)


class RunError(RuntimeError):
    """A run that started and cannot go on."""


def suggest(word: object, options: Iterable[str]) -> str:
    """Advice for a name that is not among `options`."""
    known = list(options)
    lowered = {option.lower(): option for option in known}
    if close := get_close_matches(str(word).lower()[:100], lowered, n=1):
        return f"Did you mean '{lowered[close[0]]}'?"
    if not known:
        return "Remove it."
    return f"Use one of: {', '.join(known[:15])}{', ...' if len(known) > 15 else '.'}"


def require_known(name: str, options: Iterable[str], what: str, *path: str | int) -> None:
    """Refuse a `name` that is not among `options`; `what` is its noun, as in "ball"."""
    if name not in options:
        raise InputError(f"unknown {what} '{name}'", suggest(name, options), path=path)


def missing_extra(extra: str, purpose: str) -> InputError:
    """The error for an optional dependency that is not installed."""
    return InputError(
        f"{purpose} needs the '{extra}' extra", f'In your clone of whyworlds, run: pip install ".[{extra}]"'
    )
