"""``catalog search`` and ``catalog export``."""

import csv
import io
import json
import re
from dataclasses import replace

import pytest
from invented_catalog import TASKS, invented_card, write_catalog

from cuespan.papers.readers import read_papers
from cuespan.tasks.cards.card import Card

CONTRACT = {"source", "id", "title", "is_overview", "error", "description", "alternatives"}
CONTRACT |= {"year", "venue", "series", "topics", "teams", "subtasks", "metrics", "languages"}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return write_catalog(tmp_path_factory.mktemp("catalog") / "tasks.db")


@pytest.fixture
def search(cuespan, path):
    def ids(*arguments):
        outcome = cuespan("catalog", "search", path, "--format", "jsonl", *arguments)
        assert outcome.status == 0
        return [json.loads(line)["id"] for line in outcome.out.splitlines()]

    return ids


def test_text_shows_a_task_at_a_glance(cuespan, path):
    out = cuespan("catalog", "search", path, "restaurant", "menus", "--top", 1).out
    assert out.startswith("1. Findings of the 2019 Shared Task on Translating Menus\n")
    for said in ("menus-2019 (FoodMT, 2019)", "from German into French", "BLEU, chrF"):
        assert said in out


@pytest.mark.parametrize(
    "query", ["-offensive", "-hateful tweets", "--- offensive", "--offensive tweets", '"offensive']
)
def test_a_query_is_never_an_option(search, query, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert search(query)[0].startswith("rude")
    assert not list(tmp_path.iterdir())


def test_a_misspelt_option_is_no_query(cuespan, path):
    outcome = cuespan("catalog", "search", path, "--yeer", "2021")
    assert (outcome.status, "--year" in outcome.err) == (2, True)


def test_filters_and_like(search):
    assert search("--year", "-2020") == ["poems-2020", "menus-2019"]
    assert search("tweets", "--language", "tamil", "--metric", "accuracy") == ["rude-2022"]
    assert search("--venue", "foodmt", "--venue", "oldtext") == ["poems-2020", "menus-2019"]
    assert search("--topic", "summarisation") == ["minutes-2023"]
    assert search("--like", "comments-2024", "--top", 1) == ["pointers-2024"]
    assert search("?!") == []


def test_a_filter_that_no_card_has_gets_advice(cuespan, path):
    outcome = cuespan("catalog", "search", path, "--language", "Germna", "--topic", "birds")
    assert (outcome.status, outcome.out) == (0, "")
    assert "no card has the language 'Germna'; try 'German'" in outcome.err
    assert "no card has the topic 'birds'; the commonest are '" in outcome.err


@pytest.mark.parametrize("command", ["search", "export"])
def test_the_catalogue_is_neither_made_nor_overwritten(cuespan, path, tmp_path, command):
    assert cuespan("catalog", command, tmp_path / "typo.db").status == 2
    assert not list(tmp_path.iterdir())
    before = path.read_bytes()
    assert cuespan("catalog", command, path, "--format", "csv", "-o", path).status == 2
    assert path.read_bytes() == before


def test_damage_inside_a_card_is_one_line(cuespan, path, tmp_path):
    damaged = tmp_path / "damaged.db"
    damaged.write_bytes(path.read_bytes().replace(b'"is_overview": ', b'"is_overview"; '))
    outcome = cuespan("catalog", "export", damaged)
    assert (outcome.status, outcome.out) == (2, "")
    assert outcome.err.endswith("is damaged; restore it from a copy\n")


def test_json_lines_hold_whole_cards(cuespan, path):
    records = [json.loads(line) for line in cuespan("catalog", "export", path).out.splitlines()]
    assert records[0].keys() > CONTRACT | {"datasets"}
    assert set(map(Card.from_record, records)) == {invented_card(task)[1] for task in TASKS}


def test_csv_has_a_row_for_each_card_and_runs_no_formula(cuespan, path):
    text = cuespan("catalog", "export", path, "--format", "csv").out
    rows = {row["id"]: row for row in csv.DictReader(io.StringIO(text))}
    assert len(rows) == len(TASKS)
    assert json.loads(rows["menus-2019"]["metrics"]) == ["BLEU", "chrF"]
    assert rows["menus-2019"]["description.text"] == TASKS[2].asks
    assert rows["odd/id <1>"]["title"].startswith("'=SUM")


def test_bibtex_reads_back_as_it_was(cuespan, tmp_path):
    odd = replace(
        TASKS[2],
        id="Rude-2021",
        title=r"A } brace, \input{x}, $5 or $6, a--b, ''x'' ~ x^2 | @misc{y,",
        authors=("Salt and Pepper Lab", "Quill, Jr., PhD, Ada", "Nguyễn Thị"),
        link="https://example.org/a_b%20c?d=1&e=2#f",
    )
    tasks = (*TASKS, odd)
    path = write_catalog(tmp_path / "tasks.db", tasks)
    assert cuespan("catalog", "export", path, "-o", tmp_path / "tasks.bib").status == 0
    papers = {paper.title: paper for paper in read_papers(tmp_path / "tasks.bib")}
    for task in tasks:
        paper = papers[task.title]
        assert (paper.authors, paper.year) == (task.authors, task.year)
        assert (paper.venue or None, paper.url) == (task.venue, task.link)
        assert paper.abstract == invented_card(task)[0].abstract
    keys = {paper.id.lower() for paper in papers.values()}
    assert len(keys) == len(tasks)
    assert {"rude-2021", "rude-2021-2", "odd/id-1"} < keys
    text = (tmp_path / "tasks.bib").read_text(encoding="utf-8")
    assert not re.search(r"\\[{}]|\\input", text)
