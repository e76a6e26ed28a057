"""The scenarios that ship with the package."""

from os import PathLike
from pathlib import Path

from whyworlds import scenarios
from whyworlds.core.errors import InputError, suggest
from whyworlds.loading.source import Source


def bundled() -> dict[str, Path]:
    return {
        path.stem: path for path in sorted(Path(scenarios.__path__[0]).glob("*.yaml"), key=lambda p: p.stem)
    }


def find(scenario: str | PathLike[str]) -> Path:
    """A file of that path if there is one, else the bundled scenario of that name."""
    path = Path(scenario)
    try:
        if path.exists() and not path.is_dir():
            return path
        if str(scenario) in bundled():
            return bundled()[str(scenario)]
        if (path / "scenario.yaml").is_file():
            return path / "scenario.yaml"
        nearby = [str(file) for file in path.parent.glob("*.y*ml")]
    except OSError as error:
        raise InputError(
            f"cannot read it ({error.strerror})", "Check the path.", where=str(scenario)
        ) from None
    raise InputError(
        "no such file or bundled scenario", suggest(scenario, [*bundled(), *nearby]), where=str(scenario)
    )


def list() -> dict[str, str]:
    """The title of each bundled scenario, by name."""
    return {name: str(Source.read(path).data.get("title", "")) for name, path in bundled().items()}


def show(name: str) -> str:
    """A bundled scenario's text, to read or to start a new one from."""
    if name not in bundled():
        raise InputError(f"no bundled scenario is called '{name}'", suggest(name, bundled()))
    return bundled()[name].read_text(encoding="utf-8")
