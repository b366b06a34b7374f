import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from cuespan import CuespanError
from cuespan.learn.choice import fit_choice, softmax
from cuespan.learn.encoder import Encoder
from cuespan.learn.folds import grouped_folds
from cuespan.learn.model_folder import SHIPPED, open_model, pack, save_model, unpack
from cuespan.learn.ngrams import hashed, ngrams, words
from cuespan.spans import Span, runs


def test_runs_and_overlap():
    assert runs("OOSO") == [("O", Span(0, 2)), ("S", Span(2, 3)), ("O", Span(3, 4))]
    assert (Span(0, 5).overlap(Span(3, 9)), Span(0, 2).overlap(Span(4, 5))) == (2, 0)


def test_folds_keep_groups_whole_and_test_each_item_once():
    groups = [f"person-{index % 11}" for index in range(40)]
    folds = list(grouped_folds(groups, 5, seed=1))
    assert sorted(index for _, test in folds for index in test) == list(range(40))
    for train, test in folds:
        assert len(train) + len(test) == 40
        assert not {groups[index] for index in train} & {groups[index] for index in test}
    assert folds != list(grouped_folds(groups, 5, seed=2))
    with pytest.raises(CuespanError, match="12 folds of 11"):
        next(grouped_folds(groups, 12, seed=0))


def test_choice_recovers_the_share_of_each_rival():
    groups = [np.eye(2)] * 4
    targets = [np.array([1, 0])] * 3 + [np.array([0, 1])]
    assert softmax(fit_choice(groups, targets, 1e-3)) == pytest.approx([0.75, 0.25], abs=0.01)


def test_hashing_is_the_same_in_every_release():
    assert ngrams(words("Task 12")) == ["task", "0", "^ task", "task 0"]
    assert hashed([["task"]]).indices.tolist() == [187173]


def test_an_encoders_answer_does_not_depend_on_the_batch():
    encoder = Encoder.load(open_model(SHIPPED / "papers", "papers"))
    alone = encoder.encode("Find the storm.")
    with ThreadPoolExecutor(2) as pool:
        _, among = pool.map(encoder.encode, ["A far longer sentence " * 9, "Find the storm."])
    assert np.array_equal(alone.outputs["vector"], among.outputs["vector"])


@pytest.fixture
def model(tmp_path):
    weights = {"weights.safetensors": pack({"w": np.array([0, 1.5, 0])})}
    details = {"card": "A card", "settings": {}, "data_fingerprint": "none"}
    save_model(tmp_path / "model", kind="papers", system="x", files=weights, **details)
    return tmp_path / "model"


def test_a_model_folder_gives_back_its_weights(model):
    assert unpack(open_model(model, "papers").arrays())["w"].tolist() == [0, 1.5, 0]


def test_a_model_folder_names_its_fault(model):
    with pytest.raises(CuespanError, match="kind 'papers', not 'mood'"):
        open_model(model, "mood")
    (model / "weights.safetensors").write_bytes(b"cut")
    with pytest.raises(CuespanError, match="wrong checksum"):
        open_model(model, "papers").arrays()
    (model / "model.json").write_text(json.dumps({"format_version": 2}), encoding="utf-8")
    with pytest.raises(CuespanError, match="upgrade cuespan"):
        open_model(model, "papers")
    (model / "model.json").write_text("{", encoding="utf-8")
    with pytest.raises(CuespanError, match="is damaged"):
        open_model(model, "papers")
    with pytest.raises(CuespanError, match="no such model folder"):
        open_model(model / "typo", "papers")
