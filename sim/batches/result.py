"""What a batch hands back: its table, summary and figure, which also know how to show themselves."""

import shlex
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from whyworlds.batches.design import spelt
from whyworlds.batches.experiment import Experiment
from whyworlds.batches.folder import Folder
from whyworlds.batches.plots import MOST_SCORES, Plots, shown, varied
from whyworlds.batches.store import Store
from whyworlds.batches.summary import CONFIDENCE, Estimate, estimates, tabulated
from whyworlds.batches.table import Table
from whyworlds.core.beliefs import Section
from whyworlds.core.errors import InputError, suggest
from whyworlds.loading.scenario import FORMAT
from whyworlds.runs.figures import picture, png
from whyworlds.runs.result import Result
from whyworlds.runs.spreadsheet import write_csv

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

SHOWN_CONDITIONS = 24
SHOWN_FAILURES = 5


class Failure(NamedTuple):
    run: int
    seed: int
    error: str


class Batch(Result):
    """Of every run in the folder, whichever command made it. Its keys are those that `--json` prints."""

    def __init__(self, experiment: Experiment, plots: Plots, store: Store, out: Path, new_runs: int) -> None:
        self._experiment, self._plots, self._store = experiment, plots, store
        self.folder, self.new_runs = out, new_runs
        self._summary = estimates(store.results, experiment)
        self._curves = estimates(store.curves, experiment)
        self._files = ["results/", *["curves/"] * bool(self._curves)]
        self.runs, self.failed = store.totals()
        """How many runs there are, and how many of them failed."""
        failures = (
            f"SELECT DISTINCT run, seed, error FROM {store.results.source()} WHERE error IS NOT NULL "
            f"ORDER BY run LIMIT {SHOWN_FAILURES}"
        )
        self._failures = [Failure(*row) for row in store.db.sql(failures).fetchall()]
        columns, rows = tabulated(self._summary, self._keys)
        super().__init__(
            format=FORMAT,
            scenario=experiment.design.scenario.name,
            seed=experiment.design.seed,
            runs=self.runs,
            failed=self.failed,
            summary=[dict(zip(columns, row, strict=True)) for row in rows],
        )

    @property
    def passed(self) -> bool:
        """Whether every run finished."""
        return not self.failed

    def frame(self) -> "pd.DataFrame":
        """One row for each run and agent."""
        return _frame(self._store.results)

    def curves(self) -> "pd.DataFrame":
        """One row for each run, agent and time."""
        if not self._store.curves.files():
            raise InputError("this batch has no learning curves", "Ask for them, as in curves=[10, 20, 50].")
        return _frame(self._store.curves)

    def summary(self) -> "pd.DataFrame":
        """One row for each condition, agent and score."""
        import pandas as pd

        return pd.DataFrame(self["summary"], columns=tabulated([], self._keys)[0])

    def figure(self) -> "Figure | None":
        """A new Matplotlib figure, to restyle or to save as PDF. None if there are no scores."""
        return self._plots.figure(self._summary, self._curves)

    def command(self, run: int) -> str:
        """The command line that repeats one run. Put `watch` for `run` to see it."""
        design = self._experiment.design
        replication, condition = divmod(int(run), len(design.conditions))
        words = ["whyworlds", "run", str(self.folder), "--seed", str(design.first_seed + replication)]
        for path, value in design.conditions[condition].changes.items():
            words += ["--set", f"{path}={spelt(value)}"]
        for plugin in self._experiment.job.kinds.plugins:
            words += ["--plugin", plugin]
        return shlex.join(words)

    def write(self, folder: Folder, csv: bool) -> None:
        """The files that follow from the tables. An export that is there already is kept up to date."""
        with folder.replacing("summary.csv") as draft:
            write_csv(draft, *tabulated(self._summary, self._keys))
        self._files.append("summary.csv")
        for table in self._store.results, self._store.curves:
            name = f"{table.folder.name}.csv"
            if table.files() and (csv or (folder.path / name).exists()):
                with folder.replacing(name) as draft:
                    write_csv(draft, [*table.keys, *table.scores()], table.rows())
                self._files.append(name)
        if figure := self.figure():
            with folder.replacing("figure.png") as draft:
                draft.write_bytes(png(figure))
            self._files.append("figure.png")

    def sections(self) -> Iterator[Section]:
        design = self._experiment.design
        count = len(design.conditions)
        line = f"{self.runs:,} runs" + f" of {count:,} conditions" * (count > 1) + f", seed {design.seed}"
        if self.new_runs < self.runs:
            line += f" ({self.runs - self.new_runs:,} were done already)"
        yield Section(design.scenario.outline.title or design.scenario.name, (), [[line]])
        scores = dict.fromkeys(point.score for point in self._summary)
        asked = dict.fromkeys(score for plot in design.sweep.plots for score in plot.score)
        tables = [points for _, points in self._plots.asked(self._summary, ())]
        chosen = {point.score for points in tables for point in points}
        if count == 1 and scores and not asked:
            chosen = {*scores}
            yield self._by_score()
        elif not tables:
            chosen = {*asked} & {*scores} or {*varied(self._summary)[:MOST_SCORES]}
            tables = [[point for point in self._summary if point.score == score] for score in sorted(chosen)]
        yield from map(self._means, tables)
        if self.failed:
            rows = [[f"run {run}, seed {seed}: {error}"] for run, seed, error in self._failures]
            rows.append([f"To see the first: {self.command(self._failures[0].run)}"])
            rows.append(
                ["The `error` column has them all, the means leave them out, and --retry redoes them."]
            )
            yield Section(f"FAILED: {self.failed:,} of {self.runs:,} runs", (), rows)
        notes = [
            f"No run has the score '{s}'. {suggest(s, scores)}" for s in asked if scores and s not in scores
        ]
        if others := [score for score in scores if score not in chosen]:
            notes.append(f"Other scores: {', '.join(others[:20])}" + ", ..." * (len(others) > 20))
        yield Section(f"Saved in {self.folder}", (), [[note] for note in [", ".join(self._files), *notes]])

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        figure = self.figure()
        return super()._repr_html_() + (picture(figure, "The scores, plotted") if figure else "")

    @property
    def _keys(self) -> list[str]:
        return [*self._experiment.columns, "agent"]

    def _by_score(self) -> Section:
        """With a single condition, every score fits in one table."""
        agents = self._experiment.agents
        found = {(point.score, point.where["agent"]): point for point in self._summary}
        rows = [
            [score, *(self._cell(found.get((score, agent))) for agent in agents)]
            for score in dict.fromkeys(score for score, _ in found)
        ]
        return Section("Scores" + _interval_note(self._summary), ["score", *agents], rows)

    def _means(self, points: list[Estimate]) -> Section:
        design = self._experiment.design
        keys = [*["condition"] * bool(design.sweep.conditions), *design.grid, *design.sweep.sample]
        scores = dict.fromkeys(point.score for point in points)
        heads: dict[str, None] = {}
        cells: dict[int, dict[str, Estimate]] = defaultdict(dict)
        for point in points:
            agent = point.where["agent"]
            head = (
                agent if len(scores) == 1 else f"{agent}: " * (len(self._experiment.agents) > 1) + point.score
            )
            heads[head], cells[point.condition][head] = None, point
        rows = [
            [shown(self._experiment.columns[key][condition]) for key in keys]
            + [self._cell(found.get(head)) for head in heads]
            for condition, found in list(cells.items())[:SHOWN_CONDITIONS]
        ]
        title = ", ".join(scores) + _interval_note(points)
        if len(cells) > len(rows):
            title += f" (the first {len(rows)} of {len(cells):,} conditions)"
        return Section(title, [*keys, *heads], rows)

    def _cell(self, point: Estimate | None) -> str:
        if point is None:
            return ""
        fewer = point.n < self.runs // len(self._experiment.design.conditions)
        margin = "" if point.margin is None else f" ± {_rounded(point.margin, 2)}"
        return _rounded(point.mean, 4) + margin + f" (n = {point.n:,})" * fewer


def _interval_note(points: list[Estimate]) -> str:
    return f": mean ± {CONFIDENCE:.0%} interval" * any(point.n > 1 for point in points)


def _rounded(number: float, digits: int) -> str:
    return f"{float(f'{number:.{digits}g}'):,.10g}"


def _frame(table: Table) -> "pd.DataFrame":
    frame: pd.DataFrame = table.db.sql(f"FROM {table.source()} ORDER BY {table.order}").df()
    return frame
