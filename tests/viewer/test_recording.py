import csv
import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageSequence

import whyworlds
from whyworlds.viewer import encoders

ROW = {name: [x, 0] for x, name in enumerate(["=a", "b", "c"])}
CANS = {
    "until": 1,
    "world": {"kind": "nitrox", "cans": ROW, "script": [{"at": 0.41, "explode": ["=a", "c"]}]},
}


def film(path, scenario=CANS, **options):
    whyworlds.watch(scenario, record=path, headless=True, stimulus=True, size="280x180", **options)
    with Image.open(path) as image:
        return [np.array(frame.convert("RGB")) for frame in ImageSequence.Iterator(image)]


def onsets(path):
    with path.with_suffix(".onsets.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_simultaneous_events_start_in_the_frame_that_the_table_gives(tmp_path):
    frames = film(tmp_path / "cans.gif", fps=25)
    rows = onsets(tmp_path / "cans.gif")
    assert [(row["event"], row["frame"]) for row in rows] == [("'=a", "11"), ("c", "11")]  # 0.41 x 25 = 10.25
    assert all((frame == frames[0]).all() for frame in frames[:11])
    changed = (frames[11] != frames[10]).any(axis=(0, 2))
    assert [part.any() for part in np.array_split(changed, 7)[1::2]] == [True, False, True]


@pytest.mark.parametrize(
    "world",
    [
        {"kind": "stickball", "trials": [{"moved": ["A"]}]},
        {"kind": "devices", "clicks": 0},
        {"kind": "objects", "script": [{"at": 1, "event": "App(1, L1)"}]},
        {"kind": "objects", "script": [{"at": 1, "event": "bell"}]},
    ],
)
def test_an_event_shows_in_its_onset_frame_and_not_before(tmp_path, world):
    clicks = [{"at": 1, "do": "A"}] * (world["kind"] == "devices")
    scenario = {"until": 1.2, "world": world, "interventions": clicks}
    frames = film(tmp_path / "x.gif", scenario, fps=5, hide="labels")
    changes = [index for index in range(1, len(frames)) if (frames[index] != frames[index - 1]).any()]
    assert changes[0] == int(onsets(tmp_path / "x.gif")[0]["frame"])


def test_hidden_waves_leave_the_table_around_the_cans_untouched(tmp_path):
    shown, hidden = (film(tmp_path / f"{len(hide)}.gif", fps=10, hide=hide) for hide in ([], ["waves"]))
    assert any((frame[:45] != shown[0][:45]).any() for frame in shown)
    assert all((frame[:45] == hidden[0][:45]).all() for frame in hidden)


def test_an_mp4_has_the_frames_of_the_gif(tmp_path):
    ffmpeg = pytest.importorskip("imageio_ffmpeg")
    frames = film(tmp_path / "x.gif", fps=10)
    whyworlds.watch(CANS, record=tmp_path / "y.mp4", headless=True, stimulus=True, size="280x180", fps=10)
    about, *decoded = ffmpeg.read_frames(str(tmp_path / "y.mp4"))
    assert (about["fps"], about["size"], len(decoded)) == (10, (280, 180), len(frames))


def test_a_film_that_the_encoder_gives_up_on_leaves_no_file(cli, tmp_path, monkeypatch):
    pytest.importorskip("imageio_ffmpeg")
    monkeypatch.setattr(encoders, "_H264", "-c:v missing")
    outcome = cli("watch", "nitrox-chain", "--headless", "--stimulus", "--record", tmp_path / "x.mp4")
    assert (outcome.code, list(tmp_path.iterdir())) == (1, [])
    assert "Could not write" in outcome.err


@pytest.mark.parametrize("name", ["x.png", "x.gif"])
def test_a_picture_that_does_not_fit_on_the_disk_leaves_no_file(tmp_path, name):
    resource = pytest.importorskip("resource")
    code = "import resource, sys, whyworlds.viewer.watch as viewer"
    code += f"; resource.setrlimit({resource.RLIMIT_FSIZE}, (2000, 2000))"
    code += "; viewer.watch({'world': {'kind': 'stickball'}}, record=sys.argv[1], headless=True)"
    done = subprocess.run([sys.executable, "-Bc", code, tmp_path / name], capture_output=True, text=True)
    assert "Could not write" in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_film_ends_when_its_agent_does_though_another_goes_on(tmp_path):
    agents = {"quick": {"kind": "planner"}, "slow": {"kind": "random"}}
    scenario = {"until": 400, "world": {"kind": "navigation", "episodes": 1}, "agents": agents}
    frames = film(tmp_path / "x.gif", scenario, fps=1, speed=10)
    last = float(onsets(tmp_path / "x.gif")[-1]["time"])
    assert last < 200
    assert len(frames) == pytest.approx(last / 10 + 1.5 + 1, abs=1.1)


def test_a_film_of_the_whole_window_gives_the_report_of_run(tmp_path):
    report = whyworlds.watch("stickball-common", 3, record=tmp_path / "x.gif", headless=True, fps=2)
    assert report == whyworlds.run("stickball-common", 3)
    with Image.open(tmp_path / "x.gif") as image:
        assert (image.size, image.info["duration"]) == ((1024, 640), 500)
        assert image.n_frames > 20


def test_headless_prints_what_run_prints_and_saves_a_replay(cli, tmp_path):
    options = "nitrox-chain", "--seed", 2, "--json"
    watched = cli(
        "watch", *options, "--headless", "--record", tmp_path / "out" / "x.png", "--out", tmp_path / "out"
    )
    assert watched == cli("run", *options)
    assert json.loads((tmp_path / "out" / "report.json").read_text()) == json.loads(watched.out)
    assert Image.open(tmp_path / "out" / "x.png").size == (1280, 760)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ([], "--headless"),
        (["--record", "x.gif", "--out", "out"], "--headless"),
        (["--headless", "--record", "x.avi"], ".gif"),
        (["--headless", "--record", "mine.png"], "already exists"),
        (["--headless", "--record", "x.gif", "--fps", 60], "MP4"),
        (["--headless", "--record", "x.gif", "--size", "wide"], "WIDTHxHEIGHT"),
        (["--headless", "--record", "x.gif", "--speed", "nan"], "speed"),
        (["--headless", "--stimulus"], "--record"),
        (["--headless", "--hide", "wave"], "'waves'"),
        (["--headless", "--agent", "nobody"], "observer"),
    ],
)
def test_a_mistake_gets_advice_and_leaves_no_files(cli, tmp_path, monkeypatch, options, words):
    monkeypatch.chdir(tmp_path)
    (mine := tmp_path / "mine.png").write_text("mine")
    outcome = cli("watch", "nitrox-chain", *options)
    assert outcome.code == 2
    assert words in outcome.err
    assert (list(tmp_path.iterdir()), mine.read_text()) == ([mine], "mine")


def test_run_and_batch_never_import_pygame(tmp_path):
    code = f"""
import sys, whyworlds.cli
whyworlds.run("nitrox-chain")
whyworlds.batch("nitrox-chain", runs=2, workers=1, out={str(tmp_path / "out")!r})
print("pygame" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
