"""The arguments that several commands share, and how they print a report."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from whyworlds.runs.result import Result

ScenarioName = Annotated[str, typer.Argument(metavar="SCENARIO", help="A YAML file, or a bundled name.")]
Seed = Annotated[
    int | None, typer.Option("--seed", metavar="N", min=0, help="In place of the scenario's seed.")
]
Set = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="PATH=VALUE", help="Change a value, as in world.alpha=0.4."),
]
Json = Annotated[bool, typer.Option("--json", help="Print the report as JSON, and nothing else.")]
Out = Annotated[Path | None, typer.Option("--out", metavar="DIR", help="Save everything to a new folder.")]
Plugin = Annotated[
    list[Path] | None,
    typer.Option("--plugin", metavar="FILE.py", help="Load your own worlds, agents or theories."),
]


def conclude(report: "Result", json: bool) -> None:
    """Print a report, and exit with 1 if an expectation failed."""
    from whyworlds.runs.display import show

    if json:
        print(report.json())
    else:
        show(report.sections())
    if not report.passed:
        raise typer.Exit(1)
