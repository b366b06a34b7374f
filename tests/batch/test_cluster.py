"""Against a real scheduler and two workers, each a process of its own, on loopback.

The tests share one cluster and take it apart as they go, so their order matters.
"""

import json
import os
import socket
import subprocess
import sys
from collections import namedtuple
from contextlib import ExitStack

import invented_formats as invented
import pytest
from batch_jobs import obey, wait_for

from cuespan.batch import Failure, Job, Settings, journal_path, map_in_order

distributed = pytest.importorskip("distributed")

Cluster = namedtuple("Cluster", "address workers scheduler")
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(sys.path),
        "DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "8s",  # how long a dead worker is waited for
    }
    with ExitStack() as stack:

        def start(program, *arguments):
            command = [
                sys.executable,
                "-m",
                f"distributed.cli.dask_{program}",
                *arguments,
                *LOOPBACK,
            ]
            process = subprocess.Popen(
                command, cwd=folder, env=environment, stderr=subprocess.DEVNULL
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        note = folder / "scheduler.json"
        scheduler = start("scheduler", "--port", "0", "--scheduler-file", note)
        wait_for(lambda: note.exists() and note.read_bytes().rstrip().endswith(b"}"))
        address = json.loads(note.read_bytes())["address"]
        workers = [start("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        yield Cluster(address, workers, scheduler)


@pytest.mark.parametrize("command", ["read", "extract"])
def test_same_output_as_on_this_machine(cuespan, cluster, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)  # The workers are in another folder.
    (tmp_path / "a.jsonl").write_text(invented.abstracts(20) + "{broken\n", encoding="utf-8")
    (tmp_path / "b.xml").write_text(invented.TEI, encoding="utf-8")
    here = cuespan("papers", command, ".", "--format", "jsonl", "--jobs", 1)
    assert (here.status, here.out.count("\n")) == (1, 22)
    assert (
        cuespan("papers", command, ".", "--format", "jsonl", "--scheduler", cluster.address) == here
    )


def test_timelines_give_the_same_output_as_on_this_machine(cuespan, cluster, examples):
    command = ["mood", "detect", examples / "timelines.csv", "--format", "jsonl"]
    here = cuespan(*command)
    assert (here.status, here.out.count("\n")) == (0, 37)
    assert cuespan(*command, "--scheduler", cluster.address) == here


def test_a_crash_and_a_hang_fail_alone(cluster):
    items = [1, "segfault", 2, "hang", 3]
    found = map_in_order(Job(obey), items, Settings(scheduler=cluster.address, timeout=1.5))
    assert [item for item, result in found if isinstance(result, Failure)] == ["segfault", "hang"]
    assert [worker.poll() for worker in cluster.workers] == [None, None]


def test_a_worker_killed_in_mid_run_costs_nothing(cluster):
    address, workers, _ = cluster
    items = [f"sleep 0.02{number:03}" for number in range(80)]
    found = []
    for _, result in map_in_order(Job(obey), items, Settings(scheduler=address)):
        found.append(result)
        if len(found) == 10:
            workers[0].kill()
    assert found == [f"did {item}" for item in items]
    assert workers[0].poll() is not None


def test_a_lost_scheduler_is_one_line(cluster, tmp_path):
    address, _, scheduler = cluster
    (tmp_path / "many").write_text(invented.abstracts(9000), encoding="utf-8")
    saved = journal_path(tmp_path / "out.jsonl")
    program = (
        "from cuespan.batch import cluster; cluster._CONNECT_TIMEOUT = 3;"
        "from cuespan.cli.main import main; main()"
    )
    command = [sys.executable, "-c", program, "papers", "read", "many", "-o", "out.jsonl"]
    with subprocess.Popen(
        [*command, "--scheduler", address], cwd=tmp_path, stderr=subprocess.PIPE
    ) as run:
        wait_for(lambda: saved.exists() and saved.stat().st_size)
        scheduler.kill()
        (line,) = run.stderr.read().splitlines()
    assert line.endswith(b"the scheduler is gone; start it, then use --resume")
    assert (run.returncode, saved.exists()) == (2, True)


def test_no_scheduler(cuespan, tmp_path, monkeypatch):
    monkeypatch.setattr("cuespan.batch.cluster._CONNECT_TIMEOUT", 0.3)
    (tmp_path / "a").write_text(invented.PLAIN, encoding="utf-8")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        outcome = cuespan("papers", "read", tmp_path, "--scheduler", address)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert "no Dask scheduler answers" in outcome.err
