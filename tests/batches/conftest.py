from pathlib import Path

import duckdb
import pandas as pd
import pytest

import whyworlds
from whyworlds.batches import result
from whyworlds.loading.source import dump

PLUGIN = Path(__file__).with_name("dice.py")


class Lab:
    """The dice scenario in a file, and ways to run it."""

    plugin = PLUGIN

    def __init__(self, folder):
        self.folder, self.out, self.scenario = folder, folder / "out", folder / "dice.yaml"
        self.write()

    def write(self, **more):
        agents = {"one": {"kind": "tally"}, "two": {"kind": "tally", "weight": 2}}
        self.scenario.write_text(dump({"world": {"kind": "dice"}, "agents": agents, **more}))

    def batch(self, runs=None, **options):
        defaults = {"out": self.out, "plugins": [PLUGIN]} | ({} if "scheduler" in options else {"workers": 1})
        return whyworlds.batch(self.scenario, runs, **defaults | options)

    def arguments(self, *more):
        return ["batch", *map(str, [self.scenario, "--plugin", PLUGIN, "--out", self.out, *more])]

    def table(self, name="results", out=None):
        """As an outsider reads it: each file by itself, in the order in which its rows stand."""
        parts = [
            duckdb.read_parquet(str(file)).df()
            for file in sorted((out or self.out).glob(f"{name}/*.parquet"))
        ]
        assert len({tuple(part.columns) for part in parts}) == 1
        return pd.concat(parts, ignore_index=True)

    def snapshot(self):
        return {
            file: (file.stat().st_mtime_ns, file.stat().st_size) for file in [self.out, *self.out.rglob("*")]
        }


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.setattr(result, "png", lambda figure: b"")  # drawing is slow, and has tests of its own
    return Lab(tmp_path)


@pytest.fixture(scope="session")
def new_lab(tmp_path_factory):
    return lambda: Lab(tmp_path_factory.mktemp("lab"))
