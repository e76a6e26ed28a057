"""A progress bar on standard error, where a person is there to see it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from whyworlds.batches.job import Chunk


@contextmanager
def progress_bar(done: int, total: int) -> Iterator[Callable[[Chunk | None, int], None]]:
    """Gives a function to call with each chunk, and with how many workers there are."""
    console = Console(stderr=True)
    seen = bool(find_spec("ipywidgets")) if console.is_jupyter else console.is_terminal
    columns = BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), TextColumn("{task.description}")
    bar = Progress(*columns, console=console, transient=True, refresh_per_second=4)
    task, failed = bar.add_task("", total=total, completed=done), 0

    def advance(chunk: Chunk | None, workers: int) -> None:
        nonlocal failed
        failed += len(chunk.errors) if chunk else 0
        note = f"workers: {workers}" if workers else "waiting for workers"
        note += f", failed runs: {failed:,}" * bool(failed)
        bar.update(task, advance=len(chunk.runs) if chunk else 0, description=note)

    if seen:
        with bar:
            yield advance
    else:
        yield advance
