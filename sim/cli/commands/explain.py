from pathlib import Path
from typing import Annotated

import typer

from whyworlds.cli.columns import Category, End, Event, Log, Stream, Time, Value
from whyworlds.cli.options import Json, Set, conclude


def command(
    log: Log,
    rules: Annotated[
        Path, typer.Option(metavar="FILE", help="A report, a scenario, or the folder that learn --out wrote.")
    ],
    why: Annotated[str | None, typer.Option(metavar="EVENT", help="Explain only this event.")] = None,
    last: Annotated[int | None, typer.Option(metavar="N", min=1, help="The length of each list.")] = None,
    time: Time = None,
    event: Event = None,
    value: Value = None,
    stream: Stream = None,
    end: End = None,
    category: Category = None,
    set: Set = None,
    json: Json = False,
) -> None:
    """Apply saved rules to a log: the causes of its events, what is missing, and what is due."""
    from whyworlds.logs.explain import explain

    explanation = explain(
        log,
        rules,
        why=why,
        last=last,
        time=time,
        event=event,
        value=value,
        stream=stream,
        end=end,
        categories=category,
        set=set or (),
    )
    conclude(explanation, json)
