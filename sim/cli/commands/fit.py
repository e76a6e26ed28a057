from pathlib import Path
from typing import Annotated

import typer

from whyworlds.cli.options import Json, Out, Plugin, Set, conclude


def command(
    study: Annotated[
        Path, typer.Argument(metavar="STUDY", help="A YAML file of stimuli, judgements and models.")
    ],
    set: Set = None,
    json: Json = False,
    out: Out = None,
    plugin: Plugin = None,
) -> None:
    """Fit models to people's judgements, and compare them."""
    from whyworlds.studies.fit import fit

    conclude(fit(study, set=set or (), out=out, plugins=plugin or ()), json)
