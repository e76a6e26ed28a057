"""What a fit found, as data, as tables and as a figure."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from whyworlds.core.beliefs import Section
from whyworlds.runs.figures import MARKERS, PALETTE, literal, panels, picture, png
from whyworlds.runs.result import Result
from whyworlds.runs.spreadsheet import write_csv

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Fit(Result):
    """The same keys as `fit --json` prints."""

    def sections(self) -> Iterator[Section]:
        models: dict[str, Any] = self["models"]
        people = f" by {self['participants']:,} participants" if self["participants"] else ""
        summary = f"{self['judgements']:,} judgements{people}; log-likelihood at chance {self['chance']:,.1f}"
        yield Section(self["title"] or self["study"], (), [[summary]])
        groups = list(next(iter(models.values())).get("r_by_group", ()))
        each = self["by"] == "participant"
        yield Section(
            "Models, the lowest BIC first",
            ["model", "log-likelihood", "BIC", "cross-validated", "r", *(f"r, {group}" for group in groups)]
            + ["best for"] * each,
            [
                [name, *(_cell(model[key], ",.1f") for key in ("log_likelihood", "bic", "cross_validated"))]
                + [_cell(r, ".3f") for r in (model["r"], *model.get("r_by_group", {}).values())]
                + [f"{model.get('best_for')} participants"] * each
                for name, model in models.items()
            ],
        )
        yield Section(
            "Parameters" + ", the mean over participants" * each,
            ["model", "parameter", "estimate", "95% interval", ""],
            [
                [name, *_parameter(*item)]
                for name, model in models.items()
                for item in model["parameters"].items()
            ],
        )
        if recovered := {name: model["recovery"] for name, model in models.items() if "recovery" in model}:
            yield Section(
                "Model recovery: how often each had the lowest BIC",
                ["simulated from", *models],
                [
                    [name, *(f"{own['best_by_bic'][other]:.0%}" for other in models)]
                    for name, own in recovered.items()
                ],
            )
            yield Section(
                "Parameter recovery",
                ["model", "parameter", "r", "root mean square error"],
                [
                    [name, parameter, _cell(found["r"], ".3f"), f"{found['rmse']:.3g}"]
                    for name, own in recovered.items()
                    for parameter, found in own["parameters"].items()
                ],
            )

    def figure(self) -> "Figure":
        """Each model against people: one point for each option of each question."""
        figure, plots = panels(len(self["models"]), size=(3.6, 3.7))
        series = self._series()
        for axes, (name, model) in zip(plots, self["models"].items(), strict=True):
            axes.plot([0, 1], [0, 1], color="0.75", linewidth=1, zorder=1)
            for index, (label, rows) in enumerate(series.items()):
                r = model.get("r_by_group", {}).get(rows[0]["group"])
                axes.scatter(
                    [row["models"][name] for row in rows],
                    [row["people"] for row in rows],
                    s=24,
                    alpha=0.7,
                    linewidths=0,
                    marker=MARKERS[index % len(MARKERS)],
                    label=literal(label if r is None else f"{label}, r = {r:.2f}"),
                )
            axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), aspect="equal")
            axes.set(xlabel="Predicted share of choices", ylabel="People's share of choices")
            axes.set_title(f"{literal(name)}, r = {_cell(model['r'], '.2f')}")
            if len(series) > 1:
                axes.legend(fontsize="small", handletextpad=0)
        return figure

    def _series(self) -> dict[str, list[dict[str, Any]]]:
        """The predictions by group, or if there are none, by response while the colours last."""
        rows = self["predictions"]
        groups, responses = ({row[key] for row in rows} for key in ("group", "response"))
        by_response = groups == {None} and len(responses) <= len(PALETTE)
        series = defaultdict(list)
        for row in rows:
            series[row["response"] if by_response else row["group"] or "other"].append(row)
        return series

    def _repr_html_(self) -> str:
        return super()._repr_html_() + picture(self.figure(), "Each model against people")

    def save(self, folder: Path) -> None:
        (folder / "fit.json").write_text(self.json() + "\n", encoding="utf-8")
        (folder / "fit.png").write_bytes(png(self.figure()))
        columns = ["stimulus", "question", "group", "response", "count", "people"]
        rows = ([*(row[key] for key in columns), *row["models"].values()] for row in self["predictions"])
        write_csv(folder / "predictions.csv", [*columns, *self["predictions"][0]["models"]], rows)


def _cell(number: float | None, form: str) -> str:
    return "-" if number is None else format(number, form)


def _parameter(name: str, found: Mapping[str, Any]) -> list[str]:
    interval = f"{found['min']:.4g} to {found['max']:.4g}" if "min" in found else "-"
    return [name, f"{found['value']:.4g}", interval, "at the end of its range" if "at_bound" in found else ""]
