import os
import signal
from dataclasses import dataclass
from pathlib import Path

import pytest

from cuespan.cli.main import run

ROOT = Path(__file__).parent.parent

# A shell starts background jobs with Ctrl-C ignored, which the commands under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share fixtures stay in one process: those of a file, and those of the tour."""
    for item in items:
        group = "tour" if "toured" in item.fixturenames else item.path.stem
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session")
def public_data():
    """Finds a public corpus. A missing one skips the test, or fails it in CI."""
    folder = Path(os.environ.get("CUESPAN_DATA") or ROOT.parent / "shared" / "data")

    def find(name):
        path = folder / name
        if not path.exists():
            message = f"{name} is not in {folder}; set CUESPAN_DATA (see docs/benchmarks.md)"
            (pytest.fail if os.environ.get("CI") else pytest.skip)(message)
        return path

    return find


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def cuespan(capfd):
    """Runs the command line in this process."""

    def call(*arguments):
        capfd.readouterr()
        status = run([str(argument) for argument in arguments])
        return Outcome(status, *capfd.readouterr())

    return call


@pytest.fixture
def first_encoder(monkeypatch, tmp_path):
    """Lends release 0.1.0's affect encoder to the stored models that were kept without a copy."""
    from cuespan.learn.embedding import ENCODER_FILES
    from cuespan.learn.model_folder import open_model, save_model

    whole, path = open_model(ROOT / "tests/stored/risk-markov-1", "risk"), tmp_path / "affect"
    files = {name: whole.read(f"affect.{name}") for name in ENCODER_FILES}
    save_model(
        path,
        kind="encoder",
        system="affect",
        files=files,
        card="",
        settings={},
        data_fingerprint="",
    )
    monkeypatch.setattr("cuespan.tasks.posts.features.AFFECT", path)
