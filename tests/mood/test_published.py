import json
import subprocess
import sys
from dataclasses import fields, replace

import numpy as np
import pytest
from planted import CUES, FILLERS, QuickFeatures, planted, switching, timeline
from tiny import tiny_checkpoint

from cuespan import errors, train
from cuespan.errors import CuespanError, ModelError
from cuespan.learn import fit_neural
from cuespan.learn.model_folder import write_manifest
from cuespan.learn.schedule import Schedule, Training
from cuespan.tasks.moments.detect import Detector
from cuespan.tasks.moments.systems import SYSTEMS
from cuespan.tasks.moments.systems.published.balance import downsampled_by_sentiment
from cuespan.tasks.posts.context import Difference, Previous
from cuespan.tasks.posts.features import Posts
from cuespan.tasks.posts.parts import Sentences, TimeLag

PUBLISHED = [name for name in SYSTEMS if name != "default"]
LEARNING = [name for name in PUBLISHED if name != "majority"]
RANDOM = ["bert-focal", "uos", "wresearch", "uarizona", "iiith", "lama", "uottawa", "bilstm"]
WITH_CONTEXT = ["uos", "wresearch", "wwbp", "uarizona", "iiith", "lama", "bilstm"]
FEATURES = QuickFeatures()
TRAIN, TEST = planted(seed=0), planted(3, seed=1)


@pytest.fixture(scope="module")
def fit(tmp_path_factory):
    checkpoint = tiny_checkpoint(
        tmp_path_factory.mktemp("tiny"), [*CUES.values(), *FILLERS, "the", "and"]
    )

    def call(name, timelines=TRAIN, seed=0, steps=60):
        training = Training(str(checkpoint), Schedule(steps // 4 + 1, 32, 1e-2, seed))
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(fit_neural, "_MIN_STEPS", steps)
            return SYSTEMS[name].fit(Posts(timelines, FEATURES), training)

    return call


@pytest.fixture(scope="module")
def fitted(fit):
    return {name: fit(name) for name in PUBLISHED}


@pytest.fixture(scope="module")
def saved(fitted, tmp_path_factory):
    root = tmp_path_factory.mktemp("models")
    for name, system in fitted.items():
        save(system, root / name)
    return root


def save(system, folder):
    replace(Detector.fitted(system, Posts(TRAIN, FEATURES)), holds_encoders=False).save(folder)


def shares(system, timelines=TEST):
    return np.vstack(system.probabilities(Posts(timelines, FEATURES)))


def worst_recall(system, timelines):
    said = np.array(system.labels)[shares(system, timelines).argmax(axis=1)]
    gold = np.array([post.label for each in timelines for post in each.posts])
    return min((said[gold == label] == label).mean() for label in set(gold))


def test_the_table_names_each_class_rightly():
    assert [SYSTEMS[name].name for name in PUBLISHED] == PUBLISHED
    assert len(PUBLISHED) == 13


@pytest.mark.parametrize("name", LEARNING)
def test_a_planted_word_is_learned(fitted, name):
    assert worst_recall(fitted[name], TEST) > 0.85


def test_majority_gives_the_shares_of_the_labels(fit):
    system = fit("majority", [timeline("a", "wxyz", ["IS", "IS", "IS", "O"])])
    np.testing.assert_allclose(shares(system)[0], [0.25, 0.75, 0])


@pytest.mark.parametrize("name", WITH_CONTEXT)
def test_a_change_between_posts_is_learned(fit, name):
    system = fit(name, switching(16, seed=0), steps=150)
    assert worst_recall(system, switching(4, seed=1)) > 0.85


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_saved_model_gives_the_same_answers(fitted, saved, name):
    loaded = Detector.load(saved / name).system
    assert (loaded.name, loaded.labels) == (name, ("O", "IS", "IE"))
    np.testing.assert_array_equal(shares(loaded), shares(fitted[name]))
    np.testing.assert_allclose(shares(loaded).sum(axis=1), 1)


@pytest.mark.parametrize("name", PUBLISHED)
def test_the_seed_decides_the_model(fit, fitted, name):
    np.testing.assert_array_equal(shares(fit(name)), shares(fitted[name]))
    if name in RANDOM:
        assert not np.array_equal(shares(fit(name, seed=1)), shares(fitted[name]))


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_model_holds_no_words_and_its_card_owns_up_to_vectors(fitted, saved, name):
    card = (saved / name / "README.md").read_text(encoding="utf-8")
    keeps = any(part.keeps_examples for part in fitted[name].fitted.walk())
    assert keeps == ("stores a vector" in card) == (name == "nlp-uned")
    for file in (saved / name).iterdir():
        assert file.suffix in (".json", ".md", ".onnx", ".safetensors")
        # A pretrained tokenizer's vocabulary is its own, not the data's.
        assert b"thunderbolt" not in file.read_bytes() or file.name.startswith("tokenizer")


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_timeline_is_judged_alone_and_online_by_its_past(fitted, name):
    system, (long,) = fitted[name], planted(1, seed=2, posts=300)
    alone = shares(system, [long])
    np.testing.assert_allclose(shares(system, [*TEST, long])[-300:], alone, atol=1e-6)
    for end in (1, 5, 130):
        early = shares(system, [replace(long, posts=long.posts[:end])])
        assert np.allclose(early, alone[:end], atol=1e-6, rtol=0) == system.can_run_online


@pytest.mark.parametrize("name", PUBLISHED)
def test_odd_timelines_get_answers(fitted, name):
    odd = timeline("a", ["", "[removed]", "half \ud83d", "bus " * 2000], [None] * 4)
    undated = replace(odd, posts=tuple(replace(post, timestamp=None) for post in odd.posts))
    empty = timeline("b", [], [])
    found = fitted[name].predict(Posts([empty, odd, empty, undated], FEATURES))
    assert [each.probabilities.shape for each in found] == [(0, 3), (4, 3), (0, 3), (4, 3)]
    np.testing.assert_allclose(found[3].probabilities.sum(axis=1), 1)
    assert fitted[name].predict(Posts([], FEATURES)) == []


@pytest.mark.parametrize("name", PUBLISHED)
@pytest.mark.parametrize(
    ("labels", "texts", "order"),
    [
        (["O", "IE", "O"], ["", "", ""], ("O", "IS", "IE")),
        (["O", "O"], ["bus", "tea"], ("O", "IS", "IE")),
        (
            ["up", "calm", "down", "wild"],
            ["bus", "tea", "desk", "tea"],
            ("calm", "down", "up", "wild"),
        ),
    ],
)
def test_scant_data_and_other_labels_can_be_fitted(fit, name, labels, texts, order):
    system = fit(name, [timeline("a", texts, labels)], steps=1)
    found = shares(system)
    assert system.labels == order
    np.testing.assert_allclose(found[:, np.isin(order, labels)].sum(axis=1), 1)


def test_uos_learns_the_risk_level_jointly(fit, fitted):
    def with_risk(timelines):
        """The level shows in no label, only in a word."""
        for index, each in enumerate(timelines):
            level = ("low", "severe", None)[index % 3]
            posts = tuple(replace(post, text=f"{post.text} {level}") for post in each.posts)
            yield replace(each, posts=posts, risk_level=level)

    pipeline = fit("uos", list(with_risk(TRAIN))).fitted
    for level, each in zip(range(2), with_risk(TEST), strict=False):
        rows = pipeline.feature.rows(Posts([each], FEATURES))
        scores = pipeline.classifier.inner.run(rows[None], "sequence")[0]
        assert scores[level] > scores[1 - level] + 1


def test_uarizona_learns_from_the_time_lag_alone(fit):
    def lagged(timelines):
        for each in timelines:
            waits = np.cumsum([40 if post.label == "IS" else 1 for post in each.posts])
            start, day = each.posts[0].timestamp, each.posts[1].timestamp - each.posts[0].timestamp
            posts = zip(each.posts, waits.tolist(), strict=True)
            timed = (replace(post, text="tea", timestamp=start + day * at) for post, at in posts)
            yield replace(each, posts=tuple(timed))

    system = fit("uarizona", list(lagged(switching(8, seed=0))))
    assert worst_recall(system, list(lagged(switching(3, seed=1)))) == 1


def test_context_stops_at_the_edge_of_a_timeline():
    posts = Posts([timeline("a", "xy", "OO"), timeline("b", "zx", "OO")], FEATURES)
    own = Sentences().rows(posts)
    np.testing.assert_array_equal(Previous(Sentences()).rows(posts), own[[0, 0, 2, 2]])
    assert Difference(Sentences()).rows(posts).any(axis=1).tolist() == [False, True, False, True]
    np.testing.assert_allclose(TimeLag().rows(posts), [[0, 0], [np.log(25), 1]] * 2)


def test_undersampling_by_sentiment_drops_the_polar_posts_first():
    data = [timeline("a", [f"w{n} " * 4 for n in range(400)], ["O"] * 400)]
    classes = np.array([0] * 360 + [1] * 40)
    kept = downsampled_by_sentiment(2)(Posts(data, FEATURES), classes, 0) > 0
    polarity = np.abs(FEATURES.affect(data)[0].valence)[:360]
    assert (kept[:360].sum(), kept[360:].sum()) == (80, 40)
    assert polarity[kept[:360]].mean() < polarity[~kept[:360]].mean() - 0.3


def test_models_run_without_the_train_extra(saved):
    script = f"""
import sys
sys.path[:] = {sys.path!r}
from planted import QuickFeatures, planted
from cuespan import load_model
from cuespan.tasks.posts.features import Posts
for folder in sys.argv[1:]:
    load_model(folder).system.predict(Posts(planted(1), QuickFeatures()))
print(sorted({{"torch", "transformers", "xgboost", "onnx"}} & set(sys.modules)))
"""
    command = [sys.executable, "-c", script, *map(str, saved.iterdir())]
    assert subprocess.run(command, capture_output=True, check=True).stdout.strip() == b"[]"


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_missing_extra_is_named(monkeypatch, name):
    monkeypatch.setattr(errors, "find_spec", lambda module: None)
    if name in ("majority", "tfidf", "wwbp", "blue", "nlp-uned"):
        assert train("moments", TRAIN, system=name, cache=False).system.name == name
    else:
        with pytest.raises(CuespanError, match=rf"'{name}' needs the \[train\] extra"):
            train("moments", TRAIN, system=name, encoder="any" if name == "bert-focal" else None)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"part": "from-the-future"}, "unknown part; upgrade"),
        ({"part": "mood-pipeline"}, "damaged list of parts"),
        (None, "damaged list of parts"),
    ],
)
def test_a_bad_list_of_parts_is_refused(fitted, tmp_path, parts, message):
    save(fitted["wwbp"], tmp_path)
    manifest = json.loads((tmp_path / "model.json").read_bytes())
    manifest["settings"]["parts"] = parts
    write_manifest(tmp_path, manifest)
    with pytest.raises(ModelError, match=message):
        Detector.load(tmp_path)


def test_the_stored_names_of_parts_stay(fitted):
    """Saved models hold these names: add to them, but never rename one."""
    parts = [part for system in fitted.values() for part in system.fitted.walk()]
    assert {part.kind: " ".join(field.name for field in fields(part)) for part in parts} == {
        **dict.fromkeys(["nothing", "texts", "sentences", "emotions", "emotion-vectors"], ""),
        **dict.fromkeys(["previous", "difference"], "inner"),
        **dict.fromkeys(["joined", "vote"], "members"),
        **dict.fromkeys(["forecaster", "history-reader"], "network size"),
        "among-seen": "inner seen",
        "centred": "inner centre scale",
        "constant": "shares",
        "fine-tuned": "network tokenizer",
        "linear": "columns weights biases",
        "mood-pipeline": "feature classifier",
        "neighbours": "directions votes count",
        "ngrams": "buckets weights",
        "principal": "inner size centre axes",
        "surprise": "inner forecaster",
        "tagger": "network size margin",
        "time-lag": "",
        "tokenizer": "content",
        "trees": "roots children features thresholds scores",
        "word-reader": "network",
        "words": "centre",
        "xgboost": "booster",
    }
