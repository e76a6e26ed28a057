import pytest

import whyworlds


@pytest.fixture
def write(tmp_path):
    def file(text, name="log.csv"):
        (path := tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return file


@pytest.fixture
def world(write):
    """The log world of some text, or of a file."""

    def build(log, name="log.csv", **options):
        path = write(log, name) if isinstance(log, str | bytes) else log
        return whyworlds.Simulation({"world": {"kind": "log", "path": str(path), **options}}).world

    return build


@pytest.fixture
def read(world):
    """A log's events, as pairs of a time and a label."""
    return lambda *args, **options: [(e.time, e.label) for e in world(*args, **options).kernel.table]


@pytest.fixture
def notes(world):
    return lambda *args, **options: " ".join(world(*args, **options).truth().notes)
