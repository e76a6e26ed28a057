"""The main job."""

from os import PathLike

from whyworlds.loading.plugins import Plugins
from whyworlds.loading.scenario import Loadable, load
from whyworlds.loading.source import Changes
from whyworlds.runs.output import new_folder
from whyworlds.runs.recording import record
from whyworlds.runs.report import Report
from whyworlds.runs.simulation import Simulation


def run(
    scenario: Loadable,
    seed: int | None = None,
    *,
    set: Changes = (),
    out: str | PathLike[str] | None = None,
    plugins: Plugins = (),
) -> Report:
    """Simulate a scenario to its end, and report what its agents came to believe."""
    simulation = Simulation(load(scenario, set=set, plugins=plugins), seed)
    if out is None:
        return simulation.run().report()
    with new_folder(out) as folder:
        return record(simulation, folder)
