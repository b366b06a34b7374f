import json
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from invented_papers import tagged_paper
from invented_risk import worded
from planted import CUES, planted, write_table
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from cuespan import CuespanError, CuespanWarning, benchmark, records, train

DATA = planted(10)
MODULE = """
class ByWord:
    def fit(self, timelines):
        self.labels = {p.text.split()[1]: p.label for t in timelines for p in t.posts}

    def predict(self, timelines):
        return [[self.labels[p.text.split()[1]] for p in t.posts] for t in timelines]


class Faulty(ByWord):
    def fit(self, timelines):
        int(timelines[0].posts[0].text)
"""


def f1(report):
    return [row["f1"] for row in report.summary]


def saying(answer):
    class Own:
        def fit(self, data): ...
        def predict(self, data):
            return answer(data)

    return Own


class Strict:
    """Fails if it is ever shown an answer, or a user or a fit from before."""

    seen = None

    def fit(self, timelines):
        assert self.seen is None
        self.seen = {each.user_id for each in timelines}

    def predict(self, timelines):
        assert self.seen.isdisjoint(each.user_id for each in timelines)
        assert {p.label for each in timelines for p in each.posts} == {None}
        assert {(each.risk_level, each.original_risk_level) for each in timelines} == {(None, None)}
        names = {cue: label for label, cue in CUES.items()}
        return ([names[post.text.split()[1]] for post in each.posts] for each in timelines)


@pytest.mark.parametrize("system", [Strict, Strict(), lambda: Strict()])
def test_an_own_system_is_fresh_in_each_fold_and_sees_no_answer(system):
    report = benchmark("moments", planted(10, risk_level="low"), systems=["majority", system])
    assert f1(report)[1] == 1
    assert (report.summary[1]["against"], report.summary[1]["p_value"] < 0.01) == ("majority", True)


@pytest.mark.parametrize(
    "estimator", [LinearSVC(), make_pipeline(StandardScaler(), LogisticRegression())]
)
def test_an_estimator_learns_from_post_vectors(estimator):
    assert f1(benchmark("moments", DATA, systems=estimator)) == [1]
    assert f1(benchmark("risk", worded(), systems={"mine": estimator}))[0] > 0.85
    assert not hasattr(estimator, "classes_")


def test_the_seed_reaches_an_own_system():
    forest, seeds = RandomForestClassifier(1, max_depth=1), []
    first, second = (benchmark("moments", DATA, systems=forest, folds=2) for _ in "12")
    assert first.predictions == second.predictions

    class Seeded(Strict):
        def fit(self, timelines, seed):
            seeds.append(seed)
            super().fit(timelines)

    benchmark("moments", DATA, systems=Seeded, folds=2, seeds=[3, 4])
    assert seeds == [3, 3, 4, 4]


def test_online_an_own_system_cannot_read_ahead():
    last = saying(lambda data: [["O"] * (len(t.posts) - 1) + ["IS"] for t in data])
    offline, online = (benchmark("moments", DATA, systems=last, online=o) for o in (False, True))
    assert sum(row["predicted"] == "IS" for row in offline.predictions) == 10
    assert {row["predicted"] for row in online.predictions} == {"IS"}


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda data: None, "a list for each timeline: 2 wanted, a NoneType given"),
        (lambda data: ["O" * 16 for _ in data], "a label for each post of u0-.*a str given"),
        (lambda data: [["O"] for _ in data], "16 wanted, 1 given"),
        (lambda data: [[None] * len(t.posts) for t in data], "gives no label"),
        (
            lambda data: [({}[p.text] for p in t.posts) for t in data],
            r"KeyError \(test_own\S+ line",
        ),
        (lambda data: LinearSVC().predict([[1]]), r"NotFittedError \(test_own_systems.py, line"),
        (lambda data: [[p.text for p in t.posts] for t in data], "other than O, IS, IE$"),
    ],
)
def test_a_wrong_answer_is_named_and_not_quoted(answer, message):
    with pytest.raises(CuespanError, match=message):
        benchmark("moments", DATA, systems=saying(answer))


@pytest.mark.parametrize(
    "answer",
    [
        lambda data: ["Severe" if each.id.endswith("+") else "low" for each in data],
        lambda data: dict.fromkeys((each.user_id for each in data), "severe"),
        lambda data: ["d"] * (len(data) // 2),
    ],
    ids=["by timeline", "by user id", "by user"],
)
def test_an_own_risk_system_gives_users_their_worst_level(answer):
    data = [*worded(), *(replace(each, id=f"{each.id}+") for each in worded())]
    rows = benchmark("risk", data, systems=saying(answer)).predictions
    assert (len(rows), {row["predicted"] for row in rows}) == (30, {"severe"})


PAPERS = [{"id": n, "text": tagged_paper(n)[0], "fold": n % 2} for n in range(12)]


def test_an_own_system_finds_descriptions_in_a_frame():
    own = saying(lambda papers: [["asked" in text for text in p.sentences] for p in papers])
    report = benchmark("descriptions", pd.DataFrame(PAPERS), systems=["density", own])
    assert (f1(report)[1], report.split) == (1, "the data's own 2 folds")
    assert report.results[1]["comparison"]["span"]["sentence"]["f1"]["difference"] > 0
    assert "|task:descriptions|gold:" in report.results[1]["signature"]
    marked = [row for row in report.predictions if row["gold"] == "task"]
    assert {(row["id"], row["fold"]) for row in marked} == {(str(n), str(n % 2)) for n in range(12)}


def test_copies_of_a_paper_cannot_be_in_two_folds():
    with pytest.raises(CuespanError, match="the paper 0 is in more than one fold"):
        benchmark("descriptions", [*PAPERS, {**PAPERS[0], "id": 99, "fold": 1}], systems="density")


def test_an_estimator_is_not_said_to_use_moments():
    with pytest.raises(CuespanError, match="--moments is not used by LinearSVC"):
        benchmark("risk", worded(), systems=LinearSVC(), moments=["gold"])


def test_own_vectors_of_sentences_go_by_their_text():
    rows = benchmark("descriptions", PAPERS, systems="density").predictions
    vectors = [{"text": row["text"], "d0": 9 * ("asked" in row["text"])} for row in rows]
    report = benchmark("descriptions", PAPERS, systems=LogisticRegression(), vectors=vectors)
    assert f1(report) == [1]


def test_an_own_model_predicts_but_is_not_stored(tmp_path):
    model = train("moments", DATA, system=Strict)
    new = planted(1, seed=1)
    assert [row["label"] for row in records(model.predict(new))] == [p.label for p in new[0].posts]
    with pytest.raises(CuespanError, match="your own code"):
        model.save(tmp_path / "model")
    assert list(tmp_path.iterdir()) == []


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "own_words.py").write_text(MODULE, encoding="utf-8")
    write_table(tmp_path / "posts.csv", DATA)
    yield
    sys.modules.pop("own_words", None)


def test_own_systems_on_the_command_line(cuespan, folder):
    names = ["own_words:ByWord", "own_words.py:ByWord", "sklearn.svm:LinearSVC"]
    outcome = cuespan("mood", "benchmark", "--system", *names, "posts.csv", "--format", "json")
    found = {r["system"]: r["post"]["macro"]["f1"] for r in json.loads(outcome.out)["results"]}
    assert found == dict.fromkeys(names, 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            "benchmark --system own_words:Faulty",
            "could not fit: ValueError (own_words.py, line 12)",
        ),
        ("benchmark --system own_words:Absent", "own_words has no Absent"),
        ("benchmark --system absent:Own", "there is no module absent"),
        ("benchmark --system absent.py:Own", "there is no such file"),
        ("benchmark --system builtins:dict", "needs the methods fit and predict"),
        ("train -o model --system own_words:Faulty", "a model folder cannot hold"),
    ],
)
def test_a_fault_of_an_own_system_is_one_line_with_no_post(cuespan, folder, call, message):
    outcome = cuespan("mood", *call.split(), "posts.csv")
    assert (outcome.status, outcome.err.count("\n")) == (2, 1)
    assert message in outcome.err
    assert not any(cue in outcome.err for cue in CUES.values())


def test_a_trained_model_is_tested_as_it_is():
    swapped = dict(zip(CUES, ["laundry", "landslide", "thunderbolt"], strict=True))
    model = train("moments", planted(8, seed=1, cues=swapped), system="tfidf")
    with pytest.warns(CuespanWarning, match="not trained again for each fold"):
        assert f1(benchmark("moments", DATA, systems=["tfidf", model])) == [1, pytest.approx(1 / 3)]
    with pytest.raises(CuespanError, match="for moments, not for risk"):
        benchmark("risk", worded(), systems=model)
    with pytest.raises(CuespanError, match="no risk model ships"):
        benchmark("risk", worded(), systems="shipped")


class TestOwnVectors:
    """Only the vectors tell the labels, and the rows of the data are in no order."""

    @pytest.fixture
    def rows(self, tmp_path):
        frame = pd.DataFrame(records(DATA)).assign(text="same").sample(frac=1, random_state=0)
        frame.to_csv(tmp_path / "posts.csv", index=False)
        return frame

    def run(self, cuespan, path):
        call = ["mood", "benchmark", path.with_name("posts.csv"), "--vectors", path, "--folds", 2]
        return cuespan(*call, "--format", "json")

    @pytest.mark.parametrize("name", ["v.npy", "v.npz", "v.csv"])
    def test_each_layout(self, cuespan, tmp_path, rows, name):
        rows = rows if name == "v.npy" else rows[::-1]
        vectors = pd.get_dummies(rows.label).to_numpy(float)
        ids = {key: rows[key].to_numpy(str) for key in ("timeline_id", "post_id")}
        np.save(tmp_path / "v.npy", vectors)
        np.savez(tmp_path / "v.npz", vectors=vectors, **ids)
        pd.DataFrame(vectors).assign(**ids).to_csv(tmp_path / "v.csv")
        (result,) = json.loads(self.run(cuespan, tmp_path / name).out)["results"]
        assert result["post"]["macro"]["f1"] == 1

    @pytest.mark.parametrize(
        ("arrays", "message"),
        [
            ({"v": np.ones((159, 2))}, "has 159 vectors for 160 rows"),
            ({"v": np.full((160, 2), np.nan)}, "vector 1: a number is missing"),
            ({"v": np.ones((1, 2)), "ids": ["0"]}, "some post ids stand in several timelines"),
            ({"v": np.ones((1, 2)), "ids": ["0"], "timeline_id": ["u0-0"]}, "no vector: 159"),
            ({"v": np.ones((1, 2)), "ids": np.array(["0"], object)}, "holds Python objects"),
        ],
    )
    def test_a_misfit_is_refused(self, cuespan, tmp_path, rows, arrays, message):
        np.savez(tmp_path / "v.npz", **arrays)
        outcome = self.run(cuespan, tmp_path / "v.npz")
        assert (outcome.status, message in outcome.err) == (2, True), outcome.err

    def test_the_risk_default_takes_them(self):
        data = worded(right=0.0)
        vectors = np.eye(3)[[at % 3 for at, each in enumerate(data) for _ in each.posts]]
        assert f1(benchmark("risk", data, vectors=vectors, folds=2))[0] > 0.9

    def test_they_are_never_ignored(self):
        with pytest.raises(CuespanError, match="--vectors is not used by tfidf"):
            benchmark("moments", DATA, systems="tfidf", vectors=np.ones((160, 2)))
