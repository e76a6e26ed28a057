from pathlib import Path
from typing import Annotated

import typer

from whyworlds.cli.options import Json, Out, Plugin, Seed, Set, conclude


def command(
    scenario: Annotated[
        str | None,
        typer.Argument(metavar="[SCENARIO]", help="A YAML file, or a bundled name. Without one, a gallery."),
    ] = None,
    seed: Seed = None,
    set: Set = None,
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a .gif, an .mp4, or a .png of the last frame.")
    ] = None,
    headless: Annotated[bool, typer.Option("--headless", help="Run to the end with no window.")] = False,
    out: Out = None,
    agent: Annotated[str | None, typer.Option(metavar="NAME", help="The agent to show first.")] = None,
    show: Annotated[
        list[str] | None,
        typer.Option(metavar="WHAT", help="Start with truth, compare, bayes, graph, sliders or timeline."),
    ] = None,
    hide: Annotated[
        list[str] | None, typer.Option(metavar="WHAT", help="Start without beliefs, or a part such as waves.")
    ] = None,
    stimulus: Annotated[
        bool, typer.Option("--stimulus", help="Record the world alone, with a table of onset frames.")
    ] = False,
    speed: Annotated[float | None, typer.Option(metavar="X", help="Play this many times as fast.")] = None,
    fps: Annotated[int | None, typer.Option(metavar="N", help="A recording's frames a second.")] = None,
    size: Annotated[str | None, typer.Option(metavar="WxH", help="Of the window or the recording.")] = None,
    json: Json = False,
    plugin: Plugin = None,
) -> None:
    """Watch a world and its agents' beliefs in a window, or record them."""
    from whyworlds.viewer.watch import watch

    report = watch(
        scenario,
        seed,
        set=set or (),
        record=record,
        headless=headless,
        out=out,
        plugins=plugin or (),
        agent=agent,
        show=show or (),
        hide=hide or (),
        stimulus=stimulus,
        speed=speed,
        fps=fps,
        size=size,
    )
    if report is not None:
        conclude(report, json)
