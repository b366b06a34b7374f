import json
import random
import shutil
import sys
import tracemalloc
from itertools import cycle
from pathlib import Path

import pytest
from invented_dumps import DAY, START, history, member, population, post, write_dump

from cuespan import read_timelines
from cuespan.cli.main import run
from cuespan.corpus.folder import open_corpus
from cuespan.corpus.timelines import bloom_filter, sorting, spool
from cuespan.corpus.timelines.pseudonyms import open_key

STORED = Path(__file__).parents[2] / "stored"
KEY = "an invented key, for tests alone"
RECORDS = population(8)
MIXED = ["depression", "books"] * 10


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_dump("all.zst", RECORDS)


@pytest.fixture
def in_process(monkeypatch):
    """Spares the start of workers where they are not what is tested. Lists the dumps scanned."""
    scanned = []

    def map_here(job, tasks, _settings, known):
        for task in tasks:
            if not (result := known(task)):
                scanned.append(task.dump.name)
            yield task, result or job.run(task)

    monkeypatch.setattr("cuespan.batch.resuming.map_in_order", map_here)
    return scanned


@pytest.fixture
def build(cuespan):
    def call(output, *arguments):
        outcome = cuespan("corpus", "timelines", "-o", output, *arguments)
        assert outcome.status == 0, outcome.err
        return {file.name: file.read_bytes() for file in Path(output).iterdir()}

    return call


def in_parts():
    Path("parts").mkdir()
    for part, ending in enumerate([".zst", ".gz", ".jsonl"]):
        write_dump(f"parts/{part}{ending}", RECORDS[part::3])


def hidden():
    return sorted(path.name for path in Path().glob(".*"))


def test_a_count_follows_each_filter(cuespan, in_process):
    anna = list(history("anna", MIXED))
    records = [
        *anna,
        anna[0],
        post("anna", "books", START + DAY, "[removed]"),
        *(record | {"author": "annas_copy", "id": f"x{record['id']}"} for record in anna),
        *history("rare", MIXED[:6]),
        *history("busy", MIXED * 7),
        *history("narrow", ["ptsd"] * 12),
        *(post(name, "ptsd", START) for name in ("[deleted]", "automoderator", None)),
        b"{",
    ]
    write_dump("dump.zst", records)
    outcome = cuespan("corpus", "timelines", "dump.zst", "-o", "out", "--format", "json")
    assert [tuple(count.values()) for count in json.loads(outcome.out)["counts"]] == [
        ("in the dumps", "lines", 204),
        ("without broken lines", "posts", 203),
        ("without deleted authors and the auto-moderator", "posts", 200),
        ("in mental-health subreddits", "posts", 106),
        ("with such a post", "users", 5),
        ("with 10 or more such posts", "users", 4),
        ("by these users, in any subreddit", "posts", 194),
        ("with a title or text", "posts", 193),
        ("without duplicates", "posts", 192),
        ("still with 10 or more mental-health posts", "users", 4),
        ("of 60 days", "periods", 4),
        ("with 10 to 125 posts", "periods", 3),
        ("with 17% to 82% in mental-health subreddits", "periods", 2),
        ("without overlaps", "timelines", 2),
        ("without duplicates", "timelines", 1),
        ("in the corpus", "users", 1),
        ("in the corpus", "posts", 20),
    ]
    assert "dump.zst: skipped 1 broken line of 204 (line 204: is not JSON)" in outcome.err
    assert (outcome.status, hidden()) == (0, [])


@pytest.mark.parametrize("method", ["window", "anchor"])
def test_no_name_id_or_key_reaches_the_corpus(build, in_process, method):
    first = next(record for record in RECORDS if record["author"] == member(0))
    text = f"I am {member(0)}. Ask u/{member(1)}, me@example.org or https://example.org/me"
    time = float(first["created_utc"]) + 1
    write_dump("more.zst", [post(member(0), f"u_{member(0)}", time, text, title=text)])
    files = build("out", "all.zst", "more.zst", "--method", method)
    written = b"".join(files.values()).decode()
    secrets = {"example.org", Path("pseudonyms.key").read_text("ascii").strip(), str(Path.cwd())}
    secrets |= {record[name] for record in RECORDS for name in ("author", "id")}
    assert [secret for secret in secrets if secret in written] == []
    assert written.count("I am [user]. Ask [user], [email] or [link]") == 2
    assert len({timeline.user_id for timeline in read_timelines("out")}) == 8


def test_an_author_is_one_person_however_a_dump_writes_the_name(build, in_process):
    expected = build("one", "all.zst")["timelines.jsonl"]
    forms = cycle(["{}", "u/{}", "/u/{}", " {}\t"])
    records = [record | {"author": next(forms).format(record["author"])} for record in RECORDS]
    for nobody in ("NA", "NULL", r"\N", "<NA>"):
        records += history(nobody, MIXED)
    assert build("two", write_dump("forms.zst", records))["timelines.jsonl"] == expected


def test_a_dump_that_changes_between_the_passes_is_an_error(cuespan, in_process, monkeypatch):
    def rewrite(_authors):
        write_dump("all.zst", [record | {"score": 0} for record in RECORDS])
        return b"\xff"

    monkeypatch.setattr("cuespan.corpus.timelines.build.make_bloom_filter", rewrite)
    outcome = cuespan("corpus", "timelines", "all.zst", "-o", "out")
    assert "all.zst: changed while it was read" in outcome.err


def test_the_key_changes_the_ids_and_the_seed_the_sample(build, in_process):
    def drawn(*arguments):
        build(f"out{len(in_process)}", "all.zst", "--sample", 3, *arguments)
        timelines = read_timelines(f"out{len(in_process) - 2}")
        return {t.posts[0].timestamp for t in timelines}, {t.user_id for t in timelines}

    (starts, users), other_key = drawn(), drawn("--key", "keys/other")
    assert (len(starts), drawn()) == (3, (starts, users))
    assert (other_key[0], other_key[1] & users) == (starts, set())
    assert drawn("--seed", 1)[0] != starts


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_editor_does_not_change_the_key(encoding):
    Path("key").write_bytes(f"{KEY}\r\n".encode(encoding))
    assert open_key(Path("key")).fingerprint == open_corpus(STORED / "corpus-1").key_fingerprint


def test_a_stored_corpus_opens_and_its_key_gives_the_same_ids(build, in_process):
    Path("key").write_text(KEY, encoding="ascii")
    build("out", STORED / "corpus-1-dump.csv", "--key", "key")
    stored = read_timelines(STORED / "corpus-1")
    assert [len(timeline.posts) for timeline in stored] == [14, 14]
    assert read_timelines("out") == stored


def test_order_files_and_small_buffers_change_nothing(build, in_process, monkeypatch):
    expected = build("one", "all.zst")
    in_parts()
    Path("parts/README.md").write_text("Invented dumps", encoding="ascii")
    assert build("two", "parts")["timelines.jsonl"] == expected["timelines.jsonl"]
    write_dump("all.zst", random.Random(0).sample(RECORDS, len(RECORDS)))
    monkeypatch.setattr(sorting, "RUN_BYTES", 100)
    monkeypatch.setattr(sorting, "MOST_OPEN", 2)
    monkeypatch.setattr(bloom_filter, "LARGEST", 1)  # Nearly everyone passes it.
    assert build("three", "all.zst") == expected


def test_jobs_and_a_scheduler_change_nothing(build):
    distributed = pytest.importorskip("distributed")
    in_parts()
    expected = build("one", "parts", "--jobs", 1)
    assert build("two", "parts", "--jobs", 2) == expected
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
    ) as cluster:
        assert build("three", "parts", "--scheduler", cluster.scheduler_address) == expected


def test_a_cut_dump_writes_nothing_and_the_rest_is_resumed(cuespan, build, in_process):
    in_parts()
    expected = build("out", "parts")
    whole = Path("parts/0.zst").read_bytes()
    Path("parts/0.zst").write_bytes(whole[:-9])
    outcome = cuespan("corpus", "timelines", "parts", "-o", "out")
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 2)
    assert ".out.work holds names and unmasked text" in outcome.err
    assert "0.zst: the zstd file is cut short" in outcome.err
    assert Path("out/timelines.jsonl").read_bytes() == expected["timelines.jsonl"]
    Path("parts/0.zst").write_bytes(whole)
    refused = cuespan("corpus", "timelines", "parts", "-o", "out", "--resume", "--method", "anchor")
    assert "the broken run had another set of subreddits" in refused.err
    in_process.clear()
    assert build("out", "parts", "--resume") == expected
    assert (in_process, hidden()) == (["0.zst", "0.zst", "1.gz", "2.jsonl"], [])


@pytest.mark.parametrize("is_lost", [False, True])
def test_a_run_stopped_at_its_end_is_resumed(cuespan, build, in_process, monkeypatch, is_lost):
    def stop(*_):
        raise KeyboardInterrupt

    expected = build("whole", "all.zst")
    with monkeypatch.context() as patch:
        patch.setattr(spool, "mask", stop)
        assert cuespan("corpus", "timelines", "all.zst", "-o", "out").status == 130
    assert not Path("out").exists()
    if sys.platform != "win32":
        assert {Path(name).stat().st_mode & 0o077 for name in [*hidden(), "pseudonyms.key"]} == {0}
    if is_lost:
        shutil.rmtree(".out.work")
    Path(".out.0123abcd.part").mkdir()  # what a kill leaves
    in_process.clear()
    assert build("out", "all.zst", "--resume") == expected
    assert (in_process, hidden()) == (["all.zst"] * 2 * is_lost, [])


def test_memory_does_not_grow_with_the_dump(in_process, monkeypatch):
    monkeypatch.setattr(sorting, "RUN_BYTES", 1 << 16)
    monkeypatch.setattr(sorting, "MOST_OPEN", 3)
    monkeypatch.setattr(bloom_filter, "LARGEST", 1 << 12)
    peaks = []
    for users in (5, 50, 150):  # The first run pays for imports.
        records = (
            {"author": f"a{user}", "subreddit": name, "created_utc": START + n}
            | {"body": f"{user} {n} {'word ' * 100}"}
            for n, name in enumerate(MIXED)
            for user in range(users)
        )
        write_dump("dump.jsonl", records)
        tracemalloc.start()
        arguments = ["corpus", "timelines", "dump.jsonl", "-o", "out"]
        assert run(arguments) == 0
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] - peaks[1] < 200_000  # The added posts are five times that.


def test_a_rerun_in_the_dumps_folder_passes_over_its_own_files(build, in_process):
    assert build("out", ".") == build("out", ".") == build("other", ".")


def test_own_subreddits_replace_the_papers(cuespan, in_process):
    write_dump("own.zst", history("anna", ["Grief", "books"] * 10))
    arguments = ["all.zst", "own.zst", "-o", "out", "--subreddits", "r/GRIEF,greif"]
    outcome = cuespan("corpus", "timelines", *arguments)
    assert "no post in these subreddits: greif\n" in outcome.err
    assert [len(timeline.posts) for timeline in read_timelines("out")] == [20]
    outcome = cuespan("corpus", "timelines", *arguments, "--key", "other")
    assert "out: was written with another key" in outcome.err


def test_no_timeline_is_an_error_that_names_the_filter(cuespan, in_process):
    outcome = cuespan("corpus", "timelines", "all.zst", "-o", "out", "--min-posts", 100)
    assert "there are no periods with 100 to 125 posts" in outcome.err
    assert "users with 10 or more such posts" in outcome.out
    assert (outcome.status, Path("out").exists(), hidden()) == (2, False, [])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--key", "out/key"], "keep it outside out"),
        (["--key", "all.zst"], "is both a dump and the key"),
        (["--key", "short"], "a key needs 16 characters"),
        (["--min-share", "17"], "17% or 0.17"),
        (["--min-share", "90%"], "above --max-share, 82%"),
        (["--min-posts", "126"], "above --max-posts"),
        (["--anchors", "ptsd"], "only with --method anchor"),
        (["--column", "mood=x"], "there is no field 'mood'"),
        (["--model", "none"], "no such model folder"),
        (["lost.zst"], "lost.zst: no such file"),
    ],
)
def test_a_wrong_call_gets_one_line(cuespan, arguments, message):
    Path("short").write_text("secret", encoding="ascii")
    outcome = cuespan("corpus", "timelines", "all.zst", "-o", "out", *arguments)
    assert (outcome.status, outcome.err.count("\n"), hidden()) == (2, 1, [])
    assert message in outcome.err


def test_the_example_is_read_by_mood_detect(cuespan, build, examples):
    build("out", examples / "dump.jsonl", "--sample", 2)
    outcome = cuespan("mood", "detect", "out", "--format", "jsonl")
    ids = [post.id for timeline in read_timelines("out") for post in timeline.posts]
    assert [json.loads(line)["post_id"] for line in outcome.out.splitlines()] == ids
