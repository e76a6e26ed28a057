"""The command line. Each module of `commands` is a thin shell over the Python function of its name."""

import atexit
import gc
import os
import pkgutil
import signal
import sys
from importlib import import_module
from typing import Annotated

import typer

from whyworlds import __version__
from whyworlds.cli import commands
from whyworlds.core.errors import InputError, RunError

app = typer.Typer(
    add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False
)

for _module in pkgutil.iter_modules(commands.__path__):
    app.command(_module.name)(import_module(f"{commands.__name__}.{_module.name}").command)


def _version(asked: bool) -> None:
    if asked:
        print(f"whyworlds {__version__}")
        raise typer.Exit


@app.callback()
def _whyworlds(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """A laboratory for causal learning. Start with: whyworlds list"""


def _own_the_process() -> None:
    # A polite kill then clears away half-written files.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    # Searching the libraries for cycles, and starting threads that small arrays never use, is a quarter
    # of a short run.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def main(args: list[str] | None = None) -> None:
    if args is None:
        _own_the_process()
    try:
        app(args, prog_name="whyworlds")
    except (InputError, RunError) as error:
        from whyworlds.runs.display import printable

        print(f"error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
