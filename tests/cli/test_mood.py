import csv
import json
import re
import shutil

import pytest

from cuespan.learn.model_folder import write_manifest
from cuespan.tasks.moments.detect import SHIPPED_DETECTOR

FIELDS = [
    "user_id",
    "timeline_id",
    "post_id",
    "timestamp",
    "label",
    "probabilities",
    "valence",
    "direction",
    "skipped",
    "confidence",
]


@pytest.fixture
def table(examples):
    return examples / "timelines.csv"


@pytest.fixture
def model(tmp_path):
    return shutil.copytree(SHIPPED_DETECTOR, tmp_path / "model")


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_the_manual_shows_the_real_output(cuespan, table):
    outcome = cuespan("mood", "detect", table)
    assert (outcome.status, outcome.err) == (0, "")
    assert "  Switch (IS)      down  2024-03-12 to 2024-03-17  posts ada-07 to" in outcome.out
    manual = (table.parents[1] / "docs" / "solve-a-task.md").read_text(encoding="utf-8")
    # An int8 encoder rounds differently on another processor.
    shown, said = (re.sub(r"confidence 0\.\d\d", "confidence", t) for t in (manual, outcome.out))
    assert said in shown


def test_the_record_formats_agree(cuespan, table, tmp_path):
    lines = cuespan("mood", "detect", table, "--format", "jsonl").out.splitlines()
    records = [json.loads(line) for line in lines]
    assert [record["post_id"] for record in records] == [row["post_id"] for row in rows_of(table)]
    assert list(records[0]) == FIELDS
    assert json.loads(cuespan("mood", "detect", table, "--format", "json").out) == records
    assert cuespan("mood", "detect", table, "-o", tmp_path / "out.csv").out == ""
    for row, record in zip(rows_of(tmp_path / "out.csv"), records, strict=True):
        assert (row["label"], row["direction"] or None) == (record["label"], record["direction"])
        assert float(row["valence"]) == record["valence"]
        assert float(row["probabilities.IS"]) == record["probabilities"]["IS"]


@pytest.mark.parametrize("format_name", ["text", "jsonl", "csv", "json", "clpsych2026"])
def test_no_format_holds_post_text(cuespan, table, format_name):
    outcome = cuespan("mood", "detect", table, "--format", format_name)
    assert "ada-07" in outcome.out
    assert not [row for row in rows_of(table) if row["text"][:20] in outcome.out + outcome.err]


def test_the_2026_submission_scores_as_the_records_do(cuespan, table, tmp_path):
    submission, records = tmp_path / "task2_pred.json", tmp_path / "records.jsonl"
    cuespan("mood", "detect", table, "--format", "clpsych2026", "-o", submission)
    cuespan("mood", "detect", table, "-o", records)
    switch = {"timeline_id": "invented-ada", "post_id": "ada-07", "Switch": "S", "Escalation": "0"}
    assert json.loads(submission.read_bytes())[6] == switch
    options = ["--edition", "2026", "--format", "json"]
    first, second = (
        cuespan("score", table.with_name("gold.csv"), file, *options)
        for file in (submission, records)
    )
    assert (first.status, first.err) == (0, "")
    assert json.loads(first.out)["post"] == json.loads(second.out)["post"]


def test_online_records_stay_as_they_are_when_posts_are_added(cuespan, table, tmp_path):
    early = tmp_path / "early.csv"
    early.write_bytes(b"".join(table.read_bytes().splitlines(keepends=True)[:17]))

    def records(path, *options):
        return cuespan("mood", "detect", path, "--format", "jsonl", *options).out

    assert records(table, "--online").startswith(records(early, "--online"))
    assert not records(table).startswith(records(early))


def test_reading_options_are_passed_on_and_ids_stay_text(cuespan, tmp_path):
    path = tmp_path / "odd.csv"
    path.write_text('user_id,timestamp,Musing\n"a\x1b[2J b",01/02/2024,hello\n', encoding="utf-8")
    outcome = cuespan("mood", "detect", path, "--column", "text=Musing", "--day-first")
    assert outcome.out == "a\ufffd[2J b: 1 post, 2024-02-01\n  no moments of change\n"


@pytest.mark.parametrize(
    "content", [None, b"", b"\x00\x01\x02\xff" * 9, b"user_id,timestamp,text\n"]
)
def test_an_unusable_file_is_one_line(cuespan, tmp_path, content):
    path, output = tmp_path / "bad.csv", tmp_path / "out.jsonl"
    if content is not None:
        path.write_bytes(content)
    outcome = cuespan("mood", "detect", path, "-o", output)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert "bad.csv" in outcome.err
    assert not output.exists()


def test_one_bad_file_does_not_stop_the_rest(cuespan, table, tmp_path):
    outcome = cuespan("mood", "detect", tmp_path / "missing.csv", table)
    assert outcome.status == 1
    assert "missing.csv" in outcome.err
    assert outcome.out == cuespan("mood", "detect", table).out


@pytest.mark.parametrize("given", ["posts.csv", "*.csv", "."])
def test_the_output_cannot_replace_an_input(cuespan, table, tmp_path, given):
    copy = shutil.copy(table, tmp_path / "posts.csv")
    outcome = cuespan("mood", "detect", tmp_path / given, "-o", copy)
    assert (outcome.status, copy.read_bytes()) == (2, table.read_bytes())
    assert "is also an input" in outcome.err


def test_a_copied_model_gives_the_same_answer(cuespan, table, model):
    assert cuespan("mood", "detect", table, "--model", model) == cuespan("mood", "detect", table)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"system": "later"}, "unknown system 'later'"),
        ({"kind": "papers"}, "of kind 'papers', not 'mood'"),
        ({"settings": {"encoders": {"affect": "other"}}}, "another encoder"),
    ],
)
def test_an_unusable_model_is_one_line(cuespan, table, model, edit, message):
    write_manifest(model, json.loads((model / "model.json").read_bytes()) | edit)
    outcome = cuespan("mood", "detect", table, "--model", model)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert message in outcome.err
