"""Python gives what the commands give."""

import json
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from invented_papers import write_corpus

from cuespan import (
    Catalog,
    CuespanError,
    CuespanWarning,
    agreement,
    benchmark,
    detect_moments,
    embed,
    extract_card,
    extract_task,
    load_model,
    read_papers,
    read_timelines,
    records,
    score_moments,
    train,
)
from cuespan.papers.given import papers_of

STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture(autouse=True)
def here(examples, monkeypatch):
    monkeypatch.chdir(examples)
    monkeypatch.setenv("CUESPAN_CACHE", "off")


def lines(outcome):
    assert outcome.status == 0, outcome.err
    return [json.loads(line) for line in outcome.out.splitlines()]


def plain(result):
    return json.loads(json.dumps(records(result)))


@pytest.mark.parametrize(
    ("call", "result"),
    [
        ("mood detect timelines.csv", lambda: detect_moments(pd.read_csv("timelines.csv"))),
        ("papers extract overview.pdf", lambda: extract_task("overview.pdf")),
        ("papers extract overview.pdf --card", lambda: extract_card("overview.pdf")),
        ("papers read abstracts.jsonl -j 1", lambda: read_papers(["abstracts.jsonl"])),
        ("corpus agree labels/moments", lambda: agreement("labels/moments")),
    ],
)
def test_records_are_the_commands_lines(cuespan, call, result):
    assert plain(result()) == lines(cuespan(*call.split(), "--format", "jsonl"))


def test_records_of_scores_and_reports(cuespan):
    files = ["gold.csv", "submissions/invented-wren/run1.csv"]
    (scored,) = lines(cuespan("score", *files, "--format", "jsonl"))
    assert plain(score_moments(*files)) == [scored | {"predictions": "predicted"}]
    report = benchmark("risk", "risk.csv", systems=["tfidf", "majority"], seed=1)
    call = ["risk", "benchmark", "risk.csv", "--system", "tfidf", "majority", "--seed", 1]
    assert plain(report) == json.loads(cuespan(*call, "--format", "json").out)["results"]
    assert report.format("latex") == cuespan(*call, "--format", "latex").out


@pytest.mark.parametrize(
    ("task", "system", "command"),
    [
        ("moments", "tfidf", "mood detect timelines.csv"),
        ("risk", "tfidf", "risk predict timelines.csv"),
        ("descriptions", "ranker", "papers extract overview.pdf"),
    ],
)
def test_a_model_answers_alike_in_memory_saved_and_copied(cuespan, tmp_path, task, system, command):
    data = write_corpus(tmp_path / "papers") if task == "descriptions" else pd.read_csv("risk.csv")
    model, new = train(task, data, system=system), command.split()[-1]
    model.save(tmp_path / "model")
    load_model(tmp_path / "model").save(tmp_path / "copy")
    copy = load_model(tmp_path / "copy")
    printed = lines(cuespan(*command.split(), "--model", tmp_path / "model", "--format", "jsonl"))
    assert plain(model.predict(new)) == plain(copy.predict(new)) == printed
    assert (copy.task, copy.labels) == (task, model.labels)
    for name in ("model.json", "README.md"):
        assert (tmp_path / "copy" / name).read_bytes() == (tmp_path / "model" / name).read_bytes()


def test_the_quality_filter(cuespan, tmp_path):
    cuespan("corpus", "timelines", "dump.jsonl", "-o", tmp_path / "c", "--key", "dump.key", "-j", 1)
    ratings, posts = pd.read_csv("quality.csv"), read_timelines(tmp_path / "c")
    train("quality", ratings, corpus=pd.DataFrame(records(posts))).save(tmp_path / "ours")
    call = ["corpus", "filter", "train", "quality.csv", "--corpus", tmp_path / "c"]
    printed = json.loads(cuespan(*call, "-o", tmp_path / "its", "--format", "json").out)
    assert load_model(tmp_path / "ours").predict(posts) == load_model(tmp_path / "its").predict(
        posts
    )
    report = benchmark("quality", ratings, corpus=tmp_path / "c")
    assert report.results[0]["auc"] == printed["scores"]["auc"]


def test_a_stored_filter_opens():
    found = load_model(STORED / "filter-1").predict(STORED / "corpus-1")
    assert [each.probability for each in found] == pytest.approx([0.958657, 0.873323], abs=1e-6)


def test_a_catalogue(cuespan, tmp_path):
    catalog = Catalog(tmp_path / "tasks.db")
    assert (len(catalog), list(catalog), catalog.path.exists()) == (0, [], False)
    with pytest.raises(CuespanError, match=r"absent\.pdf: no such file"):
        catalog.add("absent.pdf")
    with pytest.warns(CuespanWarning, match=r"absent\.pdf"):
        counts = catalog.add(["abstracts.jsonl", "absent.pdf"], jobs=1)
    assert (counts["added"], counts["failed"]) == (len(catalog), 1)
    assert catalog.add(read_papers("overview.pdf")) == {"updated": 1}
    hits = catalog.search("abusive posts", top=3, year="2000-")
    call = ["catalog", "search", catalog.path, "abusive posts", "--top", 3, "--format", "jsonl"]
    assert plain(hits) == lines(cuespan(*call))
    assert catalog.get(hits[0].card.extraction.id) == hits[0].card
    assert len(records(catalog)) == len(catalog)


def test_text_stays_text_in_a_notebook():
    paper = {"title": "Overview of the R&D Shared Task: 1 < 2", "abstract": "Systems sort files."}
    (card,) = map(extract_card, papers_of([paper]))
    assert "R&amp;D Shared Task: 1 &lt; 2" in card._repr_html_()
    report = benchmark("risk", "risk.csv", systems={"<b>": "majority"})
    assert "&lt;b&gt;" in report._repr_html_()
    assert "<b>" not in report._repr_html_()


def test_embed():
    vectors = embed(pd.Series(["I am glad", "I am happy", "Tax law", ""]))
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1, 1, 1, 0])
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.3
    with pytest.raises(TypeError, match="text 1 is a float"):
        embed(["a", float("nan")])


def test_the_example_script_reaches_a_paired_test(capsys):
    runpy.run_path("own_system.py", run_name="__main__")
    assert "BigSteps less tfidf: -0." in capsys.readouterr().out
