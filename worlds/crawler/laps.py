"""Finds the gait in what a robot does, by one criterion for every agent."""

from whyworlds.worlds.crawler.body import Body, Pose

GOOD = 0.9
"""The share of the best speed that counts as having learned to crawl."""
RECENT = 100
"""How many steps stand in for the gait of a robot that has none."""


class Laps:
    """A gait is a cycle of poses that has just been walked twice running. It holds for one body and goal."""

    def __init__(self, body: Body, pose: Pose) -> None:
        self._body = body
        self._poses = [pose]
        self._gains: list[float] = []
        self._visited = {pose: 0}
        self._lap = 0
        self._repeated = 0
        """For how many steps each pose has been the one of a lap before."""
        self._learned: int | None = None
        self._looked = 0

    def look(self, steps: int) -> None:
        """Steps that an agent only had simulated still count towards what it took to learn."""
        self._looked += steps

    def add(self, pose: Pose, gain: float) -> None:
        self._poses.append(pose)
        self._gains.append(gain)
        now = len(self._gains)
        if self._lap and pose == self._poses[now - self._lap]:
            self._repeated += 1
        else:
            self._lap, self._repeated = now - self._visited.get(pose, now), 0
        self._visited[pose] = now
        if self._learned is None and self._lap and self._repeated == self._lap:
            lap = self._gains[-self._lap :]
            if min(lap) >= 0 and sum(lap) / len(lap) >= GOOD * self._body.best_steady_speed > 0:
                self._learned = now - self._lap + self._looked  # the second lap only confirms the first

    def scores(self) -> dict[str, float]:
        best = self._body.best_steady_speed
        scores = {"best_speed": best, "best_speed_stepping_back": self._body.best_speed}
        window = self._lap if 0 < self._lap <= self._repeated else RECENT
        if gains := self._gains[-window:]:
            speed = sum(gains) / window
            scores |= {"gait_speed": speed, "gait_steps_back": sum(gain < 0 for gain in gains)}
            if best:
                scores["gait_share"] = round(speed / best, 9)
        if self._learned is not None:
            scores["steps_to_90"] = self._learned
        return scores
