"""A frame, or a list of dicts, gives what the same table gives as a file."""

import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import polars as pl
import pytest

import cuespan

READERS = {
    "pandas": pd.read_csv,
    "nullable": lambda path: pd.read_csv(path).convert_dtypes(),
    "categories": lambda path: pd.read_csv(path, dtype="category"),
    "indexed": lambda path: pd.read_csv(path, index_col=0),
    "polars": lambda path: pl.read_csv(path, try_parse_dates=True),
    "lazy": pl.scan_csv,
    "dicts": lambda path: pd.read_csv(path).to_dict("records"),
}
forms = pytest.mark.parametrize("read", READERS.values(), ids=READERS)
GAPS = """user_id,post_id,timestamp,text,label,subreddit
7,1,2024-03-01T10:00:00+02:00,First,O,a
7,2,2024-03-02T10:00:00+02:00,,,
8,1,2024-03-01T23:30:00+02:00,Third,IS,b
"""


@forms
def test_posts(read, tmp_path):
    (path := tmp_path / "posts.csv").write_text(GAPS, encoding="utf-8")
    assert cuespan.read_timelines(read(path)) == cuespan.read_timelines(path)


def test_typed_cells(tmp_path):
    (path := tmp_path / "posts.csv").write_text(GAPS, encoding="utf-8")
    frame = pd.read_csv(path, parse_dates=["timestamp"], dtype={"user_id": np.float32})
    frame["vector"] = [[1], [2], [3]]
    rows = frame.convert_dtypes().to_dict("records")
    rows[0] |= {"timestamp": np.datetime64("2024-03-01T08:00", "ns"), "post_id": np.int8(1)}
    rows[1] |= {"label": pd.NA, "subreddit": pd.NaT}
    for given in (frame, rows):
        assert cuespan.read_timelines(given) == cuespan.read_timelines(path)


@forms
def test_scores(read, examples):
    gold, said = examples / "gold.csv", examples / "submissions/invented-wren/run1.csv"
    assert cuespan.score_moments(read(gold), read(said)) == cuespan.score_moments(gold, said)


@forms
def test_agreement(read, examples):
    folder = examples / "labels/moments"
    found = cuespan.agreement({path.stem: read(path) for path in sorted(folder.iterdir())})
    assert found.record() == cuespan.agreement(folder).record()
    assert 0 < found.alpha < 1


def test_agreement_in_one_frame(examples):
    files = sorted((examples / "labels/risk").iterdir())
    frame = pd.concat(pd.read_csv(path).assign(annotator=path.stem) for path in files)
    assert cuespan.agreement(frame).kappa == cuespan.agreement(files).kappa


def test_timelines_survive_a_trip_through_records(examples):
    timelines = cuespan.read_timelines(examples / "risk.csv")
    assert cuespan.read_timelines(pl.DataFrame(cuespan.records(timelines))) == timelines


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"user_id": "a", "words": "private"}], "^data: has no text column"),
        ([{"user_id": "a", "text": ["private"]}], "^data: row 0: a cell holds a list"),
        ([{"user": "a", "text": "", "date": "private"}], "^data: row 0: the timestamp is not a"),
        (pd.DataFrame([["a", "private"]], columns=["text"] * 2), "two columns have the same name"),
        (pd.DataFrame(columns=["user_id", "text"]), "has a header but no rows"),
    ],
)
def test_faults_name_the_place_and_quote_nothing(rows, message):
    with pytest.raises(cuespan.CuespanError, match=message) as caught:
        cuespan.read_timelines(rows)
    assert "private" not in str(caught.value)


def test_a_flat_list_is_one_timeline_and_says_so(recwarn):
    nested = cuespan.score_moments([["O", "IS"]], [["IS", "O"]])
    assert not recwarn
    with pytest.warns(cuespan.CuespanWarning, match="scored as one timeline"):
        assert cuespan.score_moments(["O", "IS"], pd.Series(["IS", "O"])) == nested


def test_plain_labels_are_not_matched_to_rows_in_another_order():
    days = ["2024-01-01", "2024-01-02"]
    rows = pd.DataFrame({"user_id": "a", "timestamp": days, "label": ["O", "IS"]})
    scores = cuespan.score_moments(rows, rows.label, confidence=True)
    assert json.loads(json.dumps(asdict(scores)))["post"]["IS"]["f1"] == 1
    with pytest.raises(cuespan.CuespanError, match="not in the order of its timelines"):
        cuespan.score_moments(rows[::-1], rows.label[::-1])
