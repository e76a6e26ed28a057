import json

import pytest

import whyworlds
from whyworlds import Agent, InputError
from whyworlds.core import replay

RULES = [
    {"cause": "App(1, L1)", "effect": "mode=b", "delay": 1},
    {"cause": "?h", "effect": "level+=1", "delay": 0},
]
OBJECTS = {
    "until": 60.5,
    "tick": 0.25,
    "world": {
        "kind": "objects",
        "rules": RULES,
        "background": {"App(1, L1)": 0.2, "?h": 0.2, " odd name ": 0.1},
        "states": {"code": {"values": ["1", "unavailable"]}},
        "streams": 2,
    },
    "interventions": [{"at": 3, "do": "App(1, L1)"}],
}


class Tally(Agent, kind="block-counter"):
    """Notes how it is handed a log."""

    def __init__(self, params, briefing):
        super().__init__(params, briefing)
        self.blocks = []

    def observe(self, events):
        self.blocks.append(None)

    def observe_table(self, table):
        self.blocks.append(table.tick.tolist())

    def believe(self, now):
        return []


def events_of(simulation):
    simulation.subscribe((events := []).extend)
    simulation.run()
    return events


def test_a_replay_has_the_visible_events_the_clock_the_end_and_the_description(tmp_path):
    whyworlds.run(OBJECTS, out=tmp_path / "run")
    assert '"?h"' in (tmp_path / "run" / "events.jsonl").read_text()
    live = whyworlds.Simulation(OBJECTS)
    again = whyworlds.Simulation({"world": {"kind": "log", "path": str(tmp_path / "run")}})
    assert events_of(again) == events_of(live)
    assert (again.time, again.clock.tick) == (60.5, 0.25)
    assert list(again.world.describe().actions) == list(live.world.describe().actions)


@pytest.mark.parametrize(
    ("world", "agent"),
    [
        ({"kind": "stickball", "causes": "random", "trials": 12, "alpha": 0.3}, {"kind": "bayes"}),
        ({"kind": "stickball", "causes": "random", "trials": 8}, {"kind": "experimenter"}),
        ({"kind": "nitrox", "cans": 3}, {"kind": "bayes", "theory": "simultaneous"}),
        ({"kind": "objects", "events": 150, "random": {"types": 4}}, {"kind": "effective"}),
        ({"kind": "objects", "events": 150, "random": {"types": 3}}, {"kind": "statistical"}),
    ],
)
def test_feeding_a_recording_to_an_agent_gives_the_beliefs_that_it_had_live(tmp_path, world, agent):
    scenario = {"world": world, "agents": {"me": agent}} | (
        {"until": 20} if world["kind"] == "nitrox" else {}
    )
    live = whyworlds.run(scenario, seed=5, out=tmp_path / "run")["agents"]["me"]
    for log in (tmp_path / "run", tmp_path / "run" / "events.jsonl"):
        replayed = whyworlds.learn(log, agent["kind"])["agents"][agent["kind"]]
        assert replayed | {"scores": 0} == live | {"scores": 0}
        assert replayed["scores"].keys() <= live["scores"].keys()


@pytest.mark.parametrize("scenario", ["crawler-reverse", "devices-experimenter"])
def test_an_actor_believes_the_same_in_a_replay_though_its_goal_turned_or_it_stopped(tmp_path, scenario):
    ((name, live),) = whyworlds.run(scenario, out=tmp_path / "run")["agents"].items()
    (replayed,) = whyworlds.learn(tmp_path / "run", name)["agents"].values()
    assert replayed | {"scores": 0} == live | {"scores": 0}


def test_a_recorded_log_goes_in_bulk_in_whole_ticks_and_keeps_nanoseconds(write, tmp_path, monkeypatch):
    monkeypatch.setattr(replay, "BLOCK", 101)
    ticks = [1_700_000_000_000_000_001 + row // 2 for row in range(1000)]
    log = write("time,event,value\n" + "".join(f"{tick},a,{row}\n" for row, tick in enumerate(ticks)))
    simulation = whyworlds.Simulation(
        {"world": {"kind": "log", "path": str(log)}, "agents": {"a": {"kind": "block-counter"}}}
    )
    (tmp_path / "run").mkdir()
    whyworlds.runs.recording.record(simulation, tmp_path / "run")
    blocks = simulation.agents["a"].blocks
    assert len(blocks) < 20
    assert all(len(block) % 2 == 0 for block in blocks)
    assert [tick for block in blocks for tick in block] == ticks
    again = whyworlds.Simulation({"world": {"kind": "log", "path": str(tmp_path / "run")}})
    assert list(again.world.kernel.table) == list(simulation.world.kernel.table)


def test_a_replay_can_be_stepped_paused_and_ended_early(write):
    world = {"kind": "log", "path": str(write("time,event\n-1,a\n2,b\n2,c\n3,d\n9,e\n"))}
    simulation = whyworlds.Simulation({"until": 5, "world": world})
    simulation.subscribe(lambda _: simulation.pause(), "b")
    assert simulation.step()
    assert (simulation.time, simulation.world.kernel.events) == (-1, 1)
    assert (simulation.run().time, simulation.world.kernel.events) == (2, 3)
    assert (simulation.run().time, simulation.world.kernel.events) == (5, 4)


def test_an_acting_agent_only_watches_a_plain_log(write):
    log = write("time,event\n1700000000,a\n1800000000,b\n")
    scenario = {"world": {"kind": "log", "path": str(log)}, "agents": {"a": {"kind": "watcher"}}}

    class Watcher(Tally, kind="watcher"):
        """Would act if it were asked."""

        acts = True

        def act(self, now):
            raise AssertionError

    assert whyworlds.run(scenario)["events"] == 2


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("recording.json", lambda text: json.dumps(json.loads(text) | {"format": 2}), "newer whyworlds"),
        ("recording.json", lambda text: text[:50], "cannot read it"),
        ("recording.json", lambda text: text.replace("events.jsonl", "../x.jsonl"), "worlds.0.events"),
        ("events.jsonl", lambda text: text[:-9], r"events.jsonl:\d+: this is not a recorded event"),
        ("events.jsonl", lambda text: text + '{"time": 0, "event": "a"}', "earlier than the line before"),
    ],
)
def test_a_damaged_recording_is_refused(tmp_path, world, name, damage, message):
    whyworlds.run(OBJECTS, out=tmp_path / "run")
    (file := tmp_path / "run" / name).write_text(damage(file.read_text()))
    with pytest.raises(InputError, match=message):
        world(tmp_path / "run")
