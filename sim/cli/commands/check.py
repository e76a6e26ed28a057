from whyworlds.cli.options import Plugin, ScenarioName, Set


def command(scenario: ScenarioName, set: Set = None, plugin: Plugin = None) -> None:
    """Check a scenario without running it."""
    from whyworlds.loading.scenario import check

    check(scenario, set=set or (), plugins=plugin or ())
    print(f"{scenario}: ok")
