"""How well PDFs are read, against NLPSharedTasks' annotated texts and the recent overviews.

Texts are compared on their letters and digits alone, in lower case, without accents, and with the
corpus's XML entities decoded. A PDF that is refused counts as wrong in every measure.

- Span: every span marked in the paper is a substring of the text read.
- Title: equal to the annotated one.
- Headings: pooled F1 over each paper's multiset of headings, but for "Abstract". The annotated
  texts come from GROBID and lack acknowledgements and many real headings; all count against us.
- Best sentence: equal from the PDF and from the TEI. The looser figure beside it also accepts one
  sentence inside the other, digits ignored, as the TEI keeps footnote marks and splits otherwise.
"""

import html
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import cuespan
from cuespan.errors import InputError
from cuespan.papers.paper import Paper
from training.arguments import parser


def key(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).lower()))


@dataclass
class Annotated:
    title: str
    headings: list[str]
    spans: list[str]

    @classmethod
    def read(cls, path: Path) -> "Annotated":
        marked = html.unescape(path.read_text(encoding="utf-8"))
        lines = re.sub(r"</?TASK>", "", marked).split("\n")
        headings = [line for above, line in pairwise(lines[3:]) if not above.strip() and line]
        return cls(lines[1], headings, re.findall(r"<TASK>(.*?)</TASK>", marked, re.S))


@dataclass
class HeadingScore:
    right: int = 0
    found: int = 0
    gold: int = 0

    def add(self, found: Iterable[str], gold: Iterable[str]) -> None:
        ours, theirs = (
            Counter(k for k in map(key, headings) if k not in ("", "abstract"))
            for headings in (found, gold)
        )
        self.right += (ours & theirs).total()
        self.found += ours.total()
        self.gold += theirs.total()

    def __str__(self) -> str:
        f1 = 2 * self.right / (self.found + self.gold)
        return f"{f1:.3f} (P {self.right / self.found:.3f}, R {self.right / self.gold:.3f})"


def read(path: Path) -> Paper | None:
    try:
        return cuespan.read_paper(path, prose_only=True)
    except InputError as error:
        print(f"refused: {path.name}: {error.cause}")
        return None


def best_sentence(paper: Paper | None) -> str:
    description = cuespan.extract_task(paper, force=True).description if paper else None
    return key(html.unescape(description.sentence)) if description else ""


def overlap(first: str, second: str) -> bool:
    shorter, longer = sorted((re.sub(r"\d", "", text) for text in (first, second)), key=len)
    return bool(shorter) and shorter in longer


def score_corpus(corpus: Path, with_model: bool) -> None:
    counts: Counter[str] = Counter()
    headings = HeadingScore()
    paths = sorted((corpus / "pdf-dataset").glob("*.pdf"))
    for path in paths:
        gold = Annotated.read(corpus / "annotated-txt-files" / f"Annotated-{path.stem}.txt")
        paper = read(path)
        headings.add((s.heading for s in paper.sections) if paper else (), gold.headings)
        counts["marked"] += bool(gold.spans)
        if paper is None:
            continue
        text = key(paper.text)
        counts["span"] += bool(gold.spans) and all(key(span) in text for span in gold.spans)
        counts["title"] += key(paper.title) == key(gold.title)
        if with_model:
            ours = best_sentence(paper)
            theirs = best_sentence(read(corpus / "xml-dataset" / f"{path.stem}.tei.xml"))
            counts["same"] += bool(ours) and ours == theirs
            counts["overlap"] += overlap(ours, theirs)

    def share(name: str) -> str:
        return f"{counts[name]} of {len(paths)}, {counts[name] / len(paths):.1%}"

    print(f"Span unbroken: {counts['span']} of {counts['marked']}")
    print(f"Title right: {share('title')}")
    print(f"Heading F1: {headings}")
    if with_model:
        print(f"Same best sentence: {share('same')}; loosely {share('overlap')}")


def score_recent(folder: Path) -> None:
    headings = HeadingScore()
    for line in (folder / "key.jsonl").read_text(encoding="utf-8").splitlines():
        record = json.loads(line)
        paper = read(folder / "overview" / record["file"])
        sections = paper.sections if paper else ()
        headings.add((s.heading for s in sections if s.level == 1), record["headings"])
    print(f"Top-level heading F1, recent overviews (model-labelled): {headings}")


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--no-model", action="store_true", help="skip the best-sentence row")
    options = arguments.parse_args()
    corpus = options.data / "nlpsharedtasks" / "shared-task-corpus"
    if not corpus.is_dir():
        arguments.error(f"{corpus} is missing")
    score_corpus(corpus, with_model=not options.no_model)
    score_recent(options.data / "recent-papers")


if __name__ == "__main__":
    main()
