import random

import pytest

from cuespan.papers.paper import PaperBuilder
from cuespan.papers.sentences import sentence_spans, split_sentences


def split(text):
    return [text[span.start : span.end] for span in sentence_spans(text)]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Halloran et al. (2019) ordered the steps.", "We do not."],
        ["This follows Halloran et al.", "We go further."],
        ["Some models, e.g. BERT, do well (cf. Table 2).", "Others fail."],
        ["See Fig. 2 and Sec. 3.1 for the scores.", "They are low."],
        ["One team won (acc. 0.81).", "The rest lost."],
        ["Team Sorrel won Subtask B.", "They used rules."],
        ["We ran four tasks.", "Results were mixed."],
        ["Scores are in the table.", "The best is 0.71."],
        ["There are two steps: 1. Find the gap.", "2. Fill it."],
        ["There are two: • Find the gap in a day.", "• Fill it."],
        ["Dr. Renner and J. Smith judged the runs."],
    ],
)
def test_sentence_ends(sentences):
    assert split(" ".join(sentences)) == sentences


def test_a_missing_space_does_not_hide_an_end():
    assert split("It is hard.The data is small.") == ["It is hard.", "The data is small."]


def test_no_character_is_lost_or_doubled():
    chooser = random.Random(0)
    words = ["The", "task", "et al.", "e.g.", "1.", "(", ").", "•", "?", "B.", "...", "”", "is."]
    for _ in range(300):
        text = " ".join(chooser.choices(words, k=chooser.randrange(12)))
        assert "".join(split(text)).replace(" ", "") == text.replace(" ", "")


def test_sentences_know_their_section():
    builder = PaperBuilder("A Title")
    builder.heading("Empty")
    builder.heading("Data", 2)
    builder.paragraph("We wrote it. It is small.")
    found = [(s.text, s.heading, s.section) for s in split_sentences(builder.build("a", "a"))]
    assert found == [
        ("A Title", "title", -1),
        ("We wrote it.", "Data", 1),
        ("It is small.", "Data", 1),
    ]


@pytest.mark.parametrize("run", ["!", "?!", "a?)"])
def test_a_long_run_of_marks_is_split_like_a_short_one(run):
    text = f"It failed{run * 200_000}! The cooks left."
    assert [text[span.start : span.end] for span in sentence_spans(text)][-1] == "The cooks left."
