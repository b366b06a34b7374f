"""Overview or not, on the model-labelled records that were set aside and on whole papers."""

from collections import defaultdict

import numpy as np

from cuespan.learn.model_folder import SHIPPED, open_model
from cuespan.tasks.descriptions.kinds import OVERVIEW, KindClassifier, has_only_title
from training.arguments import parser
from training.paper_kinds import body_rows, fit_body, load_kinds, with_studies

FOLDS = 5


def report(name: str, pairs: list[tuple[bool, bool]]) -> None:
    """Each pair says whether the paper is an overview, and whether it was taken for one."""
    right, found = sum(a == b for a, b in pairs), sum(a and b for a, b in pairs)
    overviews = sum(a for a, _ in pairs)
    print(f"{name}: {right} of {len(pairs)} right; {found} of {overviews} overviews found")


def main() -> None:
    data = load_kinds(parser(__doc__).parse_args().data)
    shipped = KindClassifier.of(open_model(SHIPPED / "kinds", "paper-kinds").arrays())
    groups = defaultdict(list)
    for paper, kind in data.test:
        group = "Titles alone" if has_only_title(paper) else "Abstracts"
        group = "Invented abstracts" if paper.id.startswith("invented") else group
        groups[group].append((kind == OVERVIEW, shipped.kind(paper) == OVERVIEW))
    for fold in range(FOLDS):
        train = [pair for at, pair in enumerate(data.whole) if at % FOLDS != fold]
        papers, is_overview = zip(*with_studies(train), strict=True)
        body = fit_body(body_rows(papers, shipped.abstract), is_overview)
        papers, is_overview = zip(*data.whole[fold::FOLDS], strict=True)
        said = np.greater_equal(body_rows(papers, shipped.abstract) @ body, 0).tolist()
        groups[f"Whole papers, in {FOLDS} folds"] += zip(is_overview, said, strict=True)
    for name, pairs in groups.items():
        report(name, pairs)


if __name__ == "__main__":
    main()
