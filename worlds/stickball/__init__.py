from whyworlds.worlds.stickball.world import Stickball as Stickball
