"""Which body sentences of GROBID's TEI do not come out whole from the same paper's PDF.

Texts are compared on their letters alone. GROBID also lets tables, captions and formulas into the
body, so a stretch that our prose lacks need be no loss: --list prints each one that must be read.
"""

import re
import unicodedata
import warnings
from collections import Counter
from itertools import groupby

import cuespan
from cuespan.errors import InputError
from cuespan.papers.paper import Paper
from cuespan.papers.sentences import split_sentences
from training.arguments import parser

_PIECE = 3  # words that must be found together


def letters(text: str) -> str:
    return "".join(filter(str.isalpha, unicodedata.normalize("NFKD", text).lower()))


def beside_the_prose(paper: Paper) -> str:
    cells = [" ".join([table.caption, *map(" ".join, table.rows)]) for table in paper.tables]
    return letters(" ".join([*cells, *(note.text for note in paper.footnotes)]))


def missing(sentence: str, text: str) -> list[str]:
    """The runs of words that lie in no piece that ``text`` has."""
    words = [word for word in sentence.split() if letters(word)]
    found = [False] * len(words)
    for at in range(max(len(words) - _PIECE, 0) + 1):
        if letters("".join(words[at : at + _PIECE])) in text:
            found[at : at + _PIECE] = [True] * len(words[at : at + _PIECE])
    runs = groupby(zip(words, found, strict=True), key=lambda pair: pair[1])
    return [" ".join(word for word, _ in run) for is_found, run in runs if not is_found]


def classify(sentence: str, prose: str, rest: str) -> tuple[str, list[str]]:
    if letters(sentence) in prose:
        return "whole", []
    runs = [run for run in missing(sentence, prose) if len(letters(run)) > 11]
    if not runs:
        return "in another order, or but for a symbol or a word", []
    runs = [left for run in runs for left in missing(run, rest) if len(letters(left)) > 11]
    if not runs:
        return "the rest is in our tables and footnotes", []
    worded = [run for run in runs if len(re.findall(r"(?<!\S)[a-z]{2,}[.,]?(?!\S)", run)) >= 3]
    return (
        ("words are missing", worded) if worded else ("formulas, labels or names are missing", [])
    )


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--papers", type=int, default=100, help="evenly spaced in the corpus")
    arguments.add_argument("--list", action="store_true", help="print the missing words")
    options = arguments.parse_args()
    corpus = options.data / "nlpsharedtasks" / "shared-task-corpus"
    paths = sorted((corpus / "pdf-dataset").glob("*.pdf"))
    warnings.simplefilter("ignore", cuespan.CuespanWarning)
    counts: Counter[str] = Counter()
    for index in range(options.papers):
        path = paths[index * len(paths) // options.papers]
        try:
            paper = cuespan.read_paper(path)
        except InputError as error:
            print(f"refused: {path.name}: {error.cause}")
            continue
        prose, rest = letters(paper.text), beside_the_prose(paper)
        tei = cuespan.read_paper(corpus / "xml-dataset" / f"{path.stem}.tei.xml", prose_only=True)
        for sentence in split_sentences(tei)[1:]:
            kind, runs = classify(sentence.text, prose, rest)
            counts[kind] += 1
            if runs and options.list:
                print(f"{path.stem}: {' … '.join(runs)}")
    for kind, count in counts.most_common():
        print(f"{count:,} ({count / counts.total():.2%}): {kind}")


if __name__ == "__main__":
    main()
