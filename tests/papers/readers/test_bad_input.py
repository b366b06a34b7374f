import gzip
import json
import os
import random

import invented_formats as invented
import pytest

from cuespan.errors import InputError
from cuespan.papers.paper import Paper
from cuespan.papers.readers import bibtex, papers_or_errors, read_paper, text

LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
NOT_PAPERS = [
    (b"", "is empty"),
    (b" \r\n\n", "is empty"),
    (gzip.compress(b""), "is empty"),
    (gzip.compress(invented.PLAIN.encode())[:-30], "gzip file is cut short"),
    (random.Random(0).randbytes(5000), "binary file"),
    (b"\0" * 5000, "binary file"),
    (b"\x89PNG\r\n", "an image, not a paper; it needs OCR"),
    (b"PK\x03\x04 word/document.xml", "word processor"),
    (b"PK\x03\x04 a.pdf%PDF-1.4\n1 0 obj", "zip archive"),
    (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
    (b"% A draft\n\\documentclass{article}\n", "LaTeX source"),
    (b"<!DOCTYPE html>\n<html><body>The page was not found on this server.", "HTML page"),
    (b"<html><head><title>403</title></head></html>", "HTML page"),
    (f"```json\n{invented.abstracts(9)}```".encode(), "code fence"),
    (b"Access denied", "short message"),
    (b"<Error><Code>AccessDenied</Code></Error>", "is XML, but not"),
    (b"<article><p>News</p></article>", "not JATS"),
    (b"<collection/>", "holds no papers"),
    (b"<TEI><text/></TEI>", "no title, abstract or body"),
    (invented.TEI[:900].encode(), "XML is cut short"),
    (invented.TEI.replace("</list>", "</p>").encode(), "line 14: is not well-formed XML"),
    (b"<TEI>" + b"<div>" * 1000, "nested deeper than the limit of 256"),
    (f'<!DOCTYPE TEI [<!ENTITY e0 "ha">{LAUGHS}]><TEI>&e9;</TEI>'.encode(), "entities are never"),
    (invented.FULL_TEXTS["s2orc"][:900].encode(), "JSON is cut short"),
    (b'{"title": "Frogs" "abstract": ""}', "line 1: is not valid JSON"),
    (b"[" * 100_000, "nested deeper than the limit of 100"),
    (b"[]", "holds no papers"),
    (b"[1, 2, 3]", "JSON is not a paper"),
    (b'{"name": "frogs"}\n' * 500, "JSON is not a paper"),
    (b'{"user_id": 1, "title": "Hello", "text": "A post"}', "JSON is not a paper"),
    (b'{"title": "Frogs", "body_text": [3]}', '"body_text" is neither'),
    (b'{"content": {"text": "a", "annotations": {"title": "[{]"}}}', "not a list of spans"),
    (b'{"content": {"text": "a", "annotations": {"title": [{"start": 0, "end": 9}]}}}', "outside"),
    (b'{"title": "A", "text": "B", "sections": []}', "do not fit"),
    (b'{"title": ["A", "B"], "abstract": ["Frogs", "Toads"]}', "a list for each field"),
    (b'{"title": "A", "year": 2020, "abstract_index": {"Frogs": [0]}}', 'but no "abstract"'),
    (b"@article{a, title = {Frogs}\n", "entry is not closed"),
    (b"@article{a, title = {Frogs}},\n abstract = {Lost}}", "unbalanced braces"),
]
SENTENCE = "The task is to count the frogs in a pond."
NOT_PROSE = [
    (f"TY  - CONF\nTI  - Frogs\nAB  - {SENTENCE}\nER  - \n", "RIS"),
    (f"PMID- 1\nOWN - NLM\nAB  - {SENTENCE}\n", "MEDLINE"),
    (f"%0 Journal Article\n%T Frogs\n%X {SENTENCE}\n", "EndNote"),
    (f"Frogs\n  Source: a.pdf\n  Task:   {SENTENCE}\n", "output of papers extract"),
    ("Frogs\n\n" + f"{SENTENCE}      {SENTENCE}\n" * 20, "two columns"),
    (json.dumps({"title": "A", "year": 2020, "summary": SENTENCE * 3}), '"summary" but no'),
    ("id,text\n" + "1,This is a row of a table and not a paper.\n" * 30, "is a table"),
    ("frog\ntoad\nnewt\n", "no running text"),
    ("import frogs\nponds = frogs.find()\n" * 30, "program code"),
    (invented.PLAIN * 5, "5 abstracts, so it is a volume"),
]


@pytest.mark.parametrize(("content", "cause"), NOT_PAPERS, ids=[cause for _, cause in NOT_PAPERS])
def test_one_line_names_the_cause(tmp_path, content, cause):
    path = tmp_path / "paper.pdf"
    path.write_bytes(content)
    (error,) = papers_or_errors(path)
    assert isinstance(error, InputError)
    assert str(error).startswith(str(path))
    assert cause in str(error)


@pytest.mark.parametrize(("content", "cause"), NOT_PROSE, ids=[cause for _, cause in NOT_PROSE])
def test_text_that_is_not_one_paper(tmp_path, content, cause):
    (tmp_path / "paper").write_text(content, encoding="utf-8")
    with pytest.raises(InputError, match=cause):
        read_paper(tmp_path / "paper")


def test_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "MAX_TEXT_SIZE", 100)
    monkeypatch.setattr(bibtex, "MAX_ENTRY_SIZE", 100)
    (tmp_path / "a").write_text(invented.PLAIN, encoding="utf-8")
    (tmp_path / "b").write_text(invented.BIBTEX, encoding="utf-8")
    assert "larger than the limit" in str(*papers_or_errors(tmp_path / "a"))
    large, small = papers_or_errors(tmp_path / "b")
    assert "line 4: is larger than the limit" in str(large)
    assert small.title == "Wet Places"


def test_bibtex_macros_cannot_multiply(tmp_path):
    macros = [f"@string{{m{n + 1} = {' # '.join([f'm{n}'] * 10)}}}" for n in range(12)]
    (tmp_path / "b").write_text("\n".join(['@string{m0 = "ha"}', *macros]), encoding="utf-8")
    assert "longer than the limit" in str(next(papers_or_errors(tmp_path / "b")))


@pytest.mark.parametrize("place", [0, 1, 2])
@pytest.mark.parametrize(
    "bad", [b'{"id": "cut', b'{"id": "x"}', b'{"title": "\x81", "year": 1}', b'ct": ""}']
)
def test_a_bad_line_fails_alone(tmp_path, place, bad):
    lines = invented.abstracts(2).encode().splitlines()
    lines.insert(place, bad)
    (tmp_path / "many").write_bytes(b"\n".join(lines))
    results = list(papers_or_errors(tmp_path / "many"))
    assert f"line {place + 1}:" in str(results.pop(place))
    assert [paper.id for paper in results] == ["p0", "p1"]


def test_a_bad_bibtex_entry_fails_alone(tmp_path):
    (tmp_path / "b").write_text(invented.BIBTEX.replace("{or not}", "{or {not"), encoding="utf-8")
    broken, paper = papers_or_errors(tmp_path / "b")
    assert "line 4: the BibTeX entry has unbalanced" in str(broken)
    assert paper.id == "heron-2019"


@pytest.mark.parametrize(
    "content",
    [
        invented.ANTHOLOGY[:-58].encode(),
        json.dumps([invented.S2ORC] * 2).encode()[:-60],
        gzip.compress(invented.abstracts(900).encode())[:-60],
    ],
    ids=["xml", "json", "gzip"],
)
def test_papers_before_a_cut_are_kept(tmp_path, content):
    (tmp_path / "many").write_bytes(content)
    *papers, error = papers_or_errors(tmp_path / "many")
    assert {type(paper) for paper in papers} == {Paper}
    assert "cut short" in str(error)


SEEDS = [
    *invented.FULL_TEXTS.values(),
    *(invented.CORPUS, invented.BIBTEX, invented.ANTHOLOGY, invented.abstracts(3)),
]
SPLINTERS = [
    *(bytes([byte]) for byte in b'{}[]<>"\\&@#$,=\n\t\f\0\x81\xff-*|:.1 '),
    *(b"null", b"\n\n", b"<p>", b"</div>", b"\\ud800", b"1e999", b"<TASK>", b"\n2 ", b"&#0;"),
]
VALUES = [None, True, -1, 2.5, 10**30, "", " ", "x", "[1]", [], [None], [[]], {}, {"text": 1}]


def damaged_bytes(chance):
    content = bytearray(chance.choice(SEEDS).encode())
    for _ in range(chance.choice([1, 1, 3, 12])):
        start = chance.randrange(len(content) + 1)
        end = start + chance.choice([0, 0, 1, 5, 40, 400])
        elsewhere = content[chance.randrange(len(content) + 1) :][:60]
        content[start:end] = chance.choice([b"", elsewhere, *chance.sample(SPLINTERS, 3)])
    return bytes(content)


def damaged_record(chance):
    def damage(value):
        if chance.random() < 0.06:
            return chance.choice(VALUES)
        if isinstance(value, dict):
            return {key: damage(item) for key, item in value.items()}
        return [damage(item) for item in value] if isinstance(value, list) else value

    section = {"heading": "", "level": 1, "start": 3, "end": 4}
    own = {"title": "A", "text": "A\n\nB", "sections": [section], "authors": ["C"], "year": 2031}
    return json.dumps(damage(chance.choice([invented.S2ORC, invented.S2ORC_2023, own]))).encode()


def check_any_content(path, content):
    path.write_bytes(content)
    results = list(papers_or_errors(path))
    assert results
    for result in results:
        if isinstance(result, InputError):
            assert "\n" not in str(result)
            assert "frog" not in result.cause.lower()
            continue
        assert result.text.startswith(result.title)
        ends = [offset for part in result.sections for offset in (part.start, part.end)]
        assert [0, *ends, len(result.text)] == sorted([0, *ends, len(result.text)])
        json.dumps(result.record(), ensure_ascii=False, allow_nan=False).encode()


@pytest.mark.parametrize("damaged", [damaged_bytes, damaged_record])
def test_damaged_input_gives_sound_papers_or_one_line(tmp_path, damaged):
    for seed in range(int(os.environ.get("CUESPAN_FUZZ_RUNS", "600"))):
        check_any_content(tmp_path / "paper", damaged(random.Random(seed)))
