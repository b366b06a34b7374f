import json
from pathlib import Path

import numpy as np
import pytest

from cuespan import detect_moments, load_model, records
from cuespan.tasks.moments.detect import Detector

STORED = Path(__file__).parents[1] / "stored"
EXPECTED = json.loads((STORED / "mood-1.json").read_bytes())


@pytest.mark.parametrize("name", EXPECTED)
def test_a_stored_model_gives_the_same_answers(examples, name, first_encoder):
    """Trained on the examples, and kept without the copies of its encoders."""
    first, *_ = detect_moments(examples / "timelines.csv", model=STORED / name)
    found = [[post.probabilities[label] for label in ("O", "IS", "IE")] for post in first.posts]
    # An int8 encoder rounds differently on another processor.
    assert np.array(found) == pytest.approx(np.array(EXPECTED[name]), abs=0.1)


def test_a_whole_risk_folder_with_the_first_detector_gives_the_same_answers(examples):
    """As release 0.1.0 wrote it, from examples/risk.csv without its labels of posts."""
    expected = json.loads((STORED / "risk-markov-1.json").read_bytes())
    found = records(load_model(STORED / "risk-markov-1").predict(examples / "timelines.csv"))
    for now, then in zip(found, expected, strict=True):
        assert (now["user_id"], now["label"]) == (then["user_id"], then["label"])
        assert now["probabilities"] == pytest.approx(then["probabilities"], abs=0.03)


def test_the_first_detector_finds_what_it_found(examples):
    model = load_model(STORED / "risk-markov-1")
    detector = Detector(system=model.detector, features=model.reader.features)
    found = records(detector.predict(examples / "timelines.csv"))
    expected = json.loads((STORED / "mood-markov-1.json").read_bytes())
    for now, (label, direction, valence) in zip(found, expected, strict=True):
        assert (now["label"], now["direction"]) == (label, direction)
        assert now["valence"] == pytest.approx(valence, abs=0.1)
