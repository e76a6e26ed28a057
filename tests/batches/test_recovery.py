"""Whatever happens to a batch, the table that it ends with is the same."""

import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import duckdb
import pandas as pd
import psutil
import pytest

import whyworlds
from whyworlds.batches import crew, table
from whyworlds.batches.design import Design
from whyworlds.batches.experiment import Experiment
from whyworlds.core.theory import THEORIES
from whyworlds.core.world import WORLDS
from whyworlds.loading.sweep import Sweep

posix = pytest.mark.skipif(os.name != "posix", reason="it sends POSIX signals")

RUNS = 100
OPTIONS = {"sweep": ["world.p=0.3,0.6"], "set": ["world.nap=0.002"], "curves": "5,10"}
ARGUMENTS = ["--sweep", "world.p=0.3,0.6", "--set", "world.nap=0.002", "--curves", "5,10", "--workers", 2]


@pytest.fixture(scope="module")
def check_whole(new_lab):
    """Compares a folder with one that a single worker filled undisturbed."""
    reference = new_lab()
    reference.batch(RUNS, **OPTIONS)

    def check(lab):
        for name in "results", "curves":
            pd.testing.assert_frame_equal(lab.table(name), reference.table(name))
        assert (lab.out / "summary.csv").read_text() == (reference.out / "summary.csv").read_text()
        assert not workers(psutil.Process())

    return check


def workers(parent):
    found = []
    for child in parent.children():
        with suppress(psutil.Error):
            found += [child] * ("batches.worker" in " ".join(child.cmdline()) or not is_alive(child))
    return found


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


@contextmanager
def running(lab, *arguments, gate):
    """A batch in a process group of its own, once it has saved something."""
    command = [sys.executable, "-m", "whyworlds", *lab.arguments(*arguments)]
    options = {"env": os.environ | {"DICE_GATE": str(gate)}, "start_new_session": True}
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True, **options) as process:
        try:
            wait_for(lambda: list(lab.out.glob("results/*.parquet")))
            yield process
        finally:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def test_two_workers_and_a_larger_number_of_runs_give_the_same_table(lab, check_whole):
    lab.batch(30, workers=2, csv=True, **OPTIONS)
    assert lab.batch(RUNS, **OPTIONS).new_runs == 140
    assert lab.batch(5, **OPTIONS).new_runs == 0
    check_whole(lab)
    assert len(pd.read_csv(lab.out / "results.csv")) == 400


@posix
@pytest.mark.parametrize("how", ["ctrl-c", "kill"])
def test_a_stopped_batch_resumes_and_leaves_no_process_or_lock(lab, check_whole, how):
    with running(lab, "--runs", RUNS, *ARGUMENTS, gate=lab.folder / "gate") as process:
        wait_for(lambda: len(list(lab.folder.glob("gate.*"))) == 2)
        process.suspend()
        wait_for(lambda: process.status() == psutil.STATUS_STOPPED)
        started, before = workers(process), lab.snapshot()
        with pytest.raises(whyworlds.InputError, match="another batch is writing"):
            lab.batch(RUNS, **OPTIONS)
        assert lab.snapshot() == before
        if how == "kill":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGINT)
            process.resume()
            assert process.stderr.read() == "Stopped. The same command resumes the batch.\n"
            assert process.wait() == 130
        assert len(started) == 2
        wait_for(lambda: not any(map(is_alive, started)))
    assert 0 < lab.batch(RUNS, **OPTIONS).new_runs < 2 * RUNS
    check_whole(lab)


def test_a_killed_worker_costs_no_run(lab, check_whole):
    with ThreadPoolExecutor() as threads:
        batch = threads.submit(lab.batch, RUNS, **OPTIONS)
        wait_for(lambda: list(lab.out.glob("results/*.parquet")))
        workers(psutil.Process())[0].kill()
        assert batch.result().passed
    check_whole(lab)


@posix
def test_a_full_disk_stops_the_batch_and_spoils_nothing(lab, check_whole):
    import resource

    lab.batch(10, **OPTIONS)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (3000, limits[1]))
    try:
        with pytest.raises(whyworlds.RunError, match=r"too large.*the same command will resume"):
            lab.batch(RUNS, **OPTIONS)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert 40 <= len(lab.table()) < 400
    lab.batch(RUNS, **OPTIONS)
    check_whole(lab)


def test_a_kill_between_two_files_is_made_good(lab, check_whole):
    lab.batch(RUNS, **OPTIONS)
    (file,) = lab.out.glob("results/*.parquet")
    with duckdb.connect() as db:  # the curves of four runs were saved, and their results were not
        db.execute(f"CREATE TABLE kept AS FROM '{file}' WHERE run % 50 < 49; COPY kept TO '{file}'")
    assert lab.batch(RUNS, **OPTIONS).new_runs == 4
    check_whole(lab)


def test_files_left_with_different_scores_are_aligned(tmp_path):
    with duckdb.connect() as db:
        db.execute(
            f"COPY (SELECT 0 AS run, 1.0::DOUBLE AS a, 2.0::DOUBLE AS b) TO '{tmp_path}/part-00000.parquet'"
        )
        db.execute(f"COPY (SELECT 1 AS run, 3.0::DOUBLE AS b) TO '{tmp_path}/part-00001.parquet'")
        table.Table(db, tmp_path, tmp_path, ["run"], "run").align()
        assert db.sql(f"FROM '{tmp_path}/*.parquet'").fetchall() == [(0, 1, 2), (1, None, 3)]


def test_a_failed_run_is_recorded_and_can_be_retried(lab, cli):
    (flag := lab.folder / "flag").touch()
    arguments = lab.arguments(
        "--runs", 8, "--workers", 1, "--set", "world.trouble=fail", "--set", f"world.flag={flag}"
    )
    code, out, _ = cli(*arguments)
    frame = lab.table()
    assert code == 1
    assert "FAILED: 2 of 8 runs" in out
    assert set(frame.error[frame.seed % 4 == 0]) == {"ZeroDivisionError: =no luck"}
    assert frame.hits.isna().equals(frame.seed % 4 == 0)
    flag.unlink()
    assert cli(*arguments).code == 1
    assert cli(*arguments, "--retry").code == 0
    assert lab.table().hits.count() == len(lab.table()) == 16


@pytest.mark.parametrize(
    ("trouble", "error"),
    [
        ("hang", "The run overran its time limit of 0.3 s."),
        ("hang_in_c", "The run overran its time limit of 0.3 s."),
        ("crash", "The run killed its worker (exit code 7)."),
    ],
)
def test_a_run_that_hangs_or_crashes_costs_only_itself(lab, monkeypatch, trouble, error):
    monkeypatch.setattr(crew, "GRACE", 0.5)
    frame = lab.batch(4, set={"world.trouble": trouble}, timeout=0.3).frame()
    assert list(frame.error[frame.seed % 4 == 0]) == [error] * 2
    assert frame.hits.count() == 6
    assert not workers(psutil.Process())


def test_a_crash_deep_in_a_chunk_is_laid_to_the_right_run(lab):
    troubles = [""] * 59 + ["crash"]
    lab.write(sweep={"conditions": {str(i): {"world.trouble": each} for i, each in enumerate(troubles)}})
    frame = lab.batch(4).frame()
    assert frame.error.notna().equals((frame.condition == "59") & (frame.seed % 4 == 0))


def test_a_folder_that_holds_anything_else_is_refused_untouched(lab):
    lab.batch(2, sweep=["world.p=0.3,0.6"])
    (edited := lab.folder / "edited.py").write_text("# a change")
    before = lab.snapshot()
    for options, difference in [
        ({"seed": 1}, "seed"),
        ({"sweep": ["world.p=0.3,0.7"]}, "sweep"),
        ({"set": ["world.throws=9"]}, "scenario"),
        ({"curves": [1]}, "choice of curves"),
        ({"plugins": [lab.plugin, edited]}, "plugin"),
    ]:
        with pytest.raises(whyworlds.InputError, match=f"another experiment, with a different {difference}"):
            lab.batch(2, **{"sweep": ["world.p=0.3,0.6"]} | options)
    for out in lab.out / "results", lab.out / "summary.csv":
        with pytest.raises(whyworlds.InputError, match="neither empty nor a batch's folder"):
            lab.batch(2, out=out)
    assert lab.snapshot() == before


def test_only_the_theories_in_use_tell_one_experiment_from_another(monkeypatch):
    monkeypatch.setattr(WORLDS, "_classes", dict(WORLDS.loaded))
    monkeypatch.setattr(THEORIES, "_classes", dict(THEORIES.loaded))

    def identity():
        scenario = whyworlds.load({"world": {"kind": "coins"}, "agents": {"a": {"kind": "bayes"}}})
        return Experiment(Design(scenario, Sweep(), ()), []).manifest()["identity"]

    class Coins(whyworlds.World, kind="coins"):
        def describe(self):
            return whyworlds.Description(theory="fair")

    class Fair(whyworlds.TrialTheory, kind="fair"):
        def hypotheses(self):
            yield whyworlds.Graph("none", [], 1)

    first = identity()

    class Unused(Fair, kind="unused"):
        lock = threading.Lock()  # which could not be sent to a worker

    assert identity() == first
    Fair.likelihood = lambda self, graph, trial: 0.5
    assert identity() != first


def test_dask_gives_the_same_table_and_outlives_a_crash(lab, check_whole):
    distributed = pytest.importorskip("distributed")
    scheduler = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
    worker = {"cls": distributed.Worker, "options": scheduler | {"nthreads": 1}}
    with distributed.SpecCluster(
        {0: worker, 1: worker}, {"cls": distributed.Scheduler, "options": scheduler | {"port": 0}}
    ) as cluster:
        assert cluster.scheduler_address.startswith("tcp://127.0.0.1:")
        lab.batch(RUNS, scheduler=cluster.scheduler_address, **OPTIONS)
        check_whole(lab)
        crashed = lab.batch(
            4, scheduler=cluster.scheduler_address, set=["world.trouble=crash"], out=lab.folder / "b"
        )
        assert (crashed.runs, crashed.failed) == (4, 1)


def test_a_plugin_reaches_a_worker_that_cannot_see_its_file(lab):
    (copy := lab.folder / "copy.py").write_text(
        lab.plugin.read_text().replace('"dice"', '"far"').replace('"tally"', '"away"')
    )
    scenario = whyworlds.load(
        {"world": {"kind": "far", "p": 1}, "agents": {"a": {"kind": "away"}}}, plugins=[copy]
    )
    hands = crew.Crew(Experiment(Design(scenario, Sweep(), ()), [copy]).job)
    copy.unlink()
    try:
        assert list(hands.work(range(1), 1).results.scores["hits"]) == [10]
    finally:
        hands.dismiss()
