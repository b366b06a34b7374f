import pytest

from cuespan.learn.schedule import Training
from cuespan.papers.corpus import anthology_venue, anthology_year
from cuespan.papers.document import Document, Example
from cuespan.papers.paper import PaperBuilder
from cuespan.scoring.probabilities import calibration_error
from cuespan.scoring.sentences import Picked, Ranked, Ranking, token_f1
from cuespan.spans import Span
from cuespan.tasks.descriptions.extract import Extractor
from cuespan.tasks.descriptions.results import MEASURES
from cuespan.tasks.descriptions.systems.density import Density
from cuespan.tasks.descriptions.task import DescriptionsTask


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
    (outcome,) = DescriptionsTask().answer(Extractor(system=system), [example], Training())
    assert (outcome.ranked.ranking[0], outcome.ranked.span_f1) == (1, pytest.approx(0.8))
    assert [s.heading for s in example.reduced().document.sentences] == ["Task"] * 4


def test_measures_pool_sentences_and_rank_only_papers_with_a_description():
    metric = Ranking()
    statistics = [
        metric.statistics(Picked(frozenset(gold)), Ranked(frozenset([ranking[0]]), ranking, span))
        for gold, ranking, span in [({0, 1}, [0, 5], 1.0), ({2}, [0, 1, 2], 0.5), ((), [3], None)]
    ]
    values = {name: metric.scores(statistics)[key] for name, (_, key) in MEASURES.items()}
    third = pytest.approx(1 / 3)
    assert values == {
        "precision": third,
        "recall": third,
        "f1": third,
        "first": 0.5,
        "top_3": 1,
        "span_f1": 0.75,
    }
    assert metric.scores(statistics[2:])[MEASURES["recall"][1]] is None


def test_calibration_error_is_the_mean_gap_in_ten_equal_bins():
    found = calibration_error([0.95, 0.95, 0.75, 0.75], [True, False, True, True])
    assert found == pytest.approx((0.9 + 0.5) / 4)


@pytest.mark.parametrize(
    ("paper_id", "year", "venue"),
    [("K15-2001", 2015, "conll"), ("2020.wmt-1.3", 2020, "wmt"), ("my-paper", None, None)],
)
def test_anthology_ids(paper_id, year, venue):
    assert (anthology_year(paper_id), anthology_venue(paper_id)) == (year, venue)
