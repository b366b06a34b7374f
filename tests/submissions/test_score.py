import csv
import dataclasses
import io
import json

import pytest

from cuespan import CuespanError, detect_moments, read_timelines, score_moments

GOLD, SAID = ("O IS IS O", "IE IE O"), ("O O IS IS", "IE O O")
HEADER = "timeline_id,post_id,label"


@pytest.fixture
def gold(posts):
    return posts("gold.csv", *GOLD)


@pytest.fixture
def said(posts):
    return posts("said.csv", *SAID)


def test_the_organisers_cases_from_files(public_data, posts, score):
    for line in public_data("scoring/cases.jsonl").read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        sides = ([t[side] for t in case["timelines"]] for side in ("gold", "predicted"))
        found = score(*(posts(f"{at}.csv", *side) for at, side in enumerate(sides)))
        for label, expected in case["expected"]["coverage"].items():
            assert found["coverage"][label] == pytest.approx(expected, abs=1e-8)


def test_the_record(score, gold, said):
    found = score(gold, said)
    assert found["post"]["IS"] == {"precision": 0.5, "recall": 0.5, "f1": 0.5}
    assert found["window"]["1"]["IS"]["f1"] == 1
    assert list(found["window"]) == ["0", "1", "2", "3"]
    assert found["confusion"]["IE"] == {"IS": 0, "IE": 1, "O": 1}
    assert "|edition:2022|windows:0,1,2,3|labels:IS,IE,O|gold:" in found["signature"]
    assert list(score(gold, said, "--window", "5,1", "--window", 7)["window"]) == ["1", "5", "7"]


def test_row_order_spelling_and_post_ids_alone_change_nothing(score, write, gold, said):
    rows = [line.split(",") for line in said.read_text().splitlines()[:0:-1]]
    spelling = {"O": 0, "IS": "isb", "IE": "ES"}
    other = write(
        "other.jsonl", *({"id": post, "pred": spelling[label]} for _, post, label in rows)
    )
    assert score(gold, other) | {"predictions": str(said)} == score(gold, said)


def test_the_fingerprint_follows_the_gold_labels_only(score, posts, write, gold, said):
    lines = gold.read_text().splitlines()
    moved = write("moved.csv", lines[0], *lines[5:], *lines[1:5])
    assert score(moved, said)["signature"] == score(gold, gold)["signature"]
    assert score(said, said)["signature"] != score(gold, said)["signature"]


def test_a_column_of_predictions_wins_over_one_of_labels(score, write):
    both = write("both.csv", f"{HEADER},prediction", "t,a,IS,O", "t,b,O,O")
    assert score(both, both)["post"]["IS"]["recall"] == 0


def test_every_fault_is_counted_and_named(cuespan, write, gold):
    rows = ["t0,p00,O", "t0,p00,O", "t0,p01,maybe", "t0,p02,", "t9,x,O", "t9,I feel low,O"]
    outcome = cuespan("score", gold, write("bad.csv", HEADER, *rows))
    assert (outcome.status, outcome.out) == (2, "")
    assert (
        "4 predictions missing (t0/p03, t1/p10, t1/p11, ...), 2 surplus (t9/x in row 6, row 7), "
        "1 doubled (t0/p00 in row 3), 2 with an unknown label (t0/p01 in row 4, t0/p02 in row 5)"
    ) in outcome.err


@pytest.mark.parametrize(
    ("gold_rows", "said_rows", "message"),
    [
        (["a,1,O", "b,1,IS"], ["post_id,label", "1,O", "1,IS"], "add a timeline_id column"),
        (["a,01,O", "a,02,IS"], [HEADER, "a,1,O", "a,2,IS"], "leading zeros"),
        (["a,1,IS", "a,2,"], [HEADER, "a,1,O", "a,2,O"], "posts with no label: 1, first a/2"),
        (["a,1,"], [HEADER, "a,1,O"], "use --check"),
        (["a,1,IS"], ["timeline_id,post_id,mine", "a,1,O"], "--predicted-column label=NAME"),
        (["a,1,IS"], ["timeline_id,label", "a,O"], "has no post_id column"),
        (["a,1,IS"], ["post_id,Switch", "1,S"], "has no escalation column"),
        (["a,1,IS"], ["post_id,Switch,Escalation", "1,S,"], "unknown label"),
        (["a,1,macro", "a,2,x"], [HEADER, "a,1,x", "a,2,x"], "name of an average"),
        (["a,1,IS"], [HEADER], "no rows"),
    ],
)
def test_refusals(cuespan, write, gold_rows, said_rows, message):
    outcome = cuespan("score", write("g.csv", HEADER, *gold_rows), write("s.csv", *said_rows))
    assert outcome.status == 2
    assert message in outcome.err


def test_any_label_set(score, posts):
    gold, said = posts("g.csv", "up up down"), posts("s.csv", "UP flat down")
    found = score(gold, said, "--labels", "up,flat,down")
    assert list(found["post"]) == ["up", "flat", "down", "macro"]
    assert found["post"]["up"]["recall"] == 0.5


def test_one_part_of_the_gold(cuespan, score, write):
    gold = write("g.csv", f"{HEADER},split", "a,1,IS,train", "b,2,IE,test")
    said = write("s.csv", HEADER, "b,2,IE")
    assert "--part test|train" in cuespan("score", gold, said).err
    assert score(gold, said, "--part", "test")["counts"]["posts"] == 1


def test_the_2026_edition(cuespan, score, files_2026):
    found = score(*files_2026, "--edition", "2026")
    assert found["post"]["Escalation"]["recall"] == 0.5
    assert found["combined"]["macro"]["f1"] == pytest.approx(5 / 6)
    assert found["confusion"]["IS+IE"]["IS"] == 1
    assert "--edition 2026" in cuespan("score", *files_2026).err
    assert score(files_2026[0], files_2026[0], "--edition", "2026")["post"]["macro"]["f1"] == 1


def test_risk_records_and_controls(cuespan, score, write):
    gold = write("g.csv", "user_id,label", "1,a", "2,b", "3,d", "4,")
    labels = {"1": "Low", "2": "low", "3": "moderate", "4": "low"}
    said = write(
        "s.jsonl",
        *(
            {"user_id": u, "label": x, "probabilities": {}, "evidence": []}
            for u, x in labels.items()
        ),
    )
    assert score(gold, said)["risk"]["micro"]["f1"] == pytest.approx(2 / 3)
    assert score(gold, said, "--levels", "original")["risk"]["micro"]["f1"] == pytest.approx(1 / 3)
    assert "not scored: 1" in cuespan("score", gold, said).err


def test_five_classes_are_scored_on_the_scale_of_the_predictions(score, write):
    gold = write("g.csv", "user_id,label", "1,Supportive", "2,Attempt")
    five = write("five.csv", "user_id,label", "1,indicator", "2,attempt")
    three = write("three.csv", "user_id,label", "1,low", "2,severe")
    assert [score(gold, said)["risk"]["micro"]["f1"] for said in (five, three)] == [0.5, 1]


def test_own_labels_of_users(score, write):
    gold = write("g.csv", "user_id,label", "1,case", "2,control")
    said = write("s.csv", "id,label", "2,case", "1,case")
    assert score(gold, said)["risk"]["case"]["precision"] == 0.5


def test_a_column_of_row_ids_does_not_make_users_posts(score, write):
    gold = write("g.csv", "user_id,label", "a,low", "b,severe")
    said = write("s.csv", "id,user_id,label", "0,b,severe", "1,a,low")
    assert score(gold, said)["risk"]["macro"]["f1"] == 1


def test_a_clpsych_2022_folder_is_gold_for_both_tasks(score, write):
    header = "postid\tdate\tlabel\ttitle\tcontent"
    rows = ["b\t02-01-2020, 10:00:00\tISB\t\tLater", "a\t01-01-2020, 10:00:00\t0\t\tFirst"]
    write("gold/test/t.tsv", header, *rows)
    gold = write("gold/test_users.json", {"u": {"timelines": ["t"], "risk_level": "No"}}).parent
    said = write("s.csv", HEADER, "t,a,IS", "t,b,0")
    posts, users = score(gold, said, write("r.csv", "user_id,label", "u,Low"))
    assert (posts["post"]["IS"]["f1"], posts["window"]["1"]["IS"]["f1"]) == (0, 1)
    assert users["risk"]["low"]["f1"] == 1
    assert score(gold, gold, "--labels", "O,IS")["post"]["macro"]["f1"] == 1
    assert score(gold, gold, "--task", "risk")["risk"]["macro"]["f1"] == 1


def test_check_needs_no_labels(cuespan, examples, write):
    data, team = examples / "timelines.csv", examples / "submissions" / "invented-heron"
    bad = write("bad.csv", "user_id,label", "invented-ada,purple")
    outcome = cuespan("score", "--check", data, team / "run1.csv", team / "risk.csv", bad)
    assert outcome.status == 1
    assert outcome.out.count("valid: 4 users") == 2
    assert "3 predictions missing" in outcome.err
    assert "1 with an unknown label" in outcome.err


def test_intervals_resample_users_and_not_timelines(score, write):
    def interval(users):
        rows = [f"{user},t{at},p{at},IS" for at, user in enumerate(users)]
        said = write("s.csv", "post_id,label", "p0,IS", "p1,O", "p2,IS", "p3,O")
        found = score(write("g.csv", f"user_id,{HEADER}", *rows), said, "--confidence")
        return found["intervals"]["post"]["IS"]["recall"]

    assert interval("aabb") == {"low": 0.5, "high": 0.5, "few_units": True}
    assert interval("abab") == {"low": 0, "high": 1, "few_units": True}


def test_each_file_is_compared_with_the_first(score, posts):
    gold, poor = posts("g.csv", *["O IS IE"] * 20), posts("poor.csv", *["O O O"] * 20)
    first, better, same = score(gold, poor, gold, poor)
    assert "comparison" not in first
    assert better["comparison"]["post"]["macro"]["f1"]["difference"] == pytest.approx(5 / 6)
    assert better["comparison"]["post"]["macro"]["f1"]["p_value"] < 0.01
    assert same["comparison"]["post"]["macro"]["f1"]["p_value"] == 1


@pytest.mark.parametrize("name", ["text", "csv", "markdown", "latex", "jsonl"])
def test_every_format_carries_the_signature(cuespan, score, gold, said, name):
    outcome = cuespan("score", gold, said, gold, "--confidence", "--format", name)
    assert score(gold, said)["signature"][-12:] in outcome.out
    if name == "csv":
        row = next(csv.DictReader(io.StringIO(outcome.out)))
        assert (row["family"], row["label"], row["value"]) == ("post", "IS", "0.5")


def test_an_input_is_never_replaced(cuespan, gold, said):
    before = said.read_bytes()
    assert cuespan("score", gold, said, "-o", said).status == 2
    assert said.read_bytes() == before


def test_the_output_of_mood_detect_is_a_submission(cuespan, score, examples, tmp_path):
    data, gold = examples / "timelines.csv", examples / "gold.csv"
    expected = score_moments(read_timelines_of_labels(gold), detect_moments(data))
    for ending in ("jsonl", "json", "csv"):
        assert cuespan("mood", "detect", data, "-o", tmp_path / f"out.{ending}").status == 0
        assert score(gold, tmp_path / f"out.{ending}")["confusion"] == expected.confusion


def read_timelines_of_labels(path):
    with path.open(encoding="utf-8") as stream:
        labels = {row["post_id"]: row["label"] for row in csv.DictReader(stream)}
    return [
        dataclasses.replace(t, posts=[dataclasses.replace(p, label=labels[p.id]) for p in t.posts])
        for t in read_timelines(path.with_name("timelines.csv"))
    ]


def test_posts_with_no_ids_are_matched_by_time(score, write):
    gold = write("g.csv", "user_id,date,label", "u,2024-01-01,IS", "u,2024-01-02,O")
    said = write("s.csv", "user_id,date,prediction", "u,2024-01-02,O", "u,2024-01-01,IS")
    assert score(gold, said)["post"]["IS"]["f1"] == 1


def test_a_post_with_no_id_and_another_time_is_refused(cuespan, write):
    gold = write("g.csv", "user_id,date,label", "u,2024-01-01,IS", "u,2024-01-02,O")
    said = write("s.csv", "user_id,date,label", "u,2024-01-02,IS", "u,2024-01-03,O")
    assert "other times than the gold's" in cuespan("score", gold, said).err


def test_score_moments_takes_paths_and_plain_labels(gold, said):
    found = score_moments([labels.split() for labels in GOLD], [labels.split() for labels in SAID])
    assert found.coverage == score_moments(gold, said).coverage
    assert found.window[1]["IS"].f1 == 1
    assert score_moments([0, "IS"], ["O", "IS"]).post["O"].f1 == 1
    assert score_moments(["IS+IE"], ["IS"], edition=2026).combined == 0.5
    many = score_moments([["IS"]] * 12, [["IS"]] * 12, confidence=True)
    assert many.post["IS"].intervals["f1"] == (1, 1)
    with pytest.raises(dataclasses.FrozenInstanceError):
        found.post = {}


@pytest.mark.parametrize("said", [["O"], [["O"], ["IS"]], ["O", "XX"], ["O", None], []])
def test_score_moments_refuses(said):
    with pytest.raises(CuespanError):
        score_moments(["O", "IS"], said)


def test_gold_that_is_read_beside_the_named_path_is_never_replaced(cuespan, write):
    header = "postid\tdate\tlabel\ttitle\tcontent"
    posts = write("gold/test/t.tsv", header, "a\t01-01-2020, 10:00:00\t0\t\tFirst")
    index = write("gold/test_users.json", {"u": {"timelines": ["t"], "risk_level": "No"}})
    said = write("s.csv", HEADER, "t,a,O")
    for gold, output in ((posts.parent, index), (index, posts)):
        assert "also an input" in cuespan("score", gold, said, "--format", "csv", "-o", output).err


def test_levels_against_gold_that_has_none(cuespan, write, gold):
    said = write("s.csv", "user_id,label", "t0,low", "t1,severe")
    assert "no user has a risk level" in cuespan("score", gold, said).err
