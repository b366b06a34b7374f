"""Systems that find moments of change. A new one is a class and a line here."""

from typing import TYPE_CHECKING

from cuespan.experiment.registry import Registry

if TYPE_CHECKING:
    from cuespan.tasks.moments.systems.base import MoodSystem

SYSTEMS: "Registry[MoodSystem]" = Registry(
    __name__,
    {
        "default": "default:Default",
        "majority": "published.baselines:Majority",
        "tfidf": "published.baselines:TfIdf",
        "bert-focal": "published.baselines:BertFocal",
        "uos": "published.teams:UoS",
        "wresearch": "published.teams:WResearch",
        "wwbp": "published.teams:WWBP",
        "uarizona": "published.teams:UArizona",
        "iiith": "published.teams:IIITH",
        "lama": "published.teams:LAMA",
        "blue": "published.teams:BLUE",
        "nlp-uned": "published.teams:NlpUned",
        "uottawa": "published.teams:UOttawa",
        "bilstm": "published.teams:BiLSTM",
    },
    only_stored={"recurrent": "recurrent:Recurrent", "markov": "..legacy.markov:MarkovSystem"},
)
