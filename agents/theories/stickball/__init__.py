from whyworlds.agents.theories.stickball.theory import Stickball as Stickball
