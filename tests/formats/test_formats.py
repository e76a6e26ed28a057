"""What an earlier release saved. These files are never regenerated: a new format adds a folder."""

import json
from pathlib import Path

import pytest

import whyworlds

RECORDINGS = sorted(Path(__file__).parent.glob("*-recording"))


@pytest.mark.parametrize("folder", RECORDINGS, ids=lambda folder: folder.name)
def test_a_saved_run_runs_and_replays_to_the_beliefs_that_it_saved(folder):
    def posterior(report):
        (agent,) = report["agents"].values()
        return {each["name"]: each["probability"] for each in agent["hypotheses"]}

    saved = pytest.approx(posterior(json.loads((folder / "report.json").read_text())))
    assert posterior(whyworlds.run(folder)) == saved
    assert posterior(whyworlds.learn(folder, "bayes")) == saved
