import json
import random
from pathlib import Path

import pytest
from annotators import annotate
from invented_papers import tagged_paper

from cuespan.corpus.annotation.project import links
from cuespan.corpus.annotation.schema import Answer
from cuespan.corpus.annotation.session import open_session
from cuespan.corpus.majority import merge_spans
from cuespan.corpus.ratings.texts import MarkedPaper
from cuespan.corpus.tagged_texts import write_tagged
from cuespan.papers.corpus import read_marked
from cuespan.papers.readers.tagged import read_tagged
from cuespan.spans import Span

PAPER = """title
An Invented Task
abstract
Teams were asked to sort old maps by age. Nine teams took part.

1 Introduction
Maps fade with time. The goal is to date each map. Few have tried.

1.1 Data
We took them from archives. All are invented.
"""  # Eight sentences, with the title.
SORT, ASKED, DATE = "sort old maps by age", "asked to sort old maps", "date each map"


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def folders(*annotators):
    """Each annotator is a list with a quotation, or none, for each paper."""
    names = [f"marked/a{number}" for number in range(len(annotators))]
    for name, quotations in zip(names, annotators, strict=True):
        Path(name).mkdir(parents=True)
        for number, quoted in enumerate(quotations):
            text = PAPER.replace(quoted, f"<TASK>{quoted}</TASK>") if quoted else PAPER
            Path(name, f"p{number}.txt").write_text(text, encoding="utf-8")
    return names


def quoted_in(folder):
    return {p.id: [p.text[s.start : s.end] for s in spans] for p, spans in read_marked(folder)}


def test_strict_and_relaxed_kappa_worked_by_hand(cuespan):
    names = folders([SORT, SORT, SORT, None], [SORT, ASKED, DATE, None])
    found = json.loads(cuespan("corpus", "agree", *names, "--format", "json").out)
    # 28 sentences are untouched. Strict: one span is shared, and each has two of their own.
    chance = (3 / 33) ** 2 + (30 / 33) ** 2
    assert found["strict_kappa"]["mean"] == pytest.approx((29 / 33 - chance) / (1 - chance))
    # Relaxed: two are shared, and each has one.
    chance = (3 / 32) ** 2 + (29 / 32) ** 2
    assert found["relaxed_kappa"]["mean"] == pytest.approx((30 / 32 - chance) / (1 - chance))
    assert found["kappa"]["mean"] == pytest.approx(found["relaxed_kappa"]["mean"])
    assert [(record["id"], record["disagreement"]) for record in found["disagreements"]] == [
        ("p2", 1),
        ("p1", pytest.approx(1 - len("sort old maps") / len("asked to sort old maps by age"))),
    ]
    text = cuespan("corpus", "agree", "marked").out
    assert "strict" in text
    assert "maps" not in text + cuespan("corpus", "agree", "marked", "--format", "csv").out


def test_a_longer_span_that_overlaps_is_a_relaxed_match(cuespan):
    names = folders([DATE], ["Maps fade with time. The goal is to date each map."])
    found = json.loads(cuespan("corpus", "agree", *names, "--format", "json").out)
    assert found["strict_kappa"]["mean"] < 0 < found["kappa"]["mean"] < 1
    assert found["relaxed_kappa"]["mean"] == 1


def test_merging_keeps_what_most_marked_and_names_what_is_disputed(cuespan):
    folders([SORT, SORT, SORT, SORT], [SORT, ASKED, None, DATE], [ASKED, DATE, None, None])
    outcome = cuespan("corpus", "merge", "marked", "-o", "gold")
    assert quoted_in("gold") == {"p0": [SORT], "p1": ["sort old maps"], "p2": []}
    assert "not in the same place: 1 (p3)" in outcome.err


def test_in_a_tie_marked_beats_unmarked(cuespan):
    cuespan("corpus", "merge", *folders([SORT, None], [ASKED, DATE]), "-o", "gold")
    assert quoted_in("gold") == {"p0": ["asked to sort old maps by age"], "p1": [DATE]}


def test_a_short_title_can_be_the_description(cuespan):
    cuespan("corpus", "merge", *folders(["An Invented Task"], ["An Invented Task"]), "-o", "gold")
    assert quoted_in("gold") == {"p0": ["An Invented Task"]}


def test_a_folder_is_replaced_only_until_someone_corrects_it(cuespan):
    call = ["corpus", "merge", *folders([SORT], [SORT]), "-o", "gold"]
    assert cuespan(*call).status == cuespan(*call).status == 0
    Path("gold/p0.txt").write_text(PAPER, encoding="utf-8")
    assert "holds p0.txt, which has been changed" in cuespan(*call).err
    assert Path("gold/p0.txt").read_text(encoding="utf-8") == PAPER
    assert "give -o DIR" in cuespan(*call[:-2]).err


def test_a_changed_text_is_refused(cuespan):
    names = folders([SORT], [SORT])
    Path(names[1], "p0.txt").write_text(PAPER.replace("Nine", "Ten"), encoding="utf-8")
    assert "the text of p0 differs" in cuespan("corpus", "agree", *names).err


def test_any_span_of_words_survives_writing_and_reading():
    file = Path("paper.txt")
    file.write_text(PAPER, encoding="utf-8")
    paper, chance = read_tagged(file)[0], random.Random(0)
    gaps = [0, *(at for at, character in enumerate(paper.text) if character.isspace())]
    prose = {at for part in paper.paragraphs for at in range(part.start, part.end)}
    prose = {*prose, *range(len(paper.title))} - set(gaps[1:])
    for _ in range(200):
        span = Span(*sorted(chance.sample(gaps, 2)))
        file.unlink()
        assert write_tagged(file, paper, merge_spans(MarkedPaper(paper, {"a": [span]})) or [])
        again, spans = read_tagged(file)
        marked = {at for found in spans for at in range(found.start, found.end)}
        assert (again, marked & prose) == (paper, prose & set(range(span.start, span.end)))


def test_the_published_corpus_survives_writing_and_reading(public_data):
    papers = read_marked(public_data("nlpsharedtasks"))
    for paper, spans in papers:
        file = Path(f"{paper.id}.txt")
        assert write_tagged(file, paper, spans)
        again, found = read_tagged(file)
        assert (again.text, again.sections, found) == (paper.text, paper.sections, spans)
    assert len(papers) == 254


def test_from_the_database_to_papers_train(cuespan):
    records, tasks = [], {}
    for number in range(6):
        text, tasks[f"10.1/p{number}"] = tagged_paper(number)
        _, title, _, abstract, _, _, body, *_ = text.replace("<TASK>", "").split("\n")
        paragraph = {"section": "Introduction", "text": body.replace("</TASK>", "")}
        record = {"paper_id": f"10.1/p{number}", "title": title, "body_text": [paragraph]}
        records.append(json.dumps(record | {"abstract": [{"text": abstract}]}))
    Path("papers.jsonl").write_text("\n".join(records), encoding="utf-8")
    judges = {
        "ana": lambda item: [tasks[item.key]],
        "ben": lambda item: [f"asked to {tasks[item.key]}"],
        "cal": lambda item: [tasks[item.key]],
    }
    annotate(Path("labels.db"), "spans", ["papers.jsonl"], judges)
    found = json.loads(cuespan("corpus", "agree", "labels.db", "--format", "json").out)
    assert [pair["kappa"] == 1 for pair in found["strict_kappa"]["pairs"]] == [False, True, False]
    assert found["relaxed_kappa"]["mean"] == 1
    assert "papers renamed" in cuespan("corpus", "merge", "labels.db", "-o", "gold").err
    assert list(quoted_in("gold").values()) == [[task] for task in tasks.values()]
    assert cuespan("papers", "train", "gold", "-o", "model", "--system", "density").status == 0


def test_a_database_meets_texts_that_are_named_as_published(cuespan):
    (folder,) = folders([SORT])
    Path(folder, "p0.txt").rename(Path(folder, "Annotated-p0.txt"))
    cuespan("corpus", "annotate", "labels.db", folder, "--job=spans", "--annotator=x", "--links")
    with open_session("labels.db", links("labels.db")[0].secret) as session:
        session.save(1, 0, Answer(), finished=True)
    assert cuespan("corpus", "merge", "labels.db", folder, "-o", "out").status == 0
    assert quoted_in("out") == {"p0": [SORT]}
