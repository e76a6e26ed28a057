"""The arguments with which `learn` and `explain` read a log."""

from typing import Annotated

import typer

Log = Annotated[
    str,
    typer.Argument(metavar="LOG", help="A CSV, TSV, JSON Lines or Parquet file, or a recording's folder."),
]
Time = Annotated[
    list[str] | None, typer.Option("--time", metavar="COL", help="The times, as numbers or as dates.")
]
Event = Annotated[
    list[str] | None, typer.Option("--event", metavar="COL", help="The names. Repeat it to join two columns.")
]
Value = Annotated[
    str | None, typer.Option("--value", metavar="COL", help="The values, with which events set states.")
]
Stream = Annotated[
    list[str] | None,
    typer.Option("--stream", metavar="COL", help="The device, episode or person that a row belongs to."),
]
End = Annotated[
    list[str] | None,
    typer.Option("--end", metavar="COL", help="The end times: rows become states that last."),
]
Category = Annotated[
    list[str] | None,
    typer.Option("--category", metavar="EVENT", help="Its numbers are codes, not measurements. '*' for all."),
]
