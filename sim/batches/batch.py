"""Replications and sweeps."""

import json
from collections.abc import Iterable
from contextlib import closing
from os import PathLike
from pathlib import Path

from whyworlds.batches.arguments import Axes, combined
from whyworlds.batches.design import Design
from whyworlds.batches.executors import Executor, Local, execute
from whyworlds.batches.experiment import Experiment
from whyworlds.batches.folder import MANIFEST, Folder
from whyworlds.batches.plots import Plots
from whyworlds.batches.result import Batch
from whyworlds.batches.store import Store, disk_errors
from whyworlds.core.errors import InputError
from whyworlds.core.params import listed
from whyworlds.loading.plugins import Plugins, plugin_files
from whyworlds.loading.scenario import Loadable, load
from whyworlds.loading.source import Changes, as_mapping, dump
from whyworlds.loading.sweep import Sweep
from whyworlds.runs.progress import progress

MAX_WORKERS = 1024


def batch(
    scenario: Loadable,
    runs: int | None = None,
    *,
    out: str | PathLike[str],
    seed: int | None = None,
    set: Changes = (),
    sweep: Axes = (),
    sample: Axes = (),
    samples: int | None = None,
    curves: Iterable[float] | str | None = None,
    plot: list[str] | str | None = None,
    csv: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    timeout: float | None = None,
    retry: bool = False,
    plugins: Plugins = (),
) -> Batch:
    """Run each condition `runs` times into the folder `out`, skipping the runs that it holds already."""
    if workers is not None and scheduler is not None:
        raise InputError("--workers and --scheduler exclude each other", "A cluster brings its own workers.")
    if workers is not None and not 1 <= workers <= MAX_WORKERS:
        raise InputError(f"{workers} is out of range", f"Give 1 to {MAX_WORKERS:,}.", where="--workers")
    files = plugin_files(plugins)
    changes = as_mapping(set)
    loaded = load(scenario, set=changes if seed is None else {**changes, "seed": seed}, plugins=files)
    plan = combined(
        loaded.outline.sweep or Sweep(),
        changes,
        sweep,
        sample,
        runs=runs,
        samples=samples,
        curves=curves,
        timeout=timeout,
        plots=[{"score": score} for score in listed(plot)] if plot else None,
    )
    experiment = Experiment(Design(loaded, plan, changes), files)
    plots, manifest = Plots(experiment), experiment.manifest()
    folder = Folder(Path(out), manifest["identity"])
    with (
        disk_errors(Path(out)),
        closing(_executor(experiment, workers, scheduler)) as executor,
        folder.claimed(),
    ):
        with folder.replacing(MANIFEST) as draft:
            draft.write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
        with folder.replacing("scenario.yaml") as draft:
            draft.write_text(dump(experiment.scenario()), encoding="utf-8")
        store = Store(experiment, folder.path, folder.drafts)
        store.recover(retry)
        new_runs = _fill(store, executor, experiment.design.runs)
        result = Batch(experiment, plots, store, Path(out), new_runs)
        result.write(folder, csv)
    return result


def _executor(experiment: Experiment, workers: int | None, scheduler: str | None) -> Executor:
    if scheduler is None:
        return Local(experiment.job, workers)
    from whyworlds.batches.cluster import Cluster

    return Cluster(experiment.job, scheduler)


def _fill(store: Store, executor: Executor, total: int) -> int:
    """Do the missing runs, and say how many they were. Whatever stops this, finished runs are saved."""
    missing = store.missing()
    count = sum(map(len, missing))
    try:
        with progress("Runs", total, total - count) as advance:
            for chunk in execute(executor, missing):
                store.add(chunk)
                advance(len(chunk.runs) if chunk else 0)
    finally:
        store.save()
    return count
