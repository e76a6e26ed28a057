import json
import os
import random
import subprocess
import sys

import networkx as nx
import pytest

import whyworlds
from whyworlds import Agent, Belief, Simulation, World
from whyworlds.runs.contract import ContractError
from whyworlds.runs.output import new_file

NOISY = {
    "until": 300,
    "world": {"kind": "objects", "random": {"types": 5, "contexts": 0.5, "probability": [0.7, 1]}},
    "agents": {"learner": {"kind": "effective"}},
}


def listen(simulation):
    events = []
    simulation.subscribe(events.extend, hidden=True)
    return events


def test_stepping_gives_the_same_report_as_running():
    simulation, steps = Simulation(NOISY), 0
    while simulation.step():
        simulation.beliefs("learner")
        steps += 1
    assert steps > 20
    assert simulation.report() == whyworlds.run(NOISY)


def test_a_subscriber_can_pause_and_the_run_goes_on_from_there():
    simulation = Simulation(NOISY)
    events = listen(simulation)
    simulation.subscribe(lambda _: simulation.pause(), ["e1"])
    simulation.run()
    assert (events[-1].name, simulation.time, simulation.finished) == ("e1", events[-1].time, False)
    while not simulation.finished:
        simulation.run()
    assert simulation.report() == whyworlds.run(NOISY)


def test_adding_an_observer_changes_nothing_for_the_others():
    crowded = whyworlds.run(NOISY, set={"agents.another.kind": "statistical"})
    alone = whyworlds.run(NOISY)
    assert (crowded["events"], crowded["agents"]["learner"]) == (alone["events"], alone["agents"]["learner"])


def test_live_interventions_replay_exactly():
    live = Simulation(NOISY)
    events = listen(live)
    live.intervene("e1")
    for time in (10, 20.5):
        live.run(time).intervene("e2")
        live.intervene("e3", at=time + 1)
    live.run()
    replay = Simulation(NOISY | {"interventions": [each.model_dump() for each in live.interventions]})
    replayed = listen(replay)
    replay.run()
    assert [event.time for event in events if event.forced] == [0, 10.000001, 11, 20.500001, 21.5]
    assert replayed == events


def test_the_past_cannot_be_intervened_on():
    with pytest.raises(whyworlds.InputError, match="has passed"):
        Simulation(NOISY).run(5).intervene("e1", at=5)


def test_one_seed_gives_the_same_output_in_any_process(tmp_path):
    (path := tmp_path / "noisy.yaml").write_text(json.dumps(NOISY))

    def output(seed, hash_seed):
        command = [sys.executable, "-m", "whyworlds", "run", path, "--json", "--seed", seed]
        return subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": hash_seed})

    assert output("3", "1") == output("3", "2") != output("4", "1")


def test_a_plain_run_imports_no_heavy_library():
    heavy = {"pygame", "scipy", "matplotlib", "networkx", "pandas", "duckdb"}
    code = "import sys, whyworlds; str(whyworlds.run('stickball-common')); print(*sys.modules)"
    assert not heavy & set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


def test_a_failed_expectation_exits_with_1_and_says_what_was_found(cli):
    code, out, _ = cli("run", "stickball-common", "--set", "expect.events=1000")
    assert code == 1
    assert "FAILED events: expected 1000; found" in out


def test_a_saved_run_holds_its_report_graphs_and_a_scenario_that_repeats_it(tmp_path):
    report = whyworlds.run(NOISY, seed=7, out=tmp_path / "run")
    assert json.loads((tmp_path / "run/report.json").read_text()) == report
    assert whyworlds.run(tmp_path / "run")["agents"] == report["agents"]
    assert set(nx.read_graphml(tmp_path / "run/truth.graphml").edges) == set(
        map(tuple, report["truth"]["edges"])
    )
    assert set(nx.read_graphml(tmp_path / "run/graph-learner.graphml").edges) == set(report.graph().edges)
    history = [json.loads(line) for line in (tmp_path / "run/beliefs.jsonl").read_text().splitlines()]
    assert (history[0]["rules"], history[-1]["rules"]) == ([], report["agents"]["learner"]["rules"])


def test_a_folder_in_use_is_left_alone_and_a_failed_run_leaves_nothing(cli, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert cli("run", "stickball-common", "--out", tmp_path).code == 2
    with pytest.raises(whyworlds.RunError):
        whyworlds.run(NOISY, set={"until": 1e6, "max_events": 10, "agents": {}}, out=tmp_path / "run")
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_names_stay_text_in_a_terminal_and_a_notebook():
    name = "[bold]<b>\x1b[2J"
    world = {"kind": "objects", "actions": [name], "rules": [{"cause": name, "effect": "b"}]}
    report = whyworlds.run({"world": world})
    assert "[bold]<b>\\x1b[2J -> b" in str(report)
    assert "[bold]&lt;b&gt;" in report._repr_html_()


class Unseeded(World, kind="test-unseeded"):
    def start(self):
        self.kernel.emit("a", after=random.random())


class Tally(Belief):
    def __init__(self, count):
        self.count = count

    def report(self):
        return {"count": self.count}


class Counter(Agent, kind="test-counter"):
    count = 0

    def observe(self, events):
        self.count += len(events)

    def believe(self, now):
        return [Tally(self.count)]


class Restless(Counter, kind="test-restless"):
    def believe(self, now):
        self.count += 1
        return super().believe(now)


class Careless(Counter, kind="test-careless"):
    def observe_table(self, table):
        self.count += 1


class Confused(Counter, kind="test-confused"):
    count = float("nan")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"world": {"kind": "test-unseeded"}}, "two runs of one seed"),
        ({"agents.learner.kind": "test-restless"}, "paused and inspected"),
        ({"agents.learner.kind": "test-careless"}, "replayed as a table"),
        ({"agents.learner.kind": "test-confused"}, "finite numbers"),
    ],
)
def test_the_contract_check_names_the_broken_promise(change, words):
    sound = whyworlds.load(NOISY, set={"agents.learner.kind": "test-counter"})
    whyworlds.check_contract(sound)
    with pytest.raises(ContractError, match=words):
        whyworlds.check_contract(sound, set=change)


def test_a_file_that_takes_the_name_meanwhile_is_kept_beside_ours(tmp_path):
    with pytest.raises(whyworlds.RunError, match="appeared"), new_file(tmp_path / "film.gif") as draft:
        draft.write_text("ours")
        (tmp_path / "film.gif").write_text("theirs")
    assert (tmp_path / "film.gif").read_text() == "theirs"
    assert sorted(each.read_text() for each in tmp_path.iterdir()) == ["ours", "theirs"]


@pytest.mark.parametrize(
    ("action", "beliefs", "complaint"),
    [
        ("A", [], r"act\(\) of 'a' gave 'A'. Return Action"),
        (None, whyworlds.Rules([]), r"believe\(\) of 'a' gave a Rules. Return a list"),
        (whyworlds.Action("Z"), [], "'a' does what world 'stickball' does not offer: unknown"),
    ],
)
def test_a_slip_in_an_agent_is_named(action, beliefs, complaint):
    class Slipping(Agent, kind="slipping"):
        acts = True

        def observe(self, events):
            pass

        def act(self, now):
            return action

        def believe(self, now):
            return beliefs

    with pytest.raises(whyworlds.RunError, match=complaint):
        whyworlds.check_contract(
            {"until": 3, "world": {"kind": "stickball"}, "agents": {"a": {"kind": "slipping"}}}
        )


def test_an_edited_plugin_is_run_again(tmp_path):
    plugin = tmp_path / "bells.py"
    for rings in 1, 2:
        plugin.write_text(
            "from whyworlds import World\n"
            "class Bells(World, kind='bells'):\n"
            "    def start(self):\n"
            f"        for at in range({rings}): self.kernel.emit('ring', after=at)\n"
        )
        assert whyworlds.run({"world": {"kind": "bells"}}, plugins=[plugin])["events"] == rings


def test_a_rule_learner_is_scored_on_edges_where_the_truth_has_no_rules():
    world = {"kind": "devices", "causes": {"B": "A", "C": "B"}, "base_rate": 0.02}
    scores = [
        whyworlds.run({"until": until, "world": world, "agents": {"a": {"kind": "statistical"}}})["agents"]
        for until in (1, 3000)
    ]
    assert [each["a"]["scores"]["edge_f1"] for each in scores] == [0, 1]
