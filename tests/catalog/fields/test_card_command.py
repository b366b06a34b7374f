"""``papers extract --card``."""

import csv
import io
import json

import pytest

from cuespan.batch import Journal
from cuespan.errors import OutputError
from cuespan.papers.readers import read_paper
from cuespan.tasks.cards.card import Card
from cuespan.tasks.cards.job import cards
from cuespan.tasks.descriptions.job import extraction


def test_the_text_form(cuespan, examples):
    outcome = cuespan("papers", "extract", "--card", examples / "overview.pdf")
    assert (outcome.status, outcome.err) == (0, "")
    lines = outcome.out.splitlines()
    assert lines[lines.index("  Subtasks:") + 2 :] == [
        "    * Subtask B: Step Generation - write the missing step, given the recipe and the "
        "position of the gap",
        "  Metrics:   macro F1, chrF",
        "  Languages: English, German, Spanish",
        "  Data sets: LarderBank",
        "  Teams:     14",
        "  Series:    Larder",
        "  Venue:     Invented Workshop on Language in the Kitchen",
        "  Year:      2025",
        "  Status:    completed",
        "  Site:      https://larder.example/2025",
        "  Results:",
        "    * A: Saffron, 0.71 (macro F1); 3 ranked in Table 1, page 2",
        "    * B: Saffron, 38.2 (chrF); 3 ranked in Table 1, page 2",
    ]


def test_the_record_extends_the_plain_one_and_points_into_the_paper(cuespan, examples):
    path = examples / "overview.pdf"
    plain = json.loads(cuespan("papers", "extract", path, "--format", "json").out)
    record = json.loads(cuespan("papers", "extract", path, "--card", "--format", "json").out)
    assert plain.items() <= record.items()
    assert Card.from_record(record).record() == record
    text, source = read_paper(path).text, record["sources"]["metrics"][0]
    assert text[source["start"] : source["end"]] == source["sentence"]
    assert source["section"] == "Evaluation"


def test_a_batch_gives_a_failed_paper_the_same_fields(cuespan, examples, tmp_path):
    broken = tmp_path / "broken.pdf"
    broken.write_bytes(b"%PDF-1.4 and no more")
    call = ("papers", "extract", "--card", examples / "overview.pdf", broken)
    outcome = cuespan(*call, "--format", "jsonl", "--jobs", 2)
    good, bad = map(json.loads, outcome.out.splitlines())
    assert (outcome.status, good["teams"], bad["teams"], bad["metrics"]) == (1, 14, None, [])
    assert bad["error"] and good.keys() == bad.keys()
    good, bad = csv.DictReader(io.StringIO(cuespan(*call, "--format", "csv").out))
    assert (good["teams"], bad["teams"]) == ("14", "")
    assert json.loads(good["metrics"]) == ["macro F1", "chrF"]


@pytest.mark.parametrize(("broken", "resumed"), [(cards, extraction), (extraction, cards)])
def test_cards_and_plain_records_are_not_mixed_on_resuming(tmp_path, broken, resumed):
    output = tmp_path / "out.jsonl"
    with (
        pytest.raises(KeyboardInterrupt),
        Journal(output, broken(1, False, None).options, resume=False) as journal,
    ):
        journal.add(b"key", {})
        raise KeyboardInterrupt
    with (
        pytest.raises(OutputError, match="--card"),
        Journal(output, resumed(1, False, None).options, resume=True),
    ):
        pass
