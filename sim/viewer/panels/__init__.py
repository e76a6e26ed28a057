"""A panel for each type of belief."""

from typing import Any

from whyworlds.core.beliefs import Belief
from whyworlds.core.beliefs.explanations import Explanations
from whyworlds.core.beliefs.plan import Plan
from whyworlds.core.beliefs.posterior import Posterior
from whyworlds.core.beliefs.rules import Rules
from whyworlds.viewer.panels.explanations import ExplanationsPanel
from whyworlds.viewer.panels.panel import Panel
from whyworlds.viewer.panels.plan import PlanPanel
from whyworlds.viewer.panels.posterior import PosteriorPanel
from whyworlds.viewer.panels.rules import RulesPanel
from whyworlds.viewer.panels.sections import SectionsPanel

PANELS: dict[type[Belief], type[Panel[Any]]] = {
    Explanations: ExplanationsPanel,
    Plan: PlanPanel,
    Posterior: PosteriorPanel,
    Rules: RulesPanel,
}


def panel_for(belief: Belief) -> type[Panel[Any]]:
    return next((panel for cls, panel in PANELS.items() if isinstance(belief, cls)), SectionsPanel)
