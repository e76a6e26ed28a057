"""Time as whole ticks, so that simultaneous means equal."""

from whyworlds.core.errors import RunError

DEFAULT_TICK = 1e-6
LAST_TICK = 2**62


class Clock:
    """Converts between a scenario's unit of time and the kernel's ticks."""

    __slots__ = ("rate", "tick")

    def __init__(self, tick: float = DEFAULT_TICK) -> None:
        self.tick = tick
        # Dividing by a whole rate gives 0.3, where multiplying by the tick gives 0.30000000000000004.
        self.rate = float(f"{1 / tick:.15g}")

    def ticks(self, time: float) -> int:
        scaled = time * self.rate
        if not abs(scaled) <= LAST_TICK:
            raise RunError(f"The time {time} does not fit on a clock with ticks of {self.tick}.")
        return round(scaled)

    def time(self, ticks: float) -> float:
        return ticks / self.rate
