import csv
import json
import random
from dataclasses import replace
from statistics import fmean, stdev

import pandas as pd
import pytest
from invented_risk import worded
from planted import planted, timeline, write_table

from cuespan import CuespanError, CuespanWarning, benchmark, load_model, records, train
from cuespan.tasks.posts.features import Posts

DATA = planted(12)


def with_folds(fold_of, data=DATA):
    return pd.DataFrame(records(data)).assign(fold=lambda rows: rows.user_id.map(fold_of))


def third(user):
    return int(user[-1]) % 3


def rows_in(path):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


@pytest.mark.parametrize(
    ("group", "data", "column", "options"),
    [
        ("mood", DATA, "fold", []),
        ("mood", DATA, "fold", ["--column", "part=fold"]),
        ("mood", DATA, "group", ["--column", "fold=group", "--folds", 3]),
        ("risk", worded(), "fold", []),
    ],
)
def test_a_fold_column_is_obeyed(cuespan, tmp_path, group, data, column, options):
    rows = with_folds(third, data).drop(columns="part").rename(columns={"fold": column})
    rows.to_csv(tmp_path / "posts.csv")
    call = [tmp_path / "posts.csv", "--system", "majority", "--predictions", tmp_path / "said.csv"]
    assert "the data's own 3 folds" in cuespan(group, "benchmark", *call, *options).out
    said = rows_in(tmp_path / "said.csv")
    assert [row["fold"] for row in said] == [str(third(row["user_id"])) for row in said]
    assert len(said) == (len(rows) if group == "mood" else len(data))


def test_folds_can_stand_beside_the_users_levels(tmp_path):
    rows = with_folds(third, worded())
    rows[["user_id", "text", "timestamp"]].to_csv(tmp_path / "posts.csv")
    rows[["user_id", "risk_level", "fold"]].drop_duplicates().to_csv(tmp_path / "users.csv")
    assert benchmark("risk", tmp_path, systems="majority").split == "the data's own 3 folds"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows.assign(fold=rows.index % 2), "the user u0-0 is in more than one fold"),
        (lambda rows: rows.assign(fold=rows.fold.where(rows.fold > 0)), "u0-0 is in no fold"),
        (lambda rows: rows.assign(fold=1), "has 1 distinct value"),
    ],
)
def test_folds_that_would_leak_or_lose_users_are_refused(change, message):
    with pytest.raises(CuespanError, match=message):
        benchmark("moments", change(with_folds(third)), systems="majority")


def test_a_fold_column_of_train_and_test_names_parts():
    rows = with_folds(lambda user: "train" if third(user) else "Test")
    assert benchmark("moments", rows, systems="majority").split == "the test part"
    assert "without the test part" in repr(train("moments", rows, system="majority"))


def test_labels_and_levels_that_are_set_by_hand_count():
    numbered = [timeline(f"u{n}", ["a", "b"], [0, 1]) for n in range(2)]
    assert train("moments", numbered, system="majority").labels == ("0", "1")
    changed = [replace(t, risk_level=("low", "severe")[n % 2]) for n, t in enumerate(worded())]
    assert train("risk", changed, system="majority").labels == ["low", "severe"]


def test_folds_are_not_ignored_in_silence():
    with pytest.warns(CuespanWarning, match="own 3 folds are ignored"):
        benchmark("moments", with_folds(third), systems="majority", folds=2)
    parts = with_folds(third).drop(columns="part").rename(columns={"fold": "split"})
    with pytest.warns(CuespanWarning, match="use --column fold=NAME"):
        benchmark("moments", parts, systems="majority")


def test_predictions_give_the_printed_scores(cuespan, tmp_path):
    posts, said = write_table(tmp_path / "posts.csv", DATA), tmp_path / "said.csv"
    call = ["mood", "benchmark", posts, "--system", "nlp-uned", "--predictions", said]
    (ours,) = json.loads(cuespan(*call, "--format", "json").out)["results"]
    scored = json.loads(cuespan("score", posts, said, "--confidence", "--format", "json").out)
    for name in ("post", "window", "coverage", "intervals", "signature"):
        assert ours[name] == scored[name]
    assert "laundry" not in said.read_text(encoding="utf-8")
    assert "is also an input" in cuespan(*call[:-1], posts).err
    assert "is named for two outputs" in cuespan(*call, "-o", said).err


def test_seeds_repeat_the_whole_benchmark(cuespan, tmp_path):
    data = worded(right=0.5)
    pd.DataFrame(records(data)).to_csv(posts := tmp_path / "posts.csv")
    call = ["risk", "benchmark", "--system", "tfidf", "--seeds", 1, 2, 3, posts]
    found = json.loads(cuespan(*call, "--format", "json").out)
    alone = [benchmark("risk", data, systems="tfidf", seed=n).summary[0]["f1"] for n in (1, 2, 3)]
    assert [(r["seed"], r["risk"]["macro"]["f1"]) for r in found["results"]] == [
        *enumerate(alone, 1)
    ]
    assert (found["means"][0]["f1"], found["means"][0]["sd"]) == (fmean(alone), stdev(alone))
    assert f"{fmean(alone):.3f} ± {stdev(alone):.3f}" in cuespan(*call).out
    assert len(set(alone)) > 1


def test_named_labels_leave_an_absent_one_out():
    data = planted(10, cues={"O": "laundry", "IS": "thunderbolt"})
    with pytest.warns(CuespanWarning, match="counts as 0 in macro F1, unless --labels"):
        assert benchmark("moments", data, systems="tfidf").summary[0]["f1"] == pytest.approx(2 / 3)
    assert benchmark("moments", data, systems="tfidf", labels=["0", "is"]).summary[0]["f1"] == 1
    assert train("moments", data, system="tfidf", labels=["IS", "O"]).labels == ("O", "IS")
    with pytest.raises(CuespanError, match="labels that --labels does not name"):
        benchmark("moments", DATA, labels=["O", "IS"])
    with pytest.raises(CuespanError, match="shipped gives the label IE"):
        benchmark("moments", data, systems="shipped", labels=["O", "IS"])


def test_a_model_keeps_its_no_change_label(cuespan, tmp_path):
    data = planted(10, cues={"neutral": "laundry", "change": "thunderbolt"})
    posts, folder = write_table(tmp_path / "posts.csv", data), tmp_path / "model"
    call = ["mood", "train", posts, "-o", folder, "--system", "tfidf", "--no-scores"]
    assert "one of the labels: change, neutral" in cuespan(*call, "--no-change", "O").err
    assert cuespan(*call, "--no-change", "Neutral").status == 0
    (found,) = load_model(folder).predict(data[0])
    assert {moment.label for moment in found.moments} == {"change"}
    listed = cuespan("mood", "detect", posts, "--model", folder, "--no-change", "change").out
    assert ("  neutral" in listed, "  change" in listed) == (True, False)


def test_an_interval_that_rests_on_two_users_is_flagged():
    def escalating(users):
        plain = planted(12, cues={"O": "laundry", "IS": "thunderbolt"})
        return benchmark("moments", [*plain, *planted(users, 1)], systems="tfidf", folds=12)

    few, enough = escalating(2), escalating(3)
    line = next(line for line in few.format().splitlines() if line.split()[:1] == ["IE"])
    assert line.count("[too few]") == 3
    assert few.results[0]["intervals"]["post"]["IE"]["recall"]["few_units"]
    assert "few_units" not in few.results[0]["intervals"]["post"]["IS"]["recall"]
    assert "too few" not in enough.format()


def dialogues(count, seed=0):
    """The client's "yes" means what the therapist has just said."""
    sampler, cues = random.Random(seed), {"change": "quit", "neutral": "weather", "sustain": "keep"}
    for number in range(count):
        said = sampler.choices(list(cues), k=8)
        texts = [text for label in said for text in (f"so {cues[label]} then", "yes")]
        turns = timeline(f"d{number}", texts, [own for label in said for own in (None, label)])
        speaking = (replace(p, speaker="client" if p.label else "therapist") for p in turns.posts)
        yield replace(turns, posts=tuple(speaking))


def test_context_is_read_and_not_scored(cuespan, tmp_path):
    pd.DataFrame(records(dialogues(12))).to_csv(posts := tmp_path / "posts.csv")
    assert "or use --unlabelled context" in cuespan("mood", "benchmark", posts).err
    options = ["--unlabelled", "context", "--online", "--folds", 2, "--format", "json"]
    outcome = cuespan("mood", "benchmark", posts, "--system", "default", "tfidf", *options)
    default, alone = json.loads(outcome.out)["results"]
    assert default["counts"]["posts"] == 12 * 8
    assert default["post"]["macro"]["f1"] > 0.95 > 0.5 > alone["post"]["macro"]["f1"]


def test_the_speaker_is_a_feature_and_online_reads_no_later_turn(tmp_path):
    def talk(number):
        names = random.Random(number).choices(["Ana Quaggazebu", "Ben"], k=12)
        turns = timeline(f"d{number}", ["well"] * 12, [name[0] for name in names])
        posts = (replace(p, speaker=name) for p, name in zip(turns.posts, names, strict=True))
        return replace(turns, posts=tuple(posts))

    model, new = train("moments", map(talk, range(8))), talk(9)
    both = Posts([new, replace(new, posts=new.posts[:5])], model.features)
    whole, start = model.system.probabilities(both, online=True)
    assert [model.labels[at] for at in whole.argmax(axis=1)] == [post.label for post in new.posts]
    assert whole[:5] == pytest.approx(start)
    replace(model, holds_encoders=False).save(tmp_path)
    assert load_model(tmp_path).system.probabilities(both, online=True)[0] == pytest.approx(whole)
    assert not any(b"uaggazebu" in file.read_bytes() for file in tmp_path.iterdir())


def test_a_wrong_option_is_named():
    with pytest.raises(TypeError, match=r"no option 'onlin'; it takes .*online"):
        benchmark("moments", DATA, onlin=True)
    with pytest.raises(CuespanError, match="no task 'mood'; use descriptions, moments"):
        train("mood", DATA)
    with pytest.raises(CuespanError, match="2 timelines have the id u0-0"):
        train("moments", [*DATA, DATA[0]])
