from whyworlds.cli.options import Json, Out, Plugin, ScenarioName, Seed, Set, conclude


def command(
    scenario: ScenarioName,
    seed: Seed = None,
    set: Set = None,
    json: Json = False,
    out: Out = None,
    plugin: Plugin = None,
) -> None:
    """Run a scenario and print what its agents believe."""
    from whyworlds.runs.run import run

    conclude(run(scenario, seed, set=set or (), out=out, plugins=plugin or ()), json)
