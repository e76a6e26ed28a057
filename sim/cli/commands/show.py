from typing import Annotated

import typer


def command(name: Annotated[str, typer.Argument(metavar="NAME", help="A bundled scenario.")]) -> None:
    """Print a bundled scenario, to read or to copy."""
    from whyworlds.loading.bundled import show

    print(show(name), end="")
