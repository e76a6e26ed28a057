"""Ho's effective causal learning (On Effective Causal Learning, sections 2 and 3).

A `review` opens an `inquiry` into each effect. The modules, in the order in which a rule passes through them:

    memory, timeline      the events seen so far, and an index to them
    diachronic            3.1: looks back for events that came before the effect by the same delay (`links`)
    partners              3.1: the further causes that make a conjunction
    outcomes, trials      3.1: sorts a link's instances into successes and failures, and judges it
    chance, rounds        3.1: how many instances it takes in a busy world, or in one that runs by the clock
    verdicts              2, 3.2: the link always holds, holds in a context, or has come or ceased to hold
    instances, contexts   3.2: the synchronic causes, as the shortest OR of ANDs, with values merged to ranges
    inquiry               3.1: the nearest causes that explain the effect, as conjunctions or alternatives
    review, staging       3.1: the rules implied by chains; the `findings` that only describe the experimenter
    wording               the findings as rules

`synchronic` is section 3.2 by itself, for an agent that already knows which action is the cause.
"""

from whyworlds.agents.effective.agent import Effective

__all__ = ["Effective"]
