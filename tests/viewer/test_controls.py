import threading
from contextlib import nullcontext

import pygame
import pytest

import whyworlds
from whyworlds.core.agent import Agent
from whyworlds.core.events import Action
from whyworlds.runs.recording import record
from whyworlds.viewer import watch
from whyworlds.viewer.gallery import Gallery

MACHINE = {
    "world": {"kind": "stickball", "causes": {"A": "?1", "B": "A"}, "beta": 1, "trials": 0},
    "agents": {"observer": {"kind": "bayes"}},
}
LAMP = {
    "until": 30,
    "world": {
        "kind": "objects",
        "background": {"press": 0.5},
        "rules": [{"cause": "press", "effect": "lamp"}],
    },
}


def best(user, agent="observer"):
    return user.player.session.minds[agent].reading.beliefs[0].hypotheses[0]


def test_space_plays_and_pauses(watching):
    user = watching(LAMP)
    user.wait(1)
    assert user.player.time == 0
    user.press("space")
    user.wait(1)
    assert user.player.time == pytest.approx(user.player.pace, abs=1e-4)
    user.press("space")
    user.wait(1)
    assert user.player.time == pytest.approx(user.player.pace, abs=1e-4)


def test_up_doubles_the_speed(watching):
    user = watching(LAMP, playing=True)
    user.press("up", "up", "down")
    user.wait(1)
    assert user.player.time == pytest.approx(2 * user.player.pace, abs=1e-4)


def test_arrows_step_one_event_each_way(watching):
    user = watching(LAMP)
    counts = []
    for key in ("right", "right", "right", "left", "left"):
        user.press(key)
        user.wait(1)
        counts.append(user.simulation.stage().kernel.events)
    assert counts == [1, 2, 3, 2, 1]


def test_scripted_interventions_set_the_pace(watching):
    presses = [{"at": 100 * index, "do": "press"} for index in range(1, 41)]
    world = {"kind": "objects", "rules": [{"cause": "press", "effect": "lamp"}]}
    user = watching({"until": 4000, "world": world, "interventions": presses}, playing=True)
    user.wait(4)
    assert 8 <= user.simulation.stage().kernel.events <= 16  # about three a second


def test_restart_keeps_the_seed_and_n_changes_it(watching):
    user = watching(LAMP)
    user.press("end")
    first = user.simulation.report()
    user.press("r")
    assert user.player.time == 0
    user.press("end")
    assert user.simulation.report() == first
    user.press("n", "end")
    assert user.simulation.report() == whyworlds.run(LAMP, user.simulation.seed) != first


@pytest.mark.parametrize("speed", [1, 37])
@pytest.mark.parametrize("name", ["stickball-common", "nitrox-simultaneous", "stickball-experimenter"])
def test_watching_never_changes_the_report(watching, name, speed):
    user = watching(name, playing=True)
    user.player.speed = speed
    user.wait(2.7, frames=5)
    user.press("t", "right", "tab")
    user.scrub(0.2)
    user.press("end")
    assert user.player.ended
    assert user.simulation.report() == whyworlds.run(name)


def test_lifting_a_ball_moves_the_beliefs(watching):
    user = watching(MACHINE)
    assert best(user).probability == pytest.approx(0.25)
    for _ in range(3):
        user.click("A")
    assert best(user).name == "A causes B"
    # B follows each time: certain if A causes it, and as likely as its hidden cause, 0.47, if not.
    assert best(user).probability == pytest.approx(1 / (1 + 3 * 0.47**3))


def test_going_back_replays_an_intervention_and_acting_again_replaces_it(watching):
    user = watching(LAMP)
    user.scrub(0.5)
    user.click("lamp")
    user.press("end")
    report = user.simulation.report()
    assert report["events"] == whyworlds.run(LAMP)["events"] + 1
    user.scrub(0.2)
    user.press("end")
    assert user.simulation.report() == report
    user.scrub(0.2)
    user.click("press")
    assert [each.do for each in user.simulation.interventions] == ["press"]
    user.press("u")
    assert not user.simulation.interventions


@pytest.mark.parametrize(
    ("world", "target", "forced"),
    [
        ({"kind": "stickball"}, "B", "B"),
        ({"kind": "nitrox", "spontaneous_rate": 0}, "c", "c"),
        ({"kind": "devices", "causes": {"B": "A"}}, "C", "C"),
        ({"kind": "objects", "script": [{"at": 9, "event": "App(12, L2)"}]}, "App(12, L2)", "App(12, L2)"),
        ({"kind": "objects"}, "e1", "e1"),
        ({"kind": "crawler"}, "Inc(α)", "Inc(α)"),
        (
            {"kind": "navigation"},
            lambda spot: spot.box.w == pytest.approx(spot.box.h) and spot.box.w > 99,
            "goal",
        ),
    ],
)
def test_a_click_forces_an_event_and_the_saved_session_replays(watching, tmp_path, world, target, forced):
    user = watching({"until": 20, "world": world})
    user.scrub(0.1)
    events = []
    user.simulation.subscribe(events.extend)
    user.click(target)
    assert [event.name for event in events if event.forced] == [forced]
    user.press("end")
    record(user.player.session.take.simulation(), tmp_path)
    assert whyworlds.run(tmp_path / "scenario.yaml") == user.simulation.report()


@pytest.mark.parametrize("clicks", [0, 1])
def test_expectations_are_checked_only_of_a_run_that_the_user_has_left_alone(monkeypatch, tmp_path, clicks):
    def attend(window, player, view):
        for _ in range(clicks):
            player.intervene(Action("A"))

    monkeypatch.setattr(watch, "opened", nullcontext)
    monkeypatch.setattr(watch, "_present", attend)
    report = watch.watch("stickball-common", out=tmp_path)
    assert ("expect" in report) == (not clicks)
    assert (report == whyworlds.run("stickball-common")) == (not clicks)
    assert report == whyworlds.run(tmp_path)


def test_the_goal_goes_where_the_mouse_is(watching):
    user = watching({"until": 20, "world": {"kind": "navigation"}})
    user.click(lambda spot: spot.click and spot.box.h > 99, 0.25, 0.25)
    assert user.simulation.world.goal == pytest.approx((15, 45), abs=0.5)


def test_a_click_after_the_end_is_explained_and_changes_nothing(watching):
    user = watching(LAMP)
    user.press("end")
    user.click("lamp")
    assert "has ended" in user.view.notice
    assert not user.simulation.interventions


def test_a_slider_replays_the_run_under_another_parameter(watching):
    user = watching("stickball-common")
    user.press("end", "k")
    user.click(lambda spot: spot.drags and "hidden cause moves" in spot.tip, 0.2)
    alpha = user.view.dials["agents.observer.alpha"]
    assert alpha == pytest.approx(0.2, abs=0.05)
    expected = whyworlds.run("stickball-common", set={"agents.observer.alpha": alpha})
    assert best(user).probability == expected["agents"]["observer"]["hypotheses"][0]["probability"]


def test_b_hides_the_beliefs_and_t_reveals_the_truth(watching):
    user = watching("stickball-common")
    user.press("end")
    assert "74.2%" in user.texts()
    assert "true" not in user.texts()
    user.press("b")
    assert not {"74.2%", "inferred"} & {*user.texts()}
    user.press("b", "t")
    assert {"74.2%", "true", "The truth"} <= {*user.texts()}


def test_p_shows_the_prior_beside_the_posterior(watching):
    user = watching("stickball-common")
    user.press("end", "p")
    # The likelihood ratio of a chain to the common cause is .110675 / .742421.
    assert {"25.0%", "0.149", "11.1%"} <= {*user.texts()}


def test_tab_switches_agents_and_c_shows_two(watching):
    user = watching("nitrox-simultaneous")
    for keys, shown in (((), ["complete"]), (("tab",), ["paper"]), (("c",), ["paper", "complete"])):
        user.press(*keys)
        assert user.controls.shown == shown
        assert user.texts().count("Explanations") == len(shown)


def test_a_caption_pauses_at_its_time_and_can_reveal_the_beliefs(watching):
    captions = [
        {"at": 0, "beliefs": False},
        {"at": 2.5, "text": "Now?", "pause": True},
        {"at": 3, "beliefs": True},
    ]
    user = watching(LAMP | {"captions": captions}, playing=True)
    user.wait(10, frames=3)
    assert (user.player.time, user.player.playing, user.view.beliefs) == (2.5, False, False)
    assert "Now?" in user.texts()
    user.press("space")
    user.wait(5, frames=3)
    assert user.view.beliefs
    assert "Now?" not in user.texts()


def test_escape_closes_the_help_and_then_the_window(watching):
    user = watching(LAMP)
    user.press("h")
    assert "Play or pause" in user.texts()
    user.press("escape")
    assert (user.view.help, user.viewer.closed) == (False, False)
    user.press("escape")
    assert user.viewer.closed


def test_screenshots_never_overwrite_each_other(watching, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    watching(LAMP).press("s", "s")
    assert [pygame.image.load(path).get_size() for path in tmp_path.iterdir()] == [(1024, 640)] * 2


def test_the_window_answers_while_an_agent_thinks(watching):
    free = threading.Event()

    class Slow(Agent, kind="slow-to-observe"):
        def observe(self, events):
            free.wait(20)

        def believe(self, now):
            return []

    user = watching(LAMP | {"agents": {"slow": {"kind": "slow-to-observe"}}})
    before = pygame.image.tobytes(user.surface, "RGB")
    for key in (pygame.K_RIGHT, pygame.K_h):
        user.send(pygame.KEYDOWN, key=key)
        user.viewer.frame(user.surface, 0.1)
    assert not user.controls.worker.still
    assert pygame.image.tobytes(user.surface, "RGB") != before
    free.set()


def test_the_gallery_offers_every_bundled_scenario():
    pygame.display.init()
    gallery, surface = Gallery(), pygame.Surface((1024, 640))
    gallery.frame(surface, 0)
    names = [name for name, _ in gallery.entries]
    assert {*names} == {*whyworlds.list()}
    for key in (pygame.K_RIGHT, pygame.K_RETURN):
        gallery.handle(pygame.Event(pygame.KEYDOWN, key=key))
    assert gallery.chosen == names[1]
    gallery.handle(pygame.Event(pygame.MOUSEBUTTONDOWN, button=1, pos=(100, 100)))
    assert gallery.chosen == names[0]
