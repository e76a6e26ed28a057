from typing import Annotated

import typer

from whyworlds.cli.options import Plugin, ScenarioName, Set


def command(
    scenario: ScenarioName,
    set: Set = None,
    plugin: Plugin = None,
    contract: Annotated[
        bool, typer.Option("--contract", help="Also run it several ways, to test your own world or agents.")
    ] = False,
) -> None:
    """Check a scenario without running it."""
    from whyworlds.loading.scenario import check

    loaded = check(scenario, set=set or (), plugins=plugin or ())
    if contract:
        from whyworlds.runs.contract import check_contract

        check_contract(loaded)
    print(f"{scenario}: ok" + ", and its world and agents keep the contract" * contract)
