from typing import Annotated

import typer

from whyworlds.cli.columns import Category, End, Event, Log, Stream, Time, Value
from whyworlds.cli.options import Json, Out, Plugin, Set, conclude


def command(
    log: Log,
    agent: Annotated[str, typer.Option(metavar="KIND", help="Who learns.")] = "statistical",
    time: Time = None,
    event: Event = None,
    value: Value = None,
    stream: Stream = None,
    end: End = None,
    category: Category = None,
    require: Annotated[list[str] | None, typer.Option(metavar="A:B", help="A is known to cause B.")] = None,
    forbid: Annotated[list[str] | None, typer.Option(metavar="A:B", help="A cannot cause B.")] = None,
    set: Set = None,
    json: Json = False,
    out: Out = None,
    plugin: Plugin = None,
) -> None:
    """Find what causes what in a log of events."""
    from whyworlds.logs.learn import learn

    findings = learn(
        log,
        agent,
        time=time,
        event=event,
        value=value,
        stream=stream,
        end=end,
        categories=category,
        require=require or (),
        forbid=forbid or (),
        set=set or (),
        out=out,
        plugins=plugin or (),
    )
    conclude(findings, json)
