import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from whyworlds.cli.options import Json, Plugin, ScenarioName, Seed, Set, conclude


def _option(name: str, metavar: str | None, help: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help)


def command(
    scenario: ScenarioName,
    out: Annotated[
        Path, _option("--out", "DIR", "A new folder, or this experiment's, to resume or extend it.")
    ],
    runs: Annotated[
        int | None, _option("--runs", "N", "Replications of each condition. Default: the scenario's, or 100.")
    ] = None,
    seed: Seed = None,
    set: Set = None,
    sweep: Annotated[
        list[str] | None,
        _option("--sweep", "PATH=A,B,C", "Try each value. 2..6 is the whole numbers; 0..1/11 is 11 steps."),
    ] = None,
    sample: Annotated[
        list[str] | None,
        _option("--sample", "PATH=LOW..HIGH", "Draw values at random, from a range or A,B,C."),
    ] = None,
    samples: Annotated[int | None, _option("--samples", "N", "How many draws. Default: 20.")] = None,
    curves: Annotated[
        str | None,
        _option("--curves", "TIMES", "Note the scores at these times, as in 10,20,50 or 0..100/21."),
    ] = None,
    plot: Annotated[list[str] | None, _option("--plot", "SCORE", "Show and plot this score.")] = None,
    csv: Annotated[bool, _option("--csv", None, "Also write the tables as CSV.")] = False,
    workers: Annotated[int | None, _option("--workers", "N", "Local processes. Default: one a core.")] = None,
    scheduler: Annotated[str | None, _option("--scheduler", "ADDRESS", "Run on this Dask cluster.")] = None,
    timeout: Annotated[
        float | None, _option("--timeout", "SECONDS", "Record a longer run as failed. Default: 3600.")
    ] = None,
    retry: Annotated[bool, _option("--retry", None, "Redo the runs that failed before.")] = False,
    json: Json = False,
    plugin: Plugin = None,
) -> None:
    """Run replications and sweeps, and save a table, a summary and a figure."""
    from whyworlds.batches.batch import batch

    try:
        result = batch(
            scenario,
            runs,
            out=out,
            seed=seed,
            set=set or (),
            sweep=sweep or (),
            sample=sample or (),
            samples=samples,
            curves=curves,
            plot=plot,
            csv=csv,
            workers=workers,
            scheduler=scheduler,
            timeout=timeout,
            retry=retry,
            plugins=plugin or (),
        )
    except KeyboardInterrupt:
        print("Stopped. The same command resumes the batch.", file=sys.stderr)
        raise typer.Exit(130) from None
    conclude(result, json)
