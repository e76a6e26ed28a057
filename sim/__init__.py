"""A laboratory for causal learning. Each command is also a function here, of the same name."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from whyworlds.core.agent import Agent as Agent
    from whyworlds.core.errors import InputError as InputError
    from whyworlds.core.errors import RunError as RunError
    from whyworlds.core.events import Action as Action
    from whyworlds.core.events import Event as Event
    from whyworlds.core.rules import Rule as Rule
    from whyworlds.core.world import Description as Description
    from whyworlds.core.world import Truth as Truth
    from whyworlds.core.world import World as World

# Loaded on first use, so that `--help` need not wait for numpy.
_HOMES = {
    "Action": "core.events",
    "Agent": "core.agent",
    "Belief": "core.beliefs",
    "Description": "core.world",
    "Event": "core.events",
    "InputError": "core.errors",
    "Report": "runs.report",
    "Rule": "core.rules",
    "RunError": "core.errors",
    "Simulation": "runs.simulation",
    "Theory": "core.theory",
    "Graph": "core.trials",
    "Trial": "core.trials",
    "TrialTheory": "core.trials",
    "Posterior": "core.beliefs.posterior",
    "Rules": "core.beliefs.rules",
    "Truth": "core.world",
    "World": "core.world",
    "batch": "batches.batch",
    "check": "loading.scenario",
    "check_contract": "runs.contract",
    "explain": "logs.explain",
    "fit": "studies.fit",
    "learn": "logs.learn",
    "list": "loading.bundled",
    "load": "loading.scenario",
    "run": "runs.run",
    "schema": "loading.schema",
    "show": "loading.bundled",
    "watch": "viewer.watch",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'whyworlds' has no attribute {name!r}")
    return getattr(import_module(f"whyworlds.{_HOMES[name]}"), name)


def __dir__() -> Any:
    return sorted(_HOMES)
