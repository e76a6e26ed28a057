from math import log

import numpy as np
import pytest
from bayes.machines import UNIFORM, edges, every_graph, likelihood, posterior, simulate, watch
from scipy import stats
from scipy.special import betaln

import whyworlds
from whyworlds import InputError
from whyworlds.agents.bayes.priors import find_priors, log_logistic, substitute
from whyworlds.agents.bayes.quadrature import Proposal, integrate
from whyworlds.agents.theories.stickball import theory


@pytest.mark.parametrize(
    ("written", "law"),
    [
        ({"prior": "uniform", "min": 2, "max": 5}, stats.uniform(2, 3)),
        ({"prior": "loguniform", "min": 0.01, "max": 10}, stats.loguniform(0.01, 10)),
        ({"prior": "beta", "a": 0.5, "b": 4}, stats.beta(0.5, 4)),
        ({"prior": "gamma", "mean": 3, "shape": 2}, stats.gamma(2, scale=1.5)),
        ({"prior": "lognormal", "median": 2, "sigma": 0.7}, stats.lognorm(0.7, scale=2)),
    ],
)
def test_each_prior_is_the_distribution_of_its_name(written, law):
    ((_, prior),) = find_priors({"x": written})
    centre, scale = prior.bulk()
    x, step = np.linspace(centre - 20 * scale, centre + 20 * scale, 40_001, retstep=True)
    assert np.exp(prior.log_density(x)).cumsum() * step == pytest.approx(law.cdf(prior.value(x)), abs=1e-3)


def test_a_prior_may_stand_at_any_depth():
    settings = {"delay": {"gamma": {"mean": UNIFORM, "shape": 5}}, "prior": 0.5, "powers": [0.1, UNIFORM]}
    paths = [path for path, _ in find_priors(settings)]
    filled = substitute(settings, dict.fromkeys(paths, 0.3))
    assert filled == {"delay": {"gamma": {"mean": 0.3, "shape": 5}}, "prior": 0.5, "powers": [0.1, 0.3]}
    assert settings["powers"][1] == UNIFORM


def binomial(p, hits, trials):
    return hits * np.log(p) + (trials - hits) * np.log1p(-p)


@pytest.mark.parametrize(
    ("dimensions", "log_likelihood", "expected"),
    [
        (1, lambda p: binomial(p[0], 3, 10**6), betaln(4, 10**6 - 2)),
        (
            1,
            lambda p: np.logaddexp(binomial(p[0], 100, 1000), binomial(p[0], 900, 1000)),
            log(2) + betaln(101, 901),
        ),
        (1, lambda p: np.where(abs(p[0] - 0.3) < 0.001, 0, -np.inf), log(0.002)),
        # A product of two uniform numbers has the density -log(x), which is nearly flat across this ridge.
        (2, lambda p: binomial(p[0] * p[1], 3500, 10_000), betaln(3501, 6501) + log(-log(0.35))),
        (5, lambda p: binomial(p, 30, 100).sum(axis=0), 5 * betaln(31, 71)),
    ],
    ids=["far in a tail", "two peaks", "a narrow window", "a curved ridge", "five dimensions"],
)
def test_awkward_integrals_match_their_closed_forms(dimensions, log_likelihood, expected):
    def density(x):
        return log_logistic(x).sum(axis=1) + log_likelihood(1 / (1 + np.exp(-x.T.clip(-35, 35))))

    sample = integrate(density, Proposal(np.zeros(dimensions), np.eye(dimensions)))
    assert sample.log_integral == pytest.approx(expected, abs=0.04)


@pytest.mark.parametrize(("trials", "listed"), [(6, 5), (150, 5), (12, 0)])
def test_unknown_parameters_match_a_fine_grid_within_the_stated_error(trials, listed, monkeypatch):
    monkeypatch.setattr(theory, "LISTED", listed)
    agent = {"alpha": UNIFORM, "beta": {"prior": "beta", "a": 3, "b": 1}, "top": 26 if listed else 3}
    simulation = simulate({"balls": 3, "trials": trials, "lifts": 0.3}, agent, seed=trials)
    seen, graphs = watch(simulation), list(every_graph("ABC"))
    nodes, widths = np.polynomial.legendre.leggauss(60)
    alpha, beta = np.meshgrid((nodes + 1) / 2, (nodes + 1) / 2)
    prior = np.outer(widths, widths) / 4 * 3 * beta**2 / len(graphs)
    joint = np.array([likelihood(graph, seen, alpha, beta) * prior for graph in graphs])
    expected, (found,) = joint.sum(axis=(1, 2)) / joint.sum(), simulation.beliefs("it")
    assert (error := found.approximation.error) < 0.004
    assert [found.probability(edges(graph)) for graph in graphs] == pytest.approx(expected, abs=4 * error)
    assert found.hypotheses[0].probability == pytest.approx(expected.max(), abs=4 * error)
    assert found.hypotheses[0].log_likelihood == pytest.approx(
        log(joint.sum(axis=(1, 2)).max() * 26), abs=0.04
    )
    assert found.log_evidence == pytest.approx(log(joint.sum()), abs=0.04)
    assert found.parameters["beta"].mean == pytest.approx((joint * beta).sum() / joint.sum(), abs=0.01)


def test_a_parameter_has_its_conjugate_posterior():
    """One ball that always follows its cause shows each of the cause's movements."""
    staged = [{"moved": "A", "repeat": 30}, {"repeat": 70}]
    found = posterior({"balls": 1, "beta": 1, "trials": staged}, {"alpha": {"prior": "beta", "a": 2, "b": 5}})
    law = stats.beta(32, 75)
    assert found.parameters["alpha"] == pytest.approx([law.mean(), law.std(), *law.interval(0.95)], abs=0.006)


def test_evidence_that_no_value_explains_is_reported_as_such():
    assert posterior({"beta": 0, "trials": [{"moved": "A"}]}, {"alpha": UNIFORM}).unexplained


def test_the_settings_in_force_come_from_the_world_unless_they_are_given():
    settings = simulate({"alpha": 0.2, "beta": 0.9}, {"beta": UNIFORM, "delta": 2}).agents["it"].settings
    assert (settings["alpha"], settings["beta"], settings["delta"]) == (0.2, UNIFORM, 2)


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("alpha: 1.5", "out of range"),
        ("alpha: unknown", "write a prior"),
        ("alhpa: 0.5", "Did you mean 'alpha'"),
        ("theroy: stickball", "Did you mean 'theory'"),
        ("theory: stikball", "Did you mean 'stickball'"),
        ("alpha: {prior: unifrom}", "Did you mean 'uniform'"),
        ("alpha: {prior: beta, a: 1}", "'b' is missing"),
        ("alpha: {prior: uniform, min: 0.5, max: 0.2}", "min must be below max"),
        ("alpha: {prior: uniform, max: 2}", "does not suit"),
        ("alpha: {prior: gamma, mean: 0.5, shape: 1}", "does not suit"),
        ("top: {prior: uniform, min: 1, max: 9}", "does not suit"),
    ],
)
def test_a_bad_parameter_of_the_theory_is_refused_with_its_line(tmp_path, line, complaint):
    text = f"world: {{kind: stickball}}\nagents:\n  it:\n    kind: bayes\n    {line}\n"
    (path := tmp_path / "bad.yaml").write_text(text)
    with pytest.raises(InputError, match=f"bad.yaml:5: .*{complaint}"):
        whyworlds.check(path)
