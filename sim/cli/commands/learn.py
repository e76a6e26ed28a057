from typing import Annotated

import typer

from whyworlds.cli.options import Json, Out, Set, conclude

Column = Annotated[list[str] | None, typer.Option(metavar="COL")]


def command(
    log: str,
    agent: str = "statistical",
    time: Column = None,
    event: Column = None,
    value: Column = None,
    stream: Column = None,
    end: Column = None,
    set: Set = None,
    json: Json = False,
    out: Out = None,
) -> None:
    """Find what causes what in a log."""
    from whyworlds.logs.learn import learn

    conclude(
        learn(
            log, agent, time=time, event=event, value=value, stream=stream, end=end, set=set or (), out=out
        ),
        json,
    )
