"""Cross-validation folds that keep each paper, or each person, on one side."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from cuespan.errors import CuespanError


def grouped_folds(
    groups: Sequence[str], folds: int, seed: int
) -> Iterator[tuple[list[int], list[int]]]:
    """Train and test indices per fold. Items of one group share a fold; folds are near in size.

    The result depends on the group names and sizes, not on the order of the items.
    """
    sizes = Counter(groups)
    if not 2 <= folds <= len(sizes):
        raise CuespanError(
            f"cannot make {folds} folds of {len(sizes)} papers or people; "
            "use at least 2 folds, and no more folds than that"
        )
    names = sorted(sizes)
    random.Random(seed).shuffle(names)
    # Large groups go first, so that the small ones can even out the folds.
    names.sort(key=lambda name: -sizes[name])
    filled = [0] * folds
    fold_of = {}
    for name in names:
        fold_of[name] = filled.index(min(filled))
        filled[fold_of[name]] += sizes[name]
    for fold in range(folds):
        yield (
            [index for index, name in enumerate(groups) if fold_of[name] != fold],
            [index for index, name in enumerate(groups) if fold_of[name] == fold],
        )


def stratified_folds(
    classes: Iterable[int], folds: int, seed: int
) -> Iterator[tuple[list[int], list[int]]]:
    """Train and test places per fold. Each class is dealt out evenly, however small it is."""
    known = list(classes)
    order = random.Random(seed).sample(range(len(known)), len(known))
    order.sort(key=known.__getitem__)
    for fold in range(min(folds, len(order))):
        test = set(order[fold::folds])
        yield sorted(set(order) - test), sorted(test)
