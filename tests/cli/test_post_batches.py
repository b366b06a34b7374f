"""``mood detect`` and ``risk predict`` as batch jobs."""

import io
import json
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from invented_moods import timeline

from cuespan.batch import Settings, journal_path, worker
from cuespan.tasks.moments.job import Detection
from cuespan.tasks.posts import job
from cuespan.tasks.risk.job import Estimation
from cuespan.tasks.risk.users import each_user

STORED_RISK = Path(__file__).parents[1] / "stored" / "risk-markov-1"
COMMANDS = {
    "mood": (["mood", "detect"], Detection, "timeline"),
    "risk": (["risk", "predict", "--model", STORED_RISK], Estimation, "user"),
}


@pytest.fixture
def table(examples, tmp_path):
    return shutil.copy(examples / "timelines.csv", tmp_path)


@pytest.fixture(params=COMMANDS)
def command(request):
    return COMMANDS[request.param]


def raising(monkeypatch, kind, error, name="invented-cleo"):
    """Returns the ids that the model has been asked about."""
    answer, asked = kind.answer, []

    def faulty(self, item):
        asked.append(item.id)
        if item.id == name and asked.count(name) == 1:
            raise error(item.posts[0].text)
        return answer(self, item)

    monkeypatch.setattr(kind, "answer", faulty)
    return asked


def test_workers_give_the_same_and_a_small_input_starts_none(cuespan, command, table, monkeypatch):
    started, start = [], worker.Worker._start
    monkeypatch.setattr(worker.Worker, "_start", lambda self: started.append(start(self)))
    alone = cuespan(*command[0], table, "--format", "jsonl", "--jobs", 2)
    assert (alone.status, started) == (0, [])
    monkeypatch.setattr(job, "_SIZE_PER_WORKER", 100)
    assert cuespan(*command[0], table, "--format", "jsonl", "--jobs", 2) == alone
    assert len(started) == 2


def test_a_broken_run_is_finished_with_the_same_bytes(cuespan, command, table, monkeypatch):
    (words, kind, unit), output = command, Path(table).with_name("out.csv")
    whole = cuespan(*words, table, "--format", "csv").out
    asked = raising(monkeypatch, kind, KeyboardInterrupt)
    assert cuespan(*words, table, "-o", output).status == 130
    saved = journal_path(output).read_text("ascii")
    assert "ada-" in saved
    assert "bike ride" not in saved
    other = ["--online"] if unit == "timeline" else []
    assert (
        not other
        or "another --online" in cuespan(*words, table, "-o", output, "--resume", *other).err
    )
    outcome = cuespan(*words, table, "-o", output, "--resume")
    assert f"2 of 4 {unit}s were kept" in outcome.err
    assert [name[9:] for name in asked] == ["ada", "ben", "cleo", "cleo", "dev"]
    assert output.read_bytes().decode() == whole
    assert not journal_path(output).exists()


def test_a_changed_post_is_not_taken_from_the_broken_run(cuespan, table, monkeypatch):
    output, asked = (
        Path(table).with_name("out.csv"),
        raising(monkeypatch, Detection, KeyboardInterrupt),
    )
    cuespan("mood", "detect", table, "-o", output)
    Path(table).write_bytes(Path(table).read_bytes().replace(b"bike ride", b"boat ride"))
    assert "1 of 4 timelines" in cuespan("mood", "detect", table, "-o", output, "--resume").err
    assert asked.count("invented-ada") == 2


def test_a_failure_is_named_without_its_text_and_the_rest_go_on(
    cuespan, command, table, monkeypatch
):
    words, kind, unit = command
    raising(monkeypatch, kind, ValueError, "invented-ada")
    outcome = cuespan(*words, table, "--format", "json")
    assert outcome.status == 1
    assert f"error: {unit} invented-ada: met an unexpected ValueError" in outcome.err
    assert "bike" not in outcome.err
    users = {record["user_id"] for record in json.loads(outcome.out)}
    assert users == {"invented-ben", "invented-cleo", "invented-dev"}


def test_a_run_in_which_all_time_out_writes_nothing(cuespan, tmp_path):
    table, output = tmp_path / "long.csv", tmp_path / "out.csv"
    table.write_text("user,date,text\nanna,2024-03-01," + "a day " * 45_000, encoding="utf-8")
    outcome = cuespan("mood", "detect", table, "-o", output, "--timeout", 0.001)
    # Its size earns it three times the limit.
    assert "timeline anna: took longer than 0.003 seconds; --timeout allows more" in outcome.err
    assert (outcome.status, output.exists()) == (2, False)


def test_results_leave_as_they_come_and_a_terminal_sees_progress(cuespan, table, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    class Pipe(io.StringIO):
        def flush(self):
            seen.append((len(asked), self.getvalue().count("\n")))

    seen, asked = [], raising(monkeypatch, Detection, ValueError, "nobody")
    monkeypatch.setenv("TERM", "xterm")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", Pipe())
        patch.setattr(sys, "stderr", terminal := Terminal())
        cuespan("mood", "detect", table, "--format", "jsonl")
    assert (1, 11) in seen
    assert "4 of 4 timelines" in terminal.getvalue()


def test_workers_are_as_many_as_the_work_repays(monkeypatch):
    monkeypatch.setattr(job, "usable_cores", lambda: 8)
    size = 3 * job._SIZE_PER_WORKER
    assert job._fitted(Settings(), 500, size) == Settings(jobs=3)
    assert job._fitted(Settings(), 500, 100 * size) == Settings(jobs=8)
    assert job._fitted(Settings(), 1, size).in_process
    assert not job._fitted(Settings(scheduler="tcp://127.0.0.1:1"), 1, 1).in_process


def test_a_user_comes_as_soon_as_their_timelines_have():
    owners = ["a", "b", "b", "a", "c"]
    timelines = iter(
        [replace(timeline(["a day"], user=user), id=str(n)) for n, user in enumerate(owners)]
    )
    users = each_user(timelines, {"a": 2, "b": 2, "c": 1}, ())
    assert [each.id for each in next(users).timelines] == ["0", "3"]
    assert (next(users).id, next(timelines).id) == ("b", "4")
