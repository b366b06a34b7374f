import csv
import io
import json
import socket
from dataclasses import replace

import pytest
from planted import CUES, FILLERS, planted, timeline, write_table
from tiny import tiny_checkpoint

from cuespan.learn.vectors import GENERAL, Vectorizer
from cuespan.tasks.moments.systems.published.baselines import Majority

OWN = {"calm": "laundry", "rise": "thunderbolt", "fall": "landslide", "swing": "pendulum"}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CUESPAN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("opened a connection"))
    return tmp_path / "cache"


@pytest.fixture
def data(tmp_path):
    return write_table(tmp_path / "posts.csv", planted(10))


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    words = [*CUES.values(), *FILLERS, "the", "and"]
    return tiny_checkpoint(tmp_path_factory.mktemp("tiny"), words)


@pytest.fixture
def fits(monkeypatch):
    """The users that each fit of ``majority`` was given."""
    seen, fit = [], Majority.fit

    def spy(posts, training):
        seen.append({each.user_id for each in posts.timelines})
        return fit(posts, training)

    monkeypatch.setattr(Majority, "fit", spy)
    return seen


@pytest.fixture
def encodings(monkeypatch):
    texts, vectors = [], Vectorizer.vectors
    monkeypatch.setattr(
        Vectorizer, "vectors", lambda self, new: texts.extend(new) or vectors(self, new)
    )
    return texts


def results(outcome):
    assert outcome.status == 0, outcome.err
    return json.loads(outcome.out)["results"]


def labels_by(cuespan, model, data):
    outcome = cuespan("mood", "detect", data, "--model", model, "--format", "json")
    assert outcome.status == 0, outcome.err
    return [record["label"] for record in json.loads(outcome.out)]


def gold(timelines):
    return [post.label for each in timelines for post in each.posts]


def test_benchmark_gives_every_metric_with_intervals_and_paired_tests(cuespan, data):
    outcome = cuespan(
        "mood", "benchmark", data, "--system", "majority", "tfidf", "--format", "json"
    )
    majority, tfidf = results(outcome)
    assert outcome.err == ""
    assert (majority["system"], majority["post"]["macro"]["recall"]) == ("majority", 1 / 3)
    assert tfidf["counts"] == {"users": 10, "timelines": 10, "posts": 160}
    for block in (tfidf["post"], tfidf["coverage"], *map(tfidf["window"].get, "0123")):
        assert block["macro"]["f1"] == 1
    assert tfidf["intervals"]["coverage"]["IS"]["recall"] == {"low": 1, "high": 1}
    assert tfidf["comparison"]["post"]["macro"]["f1"]["p_value"] < 0.01


@pytest.mark.parametrize("ending", [".txt", ".md", ".tex", ".csv"])
def test_benchmark_writes_tables_without_post_text(cuespan, data, tmp_path, ending):
    output = tmp_path / f"scores{ending}"
    assert (
        cuespan("mood", "benchmark", data, "--system", "tfidf,majority", "-o", output).status == 0
    )
    written = output.read_text(encoding="utf-8")
    assert "majority" in written
    assert "thunderbolt" not in written
    if ending == ".csv":
        assert {row["predictions"] for row in csv.DictReader(io.StringIO(written))} == {
            "tfidf",
            "majority",
        }
    else:
        assert "F1 on 5 folds by user" in written


def test_folds_keep_a_user_on_one_side(cuespan, tmp_path, fits):
    pairs = [replace(each, user_id=f"user{at // 2}") for at, each in enumerate(planted(12))]
    data = write_table(tmp_path / "posts.csv", pairs)
    call = ("mood", "benchmark", data, "--system", "majority", "--folds", "3", "--format", "json")
    assert results(cuespan(*call))[0]["counts"] == {"users": 6, "timelines": 12, "posts": 192}
    users = {each.user_id for each in pairs}
    assert sorted(user for seen in fits for user in users - seen) == sorted(users)


def test_the_order_of_rows_changes_nothing(cuespan, tmp_path):
    noise = [
        replace(
            a, posts=tuple(replace(p, label=q.label) for p, q in zip(a.posts, b.posts, strict=True))
        )
        for a, b in zip(planted(), planted(seed=1), strict=True)
    ]
    found = [
        cuespan(
            "mood", "benchmark", write_table(tmp_path / "posts.csv", order), "--system", "blue"
        ).out
        for order in (noise, noise[::-1])
    ]
    assert found[0] == found[1] != ""


@pytest.mark.parametrize("command", ["train", "benchmark"])
@pytest.mark.parametrize("part", ["test", "dev"])
def test_the_datas_own_parts_are_used(cuespan, tmp_path, fits, command, part):
    train, test = planted(4, part="train"), planted(2, seed=1, part=part)
    leak = replace(train[0], id="leak", user_id=test[0].user_id)
    data = write_table(tmp_path / "posts.csv", [*train, leak, *test])
    call = ["mood", command, data, "--system", "majority", "--format", "json"]
    call += ["-o", tmp_path / "model"] * (command == "train")
    outcome = cuespan(*call)
    assert results(outcome)[0]["counts"]["posts"] == 32
    assert fits == [{each.user_id for each in train}]
    assert f"because their users are in the {part} part: 1" in outcome.err
    assert results(cuespan(*call, "--folds", "2"))[0]["counts"]["posts"] == 112


def test_a_test_part_may_lack_a_label(cuespan, tmp_path):
    test = timeline("t", ["the laundry", "the pendulum"], ["calm", "rise"], part="test")
    data = write_table(tmp_path / "posts.csv", [*planted(cues=OWN, part="train"), test])
    (found,) = results(cuespan("mood", "benchmark", data, "--system", "tfidf", "--format", "json"))
    assert found["confusion"]["rise"]["swing"] == 1


def test_an_unlabelled_test_part_is_left_out(cuespan, tmp_path):
    blind = timeline("t", ["the bus"], [None], part="test")
    data = write_table(tmp_path / "posts.csv", [*planted(3, part="train"), blind])
    outcome = cuespan("mood", "benchmark", data, "--system", "majority")
    assert "timelines with no labels are left out: 1" in outcome.err
    assert "F1 on 3 folds by user" in outcome.out


@pytest.mark.parametrize("cues", [CUES, OWN])
@pytest.mark.parametrize("system", ["tfidf", "wwbp"])
def test_train_scores_and_saves_a_model_that_detect_runs(cuespan, tmp_path, cues, system):
    data, model = write_table(tmp_path / "posts.csv", planted(10, cues=cues)), tmp_path / "model"
    outcome = cuespan("mood", "train", data, "-o", model, "--system", system, "--format", "json")
    assert results(outcome)[0]["post"]["macro"]["f1"] > 0.9
    assert outcome.err == f"note: trained {system} on 160 posts; the model is in {model}\n"
    new = planted(1, seed=5, cues=cues)
    assert labels_by(cuespan, model, write_table(tmp_path / "new.csv", new)) == gold(new)


@pytest.mark.parametrize("cues", [CUES, OWN])
def test_the_default_system_trains_on_any_labels(cuespan, tmp_path, cues):
    data, model = write_table(tmp_path / "posts.csv", planted(10, cues=cues)), tmp_path / "model"
    (found,) = results(
        cuespan("mood", "train", data, "-o", model, "--folds", "2", "--format", "json")
    )
    assert (found["system"], set(found["confusion"])) == ("default", set(cues))
    assert set(labels_by(cuespan, model, data)) <= set(cues)


def test_one_user_trains_without_scores(cuespan, tmp_path):
    data = write_table(tmp_path / "posts.csv", planted(1, posts=80))
    outcome = cuespan("mood", "train", data, "-o", tmp_path / "model", "--system", "majority")
    assert (outcome.status, outcome.out) == (0, "")
    assert "the model cannot be scored: the data has one user" in outcome.err
    assert (tmp_path / "model" / "model.json").exists()


def test_vectors_are_encoded_once_across_systems_and_runs(cuespan, data, cache, encodings):
    call = ("mood", "benchmark", data, "--system", "wwbp", "nlp-uned")
    uncached = cuespan(*call, "--no-cache").out
    assert len(encodings) == len(set(encodings)) > 10
    assert not cache.exists()
    assert cuespan(*call).out == uncached
    encodings.clear()
    assert cuespan(*call).out == uncached
    assert cuespan(*call, "--encoder", GENERAL).out == uncached
    assert encodings == []


def test_a_named_encoder_is_cached_and_travels_with_the_model(
    cuespan, data, tmp_path, checkpoint, encodings
):
    call = ("mood", "train", data, "-o", tmp_path / "model", "--system", "wwbp", "--no-scores")
    assert cuespan(*call, "--encoder", checkpoint).status == 0
    assert encodings
    encodings.clear()
    assert cuespan(*call, "--encoder", checkpoint).status == 0
    assert encodings == []
    assert (tmp_path / "model" / "vectors.encoder.onnx").stat().st_size < 1_000_000
    assert labels_by(cuespan, tmp_path / "model", data) == gold(planted(10))


def test_bert_focal_fine_tunes_the_named_encoder(cuespan, data, tmp_path, checkpoint):
    options = ("--encoder", checkpoint, "--epochs", "16", "--learning-rate", "0.01", "--no-scores")
    call = ("mood", "train", data, "-o", tmp_path / "model", "--system", "bert-focal", *options)
    assert cuespan(*call).status == 0
    assert labels_by(cuespan, tmp_path / "model", data) == gold(planted(10))


def test_texts_that_the_affect_encoder_has_seen_draw_a_warning(cuespan, public_data):
    data = public_data("diaries/timelines.csv")
    outcome = cuespan("mood", "benchmark", data, "--system", "majority")
    assert "affect encoder was trained on at least 2,992 of the 3,175 posts" in outcome.err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--system", "bert-focal"], "name a hub model or a folder"),
        (["--system", "wwbp", "--encoder", "./no/such"], "no such folder"),
        (["--system", "tfidf", "--encoder", "x"], "not used by tfidf"),
        (["--system", "wwbp", "--encoder", "x", "--epochs", "1"], "only to the system bert-focal"),
        (["--system", "majority", "uos", "--online"], "uos reads later posts"),
        (["--system", "majority", "--folds", "11"], "cannot make 11 folds of 10 users"),
        (["--system", "majority", "missing.csv"], "missing.csv"),
    ],
)
def test_a_wrong_call_fails_before_any_training(cuespan, data, fits, options, message):
    outcome = cuespan("mood", "benchmark", data, *options)
    assert (outcome.status, outcome.out, outcome.err.count("\n"), fits) == (2, "", 1, [])
    assert message in outcome.err


@pytest.mark.parametrize(
    ("timelines", "message"),
    [
        ([timeline("a", "xy", [None, None])], "no post has a label"),
        ([timeline("a", "xyz", ["O", "IS", None])], "posts with no label: 1, first a/2"),
        ([timeline("a", "xy", "OO")], "the posts have the same label"),
        ([timeline("a", "x" * 101, map(str, range(101)))], "101 different labels"),
        (planted(1), "one user"),
        ([*planted(1, part="train"), replace(planted(1)[0], id="b", part="test")], "every user"),
    ],
)
def test_unusable_labels_are_refused(cuespan, tmp_path, timelines, message):
    data = write_table(tmp_path / "posts.csv", timelines)
    outcome = cuespan("mood", "benchmark", data, "--system", "majority")
    assert outcome.status == 2
    assert message in outcome.err.splitlines()[-1]


def test_no_file_of_the_users_is_overwritten(cuespan, data, tmp_path):
    before = data.read_bytes()
    assert "is also an input" in cuespan("mood", "benchmark", data, "-o", data).err
    outcome = cuespan("mood", "train", data, "--system", "majority", "-o", tmp_path)
    assert "not part of a model" in outcome.err
    assert data.read_bytes() == before
