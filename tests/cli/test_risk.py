import csv
import io
import json
import socket
import subprocess
import sys
from dataclasses import replace

import pytest
from invented_risk import CUES, flipping, rated, worded, write_table
from planted import QuickFeatures

from cuespan.cli.main import run
from cuespan.tasks.posts import encoders
from cuespan.tasks.risk.systems import CAUTION


@pytest.fixture(autouse=True)
def offline(tmp_path, monkeypatch):
    monkeypatch.setenv("CUESPAN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("opened a connection"))


@pytest.fixture
def quick(monkeypatch):
    monkeypatch.setattr(encoders, "features_with", lambda *_: QuickFeatures())


@pytest.fixture
def data(tmp_path):
    return write_table(tmp_path / "posts.csv", worded())


@pytest.fixture(scope="module")
def model(tmp_path_factory, examples):
    folder = tmp_path_factory.mktemp("risk") / "model"
    arguments = ["risk", "train", examples / "risk.csv", "-o", folder, "--no-scores", "--no-cache"]
    assert run([*map(str, arguments)]) == 0
    return folder


def records(outcome):
    assert outcome.status == 0, outcome.err
    return [json.loads(line) for line in outcome.out.splitlines()]


def trained(cuespan, data, folder, *options):
    done = cuespan("risk", "train", data, "-o", folder, "--system", "tfidf", *options)
    assert done.status == 0, done.err
    return done


@pytest.mark.parametrize("data", [[], ["posts.csv"]])
def test_no_model_ships(cuespan, data):
    done = cuespan("risk", "predict", *data)
    assert (done.status, done.err.count("\n")) == (2, 1)
    assert "no risk model ships" in done.err
    assert "cuespan risk train" in done.err


@pytest.mark.parametrize("name", ["run.csv", "run.jsonl", "run.json"])
def test_predictions_are_valid_input_to_score(cuespan, model, examples, tmp_path, name):
    gold, output = examples / "risk.csv", tmp_path / name
    assert CAUTION in cuespan("risk", "predict", gold, "--model", model, "-o", output).err
    scored = cuespan("score", gold, output, "--format", "json")
    assert json.loads(scored.out)["risk"]["macro"]["f1"] > 0.9
    assert "goodbyes" not in output.read_text(encoding="utf-8")


def test_records_and_text(cuespan, model, examples):
    arguments = ["risk", "predict", examples / "risk.csv", "--model", model]
    third = records(cuespan(*arguments, "--format", "jsonl"))[2]
    assert list(third) == ["user_id", "label", "probabilities", "evidence"]
    assert (third["user_id"], third["label"]) == ("u03", "severe")
    with (examples / "risk.csv").open(encoding="utf-8") as file:
        places = {row["post_id"]: row["subreddit"] for row in csv.DictReader(file)}
    assert places[third["evidence"][0]] == "support"
    assert CAUTION in cuespan(*arguments).out


def test_a_bad_file_is_named_and_the_rest_are_predicted(cuespan, model, data, tmp_path):
    done = cuespan("risk", "predict", data, tmp_path / "gone.csv", "--model", model)
    assert done.status == 1
    assert "gone.csv" in done.err
    assert "u0-029" in done.out
    assert cuespan("risk", "train", data, tmp_path / "gone.csv", "-o", tmp_path / "m").status == 2
    assert not (tmp_path / "m").exists()


def test_the_default_trains_without_the_extras(tmp_path):
    data = write_table(tmp_path / "few.csv", worded(6))
    code = (
        "import sys; from cuespan.cli.main import run; assert run(sys.argv[1:]) == 0; "
        "assert not {'torch', 'transformers', 'onnx', 'xgboost'} & set(sys.modules)"
    )
    arguments = ["risk", "train", data, "-o", tmp_path / "m", "--no-scores"]
    assert subprocess.run([sys.executable, "-c", code, *arguments], check=False).returncode == 0


def test_cssrs_with_a_cut_off_row_on_its_own_scale(cuespan, tmp_path):
    levels = ["Supportive", "Indicator", "Ideation", "Behavior", "Attempt"]
    words = [*CUES.values(), "pendulum", "volcano"]
    rows = [f"user-{at},\"['the bus', 'a {words[at % 5]}']\",{levels[at % 5]}" for at in range(15)]
    data = tmp_path / "cssrs.csv"
    data.write_text("\n".join(["User,Post,Label", *rows]).replace("']", "", 1), encoding="utf-8")
    trained(cuespan, data, tmp_path / "m", "--levels", "original", "--no-scores")
    cuespan("risk", "predict", data, "--model", tmp_path / "m", "-o", tmp_path / "run.csv")
    scored = json.loads(cuespan("score", data, tmp_path / "run.csv", "--format", "json").out)
    assert scored["risk"]["macro"]["f1"] == 1
    assert list(scored["confusion"]) == [level.lower() for level in levels]


def test_umd_with_a_subreddit_that_the_model_remembers(cuespan, tmp_path):
    posts, labels = ["post_id,user_id,timestamp,subreddit,post_title,post_body"], ["user_id,label"]
    for user in range(13):
        cue = [CUES["low"], *CUES.values()][user % 4]
        posts.append(f"x{user},{user},1400000000,cats,the cat,is asleep")
        posts += [f"s{user},{user},1400000900,Support,today,the {cue}"] * (user < 12)
        labels.append(f"{user},{'abcd'[user % 4]}")
    (data := tmp_path / "umd").mkdir()
    for name, lines in (("posts.csv", posts), ("labels.csv", labels)):
        (data / name).write_text("\n".join(lines), encoding="utf-8")
    assert "on 12 users" in trained(cuespan, data, tmp_path / "m", "--subreddit", "r/support").err
    done = cuespan("risk", "predict", data, "--model", tmp_path / "m", "--format", "jsonl")
    found = {each["user_id"]: (each["label"], each["evidence"]) for each in records(done)}
    assert (found["3"], found["12"]) == (("severe", ["s3"]), ("low", []))
    assert "no text to judge" in done.err


def test_a_test_part_scores_the_model_and_stays_out_of_it(cuespan, tmp_path):
    timelines = [*worded(part="train"), *worded(6, seed=1, part="test")]
    done = trained(
        cuespan, write_table(tmp_path / "p.csv", timelines), tmp_path / "m", "--format", "json"
    )
    assert "on 30 users, without the test part" in done.err
    assert "too few users in the test part to measure (under 10): low (2)" in done.err
    assert json.loads(done.out)["results"][0]["counts"] == {"users": 6}


def test_levels_that_the_train_part_lacks_are_named(cuespan, tmp_path):
    def benchmarked(*levels):
        timelines = [each for each in worded(part="train") if each.risk_level in levels]
        data = write_table(tmp_path / "p.csv", [*timelines, *worded(3, seed=1, part="test")])
        return cuespan("risk", "benchmark", data, "--system", "majority")

    assert "to learn from (under 10): severe (0)" in benchmarked("low", "moderate").err
    refused = benchmarked("low")
    assert refused.status == 2
    assert "all have the same risk level" in refused.err


@pytest.mark.parametrize("severe", [0, 2])
def test_too_few_severe_users_for_a_threshold_save_no_model(cuespan, tmp_path, severe):
    levels = ["low", "moderate"] * 5 + ["severe"] * severe
    timelines = [rated(f"u{at}", ["a b"], level) for at, level in enumerate(levels)]
    data, folder = write_table(tmp_path / "p.csv", timelines), tmp_path / "m"
    done = cuespan("risk", "train", data, "-o", folder, "--system", "tfidf", "--recall-severe", "1")
    assert (done.status, folder.exists()) == (2, False)
    assert "at least two severe users" in done.err


def test_the_threshold_is_reported_and_kept(cuespan, data, tmp_path):
    done = trained(cuespan, data, tmp_path / "m", "--recall-severe", "0.9")
    assert "at precision" in done.err
    assert "aiming for a recall of 0.9" in done.out
    assert "at precision" in (tmp_path / "m" / "README.md").read_text(encoding="utf-8")


def test_a_model_of_gold_moments_needs_them(cuespan, data, tmp_path, quick):
    trained(cuespan, data, tmp_path / "m", "--moments", "gold", "--no-scores")
    bare = write_table(tmp_path / "bare.csv", [rated(level, ["a b"], level) for level in CUES])
    for arguments in (["predict", "--model", tmp_path / "m"], ["benchmark", "--moments", "gold"]):
        done = cuespan("risk", *arguments, bare)
        assert done.status == 2
        assert "--moments predicted" in done.err


def test_without_labels_the_shipped_detector_is_copied_in(cuespan, tmp_path):
    timelines = [
        replace(t, posts=tuple(replace(p, label=None) for p in t.posts)) for t in worded(6)
    ]
    data, folder = write_table(tmp_path / "p.csv", timelines), tmp_path / "m"
    assert (
        "shipped model"
        in trained(cuespan, data, folder, "--moments", "predicted", "--no-scores").err
    )
    assert (folder / "moments.decoder.safetensors").exists()
    assert (
        len(records(cuespan("risk", "predict", data, "--model", folder, "--format", "jsonl"))) == 6
    )


def test_moments_are_tested_against_the_same_system_without_them(cuespan, tmp_path, quick):
    data = write_table(tmp_path / "p.csv", flipping())
    options = ["--system", "majority", "tfidf", "--moments", "gold", "--format", "json"]
    results = json.loads(cuespan("risk", "benchmark", data, *options).out)["results"]
    assert [(each["system"], each["moments"]) for each in results] == [
        (system, moments) for system in ("majority", "tfidf") for moments in ("none", "gold")
    ]
    test = results[3]["comparison"]
    assert test["baseline"] == "tfidf"
    assert test["risk"]["macro"]["f1"]["difference"] > 0.4
    assert test["risk"]["macro"]["f1"]["p_value"] < 0.01


def test_the_report(cuespan, data):
    arguments = ["risk", "benchmark", data, "--system", "majority", "tfidf"]
    text = cuespan(*arguments).out
    for part in ("weighted", "micro", "confusion matrix", "Calibration error", "10 of 10", CAUTION):
        assert part in text
    rows = csv.DictReader(io.StringIO(cuespan(*arguments, "--format", "csv").out))
    assert [row["value"] for row in rows if row["measure"] == "severe_called_low"] == ["10", "0"]


def test_the_order_of_the_rows_changes_nothing(cuespan, tmp_path, quick):
    timelines = worded(15, right=0.5)
    first, second = (
        cuespan("risk", "benchmark", write_table(tmp_path / "p.csv", own), "--format", "json").out
        for own in (timelines, timelines[::-1])
    )
    assert json.loads(first) == json.loads(second)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--system", "iiith"], "--encoder"),
        (["--recall-severe", "80"], "--recall-severe"),
        (["--recall-severe", "nan"], "needs a number"),
        (["--second-set", "other.csv"], "only to the system uottawa"),
        (["--system", "tfidf", "--encoder", "name"], "not used by tfidf"),
        (["--folds", "31"], "at most 30"),
        (["--subreddit", "cats"], "no post names its subreddit"),
    ],
)
def test_a_wrong_call_is_one_line(cuespan, data, options, message):
    done = cuespan("risk", "benchmark", data, *options)
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert message in done.err


def test_clpsych_2022_with_a_user_of_two_timelines(cuespan, tmp_path, quick):
    data = tmp_path / "clpsych"
    for part, timelines in (("train", worded()), ("test", worded(6, seed=1))):
        (data / part).mkdir(parents=True)
        users = {t.user_id: {"timelines": [t.id], "risk_level": t.risk_level} for t in timelines}
        users[timelines[0].user_id]["risk_level"] = "No"
        users[timelines[1].user_id]["timelines"].append(users.pop(timelines[4].id)["timelines"][0])
        (data / f"{part}_users.json").write_text(json.dumps(users), encoding="utf-8")
        for t in timelines:
            rows = [
                f"{t.id}{p.id}\t{p.timestamp:%d-%m-%Y, %H:%M:%S}\t"
                f"{p.label.replace('O', '0')}\t\t{p.text}"
                for p in t.posts
            ]
            text = "\n".join(["postid\tdate\tlabel\ttitle\tcontent", *rows])
            (data / part / f"{t.id}.tsv").write_text(text, encoding="utf-8")
    options = ["--system", "wresearch", "--moments", "gold", "--format", "json"]
    found = json.loads(cuespan("risk", "benchmark", data, *options).out)
    assert found["split"] == "the test part"
    confusion = found["results"][1]["confusion"]
    assert [confusion[level][level] for level in CUES] == [2, 1, 2]
