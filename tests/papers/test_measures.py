import pytest

from cuespan.papers.corpus import anthology_venue, anthology_year
from cuespan.papers.document import Document, Example
from cuespan.papers.paper import PaperBuilder
from cuespan.spans import Span
from cuespan.tasks.descriptions.measures import (
    Outcome,
    calibration_error,
    judge,
    summarise,
    token_f1,
)
from cuespan.tasks.descriptions.systems.density import Density


def paper():
    builder = PaperBuilder("Logs")
    builder.heading("Task")
    builder.paragraph("Find every storm. Then rest well. Storm again here. Nothing more follows.")
    builder.heading("Data")
    builder.paragraph("One storm came. It left soon.")
    return builder.build("invented", "invented")


@pytest.mark.parametrize(
    ("predicted", "gold", "expected"),
    [
        ("Find it.", "find it", 1),
        ("to find it", "find it", 0.8),
        ("a a", "a b", 0.5),
        ("a", "b", 0),
    ],
)
def test_token_f1(predicted, gold, expected):
    assert token_f1(predicted, gold) == pytest.approx(expected)


def test_positions_are_the_papers_four_features():
    assert [tuple(position) for position in Document.of(paper()).positions] == [
        (1, 1, 4, 1),
        (1, 2, 1, 2),
        (2, 3, 2, 2),
        (3, 4, 3, 3),
        (4, 5, 4, 3),
        (1, 6, 2, 4),
        (2, 7, 4, 4),
    ]


def test_density_takes_dense_sentences_in_the_first_half_of_a_section():
    start = paper().text.index("every")
    example = Example.of(paper(), [Span(start, start + len("every storm"))])
    system = Density(["storm"])
    assert system.predict(example.document).chosen == [1, 5]
    outcome = judge(system, example)
    assert (outcome.true_positives, outcome.false_positives, outcome.true_negatives) == (1, 1, 5)
    assert (outcome.rank, outcome.span_f1) == (1, pytest.approx(0.8))
    assert [s.heading for s in example.reduced().document.sentences] == ["Task"] * 4


def test_measures_pool_sentences_and_rank_only_papers_with_a_description():
    outcomes = [
        Outcome(1, 0, 1, 8, 1, 0.9, True, 1.0),
        Outcome(0, 1, 1, 8, 3, 0.5, False, 0.5),
        Outcome(0, 1, 0, 9, None, 0.1, False, None),
    ]
    values = {name: found["value"] for name, found in summarise(outcomes, 0).items()}
    third = pytest.approx(1 / 3)
    assert values == {
        "precision": third,
        "recall": third,
        "f1": third,
        "first": 0.5,
        "top_3": 1,
        "span_f1": 0.75,
    }
    assert calibration_error(outcomes) == pytest.approx(0.7 / 3)
    assert summarise(outcomes[2:], 0)["recall"] is None


@pytest.mark.parametrize(
    ("paper_id", "year", "venue"),
    [("K15-2001", 2015, "conll"), ("2020.wmt-1.3", 2020, "wmt"), ("my-paper", None, None)],
)
def test_anthology_ids(paper_id, year, venue):
    assert (anthology_year(paper_id), anthology_venue(paper_id)) == (year, venue)
