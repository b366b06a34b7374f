"""The ways to divide a corpus of tagged papers."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from cuespan.errors import InputError
from cuespan.experiment.splits import Fold, Split, fold_count, numbered
from cuespan.learn.folds import grouped_folds
from cuespan.papers import splits as published
from cuespan.papers.document import Example, reduced

FULL = "full"

_VALIDATION_PARTS = 10


def paper_name(example: Example) -> str:
    """Two files of one paper must not fall on both sides."""
    return "".join(filter(str.isalnum, example.document.title.lower())) or example.document.id


def _divided(
    examples: Sequence[Example], parts: int, seed: int
) -> Iterator[tuple[list[int], list[int]]]:
    return grouped_folds([*map(paper_name, examples)], parts, seed)


def in_folds(
    examples: Sequence[Example], folds: int | None, seed: int, what: str
) -> Split[Example]:
    count = fold_count(folds, len(set(map(paper_name, examples))), "paper")
    return numbered(f"{count} folds of {what}", examples, _divided(examples, count, seed), FULL)


def for_validation(examples: Sequence[Example], seed: int, source: str) -> Split[Example]:
    marked = [example for example in examples if any(example.labels)]
    if len(marked) < 2:
        raise InputError(source, "needs two tagged texts: one to learn from, one to test")
    train, test = next(_divided(marked, min(_VALIDATION_PARTS, len(marked)), seed))
    tests = {"reduced validation": reduced([marked[at] for at in test])}
    return Split(
        "A tenth of the training papers, reduced to the sections with a description",
        [Fold("validation", [marked[at] for at in train], tests)],
    )


def published_table(corpus: Path, name: str) -> list[Example]:
    return published.read_split(published.find_split(corpus, name))


def without_published_test(examples: Sequence[Example], corpus: Path) -> list[Example]:
    tested = {example.document.id for example in published_table(corpus, published.FULL_TEST)}
    if missing := tested - {example.document.id for example in examples}:
        raise InputError(corpus, f"has no text of the test paper {min(missing)}")
    return [example for example in examples if example.document.id not in tested]


def as_published(examples: Sequence[Example], corpus: Path) -> Split[Example]:
    """The paper's own reduced training set stands in for ours."""
    tests = {name: published_table(corpus, file) for name, file in published.TEST_SETS.items()}
    shared = {"reduced": published_table(corpus, published.TRAINING)}
    return Split("The published split", [Fold("test", examples, tests, shared)])
