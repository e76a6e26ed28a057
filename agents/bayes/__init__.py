from whyworlds.agents.bayes.agent import Bayes as Bayes
