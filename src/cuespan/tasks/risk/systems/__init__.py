"""Systems that estimate a user's level of risk. A new one is a class and a line here."""

from typing import TYPE_CHECKING

from cuespan.experiment.registry import Registry

if TYPE_CHECKING:
    from cuespan.tasks.risk.systems.base import RiskSystem

NONE, GOLD, PREDICTED = MOMENTS = ("none", "gold", "predicted")

CAUTION = (
    "This is a research estimate. It is not a clinical assessment, and not a basis for acting on "
    "a person."
)

NO_MODEL = (
    "no risk model ships with cuespan: none is validated, and a ready-made one would invite use on "
    "people who never agreed to it; train one on your own expert labels with 'cuespan risk train "
    "DATA -o DIR', then give --model DIR"
)

SYSTEMS: "Registry[RiskSystem]" = Registry(
    __name__,
    {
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
    },
)
