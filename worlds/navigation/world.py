"""Ho's movement to a goal, on an open plane or among obstacles."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from math import atan2, dist, inf, tau
from statistics import median
from typing import Annotated

from pydantic import Field

from whyworlds.core.embodied import INTERVAL, Embodied, numbers
from whyworlds.core.errors import InputError, require_known
from whyworlds.core.events import Action, Value
from whyworlds.core.goals import GOAL, Senses, argument_sense
from whyworlds.core.params import Count, Number, Params
from whyworlds.core.world import Description, Setting, Truth, World
from whyworlds.worlds.navigation.terrain import Grid, Plane, Point, Wall, obstacles

X, Y = "AL(x)", "AL(y)"
MARGIN = 2
"""Random places keep this far from the edge."""
EPISODES = 20


class Trip(Params):
    start: tuple[Number, Number] = Field(description="Where the body starts.")
    goal: tuple[Number, Number] = Field(description="The centre of the goal.")


@dataclass
class Episode:
    terrain: Plane
    start: Point
    goal: Point
    radius: float
    steps: int = 0
    length: float = 0
    outcome: str = ""
    """Once it is over: reached, given up, timed out, or moved if someone moved the goal or the body."""

    @cached_property
    def shortest(self) -> float:
        return self.terrain.shortest(self.start, self.goal, self.radius)


class Navigation(Embodied, kind="navigation"):
    """A body that a force pushes towards a goal, with or without obstacles in the way."""

    class Params(World.Params):
        size: Annotated[Count, Field(ge=10, le=1000)] = Field(
            default=60, description="x and y run from 0 to this."
        )
        directions: Annotated[Count, Field(ge=4, le=72)] = Field(
            default=8, description="How many ways the force can point: F0 along x, and on anticlockwise."
        )
        radius: Annotated[Number, Field(ge=0.75)] = Field(
            default=1, description="The goal's radius. A force moves the body by 1."
        )
        bystanders: Annotated[Count, Field(le=100)] = Field(
            default=2, description="Objects that do nothing, but whose distances are sensed."
        )
        walls: list[tuple[Count, Count, Count, Count]] = Field(
            default=[], description="Blocks of cells, each as [x0, y0, x1, y1]. Walls make the plane a grid."
        )
        obstacles: Annotated[Count, Field(le=200)] = Field(
            default=0, description="How many cups, corners and bars the seed adds to the walls."
        )
        trips: list[Trip] = Field(default=[], description="The first episodes. The seed draws the rest.")
        episodes: Annotated[Count, Field(ge=1, le=1_000_000)] | None = Field(
            default=None, description=f"How many in all: the `trips`, or {EPISODES} if there are none."
        )
        patience: Annotated[Count, Field(ge=1, le=10_000_000)] | None = Field(
            default=None,
            description="The most steps in an episode: 10 times the size, or among walls its square.",
        )

    params: Params

    def __init__(self, params: Params, setting: Setting) -> None:
        super().__init__(params, setting)
        size, directions = params.size, params.directions
        if params.radius > size / 4:
            raise InputError("the goal is too large", "Keep it to a quarter of `size`.", path=("radius",))
        for index, wall in enumerate(params.walls):
            if max(wall) > size:
                raise InputError("this wall is off the plane", f"Stay within {size}.", path=("walls", index))
        self.walls: list[Wall] = [*params.walls, *obstacles(params.obstacles, size, self.generator("walls"))]
        if self.walls and 4 < directions < 8:
            mend = "Use 4 for a rook's moves, or 8 for a king's."
            raise InputError(f"a grid has no {directions} directions", mend, path=("directions",))
        self.terrain = Grid(size, directions, self.walls) if self.walls else Plane(size, directions)
        for index, trip in enumerate(params.trips):
            for key, point in trip:
                self._require_free(point, "trips", index, key)
            if dist(*self._trip(index)) <= params.radius:
                raise InputError("this trip starts at its goal", "Move them apart.", path=("trips", index))
        self.ends_by_itself = True
        self.forces = {f"F{index}": index for index in range(directions)}
        self._named = {
            name: [argument_sense(name, force) for force in self.forces]
            for name in ("AA", "RA", "OD")[: 3 if self.walls else 2]
        }
        self._aims: dict[int, Senses] = {}
        self._places = self.generator("episodes")
        spots = self.generator("bystanders").uniform(0, size, (params.bystanders, 2)).tolist()
        self.bystanders: dict[str, Point] = {f"BD({at + 1})": (x, y) for at, (x, y) in enumerate(spots)}
        self.episodes: list[Episode] = []
        self.trail: list[Point] = []
        """Where the body has been in this episode."""
        self._trips = 1
        self._begin(*self._trip(0))

    @property
    def position(self) -> Point:
        return self.trail[-1]

    @property
    def goal(self) -> Point:
        return self.episodes[-1].goal

    def start(self) -> None:
        self._announce()

    def describe(self) -> Description:
        goal = {"near": {X: self.goal[0], Y: self.goal[1]}, "within": self.params.radius, "distance": "RD"}
        return Description(list(self.forces), list(self.read()), goal)

    def truth(self) -> Truth:
        cut_off = self.episodes[-1].shortest == inf
        return Truth(notes=["No path leads to the latest goal."] if cut_off else [])

    def scores(self) -> dict[str, float]:
        over = [each for each in self.episodes if each.outcome not in ("", "moved")]
        reached = [each for each in over if each.outcome == "reached"]
        failed = [each for each in over if each.outcome != "reached"]
        scores: dict[str, float] = {
            "steps": self.steps,
            "episodes": len(over),
            "reached": len(reached),
            "missed": sum(each.shortest < inf for each in failed),
            "unreachable": sum(each.shortest == inf for each in failed),
            "said_unreachable": sum(each.outcome == "given up" for each in failed),
            "path_length": sum(each.length for each in reached),
        }
        if ratios := [each.length / each.shortest for each in reached if each.shortest]:
            scores["path_ratio"] = round(median(ratios), 9)
        return scores

    def read(self) -> Senses:
        here = self.position
        senses = {**self._place(here), **self._aim(self._bearing())}
        for name, spot in self.bystanders.items():
            senses[name] = dist(here, spot)
        return senses

    def successors(self, senses: Senses) -> Iterator[Senses]:
        point = self.terrain.snap((float(senses[X]), float(senses[Y])))
        for force, direction in self.forces.items():
            yield {"action": force, **self._place(self.terrain.move(point, direction))}

    def give_up(self) -> None:
        self._end("given up")

    def check(self, action: Action) -> None:
        require_known(action.name, [*self.forces, GOAL, "place"], "action")
        if action.name in self.forces:
            numbers(action, {})
        else:
            self._point(action)

    def carry_out(self, action: Action) -> None:
        episode = self.episodes[-1]
        if action.name not in self.forces:
            point = self._point(action)
            episode.outcome = episode.outcome or "moved"
            self._begin(*((self.position, point) if action.name == GOAL else (point, self.goal)))
            self._announce(forced=True)
            if dist(self.position, self.goal) <= self.params.radius:
                self._end("reached")
        elif not episode.outcome:
            self._push(episode, self.forces[action.name])

    def _push(self, episode: Episode, direction: int) -> None:
        here, aims = self.position, self._aim(self._bearing())
        args = {name: aims[self._named[name][direction]] for name in ("AA", "RA")}
        if isinstance(self.terrain, Grid):
            args["OD"] = self.terrain.clearances(here)[direction]
        self.kernel.emit("F", args=args, forced=True)
        self.trail.append(self.terrain.move(here, direction))
        self.steps += 1
        episode.steps += 1
        episode.length += dist(here, self.position)
        patience = self.params.patience or self.params.size * (self.params.size if self.walls else 10)
        if dist(self.position, episode.goal) <= episode.radius:
            self._end("reached")
        elif self.setting.acted and episode.steps >= patience:
            self._end("timed out")

    def _begin(self, start: Point, goal: Point) -> None:
        self.episodes.append(Episode(self.terrain, start, goal, self.params.radius))
        self.trail = [start]

    def _announce(self, forced: bool = False) -> None:
        self.open_episode({X: self.goal[0], Y: self.goal[1]}, forced)

    def _end(self, outcome: str) -> None:
        if not (episode := self.episodes[-1]).outcome:
            episode.outcome = outcome
            self.kernel.call(INTERVAL, partial(self._follow, episode))

    def _follow(self, episode: Episode) -> None:
        if episode is not self.episodes[-1]:
            return  # someone has moved the goal since
        if self.setting.acted and self._trips >= (self.params.episodes or len(self.params.trips) or EPISODES):
            self.finish()
            return
        self._begin(*self._trip(self._trips))
        self._trips += 1
        self._announce()

    def _trip(self, index: int) -> tuple[Point, Point]:
        snap = self.terrain.snap
        if index < len(self.params.trips):
            return snap(self.params.trips[index].start), snap(self.params.trips[index].goal)
        for _ in range(10_000):
            x0, y0, x1, y1 = self._places.uniform(MARGIN, self.params.size - MARGIN, 4).tolist()
            start, goal = snap((x0, y0)), snap((x1, y1))
            if dist(start, goal) > self.params.radius + MARGIN and all(
                map(self.terrain.is_free, (start, goal))
            ):
                return start, goal
        raise InputError("the walls leave no room for a start and a goal", "Use fewer, or list the `trips`.")

    def _point(self, action: Action) -> Point:
        args = numbers(action, dict.fromkeys("xy", (0, self.params.size)))
        if len(args) < 2:
            raise InputError(f"`{action.name}` takes a place", "Write, say, args: {x: 3, y: 4}.")
        self._require_free((args["x"], args["y"]))
        return self.terrain.snap((args["x"], args["y"]))

    def _require_free(self, point: Point, *path: str | int) -> None:
        shown = f"({point[0]:g}, {point[1]:g})"
        if not 0 <= min(point) <= max(point) <= self.params.size:
            raise InputError(f"{shown} is off the plane", f"Stay within 0 to {self.params.size}.", path=path)
        if not self.terrain.is_free(self.terrain.snap(point)):
            raise InputError(f"{shown} is inside a wall", "Choose a free cell.", path=path)

    def _place(self, point: Point) -> dict[str, Value]:
        """The senses that a search is told of each node."""
        senses: dict[str, Value] = {X: point[0], Y: point[1], "RD": dist(point, self.goal)}
        if isinstance(self.terrain, Grid):
            senses.update(zip(self._named["OD"], self.terrain.clearances(point), strict=True))
        return senses

    def _bearing(self) -> int:
        """The direction that points most nearly at the goal."""
        (x, y), directions = self.position, self.params.directions
        return round(atan2(self.goal[1] - y, self.goal[0] - x) / tau * directions) % directions

    def _aim(self, bearing: int) -> Senses:
        """AA and RA of every force, when the goal lies in this direction."""
        if bearing not in self._aims:
            count, half = self.params.directions, self.params.directions // 2
            self._aims[bearing] = {name: f"A{index}" for index, name in enumerate(self._named["AA"])} | {
                name: ((index - bearing + half) % count - half) * 360 / count
                for index, name in enumerate(self._named["RA"])
            }
        return self._aims[bearing]
