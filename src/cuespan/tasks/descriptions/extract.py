"""From a paper to its task description."""

from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from cuespan.errors import CuespanError, ModelError, PathLike
from cuespan.learn.model_folder import SHIPPED, ModelFolder, open_model
from cuespan.papers.document import Document
from cuespan.papers.paper import Paper, PaperBuilder
from cuespan.papers.readers import read_paper
from cuespan.tasks.descriptions.kinds import OVERVIEW, REASONS, paper_kind
from cuespan.tasks.descriptions.systems import SYSTEMS, system_class
from cuespan.tasks.descriptions.systems.base import KIND, Answer, System


@dataclass(frozen=True, slots=True, kw_only=True)
class Description:
    text: str  # == Paper.text[start:end]
    sentence: str  # the whole sentence, or sentences, that hold it
    section: str  # the heading above it; "Title" if it comes from the title
    start: int
    end: int
    page: int | None
    confidence: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Extraction:
    source: str
    id: str
    title: str
    is_overview: bool
    description: Description | None
    alternatives: tuple[Description, ...]
    reason: str | None  # why there is no description

    def record(self) -> dict[str, Any]:
        """What ``papers extract`` prints."""
        return {
            "source": self.source,
            "id": self.id,
            "title": self.title,
            "is_overview": self.is_overview,
            "error": None,
            "description": asdict(self.description) if self.description else None,
            "alternatives": [asdict(alternative) for alternative in self.alternatives],
            "reason": self.reason,
        }


def failed_record(source: str, paper_id: str | None, error: object) -> dict[str, Any]:
    """The record of a paper that could not be read."""
    return {
        "source": source,
        "id": paper_id,
        "title": None,
        "is_overview": None,
        "error": str(error),
        "description": None,
        "alternatives": [],
        "reason": None,
    }


def extract_task(
    paper: Paper | PathLike, *, top: int = 1, force: bool = False, model: PathLike | None = None
) -> Extraction:
    """The span of a shared task's overview paper that says what systems must do.

    ``top`` counts the description and its alternatives together. A paper that is no overview
    gets no description, unless ``force`` is set. ``model`` is a folder from ``papers train``.
    """
    if top < 1:
        raise CuespanError(f"top must be at least 1, not {top}")
    system = load_model(model)
    if not isinstance(paper, Paper):
        paper = read_paper(paper, prose_only=True)
    kind = paper_kind(paper)
    found: list[Description] = []
    reason = REASONS.get(kind)
    if kind == OVERVIEW or force:
        document = Document.of(paper)
        answers = system.predict(document, top).answers if document.sentences else []
        found = [_describe(paper, document, answer) for answer in answers]
        reason = None if found else "the paper has no prose"
    return Extraction(
        source=paper.source,
        id=paper.id,
        title=paper.title,
        is_overview=kind == OVERVIEW,
        description=found[0] if found else None,
        alternatives=tuple(found[1:]),
        reason=reason,
    )


def _describe(paper: Paper, document: Document, answer: Answer) -> Description:
    span, whole = answer.characters, document.characters(answer.sentences)
    first = document.sentences[answer.sentences.start]
    return Description(
        text=paper.text[span.start : span.end],
        sentence=paper.text[whole.start : whole.end],
        section="Title" if first.section < 0 else first.heading,
        start=span.start,
        end=span.end,
        page=paper.page_at(span.start),
        confidence=round(answer.confidence, 4),
    )


def load_model(path: PathLike | None) -> System:
    """The system in a model folder, or the shipped one. A process loads each once."""
    if path is None:
        return _shipped()
    folder = open_model(path, KIND)
    # The manifest is part of the key, so that a folder trained anew is loaded anew.
    return _remembered(folder.path.resolve(), repr(folder.manifest))


@lru_cache(1)
def _shipped() -> System:
    return _load(open_model(SHIPPED / "papers", KIND))


@lru_cache(2)
def _remembered(path: Path, manifest: str) -> System:
    return _load(open_model(path, KIND))


def _load(folder: ModelFolder) -> System:
    name = folder.manifest.system
    if name not in SYSTEMS:
        raise ModelError(
            folder.path, f"holds the unknown system '{name}'", remedy="upgrade cuespan"
        )
    try:
        system = system_class(name).load(folder)
        system.predict(Document.of(PaperBuilder("A trial").build("", "")))
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise ModelError(folder.path, f"does not hold a whole '{name}' model") from error
    return system
