from collections import Counter

import numpy as np
import pytest
from bayes.machines import every_graph, simulate, watch
from scipy.stats import chisquare

import whyworlds
from whyworlds import InputError
from whyworlds.core import machines
from whyworlds.core.trials import Trial

CHAIN = {"A": "?1", "B": "A"}


def timeline(simulation, **options):
    seen = []
    simulation.subscribe(
        lambda events: seen.append(
            (events[0].time, [e.name + "!" * e.forced for e in events if not e.given])
        ),
        **options,
    )
    simulation.run()
    return seen


def test_the_numbers_of_graphs_are_the_published_ones():
    assert [machines.count(n) for n in (1, 2, 3, 4, 5, 6, 10)] == [1, 4, 26, 235, 2727, 38699, 6_861_571_205]


def test_a_random_machine_is_uniform_over_the_legal_graphs():
    uniform = iter(np.random.default_rng(0).random(400_000).tolist()).__next__
    drawn = Counter(machines.draw(4, uniform) for _ in range(8000))
    assert set(drawn) == {machines.numbered(causes, "ABCD") for causes in every_graph("ABCD")}
    assert chisquare(list(drawn.values())).pvalue > 0.001


def test_staged_trials_are_shown_as_written():
    trials = [{"moved": ["A", "B"], "repeat": 2}, {"do": "A"}, {"moved": [], "repeat": 0}, {}]
    assert timeline(simulate({"trials": trials})) == [(1, ["A", "B"]), (2, ["A", "B"]), (3, ["A!"]), (4, [])]


def test_hidden_causes_reach_only_those_who_ask_for_them():
    world = {"causes": CHAIN, "alpha": 1, "beta": 1, "trials": 1}
    assert timeline(simulate(world)) == [(1, ["A", "B"])]
    assert timeline(simulate(world), hidden=True) == [(1, ["?1", "A", "B"])]


def test_a_lift_joins_the_trial_that_is_due_or_else_is_one_of_its_own():
    lifts = [{"at": 1, "do": "A"}, {"at": 1.5, "do": "B"}, {"at": 9, "do": "A"}, {"at": 9, "do": "B"}]
    simulation = simulate({"causes": CHAIN, "alpha": 0, "beta": 1, "trials": 2}, interventions=lifts)
    assert timeline(simulation) == [(1, ["A!", "B"]), (1.5, ["B!"]), (2, []), (9, ["A!", "B!"])]


def test_a_lift_postpones_a_staged_trial_and_leaves_it_as_written():
    world = {"causes": CHAIN, "alpha": 0, "trials": [{"moved": "A"}]}
    assert timeline(simulate(world, interventions=[{"at": 1, "do": "B"}])) == [(1, ["B!"]), (2, ["A"])]


@pytest.mark.parametrize("tick", [1e-6, 1])
def test_an_actor_sees_the_staged_trials_and_then_has_a_trial_for_each_turn(tick):
    world = {"causes": CHAIN, "trials": [{"moved": ["A", "B"], "repeat": 3}]}
    simulation = simulate(world, {"kind": "experimenter", "turns": 4, "confidence": 1}, tick=tick)
    seen = timeline(simulation)
    assert [moved for _, moved in seen[:3]] == [["A", "B"]] * 3
    assert [time for time, _ in seen[3:]] == [each.time for each in simulation.agents["it"].experiments]
    assert len(seen) == 7


def test_trials_go_on_up_to_until_unless_they_are_counted():
    assert sum(watch(simulate({}, until=33)).values()) == 33
    assert watch(simulate({"trials": 5, "alpha": 0}, until=33)) == {Trial(): 5}


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("causes: {A: B, B: A}", "among its own causes"),
        ("causes: {A: A}", "among its own causes"),
        ('causes: {A: "?1", B: C}', "unknown ball 'C'"),
        ('causes: {"?1": A}', "cannot be a ball"),
        ("causes: {}", "has no cause"),
        ("causes: randm", "Did you mean 'random'"),
        ("balls: [A, A]", "two balls called 'A'"),
        ("balls: [A, trial]", "marks a trial"),
        ("balls: 0", "not a set of balls"),
        ("balls: 1e9", "not a set of balls"),
        ("trials: [{moved: [a]}]", "Did you mean 'A'"),
        ("trials: [{move: [A]}]", "Did you mean 'moved'"),
        ("trials: [{do: A, repeat: -1}]", "out of range"),
        ("trials: 1e12", "out of range"),
        ("alpha: 1.5", "out of range"),
    ],
)
def test_a_bad_world_is_refused_with_its_line(tmp_path, line, complaint):
    (path := tmp_path / "bad.yaml").write_text(f"world:\n  kind: stickball\n  {line}\n")
    with pytest.raises(InputError, match=f"bad.yaml:3: .*{complaint}"):
        whyworlds.check(path)


def test_staged_trials_with_no_machine_behind_them_refuse_a_lift():
    with pytest.raises(InputError, match="Give the world `causes`"):
        simulate({"trials": [{"moved": "A"}]}).intervene("A")
