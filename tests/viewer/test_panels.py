from itertools import combinations

import pygame
import pytest

from whyworlds.core.agent import Agent
from whyworlds.core.beliefs import Belief, Beliefs, Section
from whyworlds.core.beliefs.rules import Rules
from whyworlds.core.events import Event
from whyworlds.core.rules import Rule
from whyworlds.core.world import Truth, World
from whyworlds.viewer.canvas import Canvas
from whyworlds.viewer.drawing import Drawing
from whyworlds.viewer.mind import Mind
from whyworlds.viewer.panels.history import MOST_SAMPLES, History
from whyworlds.viewer.panels.panel import Reading
from whyworlds.viewer.tape import LANE_LENGTH, MOST_LANES, Tape
from whyworlds.viewer.timeline import Timeline
from whyworlds.viewer.view import View

NAMES = [
    "Größenverhältnis des Überdruckventils",
    "café crème près de la fenêtre",
    "θερμοκρασία\n\0" + "x" * 500,
]
MANY = [{"cause": f"{NAMES[0]} {i}", "effect": f"e{i}", "when": {NAMES[1]: "ouvert"}} for i in range(200)]
CROWDED = {
    "stickball": ({"balls": NAMES, "lifts": 0.5}, "bayes"),
    "nitrox": ({"cans": {name: [x, x % 2] for x, name in enumerate(NAMES)}}, "bayes"),
    "devices": ({"components": NAMES, "causes": {NAMES[1]: NAMES[0]}}, "bayes"),
    "objects": (
        {"rules": MANY, "initial": {NAMES[1]: "ouvert"}, "actions": [r["cause"] for r in MANY]},
        "told",
    ),
    "navigation": ({"obstacles": 3}, "planner"),
    "crawler": ({}, "planner"),
}


class Told(Agent, kind="told"):
    def observe(self, events):
        pass

    def believe(self, now):
        return [Rules([Rule.model_validate(rule) for rule in MANY])]


def mind_with(*moments):
    mind = Mind("learner", "any")
    for time, rules in enumerate(moments):
        mind.note(Reading(time, Beliefs([Rules([Rule.model_validate(rule) for rule in rules])]), Truth(), {}))
    return mind


@pytest.mark.parametrize("size", [(1024, 640), (1920, 1080)])
@pytest.mark.parametrize("kind", CROWDED)
def test_no_text_is_clipped_or_overlaps_another(watching, kind, size):
    params, agent = CROWDED[kind]
    scenario = {"title": NAMES[0] * 9, "until": 25, "captions": [{"at": 0, "text": " ".join(NAMES) * 3}]}
    scenario |= {"world": {"kind": kind, **params}, "agents": {name: {"kind": agent} for name in NAMES[:2]}}
    user = watching(scenario, size=size)
    user.press("end")
    for toggle in ("bayes", "truth", "sliders", "compare", "timeline", "bayes", "graph"):
        setattr(user.view, toggle, not getattr(user.view, toggle))
        texts = [each for each in user.lettering() if each[2].w]
        assert [text for text, surface, rect in texts if not surface.get_rect().contains(rect)] == []
        assert [
            (a[0], b[0]) for a, b in combinations(texts, 2) if a[1] is b[1] and a[2].colliderect(b[2])
        ] == []


def test_the_wheel_reaches_the_last_of_200_rules(watching):
    world = {"kind": "objects", "script": []}
    user = watching({"world": world, "agents": {"learner": {"kind": "told"}}})
    user.send(pygame.MOUSEMOTION, pos=user.place(lambda spot: spot.wheel))
    assert not any(text.endswith("e199") for text in user.texts())
    user.send(pygame.MOUSEWHEEL, y=-500)
    assert any(text.endswith("e199") for text in user.texts())


def test_rules_are_said_to_be_formed_narrowed_widened_and_dropped():
    rule = {"cause": "a", "effect": "b"}
    contexts = [], [], {"x": "on"}, [{"x": "on"}, {"y": "on"}], {"z": "on"}
    mind = mind_with(*([rule | {"when": when}] for when in contexts), [])
    changes = [(change.time, change.verb) for change in mind.panels[0].changes]
    assert changes == [(0, "formed"), (2, "narrowed"), (3, "widened"), (4, "revised"), (5, "dropped")]


def test_the_timeline_links_only_events_that_fit_a_rule_in_delay_and_context(monkeypatch):
    tape, arrows = Tape(), []
    script = [(0, "power", "on"), (1, "press"), (3, "lamp"), (4, "press"), (5, "lamp")]
    for time, *event in [*script, (6, "power", "off"), (7, "press"), (9, "lamp")]:
        tape.observe([Event(time, time, *event)])
    mind = mind_with([{"cause": "press", "effect": "lamp", "delay": 2, "when": {"power": "on"}}])
    canvas = Canvas(pygame.Surface((1000, 200)))
    monkeypatch.setattr(canvas, "arrow", lambda points, *_: arrows.append(points))
    timeline = Timeline(canvas, tape, 0, 10, 10)
    timeline.draw(canvas.box, View(), mind)
    plot = timeline.plot
    ends = [(path[0], path[-1]) for path in arrows if plot.holds(path[0])]
    assert [[round((x - plot.x) / plot.w * 10) for x, _ in pair] for pair in ends] == [[1, 3]]


def test_a_row_that_has_gone_quiet_keeps_its_place_while_there_is_room():
    tape, canvas = Tape(), Canvas(pygame.Surface((1000, 200)))
    for time, name in ((0, "early"), (95, "late")):
        tape.observe([Event(time, time, name)])
    timeline = Timeline(canvas, tape, 90, 100, 100)
    timeline.draw(canvas.box, View(), None)
    assert [lane.name for lane in timeline.rows] == ["early", "late"]


@pytest.mark.parametrize(("skipped", "corners"), [(False, 3), (True, 2)])
def test_a_history_shows_a_step_only_where_it_is_known_to_be(monkeypatch, skipped, corners):
    history, canvas, lines = History(), Canvas(pygame.Surface((400, 100))), []
    history.add(0, {"h": 0})
    history.add(10, {"h": 1}, skipped)
    monkeypatch.setattr(canvas, "line", lambda points, *_: lines.append(points))
    history.draw(canvas, canvas.box, {"h": (0, 0, 0)}, (0, 10))
    assert len(lines[0]) == corners


def test_what_the_window_remembers_is_bounded():
    tape, history = Tape(), History()
    for tick in range(20_000):
        tape.observe([Event(tick, tick, "often"), Event(tick, tick, f"once {tick}")])
        history.add(tick, {"h": tick % 7 / 7})
    assert len(tape.lanes) == MOST_LANES
    assert max(len(lane.events) for lane in tape.lanes.values()) <= 2 * LANE_LENGTH
    assert len(history.samples) <= MOST_SAMPLES
    assert (history.samples[0][0], history.samples[-1][0]) == (0, 19_999)


def test_a_users_own_world_and_belief_are_shown_until_a_drawing_replaces_the_default(watching):
    class Gong(World, kind="gong"):
        def start(self):
            self.kernel.emit("bong", after=1)
            self.kernel.emit("?mallet", after=1)

    class Hunch(Belief):
        def sections(self, truth):
            return [Section("Hunches", ["what", "how sure"], [["it rings", "fairly"]])]

    class Guesser(Told, kind="guesser"):
        def believe(self, now):
            return [Hunch()]

    scenario = {"world": {"kind": "gong"}, "agents": {"me": {"kind": "guesser"}}}
    user = watching(scenario)
    user.press("end")
    assert {"bong", "1×", "Hunches", "fairly"} <= {*user.texts()}
    assert "?mallet" not in user.texts()
    user.press("t")
    assert "?mallet" in user.texts()

    class GongDrawing(Drawing[Gong], kind="gong"):
        def draw(self, canvas, moment):
            canvas.text("my own gong", canvas.box.centre)

    assert "my own gong" in watching(scenario).texts()
