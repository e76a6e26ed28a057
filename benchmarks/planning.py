"""The planner against search and reinforcement learning, in navigation and on the crawling robot.

Nothing here is timed: every figure is a count of steps or expansions, on seeds that no tuning has seen.

Open plane. The paper's two trips and 1,000 random ones; then runs whose trips are all random.

Obstacles. Random fields of cups, corners and bars on a 61 x 61 grid. The planner keeps its chart from trip to
trip, as A* keeps nothing, so the first trip is also shown alone. An expansion is a request to the world or a
node of the planner's own search. `Runs` are the straight runs that it also checks against its chart.

Crawler. Steps until a gait with no step back has 90% of the speed of the best such gait, which Karp's
algorithm gives exactly. The planner must have walked a lap of it, and go on to repeat that lap. A baseline
gets the earlier of that and the moment when it merely holds one, looked for as the steps grow by 3%.

Tuning. `--tune` tries every setting in GRIDS on seeds 0 to 8, for each kind of body apart, and prints the one
with the least median. TUNED is what it printed. The planner has one setting for all bodies.
"""

import sys
from collections.abc import Iterable, Iterator
from itertools import product
from math import inf
from statistics import median

from whyworlds import Simulation, load
from whyworlds.core.beliefs.plan import Plan
from whyworlds.worlds.crawler.body import MOVES
from whyworlds.worlds.crawler.laps import GOOD, Laps

SEEDS = range(1000, 1020)
PLANNER = {"kind": "planner"}
BODIES = {
    "The default body": {},
    "Random bodies": {"variation": 0.3},
    "Joints four times finer": {"alpha_positions": 33, "beta_positions": 49},
}
USUAL, RANDOM, FINE = BODIES
R_MAX = {"optimism": [0.1, 0.14, 0.2, 1000], "penalty": [0, 0.5, 2], "discount": [0.95, 0.99]}
Q_LEARNING = {
    "optimism": [0.05, 0.1, 0.125, 0.15, 0.2],
    "penalty": [0.2, 0.5, 1, 2],
    "discount": [0.9, 0.95, 0.98],
    "epsilon": [0, 0.05],
}
GRIDS = {
    (USUAL, "r-max"): R_MAX,
    (RANDOM, "r-max"): R_MAX,
    (FINE, "r-max"): {"optimism": [0.04, 1000], "penalty": [0.5], "discount": [0.99, 0.999]},
    (USUAL, "q-learning"): Q_LEARNING,
    (RANDOM, "q-learning"): Q_LEARNING,
}
TUNED = {
    (USUAL, "r-max"): {"optimism": 0.14, "penalty": 0.5, "discount": 0.95},
    (RANDOM, "r-max"): {"optimism": 0.2, "penalty": 0.5, "discount": 0.95},
    (FINE, "r-max"): {"optimism": 0.04, "penalty": 0.5, "discount": 0.999},
    (USUAL, "q-learning"): {"optimism": 0.15, "penalty": 0.5, "discount": 0.98, "epsilon": 0},
    (RANDOM, "q-learning"): {"optimism": 0.125, "penalty": 2, "discount": 0.98, "epsilon": 0},
}
TARGETS = {"r-max": 2, "q-learning": 20}
FINE_TARGET = 5
MOST_STEPS = 20_000


def table(*rows: Iterable[object]) -> None:
    head, *body = [[str(cell) for cell in row] for row in rows]
    for row in (head, ["---"] * len(head), *body):
        print(f"| {' | '.join(row)} |")
    print(flush=True)


def simulation(world: dict, agent: dict, seed: int, **more: object) -> Simulation:
    return Simulation(load({"world": world, "agents": {"a": agent}, **more}), seed)


def scores(world: dict, agent: dict, seed: int, **more: object) -> dict[str, float]:
    return simulation(world, agent, seed, **more).run().scores()["a"]


def open_plane() -> Iterator[tuple]:
    yield "Open plane", "Figure", "Target"
    paper = Simulation(load("navigation", set={"world.episodes": 1002}), SEEDS[0]).run().report()["agents"]
    planner, search = paper["planner"]["scores"], paper["search"]["scores"]
    notes = "; ".join(paper["planner"]["plan"]["notes"]).replace("*", r"\*")
    yield "The paper's two trips", notes, "2, then 4"
    yield "Expansions in 1,002 trips", f"{planner['expansions']}; best-first {search['expansions']:,}", "4"
    yield "Path length over best-first's", f"{planner['path_length'] / search['path_length']:.4f}", "1"
    counts = [scores({"kind": "navigation"}, PLANNER, seed)["expansions"] for seed in SEEDS]
    yield "Expansions from random first trips", f"{min(counts)} to {max(counts)}", "4"


def obstacles() -> Iterator[tuple]:
    yield (
        "Obstacles",
        "Trips",
        "Expansions",
        "Runs",
        "A*'s expansions",
        "Lead (target 10x)",
        "Path over shortest (target 1.2)",
        "Missed",
        "Unreachable, said so",
    )
    for count, trips in product((3, 6, 12), (1, 10)):
        world = {"kind": "navigation", "obstacles": count, "episodes": trips}
        seeds = SEEDS if trips == 1 else SEEDS[:6]
        ours, theirs = (
            [scores(world, agent, seed) for seed in seeds]
            for agent in (PLANNER, {"kind": "best-first", "astar": True})
        )
        total = {name: sum(each.get(name, 0) for each in ours) for name in ours[0]}
        searched = sum(each["expansions"] for each in theirs)
        yield (
            count,
            f"{trips} in each of {len(seeds)} fields",
            f"{total['expansions']:,}",
            f"{total['lines']:,}",
            f"{searched:,}",
            f"{searched / total['expansions']:.1f}x",
            f"{median(each['path_ratio'] for each in ours if each['reached']):.3f}",
            total["missed"],
            f"{total['unreachable']}, {total['said_unreachable']}",
        )


def is_good(body, pose: tuple[float, float], gait: Iterable[str]) -> bool:
    gains = []
    for action in gait:
        pose, gain = body.step(pose, action)
        gains.append(gain)
    return bool(gains) and min(gains) >= 0 and sum(gains) / len(gains) >= GOOD * body.best_steady_speed


def steps_to_learn(body: dict, agent: dict, seed: int) -> float:
    run = simulation({"kind": "crawler", "steps": MOST_STEPS, **body}, agent, seed)
    world, steps = run.stage("a").world, 0
    while not run.finished and "steps_to_90" not in world.scores():
        run.run(steps := steps + 1 + steps // 33)
        plan = Plan() if agent is PLANNER else run.agents["a"].believe(0)[0]
        if plan.gait and is_good(world.body, (plan.start["α"], plan.start["β"]), plan.gait):
            return min(steps, world.scores().get("steps_to_90", inf))
    return world.scores().get("steps_to_90", inf)


def learning() -> Iterator[tuple]:
    yield "Crawler, median of 20", "Planner", "Baseline", "Its steps", "Lead", "Target"
    for name, body in BODIES.items():
        ours = median(steps_to_learn(body, PLANNER, seed) for seed in SEEDS)
        for kind in [kind for each, kind in TUNED if each == name]:
            setting = TUNED[name, kind]
            theirs = median(steps_to_learn(body, {"kind": kind, **setting}, seed) for seed in SEEDS)
            shown = ", ".join(f"{key} {value}" for key, value in setting.items())
            target = FINE_TARGET if name == FINE else TARGETS[kind]
            yield (
                name,
                f"{ours:g}",
                f"{kind} ({shown})",
                f"{theirs:,g}",
                f"{theirs / ours:.1f}x",
                f"{target}x",
            )


def changes() -> Iterator[tuple]:
    yield (
        "20 random bodies",
        "Least share of the best speed (target 0.9)",
        "Gaits with a step back (target 0)",
        "Median steps to 90%",
        "Most new steps tried",
    )
    for name, change in {
        "No change": None,
        "The goal turns (target: no new step)": {"do": "goal", "args": {"direction": "backward"}},
        "A shorter forearm": {"do": "body", "args": {"forearm": 1.3}},
        "A joint with less range": {"do": "body", "args": {"beta_min": -10}},
    }.items():
        world = {"kind": "crawler", "steps": 500, **BODIES[RANDOM]}
        interventions = [{"at": 200, **change}] if change else []
        runs = [scores(world, PLANNER, seed, interventions=interventions) for seed in SEEDS]
        runs = [each for each in runs if each["best_speed"]]  # an injury can leave no gait at all
        yield (
            f"{name}: {len(runs)} can crawl",
            f"{min(each['gait_share'] for each in runs):.3f}",
            sum(each["gait_steps_back"] > 0 for each in runs),
            f"{median(each.get('steps_to_90', inf) for each in runs):g}",
            max(each["explored_for_goal"] for each in runs),
        )


def trial(body, pose: tuple[float, float], agent, most: float) -> float:
    """`steps_to_learn` for a baseline, with no kernel in between, so that a wide grid is affordable."""
    laps, actions, states, due = Laps(body, pose), list(MOVES), agent.states, 0
    states[pose] = 0
    for steps in range(1, int(most)):
        action = agent.pick(state := agent.state)
        pose, gain = body.step(pose, actions[action])
        agent.state = states.setdefault(pose, len(states))
        agent.learn(state, action, gain - agent.params.penalty * (gain < 0), agent.state)
        laps.add(pose, gain)
        if steps >= due:
            due, gait = steps + 10 + steps // 20, agent.gait()
            if gait and is_good(body, list(states)[gait[0][0]], [actions[each] for _, each in gait]):
                return steps
            if "steps_to_90" in laps.scores():
                return steps
    return inf


def tune() -> None:
    for (name, kind), grid in GRIDS.items():
        world, best, bodies = {"kind": "crawler", **BODIES[name]}, (MOST_STEPS, {}), {}
        for values in product(*grid.values()):
            setting, results = dict(zip(grid, values, strict=True)), []
            for seed in range(9):
                run = simulation(world, {"kind": kind, **setting}, seed)
                made = run.stage("a").world
                body = bodies.setdefault(seed if name == RANDOM else None, made.body)
                results.append(trial(body, made.pose, run.agents["a"], best[0]))
                if results.count(inf) > 4:
                    break  # its median cannot be the least
            else:
                best = median(results), setting
        print(f"{name}, {kind}: {best[0]} steps with {best[1]}", flush=True)


if __name__ == "__main__":
    if "--tune" in sys.argv:
        tune()
    else:
        for rows in (open_plane, obstacles, learning, changes):
            table(*rows())
