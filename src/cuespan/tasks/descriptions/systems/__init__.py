"""Systems that find the task description in a paper. A new one is a file and a line here."""

from typing import TYPE_CHECKING

from cuespan.experiment.registry import Registry

if TYPE_CHECKING:
    from cuespan.tasks.descriptions.systems.base import DescriptionSystem

SPLITS = ("folds", "development", "validation", "published")

SYSTEMS: "Registry[DescriptionSystem]" = Registry(
    __name__,
    {
        "default": "default.system:Default",
        "ranker": "default.system:Ranker",
        "density": "density:Density",
        "bert": "bert:Bert",
        "bert-features": "bert:BertWithFeatures",
        "heading-filter": "heading_filter:HeadingFilter",
    },
)
