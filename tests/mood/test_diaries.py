"""The scripts that train and measure the mood model."""

import csv
from importlib import import_module

import numpy as np
import pytest
from sklearn.metrics import f1_score
from tiny import tiny_checkpoint


@pytest.fixture
def script(monkeypatch, examples):
    monkeypatch.syspath_prepend(examples.parent)
    return import_module


@pytest.mark.parametrize(
    ("valence", "labels"),
    [
        ([0, 1, 2, 2, 1], "O IE IE IE O"),
        ([1, 2], "O O"),
        ([2, 1, 2], "O O O"),
        ([-1, -1, -2], "IE IE IE"),
        ([2, -1, -1, -2], "O IS IE IE"),
        ([0, 2, 0, -1, 2], "O O O O IS"),
    ],
)
def test_the_labelling_rule(script, valence, labels):
    assert script("training.mood_data").derive_labels(valence) == labels.split()


def test_derived_labels_equal_the_published_timelines(script, public_data):
    data, folder = script("training.mood_data"), public_data("diaries")
    entries = data.read_diaries(folder.parent)
    derived = {}
    for rows in data.diary_timelines(entries):
        chosen = [entries[row] for row in rows]
        labels = data.derive_labels([entry.valence for entry in chosen])
        name = f"{chosen[0].writer}-{chosen[0].phase}"
        derived[name] = [(entry.id, label) for entry, label in zip(chosen, labels, strict=True)]
    published = {}
    with (folder / "timelines.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            published.setdefault(row["timeline_id"], []).append((row["post_id"], row["label"]))
    assert len(published) == 125
    assert derived == published


def test_a_writers_own_ratings_never_reach_their_predictions(script, tmp_path, monkeypatch):
    """The whole recipe on a tiny transformer, before and after one writer's ratings change."""
    data, affect = script("training.mood_data"), script("training.affect")
    benchmark = script("benchmarks.diaries")
    for name in ("LONG_POSTS", "REPLAYED_LONG_POSTS", "REPLAYED_COMMENTS"):
        monkeypatch.setattr(affect, name, 2)
    invented = affect.read_invented()[::60]
    monkeypatch.setattr(affect, "read_invented", lambda: invented)
    monkeypatch.setattr(affect, "INNER_FOLDS", 2)
    monkeypatch.setattr(benchmark, "FOLDS", 2)
    words = ["awful", "poor", "fine", "good", "great"]
    checkpoint = str(tiny_checkpoint(tmp_path / "tiny", words))
    trainer = affect.EncoderTrainer(tmp_path, tmp_path / "cache", checkpoint=checkpoint)
    trainer.comments = [affect.Example("ok", 0.0, on_topic=False, emotions=("neutral",))] * 2
    levels = np.random.default_rng(0).integers(-2, 3, 40).tolist()

    def predict(ratings):
        entries = [
            data.Entry(
                str(row),
                str(row // 10),
                "1",
                f"2024-01-01 00:{row:02}",
                words[level + 2],
                True,
                rating,
            )
            for row, (level, rating) in enumerate(zip(levels, ratings, strict=True))
        ]
        folds = list(benchmark.make_folds(entries, trainer))
        valence = benchmark.predicted_valence(folds)
        labels = benchmark.predicted_labels("shipped", folds, trainer, None, online=False)
        return [(valence[entry.id], labels[entry.id]) for entry in entries]

    before, after = predict(levels), predict([-level for level in levels[:10]] + levels[10:])
    assert before[:10] == after[:10]
    assert before[10:] != after[10:]
    assert len(list(trainer.folder.glob("second-*"))) == 3


def test_the_benchmarks_metrics_agree_with_libraries(script):
    benchmark, entry = script("benchmarks.diaries"), script("training.mood_data").Entry
    x, y = np.random.default_rng(0).integers(3, size=(2, 50))
    entries = [entry(str(row), str(row % 7), "", "", "", True, x[row]) for row in range(50)]
    gold, found = ({str(row): ("O", "IS", "IE")[n] for row, n in enumerate(z)} for z in (x, y))
    cell = benchmark.label_cells(entries, gold, found, seed=0)
    assert cell.startswith(f"{f1_score(x, y, average='macro'):.3f} [")
    cell = benchmark.valence_cell(entries, dict(zip(gold, y, strict=True)), seed=0)
    assert cell.startswith(f"{np.corrcoef(x, y)[0, 1]:.3f} [")
