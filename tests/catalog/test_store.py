"""Which sources are one paper, and which of them makes its card."""

from dataclasses import replace
from itertools import permutations

import pytest
from invented_catalog import TASKS, Task, invented_card

from cuespan.catalog.copies import Copy
from cuespan.catalog.reader import CatalogReader
from cuespan.catalog.schema import open_catalog
from cuespan.catalog.store import Overview, store
from cuespan.files.database import transaction

ABSTRACT = TASKS[0]
PDF = replace(ABSTRACT, id="paper", year=None, venue=None, link=None, authors=("A. Quill",))
BODY = "The organisers describe the data at length. " * 40


def source(task, name="abstracts.jsonl", body="", is_overview=True):
    paper, card = invented_card(task, body)
    card = replace(card, extraction=replace(card.extraction, source=name))
    return Copy.of(paper, card), Overview.of(paper, card) if is_overview else None


def add(path, *sources):
    with open_catalog(path, "create") as connection, transaction(connection):
        return [store(connection, *pair) for pair in sources]


def cards(path):
    return [hit.card for hit in CatalogReader(path).search(limit=None).hits]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "tasks.db"


@pytest.mark.parametrize("is_overview", [True, False])
def test_the_fullest_source_makes_the_card_in_any_order(tmp_path, is_overview):
    sources = (
        source(ABSTRACT, is_overview=is_overview),
        source(PDF, "paper.pdf", BODY * 2),
        source(PDF, "paper.xml", BODY),
    )
    for number, order in enumerate(permutations(sources)):
        add(path := tmp_path / f"{number}.db", *order)
        (card,) = cards(path)
        assert card.extraction.source == "paper.pdf"
        assert (card.year, card.venue, card.authors) == (2021, "CivilNLP", ABSTRACT.authors)
        assert not {"added", "updated"} & set(add(path, *order))


@pytest.mark.parametrize(
    "changes",
    [
        {"title": ABSTRACT.title.upper()},
        {"title": "{RudeEval} 2021 -- Oﬀensive Lan- guage Identiﬁcation*"},
        {"title": "Offensive Language Identification"},
        {"title": "RudeEval 2021: Offensive Language Identifcation"},
        {"title": "Offensive Language Identification (RudeEval)"},
        {"year": 2020},
    ],
)
def test_a_pdf_may_spell_the_title_otherwise_or_be_a_preprint(path, changes):
    outcomes = add(path, source(ABSTRACT), source(replace(PDF, **changes), "paper.pdf", BODY))
    assert outcomes == ["added", "updated"]


@pytest.mark.parametrize(
    "changes",
    [
        {"year": 2022},
        {"title": "RudeEval 2021: Offensive Language Identification in Tamil"},
        {"authors": ("Lin Mei",)},
    ],
)
def test_editions_and_siblings_with_one_abstract_stay_apart(path, changes):
    assert (
        add(path, source(ABSTRACT), source(replace(ABSTRACT, id="b", **changes))) == ["added"] * 2
    )


def test_an_undated_pdf_joins_its_own_edition(path):
    later = replace(ABSTRACT, id="rude-2022", year=2022, teams=31)
    add(path, source(ABSTRACT), source(later), source(replace(PDF, teams=31), "paper.pdf", BODY))
    found = [(card.year, card.extraction.source) for card in cards(path)]
    assert found == [(2022, "paper.pdf"), (2021, "abstracts.jsonl")]


def test_two_files_of_one_name_get_two_ids(path):
    sources = [
        source(replace(task, id="overview"), f"{task.id}/overview.pdf") for task in TASKS[:3]
    ]
    add(path, *sources)
    assert {card.extraction.id for card in cards(path)} == {"overview", "overview~2", "overview~3"}
    assert add(path, *sources) == ["unchanged"] * 3


def test_a_card_follows_its_own_source_when_that_is_read_anew(path):
    add(path, source(ABSTRACT), source(PDF, "paper.pdf", BODY * 2))
    assert add(path, source(replace(PDF, metrics=("recall",)), "paper.pdf", BODY)) == ["updated"]
    (card,) = cards(path)
    assert (card.extraction.id, card.metrics[0].name) == ("rude-2021", "recall")
    assert CatalogReader(path).search("recall").total == 1


def test_a_corrected_record_corrects_its_card(path):
    add(path, source(ABSTRACT), source(PDF, "paper.pdf", BODY))
    assert add(path, source(replace(ABSTRACT, year=2018, venue="RudeNLP"))) == ["updated"]
    assert [(card.year, card.venue) for card in cards(path)] == [(2018, "RudeNLP")]


def test_an_id_that_a_file_repeats_settles(path):
    twice = source(ABSTRACT), source(replace(ABSTRACT, metrics=("BLEU",)))
    add(path, *twice)
    before = cards(path)
    add(path, *twice)
    assert cards(path) == before


def test_a_paper_is_known_again_among_many_with_its_name_and_opening(path):
    tasks = [replace(ABSTRACT, id="paper", title=f"Task {number}") for number in range(40)]
    sources = [source(task, f"{task.title}/paper.pdf") for task in tasks]
    assert add(path, *sources, *sources[:2]) == ["added"] * 40 + ["unchanged"] * 2


def test_a_moved_file_changes_nothing(path):
    untitled = Task("notes", "", "name a bird")
    add(path, source(untitled, "here/notes.txt"))
    assert add(path, source(untitled, "there/notes.txt")) == ["unchanged"]
