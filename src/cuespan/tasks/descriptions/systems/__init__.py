"""Systems that find the task description in a paper. A new one is a file and a line here."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cuespan.tasks.descriptions.systems.base import System

SYSTEMS = {
    "default": "default.system:Default",
    "ranker": "default.system:Ranker",
    "density": "density:Density",
    "bert": "bert:Bert",
    "bert-features": "bert:BertWithFeatures",
    "heading-filter": "heading_filter:HeadingFilter",
}


def system_class(name: str) -> "type[System]":
    found: type[System] = resolve_name(f"{__name__}.{SYSTEMS[name]}")
    return found
