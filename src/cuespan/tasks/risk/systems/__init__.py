"""Systems that estimate a user's level of risk. A new one is a class and a line here."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cuespan.tasks.risk.systems.base import RiskSystem

NONE, GOLD, PREDICTED = MOMENTS = ("none", "gold", "predicted")

CAUTION = (
    "This is a research estimate. It is not a clinical assessment, and not a basis for acting on "
    "a person."
)

# Module and class, imported on use: the command line lists these names, and must start fast.
SYSTEMS = {
    "default": "default:Default",
    "majority": "tabular:Majority",
    "tfidf": "tabular:TfIdf",
    "wresearch": "tabular:WResearch",
    "wresearch-bilstm": "sequential:WResearchBiLSTM",
    "uos": "sequential:UoS",
    "iiith": "textual:IIITH",
    "lama": "tabular:LAMA",
    "nlp-uned": "sequential:NlpUned",
    "wwbp": "tabular:WWBP",
    "uottawa": "textual:UOttawa",
}


def system_class(name: str) -> "type[RiskSystem]":
    found: type[RiskSystem] = resolve_name(f"{__name__}.{SYSTEMS[name]}")
    return found
