import math
import tracemalloc

import pytest
import simpy
from hypothesis import given, settings
from hypothesis import strategies as st

from whyworlds.core import kernel as kernel_module
from whyworlds.core.clock import Clock
from whyworlds.core.errors import RunError
from whyworlds.core.kernel import Kernel


@pytest.fixture
def kernel():
    return Kernel(Clock())


def heard(kernel, *names, hidden=False):
    ticks = []
    kernel.subscribe(lambda events: ticks.append([e.label for e in events]), names or None, hidden=hidden)
    return ticks


def test_a_tenth_and_two_tenths_is_three_tenths(kernel):
    ticks = heard(kernel)
    kernel.emit("direct", after=0.3)
    kernel.call(0.1, lambda: kernel.emit("chained", after=0.2))
    kernel.run()
    assert ticks == [["chained", "direct"]]
    assert kernel.time == 0.3


def test_a_run_includes_its_end_and_may_end_now(kernel):
    ticks = heard(kernel)
    kernel.emit("a", after=1)
    kernel.emit("b", after=1.000001)
    kernel.run(kernel.clock.ticks(1))
    kernel.run(kernel.now)
    assert ticks == [["a"]]


def test_the_order_within_a_tick_does_not_betray_which_is_the_cause():
    seen = []
    for cause, effect in ("ab", "ba"):
        kernel = Kernel(Clock())
        seen.append(heard(kernel))
        kernel.react(cause, lambda _, kernel=kernel, effect=effect: kernel.emit(effect))
        kernel.emit(cause)
        kernel.run()
    assert seen[0] == seen[1] == [["a", "b"]]


def test_one_states_values_keep_their_order(kernel):
    ticks = heard(kernel)
    kernel.emit("door", "open")
    kernel.emit("door", "closed")
    kernel.run()
    assert ticks == [["door=open", "door=closed"]]


def test_hidden_events_reach_only_those_who_ask(kernel):
    agent, recorder = heard(kernel), heard(kernel, hidden=True)
    kernel.emit("?1", after=1)
    kernel.emit("?1", after=2)
    kernel.emit("a", after=2)
    kernel.run()
    assert agent == [["a"]]
    assert recorder == [["?1"], ["?1", "a"]]
    assert kernel.events == 1


def test_subscriptions_go_by_name_or_by_label(kernel):
    by_name, by_label = heard(kernel, "door"), heard(kernel, "door=open")
    for delay, (name, value) in enumerate([("door", "open"), ("bell", None), ("door", "shut")]):
        kernel.emit(name, value, after=delay)
    kernel.run()
    assert by_name == [["door=open"], ["door=shut"]]
    assert by_label == [["door=open"]]


@pytest.mark.parametrize("delay", [-1, math.nan, math.inf])
def test_impossible_delays_are_refused(kernel, delay):
    with pytest.raises(RunError):
        kernel.emit("a", after=delay)
    with pytest.raises((RunError, ValueError)):
        kernel.timeout(delay)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=8))
def test_simpy_processes_run_as_they_do_on_simpy(jobs):
    def trace(env):
        log, counter = [], simpy.Resource(env, 2)

        def customer(number, arrival, service):
            yield env.timeout(arrival)
            with counter.request() as turn:
                served = turn in (yield turn | env.timeout(3))
                yield env.timeout(service * served)
            log.append((number, env.now, served))

        env.run(env.all_of([env.process(customer(number, *job)) for number, job in enumerate(jobs)]))
        return log

    assert trace(Kernel(Clock())) == trace(simpy.Environment())


def test_a_process_emits_into_the_same_tick_as_other_events(kernel):
    def ringer():
        yield kernel.timeout(kernel.clock.ticks(2))
        kernel.emit("ring")

    ticks = heard(kernel)
    kernel.process(ringer())
    kernel.emit("knock", after=2)
    kernel.run()
    assert ticks == [["knock", "ring"]]


def test_a_loop_with_no_delay_is_stopped_and_named(kernel, monkeypatch):
    monkeypatch.setattr(kernel_module, "MAX_AT_ONCE", 1000)
    kernel.react("echo", lambda _: kernel.emit("echo"))
    kernel.emit("echo")
    with pytest.raises(RunError, match=r"\(echo\).*no delay"):
        kernel.run()


def test_memory_does_not_grow_with_the_number_of_events(kernel):
    kernel.react("a", lambda _: kernel.emit("a", after=1))
    kernel.subscribe(len)
    kernel.emit("a")
    tracemalloc.start()
    kernel.run(kernel.clock.ticks(20_000))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kernel.events == 20_001
    assert peak < 20_000
