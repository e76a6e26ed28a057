"""What the complete theory concludes from a study, averaged over some settings of its parameters."""

import numpy as np

from whyworlds.agents.theories.nitrox.histories import Histories
from whyworlds.agents.theories.nitrox.likelihood import Likelihood
from whyworlds.agents.theories.nitrox.reading import ANSWERS, Reading, explanations
from whyworlds.agents.theories.nitrox.settings import Settings, joined
from whyworlds.agents.theories.nitrox.study import Study
from whyworlds.agents.theories.nitrox.trial import Table, Trial
from whyworlds.core.beliefs.explanations import SPONTANEOUS, TAP, Explanations
from whyworlds.core.beliefs.posterior import Approximation, Posterior
from whyworlds.core.delays import Floats
from whyworlds.core.nitrox import HIDDEN
from whyworlds.core.theory import Average
from whyworlds.core.world import Edge

_NEGLIGIBLE = 1e-9
_CASCADES = "waves within one frame are taken to spread outwards from one can"


class UnexplainedError(Exception):
    """Its argument is the likelihood of a trial that cannot have happened."""


def conclude(settings: Settings, weights: Floats, study: Study, now: int) -> Average:
    trial = study.trials[-1]
    past = study.past((_verdict, settings.key), lambda over: settings.gather(_verdict, over, now))
    present = list(settings.likelihoods(trial, now))
    verdicts = np.stack([*past, joined([(rows, _verdict(each)) for rows, each in present])], axis=1)
    readings = [(rows, Reading(each)) for rows, each in present]
    reach = joined([(rows, each.reach) for rows, each in readings])
    causes = joined([(rows, each.causes) for rows, each in readings])
    histories = Histories([(each, weights[rows]) for rows, each in readings])

    logs, errors, *chances = np.tensordot(weights, verdicts, 1).T
    answers = [dict(zip(ANSWERS, each, strict=True)) for each in np.minimum(chances, 1).T.tolist()]
    mean_causes = np.minimum(np.tensordot(weights, causes, 1), 1)
    posterior = Posterior(
        best := histories.best(),
        _edges(trial.table, mean_causes[:-2]),
        log_evidence=float(logs.sum()),
        count=histories.count(best),
        weigh=histories.weigh,
        approximation=Approximation(_CASCADES, float(errors.max())) if errors.any() else None,
    )
    answer = Explanations(
        answers[-1],
        dict(zip(trial.table.names, np.minimum(weights @ reach, 1).tolist(), strict=True)),
        {name: _causes(trial, mean_causes, name) for name in trial.blasts},
        answers if len(answers) > 1 else (),
    )
    table = np.hstack([each.reshape(len(weights), -1) for each in (verdicts[..., 2:], reach, causes)])
    return Average((posterior, answer), table)


def _verdict(like: Likelihood) -> Floats:
    """For each setting: the log evidence, the error of the answers, and the answers.

    Two cans in a cascade leave no order out. For more, the error is gauged by erring the other way.
    """
    if (logs := like.log_evidence).min() == -np.inf:
        raise UnexplainedError(like)
    answers, error = explanations(like), np.zeros_like(logs)
    if any(len(cascade.cans) > 2 for cascade in like.cascades):
        other = explanations(Likelihood(like.waves, any_side=True))
        error = abs(other - answers).max(axis=1) + _NEGLIGIBLE
    return np.column_stack([logs, error, answers])


def _edges(table: Table, waves: Floats) -> dict[Edge, float]:
    possible = np.argwhere(waves > (0 if table.pairs else _NEGLIGIBLE)).tolist()
    chances = {(table.names[cause], table.names[can]): float(waves[cause, can]) for cause, can in possible}
    return dict.fromkeys(table.pairs, 0.0) | chances


def _causes(trial: Trial, causes: Floats, can: str) -> dict[str, float]:
    if trial.blasts[can].tapped:
        return {TAP: 1.0}
    names, chances = [*trial.table.names, HIDDEN, SPONTANEOUS], causes[:, trial.table.index[can]]
    likeliest = np.argsort(-chances, kind="stable")[: np.count_nonzero(chances > _NEGLIGIBLE)]
    return {names[cause]: float(chances[cause]) for cause in likeliest}
