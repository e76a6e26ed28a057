"""Fits a study's models to its judgements."""

from collections import Counter
from collections.abc import Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from whyworlds.core.delays import Floats
from whyworlds.core.errors import InputError
from whyworlds.core.seeds import generator
from whyworlds.loading.plugins import Plugins, plug_in
from whyworlds.loading.scenario import FORMAT
from whyworlds.loading.source import Changes, Source
from whyworlds.runs.output import new_folder
from whyworlds.runs.progress import progress
from whyworlds.runs.spreadsheet import write_csv
from whyworlds.studies.design import Data, Menu, read_judgements
from whyworlds.studies.likelihood import Likelihood
from whyworlds.studies.measures import measure, steps
from whyworlds.studies.observers import TEMPERATURE, Observer
from whyworlds.studies.recovery import recover, simulate
from whyworlds.studies.result import Fit
from whyworlds.studies.stimuli import stimuli
from whyworlds.studies.study import Study


def fit(
    study: str | PathLike[str] | Mapping[str, Any],
    *,
    set: Changes = (),
    out: str | PathLike[str] | None = None,
    plugins: Plugins = (),
) -> Fit:
    """Fit each model of a study by maximum likelihood. `study` is a YAML file, or its data."""
    plug_in(plugins)
    source = Source(dict(study), "study") if isinstance(study, Mapping) else Source.read(Path(study))
    with (source := source.change(set)).blame():
        data, models = _prepare(source)
    if out is None:
        return _compare(Path(source.label).stem, data, models)
    with new_folder(out) as folder:
        (result := _compare(Path(source.label).stem, data, models)).save(folder)
        if data.design.study.simulate:
            columns = ["participant", "stimulus", "question", "response", "count"]
            write_csv(folder / "judgements.csv", columns, _judgements(data))
    return result


def _prepare(source: Source) -> tuple[Data, dict[str, Likelihood]]:
    study = source.validate(Study, source.data)
    if not (shown := stimuli(study, source)):
        raise InputError("no stimulus passes these tests", "Loosen them.", path=("recorded", "where"))
    observers = [Observer(name, study, source, shown) for name in study.models]
    menu = Menu(study, shown, [observer.answers(observer.free(observer.middle)) for observer in observers])
    data = study.judgements and read_judgements(study, study.judgements, source, menu)
    design = data.design if data else menu.whole()
    models = {observer.name: Likelihood(observer, design) for observer in observers}
    if study.simulate:
        with source.blame("simulate"):
            data = simulate(study.simulate, models, generator(study.seed, "participants"))
    assert data
    if study.by == "participant" and data.participants is None:
        mend = "Name their column in `judgements.participant`."
        raise InputError("the judgements do not say who made them", mend, path=("by",))
    return data, models


def _compare(name: str, data: Data, models: Mapping[str, Likelihood]) -> Fit:
    study, pooled = data.design.study, data.counts.sum(axis=0)
    reports, predicted = {}, {}
    with progress("Fitting", len(models) * (steps(data) + study.recovery)) as advance:
        for model, likelihood in models.items():
            report, predicted[model] = measure(likelihood, data, generator(study.seed, "bootstrap"), advance)
            if study.recovery:
                temperature = report["parameters"].get(TEMPERATURE, {}).get("value")
                rng = generator(study.seed, f"recovery/{model}")
                report["recovery"] = recover(model, temperature, models, data, rng, advance)
            reports[model] = report
    if study.by == "participant":
        wins = Counter(
            min((report["participants"][person]["bic"], model) for model, report in reports.items())[1]
            for person in data.participants or ()
        )
        for model, report in reports.items():
            report["best_for"] = wins[model]
    return Fit(
        format=FORMAT,
        study=name,
        title=study.title,
        seed=study.seed,
        by=study.by,
        judgements=int(pooled.sum()),
        participants=data.participants and len(data.participants),
        chance=float(-pooled.sum(axis=1) @ np.log(data.design.on_offer.sum(axis=1))),
        models=dict(sorted(reports.items(), key=lambda item: item[1]["bic"])),
        predictions=list(_predictions(data, predicted)),
    )


def _predictions(data: Data, predicted: Mapping[str, Floats]) -> Iterator[dict[str, Any]]:
    for row, (cell, counts) in enumerate(zip(data.design.cells, data.counts.sum(axis=0), strict=True)):
        for column, option in enumerate(cell.options if counts.any() else ()):
            yield {
                "stimulus": ", ".join(cell.stimulus),
                "question": "-".join(cell.question),
                "group": cell.group,
                "response": option,
                "count": int(counts[column]),
                "people": float(counts[column] / counts.sum()),
                "models": {name: float(shares[row, column]) for name, shares in predicted.items()},
            }


def _judgements(data: Data) -> Iterator[list[object]]:
    for person, row, column in np.argwhere(data.counts):
        cell, count = data.design.cells[row], int(data.counts[person, row, column])
        yield [person + 1, ", ".join(cell.stimulus), "-".join(cell.question), cell.options[column], count]
